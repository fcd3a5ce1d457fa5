//go:build unix

package chat_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestACommandOfTheUsersHasTheTerminal(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Shell(`printf 'Na%s ' me?; read name; echo "Hello, $name"; read more`,
		"Name?", "Ada\r", "Hello, Ada", e2e.CtrlC) // That stops the command, and not the chat.
	chat.Asks("Who?", "Ada.")
	w.Has(w.Told(), "Name? Ada\nHello, Ada\n")
	chat.Quit()
}

func TestACommandGoesToTheBackgroundAndOutlastsItsSession(t *testing.T) {
	w := e2e.NewWorld(t)
	sleep, alive := w.Sleeper()
	w.API.Script(use(bash(sleep)), say("Meanwhile."))
	chat := w.Chat("Serve")
	w.Eventually("the command", alive)
	chat.Press("\x02")
	chat.Shows("in the background, as bash-1", "Meanwhile.")
	w.Lacks(chat.Screen(), "job_output")
	chat.Idles()
	w.Has(w.API.Last().Texts("tool")[0], "background job bash-1")

	chat.Run("/login", "enter saves")
	chat.Press(e2e.Esc)
	chat.Run("/new", "Keep the jobs running")
	chat.Run("", "--resume")
	chat.Reopens(2)
	w.Equal(strings.Count(chat.Screen(), "Meanwhile."), 1)
	w.Equal(alive(), true)

	_, id, _ := strings.Cut(chat.Screen(), "--resume ")
	chat.Run("/resume " + strings.Fields(id)[0])
	chat.Reopens(3)
	chat.Run("/new", "Still running: job bash-1")
	chat.Run("keep")
	chat.Reopens(4)
	chat.Shows("1 in the background")
	chat.Run("/ps", "Left running by earlier sessions")
	chat.Run("/stop", "left running: job bash-1")
	w.Eventually("the job to end", func() bool { return !alive() })
	chat.Quit()
	w.Equal(len(w.API.Requests()), 2)
}

func TestAMentionedFileIsAttached(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("notes.txt", "alpha\nbeta\ngamma\n")
	chat := w.Chat()
	chat.Press("?" + e2e.Esc)
	chat.Paste("Explain @notes.txt:2")
	chat.Asks("", "A letter.")
	w.Equal(w.API.Last().Texts("user")[0], "Explain @notes.txt:2")
	w.Has(w.Told(), "2: beta")
	chat.Shows("Attached notes.txt:2")
	chat.Quit()

	w.API.Script(say("Which?"))
	w.OK("exec", "Explain @notes.txt:2")
	w.Lacks(w.Told(), "beta")
}

func TestAPlanIsEditedBeforeItIsApproved(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["EDITOR"] = "echo '2. Test it' >>"
	w.API.Script(use(llmtest.Tool("exit_plan_mode", llmtest.Args{"plan": "# Plan\n\n1. Fix it\n"})), say("On it."))
	chat := w.Chat("/plan fix")
	chat.Shows("press a number")
	chat.Press("\x07")
	chat.Shows("Test it", "press a number")
	chat.Press("1")
	chat.Shows("On it.")
	w.Has(w.API.Last().Texts("tool")[0], "Plan approved", "1. Fix it\n2. Test it")
	chat.Quit()

	chat = w.Chat("--continue")
	chat.Shows("Fix it", "Test it", "On it.")
	chat.Quit()
}

func TestUndoTakesBackTheLastTurn(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Asks("Make it", "Made.", use(llmtest.Write("made", "x")))
	chat.Run("/undo", "would change 1 file", "What should go back?")
	chat.Run("only the files", "Went back")
	w.Equal(w.Exists("made"), false)
	chat.Quit()
}

func TestASubagentIsWatchedMessagedAndStopped(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(use(llmtest.Delegate("subagent", "Audit the callers", false)),
		use(bash("until test -e go; do sleep 0.01; done")),
		llmtest.Reply{Text: "Reading the tests.\n\n", Hold: llmtest.Forever()}, say("Left at that."))
	chat := w.Chat("Go")
	chat.Shows("until test -e go")
	chat.Run("/agent", "at work")
	chat.Run("", "m messages it")
	chat.Press("m")
	chat.Run("Tests too", "Sent to")
	chat.Run("/agents 1", "m messages it")
	w.Write("go", "")
	chat.Shows("Reading the tests.")
	w.Has(w.Told(), "Tests too")
	chat.Press("ssq")
	chat.Shows("Left at that.")
	chat.Quit()
}

func TestTheEngineSpeaksTheUsersLanguage(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Run("/language zh")
	chat.Run("/plan off", "规划模式已关闭")
	chat.Quit()
}
