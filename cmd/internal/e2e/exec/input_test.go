//go:build unix

package exec_test

import (
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestASlowPipelineIsWaitedFor(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(say("No."))
	// The command prints only once the run has decided what to do about its silence.
	w.Sh("(until test -s notes; do sleep 0.05; done; echo FAILED) | " + w.Command().Path + " exec 'Did they pass?' 2>notes")
	w.Equal(w.API.Await(1).Texts("user")[0], "Did they pass?\n\n<stdin>\nFAILED\n</stdin>")
}

func TestATaskMayBeginWithADash(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Begin("- rename the header")
	w.Equal(w.API.Last().Texts("user")[0], "- rename the header")
	w.Begin("resume", "--json is wrong,", "--last", "too")
	w.Has(w.Told(), "--json is wrong, too")

	w.API.Script(say("Renamed."))
	chat := w.Chat("-c is wrong")
	chat.Shows("> -c is wrong", "Renamed.")
	chat.Quit()
}

func TestQueuedPromptsOutlastTheTerminal(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(llmtest.Reply{Text: "Half said", Hold: llmtest.Forever()})
	chat := w.Chat("Begin")
	chat.Shows("Half said")
	chat.Run("use tabs", "next step: use tabs")
	chat.Press("then lint\t")
	chat.Shows("next turn: then lint")
	w.Check(chat.Cmd.Process.Signal(syscall.SIGHUP))
	w.Lacks(chat.Ends(0), "Not sent")

	w.API.Script(say("Linted."), say("Pushed."))
	chat = w.Chat("--continue")
	chat.Shows("next step: use tabs", "next turn: then lint")
	chat.Run("then push", "Linted.", "Pushed.")
	chat.Quit()
	w.Has(w.Told(), "use tabs\nthen lint\nthen push")
}

func TestAQueuedCommandIsExpandedAfterARestart(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(".agents/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\nSort the imports.")
	w.API.Script(llmtest.Reply{Text: "Half said", Hold: llmtest.Forever()})
	chat := w.Chat("Begin")
	chat.Shows("Half said")
	chat.Press("then /tidy up\t")
	chat.Shows("next turn: then /tidy up")
	w.Check(chat.Cmd.Process.Signal(syscall.SIGHUP))
	chat.Ends(0)
	w.Lacks(w.Told(), "Sort the imports.")

	w.API.Script(say("Tidied."), say("Pushed."))
	w.OK("exec", "resume", "--last", "then push")
	w.Has(w.Told(), "then /tidy up", "Sort the imports.")
}
