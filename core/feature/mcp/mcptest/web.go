package mcptest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// A Guarded is a server on the loopback that takes only the tokens of its own authorisation server.
// That consents at once, and honours each refresh token once. Its tool "whoami" returns the token that it was sent.
type Guarded struct {
	URL string // of the MCP endpoint

	mu        sync.Mutex
	challenge string // PKCE's, of the login that is under way
	access    string
	refresh   string
	refreshes int
	scopes    string // that were granted
	needs     string // a scope without which it refuses a token
}

// NewGuarded starts one, for as long as a test runs.
func NewGuarded(tb testing.TB) *Guarded {
	g := &Guarded{}
	mux := http.NewServeMux()
	web := httptest.NewServer(mux)
	tb.Cleanup(web.Close)
	g.URL = web.URL + "/mcp"

	mux.HandleFunc("/metadata", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"resource": g.URL, "authorization_servers": []string{web.URL}})
	})
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{
			"issuer": web.URL, "authorization_endpoint": web.URL + "/authorize", "token_endpoint": web.URL + "/token",
			"registration_endpoint": web.URL + "/register", "code_challenge_methods_supported": []string{"S256"},
		})
	})
	mux.HandleFunc("/register", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusCreated, object{"client_id": "registered", "token_endpoint_auth_method": "none"})
	})
	mux.HandleFunc("/authorize", g.authorize)
	mux.HandleFunc("/token", g.issue)
	mux.Handle("/mcp", g.guard(web.URL+"/metadata"))
	return g
}

type object = map[string]any

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (g *Guarded) authorize(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.challenge = r.FormValue("code_challenge")
	g.scopes = r.FormValue("scope")
	back := url.Values{"code": {"granted"}, "state": {r.FormValue("state")}}
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (g *Guarded) issue(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	renews := g.refresh != "" && r.FormValue("refresh_token") == g.refresh
	proves := oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == g.challenge
	if r.FormValue("resource") != g.URL || !renews && !proves {
		reply(w, http.StatusBadRequest, object{"error": "invalid_grant"})
		return
	}
	if renews {
		g.refreshes++
	}
	g.access, g.refresh = strings.ToLower(rand.Text()), rand.Text()
	reply(w, http.StatusOK, object{"access_token": g.access, "refresh_token": g.refresh, "expires_in": 3600})
}

func (g *Guarded) guard(metadata string) http.HandlerFunc {
	server := mcp.NewServer(&mcp.Implementation{Name: "guarded"}, nil)
	server.AddTool(&mcp.Tool{Name: "whoami", InputSchema: object{"type": "object"}},
		func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return say("you are " + strings.TrimPrefix(request.Extra.Header.Get("Authorization"), "Bearer ")), nil
		})
	next := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	return func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		valid := g.access != "" && r.Header.Get("Authorization") == "Bearer "+g.access
		needs, scopes := g.needs, g.scopes
		g.mu.Unlock()
		switch {
		case !valid:
			w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", metadata))
			w.WriteHeader(http.StatusUnauthorized)
		case !strings.Contains(scopes, needs):
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, needs))
			w.WriteHeader(http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

// Expire ends the access token and, if for good, the refresh token.
func (g *Guarded) Expire(forGood bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.access = ""
	if forGood {
		g.refresh = ""
	}
}

// Need has it refuse a token that lacks a scope.
func (g *Guarded) Need(scope string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.needs = scope
}

// Issued returns the access token, and how many times a token has been renewed.
func (g *Guarded) Issued() (access string, refreshes int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.access, g.refreshes
}

// Consent opens a login page as a browser would, and returns the address that it is sent on to, without going there.
func Consent(page string) (string, error) {
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := browser.Get(page)
	if err != nil {
		return "", err
	}
	return response.Header.Get("Location"), response.Body.Close()
}
