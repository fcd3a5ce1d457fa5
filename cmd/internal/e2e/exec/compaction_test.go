//go:build unix

package exec_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestCompactionKeepsWhatTheSummaryForgets(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: llm-deepseek, config: {defaultContextWindow: 24000}}")
	w.Write("a.txt", "")
	w.Begin("Never touch 总价.")
	server, _ := w.Sleeper()
	todos := call("todo_write", args{"todos": []args{{"content": "Port the parser", "status": "pending"}}})
	var steps, summaries atomic.Int64
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if compacting(r) {
			summaries.Add(1)
			return say("Things happened.")
		}
		switch step := steps.Add(1); {
		case step == 1:
			return use(todos, llmtest.Background(server))
		case step <= 5: // Two of these fill the window, so each step that follows a summary needs another.
			return use(write(fmt.Sprint(step), numbered(5500, "%d %d\n")[:36_000]))
		}
		return say("Done.")
	}})
	w.Slash("Now port it.")
	w.Equal(summaries.Load(), int64(3))
	words := "<user-message>\nNever touch 总价.\n</user-message>\n<user-message>\nNow port it.\n</user-message>"
	w.Has(w.API.Last().Texts("user")[0], words, "- [pending] Port the parser", "- job bash-1: "+server)
	w.Equal(len(w.API.Last().Snapshots()), 1)

	w.Has(w.OK("exec", "--json", "resume", "--last", "/compact").Last().Item.Text, "compacted the conversation from about")
	w.Slash("And?")
	w.Has(w.Told(), words, "Port the parser")
	w.Lacks(w.Told(), server)
}

const smallWindow = "- {id: llm-deepseek, config: {defaultContextWindow: 64000}}\n"

func compacting(r *llmtest.Request) bool { return r.Header.Get("X-Deepseek-Harness-Compact") == "1" }

// The strict API fails the test if it has to refuse a single request.
func TestFiveHundredStepsInASmallWindow(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(smallWindow)
	w.Write("AGENTS.md", "the house rules")
	w.Sh("seq 100 >small; seq -f 'a much longer line, number %g' 1400 >large")
	var steps atomic.Int64
	w.API.Configure(llmtest.Options{Window: 64_000, Respond: func(r *llmtest.Request) llmtest.Reply {
		if compacting(r) {
			return say("So far, so good.")
		}
		switch step := steps.Add(1); {
		case step > 500:
			return say("Finished.")
		case step%40 == 0:
			return use(read("large"))
		default:
			return llmtest.Reply{Reasoning: strings.Repeat("think ", 100), Calls: []llmtest.Call{call("read", args{"file_path": "small", "offset": step%50 + 1})}}
		}
	}})
	r := w.OK("exec", "a long task")
	w.Equal(r.Stdout, "Finished.\n")
	w.Has(w.Told(), "<compacted-summary>\nSo far, so good.\n</compacted-summary>", "the house rules", "Sandbox: ")

	requests, summaries, breaks := w.API.Requests(), 0, 0
	for i, request := range requests[1:] {
		if previous := requests[i]; compacting(request) {
			summaries++
			last := len(request.Messages) - 1
			w.Equal(request.Messages[:last], previous.Messages[:last]) // so the cache serves it
			w.Equal(request.Tools, previous.Tools)
		} else if !slices.Equal(request.Texts("tool")[:min(len(request.Texts("tool")), len(previous.Texts("tool")))], previous.Texts("tool")) {
			breaks++
		}
	}
	if notes := strings.Count(r.Stderr, "cannot use the session's cache"); summaries < 3 || breaks > 25 || notes != breaks {
		t.Errorf("%d summaries, %d breaks of the cache, and %d notes of them", summaries, breaks, notes)
	}
	w.Equal(slices.ContainsFunc(requests, func(r *llmtest.Request) bool { return r.Mentions("middle pruned") }), true)
	sent := w.API.Last().Messages
	w.Resumed("--last")
	w.Equal(w.API.Last().Messages[:len(sent)], sent)
}

// filling gives a small window, and a model that fills it. Its summaries are the given reply.
func filling(w *e2e.World, summary llmtest.Reply) (summaries func() int) {
	w.Patch("- {id: llm-deepseek, config: {models: [{id: deepseek-v4-flash, contextWindow: 24000}]}}")
	var steps, asked atomic.Int64
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if r.Header.Get("X-Deepseek-Harness-Compact") != "" {
			asked.Add(1)
			return summary
		}
		if step := steps.Add(1); step <= 15 {
			return use(bash(fmt.Sprintf("seq %d 1000", step)))
		}
		return say("Done.")
	}})
	return func() int { return int(asked.Load()) }
}

func TestFailedSummariesAreCounted(t *testing.T) {
	w := e2e.NewWorld(t)
	summaries := filling(w, use(bash("true")))
	r := w.OK("exec", "--json", "go")
	w.Equal(summaries() > 0, true)
	sent := 0
	for _, request := range w.API.Requests() {
		sent += len(request.Body) / 4
	}
	counted := 0
	for _, field := range regexp.MustCompile(`input_tokens":(\d+)`).FindAllStringSubmatch(r.Stdout, -1) { // Cached ones are apart.
		tokens, _ := strconv.Atoi(field[1])
		counted += tokens
	}
	if counted < sent*95/100 {
		t.Errorf("it counted %d tokens of about %d", counted, sent)
	}
	w.Has(w.OK("sessions", "show", r.Lines()[0].ThreadID).Stdout, fmt.Sprintf(" %d tokens in", counted))
}
