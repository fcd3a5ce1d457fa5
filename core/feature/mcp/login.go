package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/mcp/oauth"
)

// A LoginError is a server's refusal that a login would end.
type LoginError struct {
	// Command makes the login.
	Command string
}

func (e *LoginError) Error() string { return "it needs a login; run: " + e.Command }

// needsLogin returns the error that asks for a login, with any further scopes.
func (s *Server) needsLogin(scopes string) error {
	command := "deepseek mcp login " + s.Name
	if s.Source == "" { // Only an editor knows the name.
		command = "deepseek mcp login " + text.ShellWord(PublicURL(s.URL))
	}
	if scopes != "" {
		command += " --scope " + text.ShellWord(text.Brief(scopes, 200))
	}
	return &LoginError{command}
}

// lacksLogin returns the error of a connection that was refused for want of one, or nil.
func (c *client) lacksLogin() *LoginError {
	login, _ := errors.AsType[*LoginError](c.problem())
	return login
}

// hasAuthorization reports whether the server's entry gives the header that a login would.
func (s *Server) hasAuthorization() bool {
	for name := range s.Headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}

// A loginTransport adds the token that is stored for a server's URL, and renews it when it is refused.
// Its next transport keeps it from any other origin.
type loginTransport struct {
	next   *originTransport
	server *Server
	logins *oauth.Store
}

func (t *loginTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	var refused string
	for renewed := false; ; renewed = true {
		token, err := t.token(request.Context(), refused)
		if err != nil {
			return nil, err
		}
		if renewed && token == "" {
			return nil, t.server.needsLogin("")
		}
		response, err := t.send(request, token)
		if err != nil {
			return nil, err
		}
		scopes, lacking := oauth.LackingScopes(response)
		if response.StatusCode != http.StatusUnauthorized && !lacking {
			return response, nil
		}
		_ = response.Body.Close()
		switch {
		case t.server.hasAuthorization():
			return nil, fmt.Errorf("it answered %s; check the token in its Authorization header", response.Status)
		case lacking || renewed || token == "":
			return nil, t.server.needsLogin(scopes)
		}
		refused = token // A request that was not authorised has done nothing, so it may be repeated.
	}
}

func (t *loginTransport) token(ctx context.Context, refused string) (string, error) {
	if t.logins == nil || t.server.hasAuthorization() {
		return "", nil
	}
	return t.logins.Token(ctx, t.server.URL, refused)
}

func (t *loginTransport) send(request *http.Request, token string) (_ *http.Response, err error) {
	request = request.Clone(request.Context())
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if request.GetBody != nil { // The SDK's bodies are all in memory.
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.next.RoundTrip(request)
}

// Login has the user authorise this program with the server, and stores the tokens. Its error holds no secret.
func (s *Server) Login(ctx context.Context, logins *oauth.Store, user oauth.User) error {
	switch {
	case s.Broken != nil:
		return s.Broken
	case s.LeftOut != "":
		return errors.New(s.LeftOut)
	case s.URL == "":
		return errors.New("it is a program, which takes no login; give it a token with --env")
	case s.hasAuthorization():
		return errors.New("its entry has an Authorization header, which would be sent instead; remove that first")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	transport, err := s.transport(ctx)
	if err != nil {
		return err
	}
	// Any request draws the challenge that says where to log in.
	knock, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL,
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if s.SSE {
		knock, err = http.NewRequestWithContext(ctx, http.MethodGet, s.URL, nil)
	}
	if err == nil {
		knock.Header.Set("Content-Type", "application/json")
		knock.Header.Set("Accept", "application/json, text/event-stream")
		err = logins.Login(s.URL, knock, transport, s.OAuth, user)
	}
	if err != nil {
		return explained{s.redact(err.Error()), err}
	}
	return nil
}
