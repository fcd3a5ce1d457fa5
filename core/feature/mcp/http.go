package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/base/envproxy"
)

// Hidden stands in for what may be a secret.
const Hidden = "***"

// ParseURL accepts the address of an HTTP server. Its error does not repeat the address.
func ParseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the url is not valid; write it like https://example.com/mcp")
	}
	return u, nil
}

// PublicURL returns an address without the parts in which a secret can travel.
func PublicURL(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return Hidden
	}
	u.User = nil
	if u.RawQuery != "" {
		u.RawQuery = Hidden
	}
	return u.String()
}

func (c *client) dial(ctx context.Context, sse bool) (link, error) {
	origin, err := c.transport(ctx)
	if err != nil {
		return link{}, err
	}
	tapped := &tap{}
	session := &sessionTransport{next: &loginTransport{origin, &c.Server, c.pool.Logins}, tap: tapped}
	web := &http.Client{Transport: session}
	// The standalone stream brings only news that a session ignores.
	tapped.Transport = &sdk.StreamableClientTransport{Endpoint: c.URL, HTTPClient: web, DisableStandaloneSSE: true}
	if sse {
		tapped.Transport = &sdk.SSEClientTransport{Endpoint: c.URL, HTTPClient: web}
	}
	return link{tapped, func() error {
		if login := session.login.Load(); login != nil {
			return login
		}
		return nil
	}}, nil
}

// transport returns one to the server alone, whose sockets close when ctx ends.
func (s *Server) transport(ctx context.Context) (*originTransport, error) {
	origin, err := ParseURL(s.URL)
	sockets := &http.Transport{
		Proxy: envproxy.For, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute,
		// The SDK makes some requests that no context of ours can end.
		DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			socket, err := new(net.Dialer).DialContext(ctx, network, address)
			if err == nil {
				context.AfterFunc(ctx, func() { _ = socket.Close() })
			}
			return socket, err
		},
	}
	return &originTransport{sockets, origin, s.Headers}, err
}

// An originTransport adds the configured headers, and takes requests to one origin only.
type originTransport struct {
	next    http.RoundTripper
	origin  *url.URL
	headers map[string]string
}

func (t *originTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if to := request.URL; to.Scheme != t.origin.Scheme || to.Host != t.origin.Host {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		const elsewhere = "it redirects to %s://%s, another origin; if you trust that, put it in the server's url"
		return nil, fmt.Errorf(elsewhere, to.Scheme, to.Host)
	}
	request = request.Clone(request.Context())
	for name, value := range t.headers {
		request.Header.Set(name, value)
	}
	return t.next.RoundTrip(request)
}

// A sessionTransport adds the protocol's version, and keeps what the SDK's errors do not.
type sessionTransport struct {
	next  http.RoundTripper
	tap   *tap
	login atomic.Pointer[LoginError] // if the last request failed for want of one
}

func (t *sessionTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if version := t.tap.version.Load(); version != nil {
		request = request.Clone(request.Context())
		request.Header.Set("Mcp-Protocol-Version", *version)
	}
	response, err := t.next.RoundTrip(request)
	login, _ := errors.AsType[*LoginError](err)
	t.login.Store(login)
	if err != nil {
		return nil, err
	}
	t.tap.status.Store(int32(response.StatusCode))
	if request.Header.Get("Mcp-Session-Id") != "" {
		markLostSession(response)
	}
	return response, nil
}

// markLostSession puts a server's ways of saying that it has forgotten the session into the one that the SDK knows.
func markLostSession(response *http.Response) {
	if response.StatusCode != http.StatusNotFound && response.StatusCode != http.StatusBadRequest {
		return
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // As much as there is will do.
	_ = response.Body.Close()
	if response.StatusCode == http.StatusNotFound || bytes.Contains(bytes.ToLower(body), []byte("valid session")) {
		response.StatusCode = http.StatusNotFound
		body = nil
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
}
