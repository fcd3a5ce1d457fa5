package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
)

// A callback is where the browser is sent once the user has decided.
type callback struct {
	url      string
	listener net.Listener // nil if url is not on this machine, so that it can only be pasted
}

// listen opens the configured address or, without one, any port of the loopback.
func listen(configured string) (*callback, error) {
	address, err := url.Parse(cmp.Or(configured, "http://127.0.0.1:0/callback"))
	if err != nil {
		return nil, errors.New("its oauth.redirectUrl is not valid; write it like http://localhost:8080/callback")
	}
	if !isLoopback(address) {
		return &callback{url: configured}, nil
	}
	host := strings.Replace(address.Hostname(), "localhost", "127.0.0.1", 1)
	listener, err := net.Listen("tcp", net.JoinHostPort(host, cmp.Or(address.Port(), "80")))
	if err != nil {
		return nil, fmt.Errorf("the browser could not come back: %w", err)
	}
	return &callback{cmp.Or(configured, "http://"+listener.Addr().String()+"/callback"), listener}, nil
}

func (c *callback) close() {
	if c.listener != nil {
		c.listener.Close()
	}
}

// await sends the user to a page, and returns what their browser brings back from it or they paste.
func (c *callback) await(ctx context.Context, page *url.URL, user User) (*auth.AuthorizationResult, error) {
	state := page.Query().Get("state")
	arrived := make(chan url.Values, 1)
	if c.listener != nil {
		defer c.serve(ctx, state, arrived)()
	}
	user.Visit(page.String())
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case answer := <-arrived:
			return resultOf(answer)
		case line := <-user.Pasted:
			if pasted, err := url.Parse(strings.TrimSpace(line)); err == nil && pasted.Query().Get("state") == state {
				return resultOf(pasted.Query())
			}
			user.Tell("That is not from this login. Paste the whole address, which starts with " + c.url)
		}
	}
}

// serve takes the browser's request, and no other, until stop is called.
func (c *callback) serve(ctx context.Context, state string, arrived chan<- url.Values) (stop func()) {
	server := &http.Server{ReadHeaderTimeout: requestTime}
	server.SetKeepAlivesEnabled(false)
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not from the login that is under way.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "You can close this page, and go back to deepseek.")
		select {
		case arrived <- r.URL.Query():
		default: // The page was loaded twice.
		}
	})
	go func() {
		defer crash.Guard()
		_ = server.Serve(c.listener) // It ends only when it is told to.
	}()
	return func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second) // A browser keeps spare connections open.
		defer cancel()
		_ = server.Shutdown(ctx)
		_ = server.Close()
	}
}

func resultOf(answer url.Values) (*auth.AuthorizationResult, error) {
	if answer.Get("code") == "" {
		why := strings.TrimSpace(answer.Get("error") + " " + answer.Get("error_description"))
		return nil, fmt.Errorf("the login was not granted: %s", text.Brief(cmp.Or(why, "no reason was given"), 300))
	}
	return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
}
