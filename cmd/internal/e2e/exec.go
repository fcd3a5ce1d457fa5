//go:build unix

package e2e

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// A Line is one that exec --json prints.
type Line struct {
	Type     string `json:"type"`
	ThreadID string `json:"thread_id"`
	Message  string `json:"message"`
	Error    struct {
		Message string `json:"message"`
	} `json:"error"`
	Usage map[string]int `json:"usage"`
	Item  struct {
		Type    string `json:"type"`
		Text    string `json:"text"`
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"item"`
}

// Lines parses standard output, all of which must be JSON Lines.
func (r *Run) Lines() []Line {
	r.Helper()
	var lines []Line
	for text := range strings.Lines(r.Stdout) {
		var l Line
		if err := json.Unmarshal([]byte(text), &l); err != nil || !strings.HasSuffix(text, "\n") {
			r.Fatalf("not a line of JSON (%v): %q", err, text)
		}
		lines = append(lines, l)
	}
	return lines
}

// Last returns the last of the Lines.
func (r *Run) Last() Line {
	r.Helper()
	lines := r.Lines()
	return lines[len(lines)-1]
}

// Results returns the text of each tool call's result.
func (r *Run) Results() []string {
	r.Helper()
	var results []string
	for _, l := range r.Lines() {
		if l.Type == "item.completed" && l.Item.Type == "tool_call" {
			results = append(results, l.Item.Content[0].Text)
		}
	}
	return results
}

// Calls has the model make calls in one reply of a new session, and returns their results.
func (w *World) Calls(calls ...llmtest.Call) []string {
	w.Helper()
	return w.CallsWith(nil, calls...)
}

// CallsWith is Calls with further arguments for exec.
func (w *World) CallsWith(flags []string, calls ...llmtest.Call) []string {
	w.Helper()
	// The last reply is for any jobs that are left.
	w.API.Script(llmtest.Use(calls...), llmtest.Say("Done."), llmtest.Say("ok"))
	results := w.OK(slices.Concat([]string{"exec", "--json"}, flags, []string{"Do it"})...).Results()
	if len(results) < len(calls) { // A loop over them would check too little.
		w.Fatalf("%d calls had %d results: %.3000q", len(calls), len(results), results)
	}
	return results
}

// Begin runs one turn, and returns the session's id.
func (w *World) Begin(args ...string) string {
	w.Helper()
	w.API.Script(llmtest.Say("Noted."))
	return w.OK(append([]string{"exec", "--json"}, args...)...).Lines()[0].ThreadID
}

// Resumed continues a session, and returns its first prompt.
func (w *World) Resumed(args ...string) string {
	w.Helper()
	w.Begin(append(append([]string{"resume"}, args...), "continue")...)
	return w.API.Last().Texts("user")[0]
}

// NextTurn has the model make calls in a further turn of the last session.
func (w *World) NextTurn(prompt string, calls ...llmtest.Call) *Run {
	w.Helper()
	w.API.Script(llmtest.Use(calls...), llmtest.Say("Done."))
	return w.OK("exec", "resume", "--last", prompt)
}

// Slash runs an engine command on the latest session, and returns what it prints.
func (w *World) Slash(line string) string {
	w.Helper()
	return w.OK("exec", "resume", "--last", line).Stdout
}

// Rewind runs /rewind on the latest session, and returns what it prints.
func (w *World) Rewind(args string) string {
	w.Helper()
	return w.OK("exec", "resume", "--last", "/rewind "+args).Stdout
}

// FailsBeforeATurn checks that exec refuses these arguments with one line that holds all that is
// wanted, in text and in JSON, and that it stores and sends nothing.
func (w *World) FailsBeforeATurn(args []string, want ...string) {
	w.Helper()
	r := w.Fails(append([]string{"exec"}, args...)...)
	w.Equal(r.Stdout, "")
	w.Equal(strings.Count(r.Stderr, "\n"), 1)
	w.Has(r.Stderr, want...)

	r = w.Fails(append([]string{"exec", "--json"}, args...)...)
	w.Equal(r.Stderr, "")
	w.Equal(len(r.Lines()), 1)
	w.Equal(r.Last().Type, "error")
	w.Has(r.Last().Message, want...)

	w.Equal(len(w.Logs()), 0)
	w.Equal(len(w.API.Requests()), 0)
}
