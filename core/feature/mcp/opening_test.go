//go:build unix

package mcp_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/feature/mcp"
)

func creates(t *testing.T, server mcp.Server, handler http.Handler) {
	r := webRig(t, server, handler)
	r.Equal(r.Calls(call("mcp__t__create_issue", args{"title": "a"})), []string{"create_issue a 0"})
}

func TestEitherTransportIsFoundWhicheverIsNamed(t *testing.T) {
	for _, named := range []bool{false, true} {
		t.Run(fmt.Sprint("SSE, named ", named), func(t *testing.T) {
			creates(t, mcp.Server{SSE: named}, sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return tracker(0) }, nil))
		})
	}
	t.Run("streamable", func(t *testing.T) { creates(t, mcp.Server{SSE: true}, streamable(tracker(0))) })
}

// intercept answers the requests that hold some text, as far as answer says that it has.
func intercept(next http.Handler, holds string, answer func(http.ResponseWriter) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !bytes.Contains(body, []byte(holds)) || !answer(w) {
			next.ServeHTTP(w, r)
		}
	}
}

type refusal struct {
	status int
	body   string
}

func (r refusal) send(w http.ResponseWriter) bool {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	fmt.Fprint(w, r.body)
	return true
}

func TestAnyRefusalOfTheVersionFallsForward(t *testing.T) {
	for name, refused := range map[string]refusal{
		"plain":   {400, "Unsupported protocol version"},
		"params":  {200, `{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"no"}}`},
		"no id":   {400, `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"no"}}`},
		"another": {200, `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2099-01-01"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			server := tracker(0)
			modern := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server },
				&sdk.StreamableHTTPOptions{Stateless: true})
			creates(t, mcp.Server{}, intercept(modern, `"initialize"`, refused.send))
		})
	}
}

func TestOnlyACallThatCannotHaveRunIsRepeated(t *testing.T) {
	for name, test := range map[string]struct {
		refusal
		sent int32
	}{
		"lost session":       {refusal{404, `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"Session not found"}}`}, 2},
		"lost session, 400":  {refusal{400, "Bad Request: No valid session ID provided"}, 2},
		"failure":            {refusal{500, "oops"}, 1},
		"unreadable success": {refusal{200, "oops"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			var sent atomic.Int32
			r := webRig(t, mcp.Server{}, intercept(streamable(tracker(0)), "tools/call", func(w http.ResponseWriter) bool {
				return sent.Add(1) == 1 && test.send(w)
			}))
			got := r.Calls(call("mcp__t__create_issue", args{"title": "a"}))
			r.Equal([]any{sent.Load(), got[0] == "create_issue a 0"}, []any{test.sent, test.sent == 2})
		})
	}
}
