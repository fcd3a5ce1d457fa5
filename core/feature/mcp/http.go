package mcp

import (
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

func (c *client) dial(ctx context.Context, _ io.Writer) (link, error) {
	origin, err := ParseURL(c.URL)
	if err != nil {
		return link{}, err
	}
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
	tapped := &tap{}
	web := &http.Client{Transport: &originTransport{sockets, origin, c.Headers, &tapped.version}}
	// The standalone stream brings only news that a session ignores.
	tapped.Transport = &sdk.StreamableClientTransport{Endpoint: c.URL, HTTPClient: web, DisableStandaloneSSE: true}
	if c.SSE {
		tapped.Transport = &sdk.SSEClientTransport{Endpoint: c.URL, HTTPClient: web}
	}
	return link{tapped, func() error { return nil }}, nil
}

// An originTransport adds the protocol's version and the configured headers, and takes requests to one origin only.
type originTransport struct {
	next    http.RoundTripper
	origin  *url.URL
	headers map[string]string
	version *atomic.Pointer[string]
}

func (c *originTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if to := request.URL; to.Scheme != c.origin.Scheme || to.Host != c.origin.Host {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, fmt.Errorf("it redirects to %s://%s, another origin; if you trust that, put it in the server's url", to.Scheme, to.Host)
	}
	request = request.Clone(request.Context())
	if version := c.version.Load(); version != nil {
		request.Header.Set("Mcp-Protocol-Version", *version)
	}
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	response, err := c.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		_ = response.Body.Close()
		return nil, errors.New("it answered 401 Unauthorized; give it a valid token in a header, as OAuth is not supported")
	}
	return response, err
}
