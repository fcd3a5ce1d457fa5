package web

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
)

func (r *rig) status(method, path string, headers ...string) int {
	status, _ := r.fetch(method, r.base+path, headers...)
	return status
}

func apiPaths() []string {
	paths := []string{"/api/stream", "/api/image"}
	for name := range actions() {
		paths = append(paths, "/api/"+name)
	}
	return paths
}

func TestTheCookieAloneOpensOnlyTheEmptyPage(t *testing.T) {
	r := newRig(t)
	r.newPage()
	status, shell := r.fetch("GET", r.base)
	r.Equal(status, http.StatusOK)
	r.Lacks(shell, r.key, r.app.gate.Load().token, r.Dir, "unrendered")
	for _, path := range apiPaths() {
		r.Equal(r.status("POST", path), http.StatusUnauthorized)
		r.Equal(r.status("POST", path, keyHeader, r.app.gate.Load().cookie), http.StatusUnauthorized)
	}
	r.Equal(r.status("GET", "/templates/page.html"), http.StatusNotFound)
	r.Equal(r.status("GET", "/?token="+r.app.gate.Load().cookie), http.StatusOK)
	_, again := r.fetch("GET", r.base+"/?token="+r.app.gate.Load().cookie)
	r.Lacks(again, r.key)
}

func TestNothingOpensWithoutTheCookie(t *testing.T) {
	r := newRig(t)
	r.client.Jar = nil
	for _, path := range append(apiPaths(), "/", "/?token=", "/?token=wrong", "/static/main.js") {
		r.Equal(r.status("GET", path, keyHeader, r.key), http.StatusUnauthorized)
		r.Equal(r.status("POST", path, keyHeader, r.key), http.StatusUnauthorized)
	}
	g := r.app.gate.Load()
	r.Equal(r.status("GET", "/", "Cookie", g.cookieName+"=planted"), http.StatusUnauthorized)
	r.Equal(r.status("GET", "/", "Cookie", g.cookieName+"=planted; "+g.cookieName+"="+g.cookie), http.StatusOK)
}

func TestHostAndOrigin(t *testing.T) {
	r := &rig{Rig: coretest.New(t)}
	r.serve(Options{}, Address{Trusted: []string{"dev.example", "box.example:8443"}})
	g := r.app.gate.Load()
	r.client.Jar = nil
	own := strings.TrimPrefix(r.base, "http://")
	for _, c := range []struct {
		headers []string
		want    int
	}{
		{[]string{"Origin", r.base, "Sec-Fetch-Site", "same-origin"}, 200},
		{[]string{"Host", "localhost:9"}, 200},
		{[]string{"Host", "[::1]:9"}, 200},
		{[]string{"Host", "DEV.example:1", "Origin", "https://dev.example:1"}, 200},
		{[]string{"Host", "box.example:8443"}, 200},
		{[]string{"Host", "box.example:8444"}, 403},
		{[]string{"Host", "127.0.0.1.example"}, 403},
		{[]string{"Host", "other.example", "Origin", "http://other.example"}, 403},
		{[]string{"Origin", "http://127.0.0.1:5173"}, 403},
		{[]string{"Origin", "http://" + own + ".example"}, 403},
		{[]string{"Origin", "null"}, 403},
		{[]string{"Sec-Fetch-Site", "same-site"}, 403},
		{[]string{"Sec-Fetch-Site", "cross-site"}, 403},
	} {
		headers := append(c.headers, keyHeader, r.key, "Cookie", g.cookieName+"="+g.cookie)
		got := []int{r.status("GET", "/", headers...), r.status("GET", "/static/main.js", headers...), r.status("POST", "/api/list", headers...)}
		if !slices.Equal(got, []int{c.want, c.want, c.want}) {
			t.Errorf("%q: %v, want %d", c.headers, got, c.want)
		}
	}
	r.Equal(r.status("GET", "/?token="+g.token, "Sec-Fetch-Site", "cross-site"), 200)
	r.Equal(r.status("GET", "/?token="+g.token, "Host", "other.example"), 403)
}

func TestHeaders(t *testing.T) {
	r := newRig(t)
	response := r.do("GET", r.app.Link(), nil)
	defer response.Body.Close()
	r.Has(response.Header.Get("Set-Cookie"), "HttpOnly", "SameSite=Strict")
	r.Lacks(response.Header.Get("Set-Cookie"), r.key, r.app.gate.Load().token)
	r.Has(response.Header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
	r.Lacks(response.Header.Get("Content-Security-Policy"), "unsafe", "*", "http")
	r.Equal(response.Header.Get("Cache-Control"), "no-store")
}

func TestATicketWorksOnceAndHoldsNoToken(t *testing.T) {
	r := newRig(t)
	path, err := r.app.Ticket()
	r.Check(err)
	page := r.Read(path)
	r.Lacks(page+path, r.app.gate.Load().token)
	r.Has(path, r.DSHHome)

	r.client.Jar = nil
	status, entry := r.fetch("GET", attribute(page, "href"))
	r.Equal([]any{status, attribute(entry, `name="key" content`), r.Exists(path)}, []any{200, r.key, false})
	status, _ = r.fetch("GET", attribute(page, "href"))
	r.Equal(status, 401)

	unused, err := r.app.Ticket()
	r.Check(err, r.app.Close())
	r.Equal(r.Exists(unused), false)
}

func TestAddressesThatAreRefused(t *testing.T) {
	r := newRig(t)
	taken, _ := url.Parse(r.base)
	at, err := net.ResolveTCPAddr("tcp", taken.Host)
	r.Check(err)
	for want, address := range map[string]Address{
		"if the port is taken, give another with --port": {Port: at.AddrPort().Port()},
		`IP addresses, such as 127.0.0.1, not "0.0.0.0"`: {Host: "0.0.0.0"},
		`not "::"`:                   {Host: "::"},
		`not "localhost"`:            {Host: "localhost"},
		"give both, or neither":      {CertFile: "cert.pem"},
		"a matching pair of PEM":     {CertFile: r.Write("cert.pem", "x"), KeyFile: r.Write("key.pem", "x")},
		"--trusted-host takes":       {Trusted: []string{"https://dev.example"}},
		"--public-url takes":         {PublicURL: "dev.example"},
		"give an https:// address":   {PublicURL: "http://dev.example"},
		"on 192.0.2.1, plain HTTP w": {Host: "192.0.2.1"},
	} {
		if _, err := address.listen(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %q", address, err, want)
		}
	}
}

func TestTLS(t *testing.T) {
	r := &rig{Rig: coretest.New(t)}
	donor := httptest.NewTLSServer(nil) // of a certificate, and of a client that trusts it
	defer donor.Close()
	pair := donor.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	file := r.Root + "/pair.pem"
	r.Check(err, os.WriteFile(file, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), 0o600))

	app := New(t.Context(), r.Engine, Options{})
	r.Check(app.Listen(Address{CertFile: file, KeyFile: file}))
	defer func() { r.Check(app.Close()) }()
	r.client = donor.Client()
	r.client.Jar, _ = cookiejar.New(nil)
	response := r.do("GET", app.Link(), nil)
	defer response.Body.Close()
	r.Has(app.Link()+response.Header.Get("Set-Cookie"), "https://127.0.0.1:", "Secure")
	status, _ := r.fetch("GET", strings.Replace(app.Link(), "https:", "http:", 1))
	r.Equal(status, http.StatusBadRequest)
}
