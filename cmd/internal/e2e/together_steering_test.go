//go:build unix

package e2e

import (
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestRefusedSteeringCompletesTheTurn(t *testing.T) {
	w := newWorld(t)
	// The command is screened as typed; only the prompt that it leaves is refused.
	w.hooks("UserPromptSubmit", "", `grep -q '"hunter2' && exit 2; exit 0`, "Stop", "", "echo stopped >>stops")
	finish := make(chan struct{})
	w.api.Script(llmtest.Reply{Text: "Done.", Hold: finish}, say("Unasked."))
	p := w.sdk("sdk", nil)
	p.do("session/prompt", input("s", words("go")))
	w.api.Await(1)
	p.do("session/query", input("s", words("/plan off hunter2")))
	close(finish)
	p.idles("s")
	p.hangUp()
	w.equal([]any{len(w.api.Requests()), p.latest("s", "turn/end", "reason.kind"), w.read("stops")}, []any{1, "completed", "stopped\n"})
}
