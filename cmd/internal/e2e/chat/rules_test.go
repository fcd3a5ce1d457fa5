//go:build unix

package chat_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

func TestAlwaysForCommandsThatStartSo(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Needs("git")
	leave := args{"sandbox_permissions": "danger-full-access", "justification": "please"}
	w.API.Script(use(bash("git init -q ../home/one", leave)), say("Made one."))
	chat := w.Chat("Go")
	chat.Shows("3 No, and say why", "4 Yes, and always in this project for commands that start with git init", "press a number")
	chat.Press("4")
	chat.Shows("Made one.")
	chat.Run("/permissions", "allow Unsandboxed(git init *) · saved for this project")
	chat.Quit()

	w.API.Script(use(bash("git init -q ../home/two")), say("Made two."))
	chat = w.Chat("Again")
	chat.Shows("Made two.")
	chat.Quit()
	w.Equal(w.Sh("ls ../home"), "one\ntwo\n")
}

func TestAnAskRuleAsksUnderFullAccess(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(w.DSHHome+"/settings.yaml", "permission: {ask: [Bash(touch *)]}")
	w.API.Script(use(bash("touch made")), say("Left it."))
	chat := w.Chat("--yolo", "Go")
	chat.Shows("the ask rule Bash(touch *) matches it", "1 Yes, once\n  2 No, and say why", "press a number")
	chat.Press("2")
	chat.Run("not now", "Left it.")
	chat.Quit()
	w.Equal(w.Exists("made"), false)
	w.Has(w.API.Last().Texts("tool")[0], "not now")
}

func TestAskBeforeEditsAsTheDefault(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write(w.DSHHome+"/settings.yaml", "permission: {defaultPreset: ask-edits}")
	w.Write("a.txt", "before\n")
	w.API.Script(use(edit("a.txt", "before", "after"), write("b.txt", "b")), say("Edited."))
	chat := w.Chat("Go")
	chat.Shows("after", "Make this edit?", "4 Yes, and accept the rest", "ask-edits", "press a number")
	w.Equal(w.Read("a.txt"), "before\n")
	chat.Press("4")
	chat.Shows("Edited.", "  workspace-write ·")
	w.Equal(w.Read("a.txt")+w.Read("b.txt"), "after\nb")
	chat.Idles()
	chat.Run("/undo", "a.txt")
}
