//go:build unix

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

const (
	// pause is F20, which does nothing, and which no paste holds, so that what a test types next is not taken for the rest of one.
	pause = "\x1b[34~"
	enter = pause + "\r"
	esc   = "\x1b[27u" // unambiguous, where a bare ESC could begin a sequence
	ctrlC = "\x03"
	ctrlD = "\x04"
	up    = "\x1b[A"
	down  = "\x1b[B"
)

// chat starts the chat, and waits until it takes keys.
func (w *world) chat(args ...string) *terminal {
	w.Helper()
	t := w.terminal(args...)
	t.shows("deepseek-flash high")
	return t
}

// idles goes by the title, which no size of window cuts short.
func (t *terminal) idles() {
	t.Helper()
	t.eventually("the turn to end", func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return !strings.HasPrefix(t.title, "Working") && !strings.HasPrefix(t.title, "Waiting")
	})
}

func (t *terminal) quit() {
	t.Helper()
	t.idles()
	t.press(ctrlC + ctrlC + ctrlC)
	t.ends(0)
}

func TestChatDoesATaskAndResumes(t *testing.T) {
	w := newWorld(t)
	w.write("calc.py", "def add(a, b):\n    return a - b\n")
	release := make(chan struct{})
	w.api.Script(use(read("calc.py")), use(edit("calc.py", "a - b", "a + b"), bash("echo still going; until test -e go; do sleep 0.01; done; exit 3")),
		llmtest.Reply{Text: "## Fixed\n\nIt was **the sign**.\n\n```python\nreturn a + b\n```\n\nStill typi", Hold: release})
	chat := w.chat()
	chat.press("Fix add" + enter)
	chat.shows("> Fix add", "✓ Read calc.py", "2 -     return a - b", "2 +     return a + b", "* $ echo still going", "    still going")
	w.write("go", "")
	chat.shows("✗ $ echo still going", "[exit code: 3]", "\nFixed\n\nIt was the sign.\n\nreturn a + b\n\nStill typi")
	close(release)
	chat.shows("Done in ", "cache ")
	chat.idles()
	chat.press(ctrlD)
	screen := chat.ends(0)
	w.equal(strings.Count(screen, "Still typi"), 1)
	id := regexp.MustCompile(`deepseek --resume (\S+)`).FindStringSubmatch(screen)[1]

	for i, flags := range [][]string{{"--resume", id}, {"--resume"}, {"--continue"}} {
		w.api.Script(say(fmt.Sprint("Reply number ", i)))
		chat = w.chat(flags...)
		if i == 1 {
			chat.shows("› Fix add  just now", "Reply number 0")
			chat.press(enter)
		}
		chat.shows("workspace-write", "> Fix add", "2 +     return a + b", "It was the sign.")
		chat.press("More" + enter)
		chat.shows(fmt.Sprintf("Reply number %d\n\nDone in", i))
		chat.quit()
	}
	w.resumed(id)
	w.equal(len(w.api.Last().Texts("assistant")), 6)
	w.check(w.api.CacheBreak())
}

func TestChatApprovals(t *testing.T) {
	w := confinedWorld(t)
	outside := func(name string) llmtest.Call {
		return bash("echo x >>../"+name+" #\r\x1b[K\u202e", args{"sandbox_permissions": "danger-full-access", "justification": "for " + name})
	}
	w.api.Script(use(outside("once"), bash("touch ../after"), outside("refused"), outside("always"), outside("always")), say("All asked."))
	chat := w.chat("Go outside")
	chat.shows("$ echo x >>../once #␍␛[K\uFFFD", "for once", "Allow this outside the sandbox?", "press a number")
	w.lacks(chat.screen(), "* $ echo") // It is not running.
	chat.press(enter)
	chat.paste("1")
	chat.shows("tab to answer", "> 1")
	w.equal(w.exists("../once"), false)

	chat.press("\t1")
	chat.shows("for refused", "tab to answer")
	chat.press("\t3too risky" + enter)
	chat.shows("→ Declined: too risky", "for always", "tab to answer")
	chat.press("\t2")
	chat.shows("All asked.", "> 1")
	chat.quit()

	w.equal([]string{w.read("../once"), w.read("../always")}, []string{"x\n", "x\nx\n"})
	w.equal([]bool{w.exists("../after"), w.exists("../refused")}, []bool{false, false})
	w.has(w.api.Last().Texts("tool")[2], `the user refused, saying "too risky"`)
}

func TestChatShowsTheRealChangeBeforeApproval(t *testing.T) {
	w := confinedWorld(t)
	path := w.write("../outside", "precious\n")
	w.check(os.Symlink(path, w.dir+"/link"))
	w.api.Script(use(read("link"), call("write", args{"file_path": "link", "content": "", "sandbox_permissions": "danger-full-access", "justification": "tidy"})), say("Refused."))
	chat := w.chat("Empty it")
	chat.shows("! Write "+path, "1 - precious", "press a number")
	chat.press(esc)
	chat.shows("Refused.")
	chat.quit()
	w.equal(w.read(path), "precious\n")
}

func TestChatQuestions(t *testing.T) {
	w := newWorld(t)
	options := []args{{"label": "lint", "description": "fast"}, {"label": "test"}}
	w.api.Script(use(call("ask_user_question", args{"questions": []args{
		{"id": "checks", "question": "Which checks?", "options": options, "multi_select": true}, {"id": "name", "question": "Called what?"},
	}})), say("Thanks."))
	chat := w.chat("Ask me")
	chat.shows("1 [ ] lint – fast", "numbers tick")
	chat.press("21" + enter)
	chat.shows("? Called what?", "enter sends")
	chat.press("calc" + enter)
	chat.shows("Thanks.")
	chat.quit()
	w.equal(w.api.Last().Texts("tool"), []string{`{"answers":[{"id":"checks","selected":["lint","test"]},{"id":"name","selected":[],"custom":"calc"}]}`})
}

func TestChatSteersQueuesAndInterrupts(t *testing.T) {
	w := newWorld(t)
	release := make(chan struct{})
	w.api.Script(llmtest.Reply{Calls: []llmtest.Call{bash("true")}, Hold: release}, llmtest.Reply{Text: "Half said", Hold: llmtest.Forever()}, say("Whole."))
	chat := w.chat("Begin")
	chat.press("use tabs" + enter)
	chat.shows("next step: use tabs")
	chat.press("then lint\t")
	chat.shows("next step: use tabs", "next turn: then lint")
	close(release)
	chat.shows("Half said")
	chat.press(esc)
	chat.shows("Stopped", "> then lint")
	<-w.api.Await(2).Gone

	chat.press(ctrlC + up + enter)
	chat.shows("Whole.")
	chat.quit()
	sent := w.api.Last()
	w.equal(sent.Texts("user")[2:], []string{"use tabs", "then lint"})
	w.equal(sent.Texts("assistant"), []string{"", "Half said"})
	w.check(w.api.CacheBreak())
}

func TestChatSendsPastesExactly(t *testing.T) {
	w := newWorld(t)
	code := strings.Repeat("\tindented 界 \ufffd \x1b[31mred\x1b[0m\n", 40)
	w.api.Script(say("Got it."))
	chat := w.chat()
	chat.paste(strings.ReplaceAll("start\n"+code, "\n", "\r"))
	chat.shows("[41 lines]")
	chat.press("one\ntwo" + enter)
	chat.shows("Got it.")
	chat.quit()
	w.equal(w.api.Last().Texts("user")[0], "start\n"+code+"one\ntwo")
}

func TestOutsideTextCannotDriveTheTerminal(t *testing.T) {
	const attack = "\x1b]52;c;ZXZpbA==\a\x1b[2J\u009b3J &#27;[3J &amp;#27;[3J"
	script := []llmtest.Reply{
		{Reasoning: attack, Calls: []llmtest.Call{bash("printf '%s' '" + attack + "'"), write(attack, attack), {Name: attack}}},
		say(attack + "\n\n```go\n" + attack + "\n```\n\n[" + attack + "](" + attack + ")\n\nThe end."),
	}
	for _, command := range [][]string{{"Attack"}, {"exec", "Attack"}} {
		t.Run(command[0], func(t *testing.T) {
			w := newWorld(t)
			w.api.Script(script...)
			terminal := w.terminal(command...)
			if terminal.shows("The end."); len(command) == 1 {
				terminal.press("/exit" + enter)
			}
			terminal.ends(0)
			w.lacks(terminal.raw.String(), "\x1b]52", "\x1b[2J", "\x1b[3J", "\u009b")
		})
	}
}

func TestUnusedChatIsNotSaved(t *testing.T) {
	w := newWorld(t)
	chat := w.chat()
	w.check(chat.cmd.Process.Signal(syscall.SIGTERM))
	w.lacks(chat.ends(0), "--resume")
	w.equal(len(w.logs()), 0)
	w.has(w.terminal("--resume", "nope").ends(1), "no such session")
}

func TestExecShowsProgressOnATerminal(t *testing.T) {
	w := newWorld(t)
	w.api.Script(use(bash("until test -e go; do sleep 0.01; done"), bash("exit 4")), say("Finished."))
	terminal := w.terminal("exec", "go")
	terminal.shows("step 1 · $ until test")
	w.write("go", "")
	screen := terminal.ends(0)
	w.has(screen, "✓ $ until test", "✗ $ exit 4 · exit code: 4\nFinished.\n", " tokens in, ", "cache ", "≈$", "deepseek exec resume session-")
	w.lacks(screen, "step 1")
}
