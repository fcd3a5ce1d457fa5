package view_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

func TestReasonsAreTheLinesThatSayWhy(t *testing.T) {
	noise := strings.Repeat("=== RUN   TestOther\n--- PASS: TestOther (0.00s)\n", 9)
	for name, test := range map[string]struct {
		output string
		want   []string
	}{
		"Go": {
			noise + "    a_test.go:4: got 1, want 2\n--- FAIL: TestSum (0.00s)\n" + noise + "FAIL\nFAIL\tsum\t0.1s\nFAIL\n",
			[]string{"    a_test.go:4: got 1, want 2", "--- FAIL: TestSum (0.00s)", "FAIL\tsum\t0.1s"},
		},
		"Python": {
			"F.\n===\nFAIL: test_sum\n---\nTraceback (most recent call last):\n  File \"t.py\", line 3\n" +
				"AssertionError: 1 != 2\n\n---\nRan 2 tests\n\nFAILED (failures=1)\n",
			[]string{"FAIL: test_sum", "AssertionError: 1 != 2", "FAILED (failures=1)"},
		},
		"the first of many": {
			"error: one\nerror: one\nerror: two\nerror: three\nerror: four\n\x1b[31mgave up\x1b[m\n",
			[]string{"error: one", "error: two", "error: three", "gave up"},
		},
		"no complaint": {"1\n2\n3\n4\n\n5\n", []string{"2", "3", "4", "5"}},
	} {
		t.Run(name, func(t *testing.T) {
			hidden := strings.Count(test.output, "\n") - len(test.want)
			equal(t, view.Reasons(test.output, 4), view.Excerpt{Lines: test.want, Hidden: hidden})
		})
	}
}

func TestAFailureIsToldWithoutItsAdviceToTheModel(t *testing.T) {
	failed := func(message string) event.ToolFinished {
		result := event.ToolResult{CallID: "c", IsError: true, Content: tool.Text("Error: " + message).Content}
		return event.ToolFinished{Message: event.NewResult(result)}
	}
	start := event.ToolStarted{CallID: "c", Name: "read", Arguments: "f"}
	for message, want := range map[string]string{
		"it matches 3 places; include more context":   "it matches 3 places",
		`the rule "a; b. c" denies it. Do without it`: `the rule "a; b. c" denies it`,
		"the user says: No. Use a map; it is faster":  "the user says: No. Use a map; it is faster",
		"it ended (400. No such field). Go on":        "it ended (400. No such field)",
		"it ended (it was stopped; leave it). Go on":  "it ended (it was stopped)",
	} {
		call := newFeed().add(stored, start, failed(message)).Call
		equal(t, []any{call.Why(), call.Refused()}, []any{want, false})
	}
	for _, code := range []string{"MCP_TOOL_ERROR", "HOOK_DENIED"} {
		const theirs = "It failed. The token has expired;\nsign in again"
		end := failed(theirs)
		end.Error = &event.ToolError{Code: code}
		equal(t, newFeed().add(stored, start, end).Call.Why(), theirs)
	}

	asked := event.ApprovalAsked{ID: "q", CallID: "c", Reason: "to fetch"}
	for outcome, want := range map[event.Outcome]string{event.Rejected: "to fetch", event.Allowed: "broken"} {
		call := newFeed().add(stored, start, asked, event.ApprovalDecided{ID: "q", Outcome: outcome}, failed("broken")).Call
		equal(t, []any{call.Why(), call.Refused()}, []any{want, outcome == event.Rejected})
	}
}

func TestADraftHasTheArgumentsThatAreWhole(t *testing.T) {
	for written, want := range map[string]string{
		"": "{}", `{"pa`: "{}", `{"path": "a.g`: "{}",
		`{"path": "a.go", "content": "pack`: `{"path": "a.go"}`,
		`{"a": [1], "b": "c"}`:              `{"a": [1], "b": "c"}`,
	} {
		equal(t, view.Describer(describe).Draft("write", written).Subject, want)
	}
}

func TestAResultIsShownWithoutItsNotesForTheModel(t *testing.T) {
	for _, test := range []struct {
		result event.ToolResult
		meta   event.Meta
		want   tool.Shown
	}{
		{
			event.ToolResult{Content: tool.Text("[1]\n[took it as bash]").Content},
			event.Meta{Repair: "[took it as bash]"},
			tool.Shown{Output: "[1]\n"},
		},
		{
			event.ToolResult{Content: tool.Text("Error: denied\n[sandbox: ask again]").Content, IsError: true},
			event.Meta{},
			tool.Shown{Output: "denied", Sandboxed: true},
		},
	} {
		test.result.CallID = "c"
		end := event.ToolFinished{Message: event.NewResult(test.result), Meta: test.meta}
		equal(t, newFeed().add(live, event.ToolStarted{CallID: "c"}, end).Call.Shown(), test.want)
	}
}
