package web

import (
	"bufio"
	"context"
	"encoding/json"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

// A rig is an app on a scripted API, and a client that has followed its link.
type rig struct {
	*coretest.Rig
	app       *App
	client    *http.Client
	base, key string
}

func newRig(tb testing.TB, features ...core.Feature) *rig {
	r := &rig{Rig: coretest.New(tb, features...)}
	r.serve(Options{}, Address{})
	return r
}

func (r *rig) serve(opts Options, address Address) {
	opts.Session.Dir = r.Dir
	app := New(context.Background(), r.Engine, opts)
	r.Check(app.Listen(address))
	r.Cleanup(func() { r.Check(app.Close()) })
	jar, _ := cookiejar.New(nil)
	r.app, r.client = app, &http.Client{Jar: jar, Transport: &http.Transport{}, Timeout: coretest.Patience}
	r.base, _, _ = strings.Cut(app.Link(), "/?")
	_, page := r.fetch("GET", app.Link())
	r.key = attribute(page, `name="key" content`)
}

// attribute returns the first value of one in some HTML, or "".
func attribute(page, name string) string {
	if found := regexp.MustCompile(name + `="([^"]*)"`).FindStringSubmatch(page); found != nil {
		return html.UnescapeString(found[1])
	}
	return ""
}

// do sends a request, with pairs of a header's name and its value.
func (r *rig) do(method, address string, body io.Reader, headers ...string) *http.Response {
	r.Helper()
	request, err := http.NewRequestWithContext(r.Context(), method, address, body)
	r.Check(err)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := r.client.Do(request)
	r.Check(err)
	return response
}

func (r *rig) read(response *http.Response) (status int, body string) {
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	r.Check(err)
	return response.StatusCode, string(data)
}

func (r *rig) fetch(method, address string, headers ...string) (status int, body string) {
	r.Helper()
	return r.read(r.do(method, address, nil, headers...)) //nolint:bodyclose // read does.
}

// post sends pairs of a field's name and its value, as the page would.
func (r *rig) post(action string, fields ...string) *http.Response {
	r.Helper()
	form := url.Values{}
	for pair := range slices.Chunk(fields, 2) {
		form.Add(pair[0], pair[1])
	}
	return r.do("POST", r.base+"/api/"+action, strings.NewReader(form.Encode()),
		"Content-Type", "application/x-www-form-urlencoded", keyHeader, r.key)
}

func (r *rig) act(action string, fields ...string) (done outcome) {
	r.Helper()
	status, body := r.read(r.post(action, fields...)) //nolint:bodyclose // read does.
	if status != http.StatusOK || strings.Contains(body, "unrendered") {
		r.Fatalf("%s: %d %s", action, status, body)
	}
	r.Check(json.Unmarshal([]byte(body), &done))
	return done
}

// refused returns why an action was.
func (r *rig) refused(action string, fields ...string) string {
	r.Helper()
	status, body := r.read(r.post(action, fields...)) //nolint:bodyclose // read does.
	if status == http.StatusOK {
		r.Fatalf("%s was not refused", action)
	}
	return body
}

// A page places frames as the script does.
type page struct {
	*rig
	session  string
	cursor   cursor
	items    map[int]string
	regions  map[string]string
	sessions []summary
	received int // bytes

	body   io.Closer
	frames *bufio.Reader
}

func (r *rig) newPage() *page { return r.pageOf(r.act("new").Go) }

func (r *rig) pageOf(session string) *page {
	p := &page{rig: r, session: session, items: map[int]string{}, regions: map[string]string{}}
	p.connect()
	return p
}

// connect goes on from the page's cursor, and takes the first frame.
func (p *page) connect(fields ...string) {
	p.Helper()
	if p.body != nil {
		p.body.Close()
	}
	response := p.post("stream", append(fields, "session", p.session, "epoch", p.cursor.Epoch,
		"first", strconv.Itoa(p.cursor.First), "revision", strconv.Itoa(p.cursor.Revision))...)
	p.Cleanup(func() { response.Body.Close() })
	p.body, p.frames = response.Body, bufio.NewReader(response.Body)
	p.take()
}

func (p *page) take() {
	p.Helper()
	line, err := p.frames.ReadString('\n')
	var f frame
	if err != nil || json.Unmarshal([]byte(line), &f) != nil || strings.Contains(line, "unrendered") {
		p.Fatalf("%v: %s\nafter: %.3000s", err, line, strings.Join(strings.Fields(p.html()), " "))
	}
	p.received += len(line)
	if f.Cursor.Epoch != "" {
		if f.Cursor.Epoch != p.cursor.Epoch {
			clear(p.items)
		}
		p.cursor = f.Cursor
	}
	for _, one := range f.Items {
		p.items[one.ID] = one.HTML
	}
	if f.Sessions != nil {
		p.sessions = f.Sessions
	}
	maps.Copy(p.regions, f.Regions)
}

func (p *page) transcript() string {
	var all strings.Builder
	for _, id := range slices.Sorted(maps.Keys(p.items)) {
		all.WriteString(p.items[id])
	}
	return all.String()
}

func (p *page) html() string {
	return p.transcript() + strings.Join(slices.Collect(maps.Values(p.regions)), "")
}

// shows takes frames until the page holds every part.
func (p *page) shows(parts ...string) {
	p.Helper()
	for slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(p.html(), part) }) {
		p.take()
	}
}

// ends takes frames until so many turns have ended, and the session is idle.
func (p *page) ends(turns int) {
	p.Helper()
	busy := func(s summary) bool { return s.ID == p.session && s.State != "idle" }
	for strings.Count(p.transcript(), `class="ending"`) < turns || slices.ContainsFunc(p.sessions, busy) {
		p.take()
	}
}

func (p *page) act(action string, fields ...string) outcome {
	p.Helper()
	return p.rig.act(action, append(fields, "session", p.session)...)
}

func (p *page) refused(action string, fields ...string) string {
	p.Helper()
	return p.rig.refused(action, append(fields, "session", p.session)...)
}

func (p *page) send(text string) outcome {
	p.Helper()
	return p.act("send", "text", text)
}

// request waits for one that is not the last, and returns its id.
func (p *page) request(last string) string {
	p.Helper()
	for {
		if id := attribute(p.regions["request"], "data-request"); id != "" && id != last {
			return id
		}
		p.take()
	}
}
