//go:build unix

package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

const ctrlG = "\x07"

func TestKeysPressedDuringStartUpAreKept(t *testing.T) {
	w := newWorld(t)
	w.prepare = func(cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/bin/sh", slices.Concat([]string{"sh", "-c", `until rm go 2>/dev/null; do sleep 0.01; done; exec "$@"`, "sh"}, cmd.Args)
	}
	early := func(keys string) *terminal {
		chat := w.terminal()
		chat.press(keys)
		chat.shows("界") // The kernel has them.
		w.write("go", "")
		return chat
	}
	w.api.Script(say("Heard."))
	chat := early("early 界\r")
	chat.shows("> early 界", "Heard.")
	chat.quit()
	w.equal(w.api.Last().Texts("user")[0], "early 界")

	chat = early("two\rlines 界")
	chat.shows("> two\n  lines 界")
	chat.quit()
	w.equal(len(w.logs()), 1)
}

func TestOnlyASingleLineSendsWhenKeysComeAtOnce(t *testing.T) {
	w := newWorld(t)
	w.api.Script(say("Heard."))
	chat := w.chat()
	chat.press("from a script\r")
	chat.shows("Heard.")
	chat.press("!touch ran\r\nsecond line\r")
	chat.shows(">  !touch ran\n  second line\n\n")
	chat.press(ctrlC)
	chat.quit()
	w.equal([]any{len(w.api.Requests()), w.exists("ran")}, []any{1, false})
}

func TestKeysDuringASessionSwitch(t *testing.T) {
	w := newWorld(t)
	chat := w.chat()
	chat.asks("First", "One.")
	w.api.Script(say("Two."))
	chat.press("/new" + enter + "/new" + enter + "Second 界" + enter + "a draft")
	chat.shows("Two.", "> a draft")
	chat.quit()
	w.equal([]any{w.api.Last().Texts("user")[0], len(w.api.Last().Texts("assistant"))}, []any{"Second 界", 0})
}

func TestNewWaitsForAShellCommand(t *testing.T) {
	w := newWorld(t)
	chat := w.chat()
	chat.run("!until test -e go; do sleep 0.01; done; echo finis''hed", "esc stops")
	chat.run("/new", "The agent is working")
	w.write("go", "")
	chat.shows("finished")
	chat.quit()
	w.equal(strings.Count(chat.screen(), "? for keys"), 1)
}

func TestTypingAfterDiffStaysInTheDraft(t *testing.T) {
	w := newWorld(t)
	w.sh("git init -q . && echo fresh >added")
	w.env["PATH"] = w.dir + "/bin:" + w.env["PATH"]
	git, err := exec.LookPath("git")
	w.check(err)
	w.write(".git/info/exclude", "bin\ngo\n")
	w.sh("chmod +x " + w.write("bin/git", "#!/bin/sh\nuntil test -e go; do sleep 0.01; done; exec "+git+` "$@"`))
	chat := w.chat()
	chat.run("/diff", "esc stops")
	chat.press("quick")
	chat.shows("> quick")
	w.write("go", "")
	chat.shows("+fresh")
	chat.press(" question")
	chat.shows("> quick question")
	chat.quit()
}

func TestEditorThatFailsKeepsTheDraft(t *testing.T) {
	w := newWorld(t)
	w.env["EDITOR"] = "no-such-editor"
	chat := w.chat()
	chat.press("precious" + ctrlG)
	chat.shows("The editor failed (exit status 127)", "> precious")
	chat.asks(" words", "Kept.")
	chat.quit()
	w.equal(w.api.Last().Texts("user")[0], "precious words")
}

func TestInterruptInTheEditorIsTheEditors(t *testing.T) {
	w := newWorld(t)
	w.env["EDITOR"] = "sh " + w.write("edit", `trap 'printf " edited" >>"$1"; exit 0' INT; test -t 0 && echo editing; while :; do sleep 0.01; done`)
	chat := w.chat()
	chat.press("precious" + ctrlG)
	chat.shows("editing")
	chat.press(ctrlC)
	chat.shows("> precious edited")
	chat.asks("", "Still here.")
	chat.quit()
}

func TestQuitInTheEditorIsTheEditors(t *testing.T) {
	w := newWorld(t)
	w.env["EDITOR"] = "sh " + w.write("edit", `trap 'exit 1' QUIT; echo editing; while :; do sleep 0.01; done`)
	chat := w.chat()
	chat.press("precious" + ctrlG)
	chat.shows("editing")
	chat.press("\x1c")
	chat.shows("The editor gave up", "> precious")
	chat.asks("", "Still here.")
	chat.quit()
}

func TestSignalRestoresTheTerminal(t *testing.T) {
	w := newWorld(t)
	w.api.Script(llmtest.Reply{Text: "Half said", Hold: llmtest.Forever()})
	chat := w.chat("Go")
	raw, err := term.GetState(chat.pty.Fd())
	chat.shows("Half said")
	chat.press("\x0f")
	chat.shows("q closes")
	w.check(err, chat.cmd.Process.Signal(syscall.SIGTERM))
	w.has(chat.ends(0), "Half said", "--resume")
	left, err := term.GetState(chat.pty.Fd())
	w.check(err)
	w.equal([]bool{*left == *raw, chat.emulator.IsAltScreen()}, []bool{false, false})
}

func TestBindingsMoveAndRemoveKeys(t *testing.T) {
	w := newWorld(t)
	settings := w.write(w.dshHome+"/settings.yaml", "terminal: {keys: {send: Ctrl+S f5, transcript: f2, mode: none}}")
	w.api.Script(use(bash("seq 20")), say("Counted."))
	chat := w.chat()
	chat.run("\x1b[Z\x0fone", "> one\n\n")
	chat.press("two\x13")
	chat.shows("lines (f2)", "Counted.", "\nworkspace-write")
	w.equal(w.api.Last().Texts("user")[0], "one\ntwo")
	chat.press("/model\x1b[15~")
	chat.shows("Choose the model")
	chat.run("", "How hard should") // In a list, Enter still chooses.
	chat.press(esc + "?")
	chat.shows("ctrl+s ", "run a shell command")
	w.lacks(chat.screen(), "shift+tab", "ctrl+o")
	chat.quit()

	for keys, problem := range map[string]string{
		"{send: none}": "no key to send with", "{stop: enter}": "no key to send with", "{stop: ctlr+x}": `"ctlr+x", which is no key`,
		"{stop: shift+x}": "needed for typing", "{stop: f2, mode: f2}": "both mode and stop",
	} {
		w.write(settings, "terminal: {keys: "+keys+"}")
		w.has(strings.ReplaceAll(w.terminal().ends(1), "\n", ""), problem)
	}
}

func TestDialogInATinyWindow(t *testing.T) {
	w := confinedWorld(t)
	w.api.Script(use(bash("touch ../granted", args{"sandbox_permissions": "danger-full-access", "justification": "please"})), say("Did it."))
	chat := w.chat()
	chat.shows("? for keys")
	chat.resize(20, 6)
	chat.run("Go", "? Allow this outsid…\n  1 Yes, once\n  2 Yes, and this e…\n  3 No, and say why\nworkspace-write")
	chat.press("1")
	chat.shows("Did it.")
	chat.quit()
	w.equal(w.exists("../granted"), true)
}

func TestTextIsNotTakenForACommand(t *testing.T) {
	w := newWorld(t)
	chat := w.chat()
	const log = "! [rejected] main -> main\n"
	for i, text := range []string{log, " " + log, strings.Repeat(log, 20), "/* a comment */", "/usr is full", " /nonesuch", `C:\dir\`} {
		chat.paste(text)
		chat.asks("", fmt.Sprint("Read ", i))
		said := w.api.Last().Texts("user")
		w.has(strings.Join(said[max(len(said)-2, i):], ""), strings.TrimSpace(text))
	}
	chat.press("!")
	chat.shows("enter runs this in your shell")
	chat.run("", "Give a command after the !")
	chat.quit()
	w.equal([]any{len(w.api.Requests()), w.exists("main")}, []any{7, false})
}

func TestOnlyPromptsAreQueued(t *testing.T) {
	w := newWorld(t)
	w.api.Script(llmtest.Reply{Text: "Busy", Hold: llmtest.Forever()})
	chat := w.chat("Go")
	chat.shows("Busy")
	chat.press("!touch early\t")
	chat.shows("Only a prompt can be queued", "> !touch early")
	chat.press(ctrlC + esc)
	chat.quit()
	w.equal(w.exists("early"), false)
}
