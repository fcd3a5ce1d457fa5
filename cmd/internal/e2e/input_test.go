//go:build unix

package e2e

import (
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestASlowPipelineIsWaitedFor(t *testing.T) {
	w := newWorld(t)
	w.api.Script(say("No."))
	// The command prints only once the run has decided what to do about its silence.
	w.sh("(until test -s notes; do sleep 0.05; done; echo FAILED) | " + w.command().Path + " exec 'Did they pass?' 2>notes")
	w.equal(w.api.Await(1).Texts("user")[0], "Did they pass?\n\n<stdin>\nFAILED\n</stdin>")
}

func TestATaskMayBeginWithADash(t *testing.T) {
	w := newWorld(t)
	w.begin("- rename the header")
	w.equal(w.api.Last().Texts("user")[0], "- rename the header")
	w.begin("resume", "--json is wrong,", "--last", "too")
	w.has(w.told(), "--json is wrong, too")

	w.api.Script(say("Renamed."))
	chat := w.chat("-c is wrong")
	chat.shows("> -c is wrong", "Renamed.")
	chat.quit()
}

func TestQueuedPromptsOutlastTheTerminal(t *testing.T) {
	w := newWorld(t)
	w.api.Script(llmtest.Reply{Text: "Half said", Hold: llmtest.Forever()})
	chat := w.chat("Begin")
	chat.shows("Half said")
	chat.run("use tabs", "next step: use tabs")
	chat.press("then lint\t")
	chat.shows("next turn: then lint")
	w.check(chat.cmd.Process.Signal(syscall.SIGHUP))
	w.lacks(chat.ends(0), "Not sent")

	w.api.Script(say("Linted."), say("Pushed."))
	chat = w.chat("--continue")
	chat.shows("next step: use tabs", "next turn: then lint")
	chat.run("then push", "Linted.", "Pushed.")
	chat.quit()
	w.has(w.told(), "use tabs\nthen lint\nthen push")
}

func TestAQueuedCommandIsExpandedAfterARestart(t *testing.T) {
	w := newWorld(t)
	w.write(".agents/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\nSort the imports.")
	w.api.Script(llmtest.Reply{Text: "Half said", Hold: llmtest.Forever()})
	chat := w.chat("Begin")
	chat.shows("Half said")
	chat.press("then /tidy up\t")
	chat.shows("next turn: then /tidy up")
	w.check(chat.cmd.Process.Signal(syscall.SIGHUP))
	chat.ends(0)
	w.lacks(w.told(), "Sort the imports.")

	w.api.Script(say("Tidied."), say("Pushed."))
	w.ok("exec", "resume", "--last", "then push")
	w.has(w.told(), "then /tidy up", "Sort the imports.")
}
