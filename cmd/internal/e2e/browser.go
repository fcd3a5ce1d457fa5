//go:build unix

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
)

// A Browser has followed the browser app's link, and is in a session. It posts as the page's script would.
type Browser struct {
	*World
	client             *http.Client
	base, key, session string
}

// Browser follows a link.
func (w *World) Browser(link string) *Browser {
	w.Helper()
	jar, _ := cookiejar.New(nil) // Without options it cannot fail.
	b := &Browser{World: w, client: &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}}
	b.base, _, _ = strings.Cut(link, "/?")
	b.key = regexp.MustCompile(`name="key" content="(\w+)"`).FindStringSubmatch(b.fetch(http.MethodGet, link, nil))[1]
	var outcome struct{ Go string }
	w.Check(json.Unmarshal([]byte(b.fetch(http.MethodPost, b.base+"/api/new", nil)), &outcome))
	b.session = outcome.Go
	return b
}

// Sends sends what is typed in the composer.
func (b *Browser) Sends(text string) {
	b.Helper()
	b.fetch(http.MethodPost, b.base+"/api/send", url.Values{"session": {b.session}, "text": {text}})
}

func (b *Browser) fetch(method, address string, form url.Values) string {
	b.Helper()
	request, err := http.NewRequestWithContext(b.Context(), method, address, strings.NewReader(form.Encode()))
	b.Check(err)
	request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Dsh-Key": {b.key}}
	response, err := b.client.Do(request)
	b.Check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		b.Fatalf("%s: %s %s %v", address, response.Status, body, err)
	}
	return string(body)
}
