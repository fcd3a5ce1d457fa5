//go:build unix

package bridges_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestTracesReachTheUsersCollector(t *testing.T) {
	w := e2e.NewWorld(t)
	var mu sync.Mutex
	var received strings.Builder
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintln(&received, r.URL.Path, r.Header.Get("Content-Type"), r.Header.Get("Authorization"), string(body))
	}))
	defer collector.Close()
	sent := func() string {
		mu.Lock()
		defer mu.Unlock()
		return received.String()
	}
	const pass = "q8Zk2LmP0xT7vB4nW5yH"
	w.Env["OTLP"] = pass
	w.Patch("- id: session-telemetry-otel\n  config:\n    exporter:\n      url: " + collector.URL +
		"\n      headers:\n        authorization: !!js \"`Bearer ${process.env.OTLP}`\"\n")
	w.API.Script(use(llmtest.Bash("echo private $OTLP")), say("Done."))

	p := w.SDK("sdk", nil)
	w.Equal(p.Turn("s", "A private prompt"), "completed")
	w.Eventually("the turn's span", func() bool { return strings.Contains(sent(), "invoke_agent deepseek") })
	p.HangUp()
	w.Has(sent(), "/v1/traces application/json Bearer "+pass, `"stringValue":"deepseek"`, "deepseek.cost.usd")
	w.Lacks(sent(), "private")
	w.Equal(w.API.Last().Texts("tool"), []string{"private\n"})
}
