//go:build unix

package telemetry

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/compact"
	"github.com/deepseek/deepseek/core/feature/secret"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

// A rig exports to a collector of its own.
type rig struct {
	*coretest.Rig
	mu     sync.Mutex
	bodies []string
	spans  []span
}

func newRig(t *testing.T, content bool, features ...core.Feature) *rig {
	r := &rig{Rig: coretest.New(t, append(features, coretest.Shell, coretest.Files)...)}
	collector := httptest.NewServer(http.HandlerFunc(r.collect))
	t.Cleanup(collector.Close)
	address, err := url.Parse(collector.URL)
	r.Check(err)
	prices := llm.Prices{r.Engine.Model.Model: {CacheHit: 1e6, CacheMiss: 1e6, Output: 1e6}} // a dollar a token
	r.Mount(Feature(Config{URL: address, Prices: prices, Content: content, Secrets: secret.Config{Sandbox: &r.Engine.Sandbox}}))
	return r
}

func (r *rig) collect(_ http.ResponseWriter, request *http.Request) {
	var got struct {
		ResourceSpans []struct {
			ScopeSpans []struct {
				Spans []span `json:"spans"`
			} `json:"scopeSpans"`
		} `json:"resourceSpans"`
	}
	body, _ := io.ReadAll(request.Body)
	if json.Unmarshal(body, &got) != nil { // Then the test waits in vain.
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bodies = append(r.bodies, string(body))
	r.spans = append(r.spans, got.ResourceSpans[0].ScopeSpans[0].Spans...)
}

// await returns the spans once there are so many, by their paths from the top of their trace, and all that was sent.
func (r *rig) await(n int) (byPath map[string][]span, sent string) {
	r.Eventually(fmt.Sprint(n, " spans"), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return len(r.spans) >= n
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Equal(len(r.spans), n)
	slices.SortStableFunc(r.spans, func(a, b span) int { return cmp.Compare(a.Start, b.Start) })
	var pathOf func(span) string
	pathOf = func(s span) string {
		name := strings.TrimSuffix(s.Name, " "+r.Engine.Model.Model)
		if s.ParentID == "" {
			return name
		}
		parent := slices.IndexFunc(r.spans, func(p span) bool { return p.inside() == place{s.TraceID, s.ParentID} })
		return pathOf(r.spans[parent]) + "/" + name
	}
	byPath = map[string][]span{}
	for _, s := range r.spans {
		byPath[pathOf(s)] = append(byPath[pathOf(s)], s)
	}
	return byPath, strings.Join(r.bodies, "\n")
}

func (s span) get(key string) string {
	for _, a := range s.Attributes {
		for _, value := range a.Value {
			if a.Key == key {
				return fmt.Sprint(value)
			}
		}
	}
	return ""
}

const top = "invoke_agent deepseek"

func TestATurnIsATrace(t *testing.T) {
	r := newRig(t, false, subagent.Feature, subagent.Delegate(subagent.Config{MaxDepth: 3}))
	r.API.Script(
		llmtest.Refuse(500, "busy"),
		llmtest.Use(llmtest.Delegate("subagent", "look", false)),
		llmtest.Use(llmtest.Bash("exit 3")), llmtest.Say("Looked."),
		llmtest.Say("Done."))
	r.OK("go")

	const child = top + "/execute_tool subagent/invoke_agent subagent"
	spans, _ := r.await(8)
	r.Equal([]int{len(spans[top]), len(spans[top+"/chat"]), len(spans[child]), len(spans[child+"/chat"])}, []int{1, 2, 1, 2})
	r.Equal(spans[child+"/execute_tool bash"][0].get("process.exit.code"), "3")
	r.Equal(spans[child][0].get("gen_ai.conversation.id"), r.Session().ID())
	requests := spans[top+"/chat"]
	r.Equal(requests[0].get("deepseek.retries")+requests[1].get("deepseek.retries"), "1")

	spent := r.Session().Snapshot().Spending.Run.Usage
	for key, want := range map[string]int{
		"gen_ai.usage.input_tokens":  spent.Prompt(),
		"gen_ai.usage.output_tokens": spent.Output,
		costKey:                      spent.Prompt() + spent.Output,
	} {
		for _, paths := range [][]string{{top, child}, {top + "/chat", child + "/chat"}} {
			sum := 0
			for _, s := range slices.Concat(spans[paths[0]], spans[paths[1]]) {
				var n int
				_, err := fmt.Sscan(s.get(key), &n)
				r.Check(err)
				sum += n
			}
			r.Equal(fmt.Sprint(key, sum), fmt.Sprint(key, want))
		}
	}
}

func TestWhatIsStoredIsNotExportedAgain(t *testing.T) {
	r := newRig(t, false, compact.Feature(compact.Config{Command: true, SummaryTokens: 100}))
	r.API.Script(llmtest.Say(strings.Repeat("Long. ", 2000)))
	r.OK("first")
	r.Resume()
	r.Chat("second")
	r.API.Script(llmtest.Say("A summary."))
	r.OK("/compact")
	r.Close()
	spans, _ := r.await(5)
	r.Equal(len(spans[top]), 2)
	r.Equal(spans["chat"][0].get("deepseek.compaction"), "true")
}

// talk runs a turn of six spans that fails, and in which every text has the word "private".
func (r *rig) talk(secret string) (map[string][]span, string) {
	r.Write(".env", "SERVICE_TOKEN="+secret+"\n")
	calls := []llmtest.Call{
		llmtest.Bash("echo private-command " + secret), llmtest.Read("private-path"), {Name: "private_name", Arguments: "{}"},
	}
	r.API.Script(
		llmtest.Reply{Reasoning: "private-thought", Text: "private-reply " + secret, Calls: calls},
		llmtest.Refuse(402, "private-error "+secret))
	r.Start("private-prompt " + secret)
	r.Wait()
	return r.await(6)
}

func TestNoContentUnlessAsked(t *testing.T) {
	r := newRig(t, false)
	spans, sent := r.talk("private-q8Zk2LmP0xT7vB4n")
	r.Lacks(sent, "private", r.Dir)
	for _, failed := range []string{top, top + "/execute_tool read", top + "/execute_tool unknown"} {
		s := spans[failed][0]
		r.Equal([]any{s.Status.Code, s.get("error.type") != ""}, []any{statusError, true})
	}
}

func TestContentHasNoSecrets(t *testing.T) {
	const token = "q8Zk2LmP0xT7vB4nW5yH"
	r := newRig(t, true)
	_, sent := r.talk(token)
	r.Has(sent, "private-prompt", "private-thought", "private-reply", "private-command", "private-path", "private-error", "SERVICE_TOKEN")
	r.Lacks(sent, token[:8])
}

func TestALongTextIsCutAfterItsSecretsAreHidden(t *testing.T) {
	c := content{hide: strings.NewReplacer("hunter2", "[hidden]").Replace}
	got := c.clean(strings.Repeat("é", maxText/2-2) + "hunter2")
	if !strings.HasSuffix(got, "é[hid[cut]") {
		t.Errorf("it ends in %q", got[maxText-10:])
	}
}
