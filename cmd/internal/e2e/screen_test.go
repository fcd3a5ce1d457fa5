//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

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

func (t *terminal) resize(width, height int) {
	t.Helper()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emulator.Resize(width, height)
	t.check(pty.Setsize(t.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

func TestScreenSumsUpCalls(t *testing.T) {
	w := newWorld(t)
	w.write("a.txt", "context\n"+repeatf("old %d\n", 30))
	w.write("b.txt", "needle\n")
	release := make(chan struct{})
	w.api.Script(use(read("a.txt")), use(read("b.txt")), use(call("grep", args{"pattern": "needle"})),
		llmtest.Reply{Hold: release, Calls: []llmtest.Call{
			read("missing"), edit("a.txt", repeatf("old %d\n", 30), repeatf("new %d\n", 25)), write("c.txt", "one\n"),
			bash(`seq 20; printf 'bad \377\376 bytes\n'; exit 7`),
		}}, say("Over."))
	chat := w.chat("Go")
	const merged = "✓ Read a.txt, b.txt · Search needle"
	chat.shows(merged)
	close(release)
	chat.shows("✗ Read missing", "✓ Edit a.txt +25 -30", "+ new 10\n    … 16 lines (ctrl+o)", "✓ Write c.txt +1 -0",
		"exit 7 [exit code: 7]", "    … 16 lines (ctrl+o)\n    17\n", "bad \uFFFD", " bytes\n", " · 2 files changed · ≈$")
	chat.quit()
	w.equal(strings.Count(chat.screen(), merged), 1)
	w.lacks(chat.screen(), "1   context")
	w.lacks(chat.raw.String(), "\xff")
}

func TestScreenCountsDownToARetry(t *testing.T) {
	w := newWorld(t)
	busy := llmtest.Refuse(http.StatusServiceUnavailable, "Overloaded")
	busy.Header = http.Header{"Retry-After": {"3"}}
	w.api.Script(busy, say("Through."))
	chat := w.chat("Go")
	chat.shows("Overloaded", "Trying again in 2s", "Trying again in 1s", "Through.", "Done in")
	chat.quit()
	w.lacks(chat.screen(), "Trying again")
}

func TestScreenShowsThePlanAndFoldsLongMessages(t *testing.T) {
	w := newWorld(t)
	release := make(chan struct{})
	w.api.Script(use(call("todo_write", args{"todos": []args{
		{"content": "look", "status": "completed"}, {"content": "mend", "status": "in_progress"}, {"content": "test", "status": "pending"},
	}})), llmtest.Reply{Text: "Busy", Hold: release}, say("Read it."))
	chat := w.chat("Go")
	chat.shows("Plan 2/3: mend", "Busy")
	chat.paste(repeatf("row %d\n", 500))
	chat.press(enter)
	chat.shows("next step: row 1 row 2", "… · ↑ edits")
	close(release)
	chat.shows("  row 10\n  … 480 lines (ctrl+o)\n  row 491\n", "Read it.")
	chat.quit()
	w.lacks(chat.screen(), "Plan 2/3", "row 250", "↑ edits")
	w.has(strings.Join(w.api.Last().Texts("user"), ""), "row 250\n")
}

func TestScreenListsThePlanOnce(t *testing.T) {
	w := newWorld(t)
	plan := func(look, mend string) llmtest.Reply {
		return use(call("todo_write", args{"todos": []args{{"content": "look", "status": look}, {"content": "mend", "status": mend}}}))
	}
	chat := w.chat()
	chat.asks("Go", "Over.", plan("in_progress", "pending"), plan("completed", "in_progress"), plan("completed", "completed"))
	chat.shows("✓ Plan\n    [>] look\n    [ ] mend\n", "✓ Plan 1/2: look\n", "✓ Plan 2/2: mend\n")
	w.lacks(chat.screen(), "[x]")
	chat.quit()
}

func TestScreenShowsBackgroundJobs(t *testing.T) {
	w := newWorld(t)
	chat := w.chat()
	chat.asks("Serve", "Started.", use(bash("seq 101 109; touch up; sleep 600", args{"run_in_background": true})))
	chat.shows("1 in the background")
	w.eventually("the job", func() bool { return w.exists("up") })
	chat.run("/ps", "sleep 600\n    105\n", "    109\n")
	chat.idles()
	chat.run("/stop", "Stopped job")
	w.eventually("the footer to say so", func() bool { return !strings.Contains(chat.screen(), "in the background") })
	chat.asks("And now?", "Stopped, I see.")
	w.has(w.told(), "has ended [status: killed]")
	chat.quit()
}

func TestScreenSurvivesAResizeMidStream(t *testing.T) {
	w := newWorld(t)
	release := make(chan struct{})
	w.api.Script(llmtest.Reply{Text: repeatf("Line %d.\n\n", 40) + repeatf("word%d. ", 30), Hold: release})
	chat := w.chat("Go")
	chat.shows("Line 40.", "word30.")
	chat.resize(50, 30)
	chat.shows("word7.\nword8.")
	close(release)
	chat.shows("Done in")
	chat.quit()
	seen := regexp.MustCompile(`(Line |word)\d+\.`).FindAllString(chat.screen(), -1)
	w.equal(strings.Join(seen, ""), repeatf("Line %d.", 40)+repeatf("word%d.", 30))
	w.lacks(chat.raw.String(), "\x1b[3J")
}

func TestScreenOfTwentyColumns(t *testing.T) {
	w := newWorld(t)
	release := make(chan struct{})
	const mixed = "解析器parser只保留一个lookahead记号，然后 the rest 继续处理输入。"
	w.api.Script(llmtest.Reply{Text: strings.Repeat("wait ", 6), Calls: []llmtest.Call{bash("seq 9; exit 1")}, Hold: release},
		say(mixed+"\n\n| Name | Purpose |\n|---|---|\n| lexer | splits the input |\n\n```go\nnever := closed"))
	chat := w.chat("Go")
	chat.shows("wait wait wait wait wait wait")
	chat.resize(20, 30)
	chat.shows("wait\nwait")
	close(release)
	chat.shows("✗ $ seq 9", "• Name: lexer\n", "Purpose: splits", "\nnever := closed\n\nDone in")
	chat.quit()
	unspaced := func(s string) string { return strings.Join(strings.Fields(s), "") }
	w.has(unspaced(chat.screen()), unspaced(mixed), "[exitcode:1]…4lines(ctrl+o)56789")
	w.has(chat.screen(), "parser", "lookahead")
}

func TestScreenShowsAChangeAtTheEndOfALongLine(t *testing.T) {
	w := newWorld(t)
	w.write("notes.md", strings.Repeat("word ", 40)+"before\n")
	chat := w.chat()
	chat.asks("Go", "Over.", use(read("notes.md")), use(edit("notes.md", "before", "after")))
	chat.shows("word before\n    1 + word", "word after\n")
	chat.quit()
}

func TestScreenKeepsTheOutputOfAStoppedCommand(t *testing.T) {
	w := newWorld(t)
	w.api.Script(use(bash("seq 101 109; sleep 600")))
	chat := w.chat("Go")
	chat.shows("    109")
	chat.press(esc)
	chat.shows("sleep 600 [stopped]\n    … 4 lines (ctrl+o)\n    105\n", "Stopped after")
	chat.run("!seq 201 202; sleep 601", "    202")
	chat.press(esc)
	chat.shows("✗ $ seq 201 202; sleep 601 [stopped]\n    201\n    202\n")
	chat.press("\x0f")
	chat.shows("    101\n")
	chat.press("q")
	chat.quit()
}

func TestScreenSaysWhyATurnBegins(t *testing.T) {
	w := newWorld(t)
	chat := w.chat()
	chat.asks("Serve", "Started.", use(call("todo_write", args{"todos": []args{{"content": "stale", "status": "pending"}}})),
		use(bash("until test -e go; do sleep 0.01; done", args{"run_in_background": true})))
	release := make(chan struct{})
	w.api.Script(llmtest.Reply{Text: "It ended.", Hold: release}, say("Steered."), llmtest.Refuse(http.StatusPaymentRequired, "No credit"))
	w.write("go", "")
	chat.shows("> News from the background\n\nIt ended.")
	w.lacks(chat.screen(), "Plan 1/1")
	chat.run("steer", "next step: steer")
	close(release)
	chat.shows("Steered.\n\nDone in")
	chat.run("More", "\n! http://", "No credit")
	chat.quit()
	w.equal(strings.Count(chat.screen(), "News from"), 1)
}

func TestScreenKeepsTheTabsOfCode(t *testing.T) {
	w := newWorld(t)
	long, edge := strings.Repeat("x", 120), strings.Repeat("y", 96)
	chat := w.chat()
	w.api.Script(say("```\n\t" + long + "\n\t" + edge + "\n```\n\n**注意：**改 __init__.py"))
	chat.run("Code", "\n        "+edge[:92]+"\nyyyy\n\n注意：改 __init__.py\n\nDone in")
	chat.quit()
	w.has(chat.raw.String(), "\t"+long)
}

// The emulator cuts lines off when it narrows. Most terminals wrap them, as tmux does.
func TestScreenLeavesNoGhostsWhenLinesReflow(t *testing.T) {
	w := newWorld(t)
	w.needs("tmux")
	config := w.write("../tmux.conf", "set -g status off\nset -g destroy-unattached on\n")
	w.prepare = func(cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/usr/bin/env", append([]string{"env", "tmux", "-u", "-S", w.root + "/tmux", "-f", config, "new-session"}, cmd.Args...)
	}
	release := make(chan struct{})
	w.api.Script(llmtest.Reply{Text: repeatf("Line %d.\n\n", 20) + repeatf("word%d. ", 30), Hold: release})
	chat := w.chat("Go")
	chat.press(repeatf("typed%d. ", 10))
	chat.shows("Line 20.", "word30.", "typed10.")
	clock := regexp.MustCompile(`Working \d+s`)
	for range 2 { // A second passes without a print.
		was := clock.FindString(chat.screen())
		w.eventually("the clock", func() bool { return !slices.Contains([]string{"", was}, clock.FindString(chat.screen())) })
	}
	chat.resize(50, 30)
	chat.shows("word7.\nword8.", "typed6.\n  typed7.")
	close(release)
	chat.shows("Line 20.\n\nword1.", "word30.\n\nDone in")
	w.equal([]int{strings.Count(chat.screen(), "word1."), strings.Count(chat.screen(), "typed1.")}, []int{1, 1})
	chat.press(strings.Repeat(ctrlC, 4))
	chat.ends(0)
}

// No signal tells of a resize during start-up, as none does here, outside the terminal's session.
func TestScreenFindsItsSizeUnsignalled(t *testing.T) {
	w := newWorld(t)
	w.needs("setsid")
	w.prepare = func(cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/usr/bin/env", append([]string{"env", "setsid", "--wait"}, cmd.Args...)
	}
	chat := w.chat()
	chat.resize(30, 30)
	chat.press(repeatf("typed%d. ", 5))
	chat.shows("> typed1. typed2. typed3.\n  typed4. typed5.\nworkspace-write")
	chat.quit()
}
