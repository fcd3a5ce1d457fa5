//go:build unix

package exec_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestPlanModeIsEnforced(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	escalated := bash("touch f", args{"sandbox_permissions": "danger-full-access", "justification": "please"})
	w.API.Script(use(bash("touch f"), write("f", "x"), escalated, call("exit_plan_mode", args{"plan": "# Plan"}),
		llmtest.Delegate("subagent", "write it", false)), use(write("f", "x")), say("I could not."), say("Here is the plan."))
	results := w.OK("exec", "--json", "--yolo", "/plan add f").Results()
	w.Equal(w.Exists("f"), false)
	for i, want := range []string{"denied under read-only", "denied under read-only", "nothing can be changed in plan mode", "give the plan as your final reply"} {
		w.Has(results[i], want)
	}
	w.Has(w.Told(), "add f", "Plan mode is on")

	w.Equal(w.Writable([]string{"resume", "--last"}, "f"), []bool{false})
	w.Has(w.Slash("/plan off"), "off")
	w.Equal(w.Writable([]string{"resume", "--last"}, "../f"), []bool{true})
	w.Has(w.Told(), "Plan mode is off.")
}

func TestPlanApproval(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	propose := func(plan string) llmtest.Call { return call("exit_plan_mode", args{"plan": plan}) }
	w.API.Script(use(propose("# First idea")), use(propose("# Second idea"), write("early", "")), use(write("f", "x")), say("Built."))
	chat := w.Chat("/plan add f")
	chat.Shows("First idea", "1 Approve", "press a number", "plan · ")
	chat.Press("3think again" + e2e.Enter)
	chat.Shows("Second idea", "press a number")
	chat.Press("1")
	chat.Shows("Built.", "workspace-write · ")
	chat.Quit()
	results := w.API.Last().Texts("tool")
	w.Has(results[0], "keep planning, and says: think again")
	w.Has(results[1], "Plan approved")
	w.Equal([]bool{w.Exists("early"), w.Exists("f")}, []bool{false, true})
	w.Check(w.API.CacheBreak())
}

func TestPlanModeHoldsWithAnImage(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	image := w.Write("shot.png", e2e.Picture(8, 8))
	w.API.Script(use(write("made", "x")), say("Planned."))
	w.OK("exec", "-i", image, "/plan add x")
	w.Equal([]any{w.Exists("made"), len(w.SentImages())}, []any{false, 1})

	chat := w.Chat()
	chat.Press("/plan see ")
	chat.Paste(image)
	chat.Asks("", "Seen.")
	chat.Quit()
	w.Equal(len(w.SentImages()), 1)
}
