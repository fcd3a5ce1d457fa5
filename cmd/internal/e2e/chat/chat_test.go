//go:build unix

package chat_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestChatDoesATaskAndResumes(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("calc.py", "def add(a, b):\n    return a - b\n")
	release := make(chan struct{})
	w.API.Script(use(read("calc.py")), use(edit("calc.py", "a - b", "a + b"), bash("echo still going; until test -e go; do sleep 0.01; done; exit 3")),
		llmtest.Reply{Text: "## Fixed\n\nIt was **the sign**.\n\n```python\nreturn a + b\n```\n\nStill typi", Hold: release})
	chat := w.Chat()
	chat.Press("Fix add" + e2e.Enter)
	chat.Shows("> Fix add", "Explored calc.py", "2 −     return a - b", "2 +     return a + b", "○ $ echo still going", "│ still going")
	w.Write("go", "")
	chat.Shows("✗ $ echo still going", "  exit 3", "\nFixed\n\nIt was the sign.\n\npython\nreturn a + b\n\nStill typi")
	close(release)
	chat.Shows("Done in ", "cache ")
	chat.Idles()
	chat.Press(e2e.CtrlD)
	screen := chat.Ends(0)
	w.Equal(strings.Count(screen, "Still typi"), 1)
	id := regexp.MustCompile(`deepseek --resume (\S+)`).FindStringSubmatch(screen)[1]

	for i, flags := range [][]string{{"--resume", id}, {"--resume"}, {"--continue"}} {
		w.API.Script(say(fmt.Sprint("Reply number ", i)))
		chat = w.Chat(flags...)
		if i == 1 {
			chat.Shows("› Fix add  just now", "Reply number 0")
			chat.Press(e2e.Enter)
		}
		chat.Shows("workspace-write", "> Fix add", "2 +     return a + b", "It was the sign.")
		chat.Press("More" + e2e.Enter)
		chat.Shows(fmt.Sprintf("Reply number %d\n\nDone in", i))
		chat.Quit()
	}
	w.Resumed(id)
	w.Equal(len(w.API.Last().Texts("assistant")), 6)
	w.Check(w.API.CacheBreak())
}

func TestChatApprovals(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	outside := func(name string) llmtest.Call {
		return bash("echo x >>../"+name+" #\r\x1b[K\u202e", args{"sandbox_permissions": "danger-full-access", "justification": "for " + name})
	}
	w.API.Script(use(outside("once"), bash("touch ../after"), outside("refused"), outside("always"), outside("always")), say("All asked."))
	chat := w.Chat("Go outside")
	chat.Shows("$ echo x >>../once #␍␛[K\uFFFD", "for once", "Allow this outside the sandbox?", "press a number")
	w.Lacks(chat.Screen(), "○ $ echo") // It is not running.
	chat.Press(e2e.Enter)
	chat.Paste("1")
	chat.Shows("tab to answer", "> 1")
	w.Equal(w.Exists("../once"), false)

	chat.Press("\t1")
	chat.Shows("for refused", "tab to answer")
	chat.Press("\t3too risky" + e2e.Enter)
	chat.Shows("→ Declined: too risky", "for always", "tab to answer")
	chat.Press("\t2")
	chat.Shows("All asked.", "> 1")
	chat.Quit()

	w.Equal([]string{w.Read("../once"), w.Read("../always")}, []string{"x\n", "x\nx\n"})
	w.Equal([]bool{w.Exists("../after"), w.Exists("../refused")}, []bool{false, false})
	w.Lacks(chat.Screen(), "[sandbox", "Do without it")
	w.Has(w.API.Last().Texts("tool")[2], `the user refused, saying "too risky"`)
}

func TestChatShowsTheRealChangeBeforeApproval(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	path := w.Write("../outside", "precious\n")
	w.Check(os.Symlink(path, w.Dir+"/link"))
	w.API.Script(use(read("link"), call("write", args{"file_path": "link", "content": "", "sandbox_permissions": "danger-full-access", "justification": "tidy"})), say("Refused."))
	chat := w.Chat("Empty it")
	chat.Shows("Write "+path, "1 − precious", "press a number")
	chat.Press(e2e.Esc)
	chat.Shows("Refused.")
	chat.Quit()
	w.Equal(w.Read(path), "precious\n")
}

func TestChatQuestions(t *testing.T) {
	w := e2e.NewWorld(t)
	options := []args{{"label": "lint", "description": "fast"}, {"label": "test"}}
	w.API.Script(use(call("ask_user_question", args{"questions": []args{
		{"id": "checks", "question": "Which checks?", "options": options, "multi_select": true}, {"id": "name", "question": "Called what?"},
	}})), say("Thanks."))
	chat := w.Chat("Ask me")
	chat.Shows("1 [ ] lint – fast", "numbers tick")
	chat.Press("21" + e2e.Enter)
	chat.Shows("Called what?", "enter sends")
	chat.Press("calc" + e2e.Enter)
	chat.Shows("Thanks.")
	chat.Quit()
	w.Equal(w.API.Last().Texts("tool"), []string{`{"answers":[{"id":"checks","selected":["lint","test"]},{"id":"name","selected":[],"custom":"calc"}]}`})
}

func TestChatSteersQueuesAndInterrupts(t *testing.T) {
	w := e2e.NewWorld(t)
	release := make(chan struct{})
	w.API.Script(llmtest.Reply{Calls: []llmtest.Call{bash("true")}, Hold: release}, llmtest.Reply{Text: "Half said", Hold: llmtest.Forever()}, say("Whole."))
	chat := w.Chat("Begin")
	chat.Press("use tabs" + e2e.Enter)
	chat.Shows("next step: use tabs")
	chat.Press("then lint\t")
	chat.Shows("next step: use tabs", "next turn: then lint")
	close(release)
	chat.Shows("Half said")
	chat.Press(e2e.Esc)
	chat.Shows("Stopped", "> then lint")
	<-w.API.Await(2).Gone

	chat.Press(e2e.CtrlC + e2e.Up + e2e.Enter)
	chat.Shows("Whole.")
	chat.Quit()
	sent := w.API.Last()
	w.Equal(sent.Texts("user")[2:], []string{"use tabs", "then lint"})
	w.Equal(sent.Texts("assistant"), []string{"", "Half said"})
	w.Check(w.API.CacheBreak())
}

func TestChatSendsPastesExactly(t *testing.T) {
	w := e2e.NewWorld(t)
	code := strings.Repeat("\tindented 界 \ufffd \x1b[31mred\x1b[0m\n", 40)
	w.API.Script(say("Got it."))
	chat := w.Chat()
	chat.Paste(strings.ReplaceAll("start\n"+code, "\n", "\r"))
	chat.Shows("[41 lines]")
	chat.Press("one\ntwo" + e2e.Enter)
	chat.Shows("Got it.")
	chat.Quit()
	w.Equal(w.API.Last().Texts("user")[0], "start\n"+code+"one\ntwo")
}

func TestOutsideTextCannotDriveTheTerminal(t *testing.T) {
	const attack = "\x1b]52;c;ZXZpbA==\a\x1b[2J\u009b3J &#27;[3J &amp;#27;[3J"
	script := []llmtest.Reply{
		{Reasoning: attack, Calls: []llmtest.Call{bash("printf '%s' '" + attack + "'"), write(attack, attack), {Name: attack}}},
		say(attack + "\n\n```go\n" + attack + "\n```\n\n[" + attack + "](" + attack + ")\n\nThe end."),
	}
	for _, command := range [][]string{{"Attack"}, {"exec", "Attack"}} {
		t.Run(command[0], func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.API.Script(script...)
			terminal := w.Terminal(command...)
			if terminal.Shows("The end."); len(command) == 1 {
				terminal.Press("/exit" + e2e.Enter)
			}
			terminal.Ends(0)
			w.Lacks(terminal.Raw(), "\x1b]52", "\x1b[2J", "\x1b[3J", "\u009b")
		})
	}
}

func TestUnusedChatIsNotSaved(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	w.Check(chat.Cmd.Process.Signal(syscall.SIGTERM))
	w.Lacks(chat.Ends(0), "--resume")
	w.Equal(len(w.Logs()), 0)
	w.Has(w.Terminal("--resume", "nope").Ends(1), "no such session")
}

func TestExecShowsProgressOnATerminal(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(use(bash("until test -e go; do sleep 0.01; done"), bash("exit 4")), say("Finished."))
	terminal := w.Terminal("exec", "go")
	terminal.Shows("step 1 · $ until test")
	w.Write("go", "")
	screen := terminal.Ends(0)
	w.Has(screen, "✓ $ until test", "✗ $ exit 4 · exit code: 4\nFinished.\n", " tokens in, ", "cache ", "≈$", "deepseek exec resume session-")
	w.Lacks(screen, "step 1")
}
