//go:build unix

package chat_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

const ctrlG = "\x07"

func TestKeysPressedDuringStartUpAreKept(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Prepare = func(cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/bin/sh", slices.Concat([]string{"sh", "-c", `until rm go 2>/dev/null; do sleep 0.01; done; exec "$@"`, "sh"}, cmd.Args)
	}
	early := func(keys string) *e2e.Terminal {
		chat := w.Terminal()
		chat.Press(keys)
		chat.Shows("界") // The kernel has them.
		w.Write("go", "")
		return chat
	}
	w.API.Script(say("Heard."))
	chat := early("early 界\r")
	chat.Shows("> early 界", "Heard.")
	chat.Quit()
	w.Equal(w.API.Last().Texts("user")[0], "early 界")

	chat = early("two\rlines 界")
	chat.Shows("> two\n  lines 界")
	chat.Quit()
	w.Equal(len(w.Logs()), 1)
}

func TestOnlyASingleLineSendsWhenKeysComeAtOnce(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(say("Heard."))
	chat := w.Chat()
	chat.Press("from a script\r")
	chat.Shows("Heard.")
	chat.Press("!touch ran\r\nsecond line\r")
	chat.Press(e2e.Pause + "third")
	chat.Shows(">  !touch ran\n  second line\n  third")
	chat.Press(e2e.CtrlC)
	chat.Quit()
	w.Equal([]any{len(w.API.Requests()), w.Exists("ran")}, []any{1, false})
}

func TestKeysDuringASessionSwitch(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Asks("First", "One.")
	w.API.Script(say("Two."))
	chat.Press("/new" + e2e.Enter + "/new" + e2e.Enter + "Second 界" + e2e.Enter + "a draft")
	chat.Shows("Two.", "> a draft")
	chat.Quit()
	w.Equal([]any{w.API.Last().Texts("user")[0], len(w.API.Last().Texts("assistant"))}, []any{"Second 界", 0})
}

func TestNewWaitsForAShellCommand(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Run("!until test -e go; do sleep 0.01; done; echo finis''hed; : &", "esc stops")
	chat.Run("/new", "The agent is working")
	w.Write("go", "")
	chat.Shows("finished")
	chat.Quit()
	w.Equal(strings.Count(chat.Screen(), "? for keys"), 1)
}

func TestTypingAfterDiffStaysInTheDraft(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Sh("git init -q . && echo fresh >added")
	w.Env["PATH"] = w.Dir + "/bin:" + w.Env["PATH"]
	git, err := exec.LookPath("git")
	w.Check(err)
	w.Write(".git/info/exclude", "bin\ngo\n")
	w.Sh("chmod +x " + w.Write("bin/git", "#!/bin/sh\nuntil test -e go; do sleep 0.01; done; exec "+git+` "$@"`))
	chat := w.Chat()
	chat.Run("/diff", "esc stops")
	chat.Press("quick")
	chat.Shows("> quick")
	w.Write("go", "")
	chat.Shows("1   fresh")
	chat.Press(" question")
	chat.Shows("> quick question")
	chat.Quit()
}

func TestEditorThatFailsKeepsTheDraft(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["EDITOR"] = "no-such-editor"
	chat := w.Chat()
	chat.Press("precious" + ctrlG)
	chat.Shows("The editor failed (exit status 127)", "> precious")
	chat.Asks(" words", "Kept.")
	chat.Quit()
	w.Equal(w.API.Last().Texts("user")[0], "precious words")
}

func TestInterruptInTheEditorIsTheEditors(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["EDITOR"] = "sh " + w.Write("edit", `trap 'printf " edited" >>"$1"; exit 0' INT; test -t 0 && echo editing; while :; do sleep 0.01; done`)
	chat := w.Chat()
	chat.Press("precious" + ctrlG)
	chat.Shows("editing")
	chat.Press(e2e.CtrlC)
	chat.Shows("> precious edited")
	chat.Asks("", "Still here.")
	chat.Quit()
}

func TestQuitInTheEditorIsTheEditors(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["EDITOR"] = "sh " + w.Write("edit", `trap 'exit 1' QUIT; echo editing; while :; do sleep 0.01; done`)
	chat := w.Chat()
	chat.Press("precious" + ctrlG)
	chat.Shows("editing")
	chat.Press("\x1c")
	chat.Shows("The editor gave up", "> precious")
	chat.Asks("", "Still here.")
	chat.Quit()
}

func TestSignalRestoresTheTerminal(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(llmtest.Reply{Text: "Half said", Hold: llmtest.Forever()})
	chat := w.Chat("Go")
	raw, err := term.GetState(chat.PTY.Fd())
	chat.Shows("Half said")
	chat.Press("\x0f")
	chat.Shows("q closes")
	w.Check(err, chat.Cmd.Process.Signal(syscall.SIGTERM))
	w.Has(chat.Ends(0), "Half said", "--resume")
	left, err := term.GetState(chat.PTY.Fd())
	w.Check(err)
	w.Equal([]bool{*left == *raw, chat.OnAltScreen()}, []bool{false, false})
}

func TestBindingsMoveAndRemoveKeys(t *testing.T) {
	w := e2e.NewWorld(t)
	settings := w.Write(w.DSHHome+"/settings.yaml", "terminal: {keys: {send: Ctrl+S f5, transcript: f2, mode: none}}")
	w.API.Script(use(bash("seq 20")), say("Counted."))
	chat := w.Chat()
	chat.Press("\x1b[Z\x0fone" + e2e.Enter + "tw")
	chat.Shows("> one\n  tw")
	chat.Press("o\x13")
	chat.Shows("lines (f2)", "Counted.", "\n  workspace-write")
	w.Equal(w.API.Last().Texts("user")[0], "one\ntwo")
	chat.Press("/model\x1b[15~")
	chat.Shows("Choose the model")
	chat.Run("", "How hard should") // In a list, Enter still chooses.
	chat.Press(e2e.Esc + "?")
	chat.Shows("ctrl+s ", "run a shell command")
	w.Lacks(chat.Screen(), "shift+tab", "ctrl+o")
	chat.Quit()

	for keys, problem := range map[string]string{
		"{send: none}": "no key to send with", "{stop: enter}": "no key to send with", "{stop: ctlr+x}": `"ctlr+x", which is no key`,
		"{stop: shift+x}": "needed for typing", "{stop: f2, mode: f2}": "both mode and stop",
	} {
		w.Write(settings, "terminal: {keys: "+keys+"}")
		w.Has(strings.ReplaceAll(w.Terminal().Ends(1), "\n", ""), problem)
	}
}

func TestDialogInATinyWindow(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.API.Script(use(bash("touch ../granted", args{"sandbox_permissions": "danger-full-access", "justification": "please"})), say("Did it."))
	chat := w.Chat()
	chat.Shows("? for keys")
	chat.Resize(20, 6)
	chat.Run("Go", "Allow this outsid…\n  1 Yes, once\n  2 Yes, and this…\n", "\n  workspace-write")
	chat.Press("1")
	chat.Shows("Did it.")
	chat.Quit()
	w.Equal(w.Exists("../granted"), true)
}

func TestTextIsNotTakenForACommand(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	const log = "! [rejected] main -> main\n"
	for i, text := range []string{log, " " + log, strings.Repeat(log, 20), "/* a comment */", "/usr is full", " /nonesuch", `C:\dir\`} {
		chat.Paste(text)
		chat.Asks("", fmt.Sprint("Read ", i))
		said := w.API.Last().Texts("user")
		w.Has(strings.Join(said[max(len(said)-2, i):], ""), strings.TrimSpace(text))
	}
	chat.Press("!")
	chat.Shows("enter runs this in your shell")
	chat.Run("", "Give a command after the !")
	chat.Quit()
	w.Equal([]any{len(w.API.Requests()), w.Exists("main")}, []any{7, false})
}

func TestOnlyPromptsAreQueued(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(llmtest.Reply{Text: "Busy", Hold: llmtest.Forever()})
	chat := w.Chat("Go")
	chat.Shows("Busy")
	chat.Press("!touch early\t")
	chat.Shows("Only a prompt can be queued", "> !touch early")
	chat.Press(e2e.CtrlC + e2e.Esc)
	chat.Quit()
	w.Equal(w.Exists("early"), false)
}
