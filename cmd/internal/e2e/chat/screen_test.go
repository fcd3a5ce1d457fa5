//go:build unix

package chat_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// repeatf repeats a format for each number from 1 to n.
func repeatf(format string, n int) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format, i+1)
	}
	return all.String()
}

func TestScreenSumsUpCalls(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("a.txt", "context\n"+repeatf("old %d\n", 30))
	w.Write("b.txt", "needle\n")
	release := make(chan struct{})
	w.API.Script(use(read("a.txt")), use(read("b.txt")), use(call("grep", args{"pattern": "needle"})),
		llmtest.Reply{Hold: release, Calls: []llmtest.Call{
			read("missing"), edit("a.txt", repeatf("old %d\n", 30), repeatf("new %d\n", 25)), write("c.txt", "one\n"),
			bash(`seq 20; printf 'bad \377\376 bytes\n'; exit 7`),
		}}, say("Over."))
	chat := w.Chat("Go")
	const merged = "Explored a.txt, b.txt · needle (1 match)"
	chat.Shows(merged)
	close(release)
	chat.Shows("✗ Read missing", "Edited a.txt  +25 −30", "− old 24\n    … 31 lines (ctrl+o)", "Created c.txt  +1",
		"exit 7  exit 7", "… 16 lines (ctrl+o)\n    │ 17\n", "bad \uFFFD", " bytes\n", " · a.txt +25 −30 · c.txt +1 · ≈$")
	chat.Quit()
	w.Equal(strings.Count(chat.Screen(), merged), 1)
	w.Lacks(chat.Screen(), "1   context")
	w.Lacks(chat.Raw(), "\xff")
}

func TestScreenCountsDownToARetry(t *testing.T) {
	w := e2e.NewWorld(t)
	busy := llmtest.Refuse(http.StatusServiceUnavailable, "Overloaded")
	busy.Header = http.Header{"Retry-After": {"3"}}
	w.API.Script(busy, say("Through."))
	chat := w.Chat("Go")
	chat.Shows("Overloaded\n", "Trying again in 2s", "Trying again in 1s", "Through.", "Done in")
	chat.Quit()
	w.Lacks(chat.Screen(), "Trying again")
}

func TestScreenShowsThePlanAndFoldsLongMessages(t *testing.T) {
	w := e2e.NewWorld(t)
	release := make(chan struct{})
	w.API.Script(use(call("todo_write", args{"todos": []args{
		{"content": "look", "status": "completed"}, {"content": "mend", "status": "in_progress"}, {"content": "test", "status": "pending"},
	}})), llmtest.Reply{Text: "Busy", Hold: release}, say("Read it."))
	chat := w.Chat("Go")
	chat.Shows("Plan 2/3: mend", "Busy")
	chat.Paste(repeatf("row %d\n", 500))
	chat.Press(e2e.Enter)
	chat.Shows("next step: row 1 row 2", "… · ↑ edits")
	close(release)
	chat.Shows("  row 10\n  … 480 lines (ctrl+o)\n  row 491\n", "Read it.")
	chat.Quit()
	w.Lacks(chat.Screen(), "Plan 2/3", "row 250", "↑ edits")
	w.Has(strings.Join(w.API.Last().Texts("user"), ""), "row 250\n")
}

func TestScreenListsThePlanOnce(t *testing.T) {
	w := e2e.NewWorld(t)
	plan := func(look, mend string) llmtest.Reply {
		return use(call("todo_write", args{"todos": []args{{"content": "look", "status": look}, {"content": "mend", "status": mend}}}))
	}
	chat := w.Chat()
	chat.Asks("Go", "Over.", plan("in_progress", "pending"), plan("completed", "in_progress"), plan("completed", "completed"))
	chat.Shows("● Plan\n    ▸ look\n    ○ mend\n", "✓ Plan  2 of 2 done\n")
	w.Equal(strings.Count(chat.Screen(), "mend"), 1)
	chat.Quit()
}

func TestScreenShowsBackgroundJobs(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Asks("Serve", "Started.", use(bash("seq 101 109; touch up; sleep 600", args{"run_in_background": true})))
	chat.Shows("1 in the background")
	w.Eventually("the job", func() bool { return w.Exists("up") })
	chat.Run("/ps", "sleep 600\n    105\n", "    109\n")
	chat.Idles()
	chat.Run("/stop", "Stopped job")
	w.Eventually("the footer to say so", func() bool { return !strings.Contains(chat.Screen(), "1 in the background") })
	chat.Asks("And now?", "Stopped, I see.")
	w.Has(w.Told(), "has ended [status: killed]")
	chat.Quit()
}

func TestScreenSurvivesAResizeMidStream(t *testing.T) {
	w := e2e.NewWorld(t)
	release := make(chan struct{})
	w.API.Script(llmtest.Reply{Text: repeatf("Line %d.\n\n", 40) + repeatf("word%d. ", 30), Hold: release})
	chat := w.Chat("Go")
	chat.Shows("Line 40.", "word30.")
	chat.Resize(50, 30)
	chat.Shows("word7.\nword8.")
	close(release)
	chat.Shows("Done in")
	chat.Quit()
	seen := regexp.MustCompile(`(Line |word)\d+\.`).FindAllString(chat.Screen(), -1)
	w.Equal(strings.Join(seen, ""), repeatf("Line %d.", 40)+repeatf("word%d.", 30))
	w.Lacks(chat.Raw(), "\x1b[3J")
}

func TestScreenOfTwentyColumns(t *testing.T) {
	w := e2e.NewWorld(t)
	release := make(chan struct{})
	const mixed = "解析器parser只保留一个lookahead记号，然后 the rest 继续处理输入。"
	w.API.Script(llmtest.Reply{Text: strings.Repeat("wait ", 6), Calls: []llmtest.Call{bash("seq 9; exit 1")}, Hold: release},
		say(mixed+"\n\n| Name | Purpose |\n|---|---|\n| lexer | splits the input |\n\n```go\nnever := closed"))
	chat := w.Chat("Go")
	chat.Shows("wait wait wait wait wait wait")
	chat.Resize(20, 30)
	chat.Shows("wait\nwait")
	close(release)
	chat.Shows("✗ $ seq 9", "• Name: lexer\n", "Purpose: splits", "\nnever := closed\n\nDone in")
	chat.Quit()
	unspaced := func(s string) string { return strings.Join(strings.Fields(s), "") }
	w.Has(unspaced(chat.Screen()), unspaced(mixed), "exit1│…4lines│(ctrl+o)│5│6│7│8│9")
	w.Has(chat.Screen(), "parser", "lookahead")
}

func TestScreenShowsAChangeAtTheEndOfALongLine(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("notes.md", strings.Repeat("word ", 40)+"before\n")
	chat := w.Chat()
	chat.Asks("Go", "Over.", use(read("notes.md")), use(edit("notes.md", "before", "after")))
	chat.Shows("word before\n", "1 + word", "word after\n")
	chat.Quit()
}

func TestScreenKeepsTheOutputOfAStoppedCommand(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(use(bash("seq 101 109; sleep 600")))
	chat := w.Chat("Go")
	chat.Shows("│ 109")
	chat.Press(e2e.Esc)
	chat.Shows("sleep 600  stopped", "… 7 lines (ctrl+o)\n    │ 108\n", "Stopped after")
	chat.Run("!seq 201 202; sleep 601; : &", "│ 202")
	chat.Press(e2e.Esc)
	chat.Shows("; : &  stopped", "│ 201\n    │ 202\n")
	chat.Press("\x0f" + e2e.Enter)
	chat.Shows("│ 101\n")
	chat.Press("q")
	chat.Quit()
}

func TestScreenSaysWhyATurnBegins(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Asks("Serve", "Started.", use(call("todo_write", args{"todos": []args{{"content": "stale", "status": "pending"}}})),
		use(bash("until test -e go; do sleep 0.01; done", args{"run_in_background": true})))
	release := make(chan struct{})
	w.API.Script(llmtest.Reply{Text: "It ended.", Hold: release}, say("Steered."), llmtest.Refuse(http.StatusPaymentRequired, "No credit"))
	w.Write("go", "")
	chat.Shows("> News from the background\n\nIt ended.")
	w.Lacks(chat.Screen(), "Plan 1/1")
	chat.Run("steer", "next step: steer")
	close(release)
	chat.Shows("Steered.\n\nDone in")
	chat.Run("More", "\n! http://", "No credit")
	chat.Quit()
	w.Equal(strings.Count(chat.Screen(), "News from"), 1)
}

func TestScreenKeepsTheTabsOfCode(t *testing.T) {
	w := e2e.NewWorld(t)
	long, edge := strings.Repeat("x", 120), strings.Repeat("y", 98)
	chat := w.Chat()
	w.API.Script(say("```\n\t" + long + "\n\t" + edge + "\n```\n\n**注意：**改 __init__.py"))
	chat.Run("Code", "\n    "+long[:96]+"\n", "\n    "+edge[:96]+"\nyy\n\n注意：改 __init__.py\n\nDone in")
	chat.Quit()
	w.Has(chat.Raw(), "\t"+long)
}

// The emulator cuts lines off when it narrows. Most terminals wrap them, as tmux does.
func TestScreenLeavesNoGhostsWhenLinesReflow(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Needs("tmux")
	config := w.Write("../tmux.conf", "set -g status off\nset -g destroy-unattached on\n")
	w.Prepare = func(cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/usr/bin/env", append([]string{"env", "tmux", "-u", "-S", w.Root + "/tmux", "-f", config, "new-session"}, cmd.Args...)
	}
	release := make(chan struct{})
	w.API.Script(llmtest.Reply{Text: repeatf("Line %d.\n\n", 20) + repeatf("word%d. ", 30), Hold: release})
	chat := w.Chat("Go")
	chat.Press(repeatf("typed%d. ", 10))
	chat.Shows("Line 20.", "word30.", "typed10.")
	clock := regexp.MustCompile(`Working \d+s`)
	for range 2 { // A second passes without a print.
		was := clock.FindString(chat.Screen())
		w.Eventually("the clock", func() bool { return !slices.Contains([]string{"", was}, clock.FindString(chat.Screen())) })
	}
	chat.Resize(50, 30)
	chat.Shows("word7.\nword8.", "typed5.\n  typed6.")
	close(release)
	chat.Shows("Line 20.\n\nword1.", "word30.\n\nDone in")
	w.Equal([]int{strings.Count(chat.Screen(), "word1."), strings.Count(chat.Screen(), "typed1.")}, []int{1, 1})
	chat.Press(strings.Repeat(e2e.CtrlC, 4))
	chat.Ends(0)
}

// No signal tells of a resize during start-up, as none does here, outside the terminal's session.
func TestScreenFindsItsSizeUnsignalled(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Needs("setsid")
	w.Prepare = func(cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/usr/bin/env", append([]string{"env", "setsid", "--wait"}, cmd.Args...)
	}
	chat := w.Chat()
	chat.Resize(30, 30)
	chat.Press(repeatf("typed%d. ", 5))
	chat.Shows("> typed1. typed2. typed3.\n  typed4. typed5.\n  workspace-write")
	chat.Quit()
}
