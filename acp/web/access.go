package web

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

// keyHeader carries the gate's key.
const keyHeader = "Dsh-Key"

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// A gate decides which requests are the user's.
//
// The token in the link buys two other secrets. One is a cookie, which a browser also sends to every other
// port of the host, and so to any dev server: it opens only the empty page. The other is a key, which the page
// keeps in its origin's own storage, and must send with each request that reads or does anything.
type gate struct {
	token, cookie, key string
	// ticket, if set, stands in for the token once.
	ticket atomic.Pointer[ticket]

	cookieName string
	hosts      []string // accepted besides the loopback
	base       string
}

func newGate(address Address, bound net.Addr) *gate {
	_, port, _ := net.SplitHostPort(bound.String())
	return &gate{
		token: rand.Text(), cookie: rand.Text(), key: rand.Text(),
		cookieName: "dsh-" + port, // Two apps on one host must not overwrite each other's.
		hosts:      append([]string{bound.String()}, address.Trusted...),
		base:       address.base(bound),
	}
}

func (g *gate) link(token string) string { return g.base + "/?token=" + token }

// guard lets through only the user's requests.
func (g *gate) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		protect(w.Header())
		say := languageOf(r).Text
		switch {
		case !g.knows(r.Host):
			http.Error(w, say("This host name is not trusted; start the app with --trusted-host."), http.StatusForbidden)
		case r.Method == http.MethodGet && r.URL.Path == "/" && g.redeem(r.URL.Query().Get("token")):
			g.admit(w, r) // The link may be followed from anywhere, as whoever has it is let in anyway.
		case isForeign(r):
			http.Error(w, say("Another site may not use this app; open its link yourself."), http.StatusForbidden)
		case !g.hasCookie(r), strings.HasPrefix(r.URL.Path, "/api/") && !same(r.Header.Get(keyHeader), g.key):
			http.Error(w, say("Open the link that is printed in your terminal. Each run has a new one."),
				http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func protect(header http.Header) {
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
}

// knows reports whether a Host header names the app. Any other name may have been pointed here by a stranger.
func (g *gate) knows(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return isLoopback(name) || slices.ContainsFunc(g.hosts, func(known string) bool {
		known = strings.TrimSuffix(known, ":443") // A browser leaves it out.
		return strings.EqualFold(known, host) || strings.EqualFold(strings.Trim(known, "[]"), name)
	})
}

// isForeign reports whether another origin caused a request. Another port of the same host counts.
func isForeign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		if _, authority, _ := strings.Cut(origin, "://"); !strings.EqualFold(authority, r.Host) {
			return true
		}
	}
	return !slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site"))
}

func (g *gate) hasCookie(r *http.Request) bool {
	return slices.ContainsFunc(r.CookiesNamed(g.cookieName), func(c *http.Cookie) bool { return same(c.Value, g.cookie) })
}

// redeem reports whether a link's token is good, and uses it up if it is the ticket.
func (g *gate) redeem(token string) bool {
	if t := g.ticket.Load(); t != nil && same(token, t.token) {
		return g.void(t)
	}
	return same(token, g.token)
}

// admit hands over both secrets, with a page whose script stores the key and goes on to the clean address.
// A redirect would not do: after a link from another site, a browser would follow it without the cookie.
func (g *gate) admit(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{
		Name: g.cookieName, Value: g.cookie, Path: "/",
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: strings.HasPrefix(g.base, "https:"),
	})
	writePage(w, r, "enter", g.key)
}

func same(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
