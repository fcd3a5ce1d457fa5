package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/deepseek/deepseek/core/base/envproxy"
)

// A Client is how this program presents itself. A server that lets clients register themselves needs none of it.
type Client struct {
	ClientID, ClientSecret string
	RedirectURL            string
	Scopes                 []string // instead of those that the server suggests
}

// A User is the person who logs in.
type User struct {
	// Visit sends them to a page. It must not wait for them.
	Visit func(address string)
	// Pasted brings the address that their browser was sent on to, if that cannot reach this machine.
	Pasted <-chan string
	// Tell says what is wrong with a pasted address, after which they may try again.
	Tell func(string)
	// Scopes are those that they want besides the usual ones, and any of an earlier login.
	Scopes []string
}

// Login makes a request of a server, follows its challenge to the end, and stores the tokens.
func (s *Store) Login(serverURL string, knock *http.Request, via http.RoundTripper, client Client, user User) error {
	ctx := knock.Context()
	if !isSafe(knock.URL) {
		return errors.New("its url is not https, so a token would travel in the clear")
	}
	challenge, web, err := challengeOf(knock, via)
	if err != nil {
		return err
	}
	defer web.CloseIdleConnections()
	back, err := listen(client.RedirectURL)
	if err != nil {
		return err
	}
	defer back.close()

	path := s.path(serverURL)
	if earlier, _ := s.read(path); earlier != nil && user.Scopes != nil { // One that cannot be read has none to keep.
		user.Scopes = slices.Concat(earlier.Scopes, user.Scopes)
	}
	l := &login{}
	config := client.config(back.url, user.Scopes)
	config.Client = web
	config.AuthorizationCodeFetcher = func(
		ctx context.Context, args *auth.AuthorizationArgs,
	) (*auth.AuthorizationResult, error) {
		page, err := url.Parse(args.URL)
		if err != nil || !isSafe(page) {
			return nil, errors.New("its login page is not at an https address")
		}
		l.Resource = page.Query().Get("resource")
		return back.await(ctx, page, user)
	}
	config.NewTokenSource = func(_ context.Context, used *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		l.TokenURL, l.AuthStyle = used.Endpoint.TokenURL, used.Endpoint.AuthStyle
		l.ClientID, l.ClientSecret = used.ClientID, used.ClientSecret
		l.Scopes = used.Scopes
		l.take(token)
		return oauth2.StaticTokenSource(token), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	refused := &http.Response{StatusCode: http.StatusUnauthorized, Header: challenge, Body: http.NoBody}
	resource := resourceOf(ctx, *knock.URL, challenge, web)
	if err := handler.Authorize(ctx, &http.Request{URL: resource}, refused); err != nil {
		return advise(err, l.Resource != "", client)
	}

	unlock, err := lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	return s.write(path, l)
}

// advise adds the next step to a failure that came before the user was sent anywhere.
func advise(err error, visited bool, client Client) error {
	if visited || client.ClientID != "" || !strings.Contains(err.Error(), "regist") {
		return err
	}
	return fmt.Errorf("%w. If it has OAuth, register a client with it, and put that in its entry as "+
		`"oauth": {"clientId": ..., "callbackPort": ...}; otherwise give it a token in a header`, err)
}

func (c Client) config(redirect string, more []string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		ScopeFilter: func(suggested []string) []string {
			if c.Scopes != nil {
				suggested = c.Scopes
			}
			return slices.Compact(slices.Sorted(slices.Values(slices.Concat(suggested, more))))
		},
	}
	if c.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{
				ClientName: "deepseek", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
				GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
			},
		}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: c.ClientID}
	if c.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: c.ClientSecret}
	}
	return config
}

// challengeOf returns the headers of the server's answer, and the client for all that follows.
// The SDK keeps that from private addresses, unless it has a dialler: it gets one if the server is at such an address.
func challengeOf(knock *http.Request, via http.RoundTripper) (http.Header, *http.Client, error) {
	sockets := &http.Transport{Proxy: envproxy.For}
	traced := httptrace.WithClientTrace(knock.Context(), &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		peer, _ := netip.ParseAddrPort(got.Conn.RemoteAddr().String()) // The zero address is not private.
		if ip := peer.Addr(); ip.IsPrivate() || ip.IsLoopback() || netip.MustParsePrefix("100.64.0.0/10").Contains(ip) {
			sockets.DialContext = new(net.Dialer).DialContext
		}
	}})
	response, err := (&http.Client{Transport: via, Timeout: requestTime}).Do(knock.WithContext(traced))
	if err != nil {
		return nil, nil, err
	}
	_ = response.Body.Close()
	return response.Header, &http.Client{Transport: sockets, Timeout: requestTime}, nil
}

// resourceOf returns the name by which a server's metadata knows it. The SDK wants that exactly,
// and many a server leaves out the query or the path, or differs by a slash.
func resourceOf(ctx context.Context, server url.URL, challenge http.Header, web *http.Client) *url.URL {
	server.User = nil
	metadata := parameter(challenge, "resource_metadata")
	if metadata == "" {
		return &server
	}
	bare := strings.TrimSuffix(server.Path, "/")
	names := []*url.URL{&server}
	for _, path := range []string{bare, bare + "/", "", "/"} {
		names = append(names, &url.URL{Scheme: server.Scheme, Host: server.Host, Path: path})
	}
	for _, name := range names {
		if _, err := oauthex.GetProtectedResourceMetadata(ctx, metadata, name.String(), web); err == nil {
			return name
		}
	}
	return &server
}

// LackingScopes reports whether a response refuses a token for its scopes, and which it wants if it says.
func LackingScopes(response *http.Response) (scopes string, lacking bool) {
	if response.StatusCode != http.StatusForbidden || parameter(response.Header, "error") != "insufficient_scope" {
		return "", false
	}
	return parameter(response.Header, "scope"), true
}

// parameter returns one of a challenge's, or "".
func parameter(header http.Header, name string) (value string) {
	challenges, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate")) // A bad one has none.
	for _, challenge := range challenges {
		value = cmp.Or(value, challenge.Params[name])
	}
	return value
}

func isSafe(address *url.URL) bool { return address.Scheme == "https" || isLoopback(address) }

// isLoopback reports whether an address is one of plain HTTP on this machine.
func isLoopback(address *url.URL) bool {
	host := address.Hostname()
	return address.Scheme == "http" && (host == "localhost" || net.ParseIP(host).IsLoopback())
}
