//go:build unix

package mcp_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/feature/mcp/mcptest"
	"github.com/deepseek/deepseek/core/feature/mcp/oauth"
)

type loginRig struct {
	*coretest.Rig
	guarded *mcptest.Guarded
	server  mcp.Server
	logins  *oauth.Store
}

func newLoginRig(t *testing.T) loginRig {
	guarded := mcptest.NewGuarded(t)
	r := loginRig{Rig: coretest.New(t), guarded: guarded}
	r.server = mcp.Server{Name: "t", Source: "mcp.json", URL: guarded.URL + "?team=a", StartupTimeout: coretest.Patience}
	r.logins = &oauth.Store{Dir: filepath.Join(r.DSHHome, "mcp-auth")}
	r.Mount(mcp.Feature(mcp.Config{Servers: []mcp.Server{r.server}, Logins: r.logins}))
	return r
}

// login plays a user whose browser is on this machine, and is first sent somewhere by a stranger.
func (r loginRig) login(scopes ...string) {
	r.Check(r.server.Login(r.Context(), r.logins, oauth.User{Scopes: scopes, Visit: func(page string) {
		back, err := mcptest.Consent(page)
		r.Check(err)
		r.Equal(r.get(strings.Replace(back, "state=", "state=x", 1)), http.StatusBadRequest)
		r.Equal(r.get(back), http.StatusOK)
	}}))
}

func (r loginRig) get(address string) (status int) {
	response, err := http.Get(address)
	r.Check(err)
	r.Check(response.Body.Close())
	return response.StatusCode
}

func TestALoginServesASessionThatHasBegun(t *testing.T) {
	r := newLoginRig(t)
	r.Has(r.Calls(served("whoami"))[0], "it needs a login; run: deepseek mcp login t")
	r.Has(r.Notices(), "deepseek mcp login t")
	r.Has(r.Told(), "deepseek mcp login t")

	r.login()
	got := r.Calls(relayed("mcp__t__whoami", nil))
	token, _ := r.guarded.Issued()
	r.Equal(got, []string{"you are " + token})
	r.Check(r.API.CacheBreak())

	found, err := r.logins.Logout(t.Context(), r.server.URL)
	r.Check(err)
	r.Equal(found, true)
	r.Has(r.Calls(served("whoami"))[0], "deepseek mcp login t")
}

func TestARefusedTokenIsRenewedUntilItCannotBe(t *testing.T) {
	r := newLoginRig(t)
	r.login()
	r.Calls(served("whoami"))
	r.guarded.Expire(false)
	got := r.Calls(served("whoami"))
	token, refreshes := r.guarded.Issued()
	r.Equal([]any{got[0], refreshes}, []any{"you are " + token, 1})

	r.guarded.Need("write")
	r.Has(r.Calls(served("whoami"))[0], "deepseek mcp login t --scope 'write'")
	r.login("write")
	r.Has(r.Calls(served("whoami"))[0], "you are ")

	r.guarded.Expire(true)
	r.Has(r.Calls(served("whoami"))[0], "deepseek mcp login t")
}

func TestProcessesThatShareALoginRenewItOnce(t *testing.T) {
	r := newLoginRig(t)
	r.login()
	refused, _ := r.guarded.Issued()
	tokens, errs := make([]string, 8), make([]error, 8)
	var all sync.WaitGroup
	for i := range tokens {
		all.Go(func() {
			tokens[i], errs[i] = (&oauth.Store{Dir: r.logins.Dir}).Token(t.Context(), r.server.URL, refused)
		})
	}
	all.Wait()
	r.Check(errs...)
	token, refreshes := r.guarded.Issued()
	r.Equal([]any{strings.Join(tokens, ""), refreshes}, []any{strings.Repeat(token, 8), 1})
}

func TestALoginIsForOneURLAndOneOwner(t *testing.T) {
	r := newLoginRig(t)
	r.login()
	for _, other := range []string{r.guarded.URL, r.guarded.URL + "?team=b", r.API.URL} {
		token, err := r.logins.Token(t.Context(), other, "")
		r.Check(err)
		r.Equal(token, "")
	}
	files, _ := filepath.Glob(r.logins.Dir + "/*.json")
	r.Equal(len(files), 1)
	info, err := os.Stat(files[0])
	r.Check(err)
	r.Equal(info.Mode().Perm(), os.FileMode(0o600))

	r.Write(files[0], `{"version": 2}`)
	r.Has(r.OK("/mcp"), "has version 2")
	r.Write(files[0], `{"vers`)
	r.Restart()
	r.Has(r.OK("/mcp"), "deepseek mcp login t")
}

func TestLoginRefusals(t *testing.T) {
	r := newLoginRig(t)
	pasted := make(chan string, 2)
	var told string
	user := oauth.User{Pasted: pasted, Tell: func(said string) { told = said }, Visit: func(page string) {
		back, err := mcptest.Consent(page)
		r.Check(err)
		pasted <- "granted"
		pasted <- strings.Replace(back, "code=granted", "error=access_denied", 1)
	}}
	for want, server := range map[string]mcp.Server{
		"not granted: access_denied": r.server,
		"is not https":               {URL: "http://example.com/mcp"}, // It is refused before any lookup.
		"takes no login":             {Command: "x"},
		"Authorization header":       {URL: r.server.URL, Headers: map[string]string{"authorization": "x"}},
	} {
		r.Has(server.Login(t.Context(), r.logins, user).Error(), want)
	}
	r.Has(told, "Paste the whole address")
	r.Equal(r.logins.Secrets(), []string(nil))
}
