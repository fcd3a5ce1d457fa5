//go:build unix

package e2e

import (
	"testing"
)

func TestSDKResumeKeepsTheToolsOfAServerThatIsDown(t *testing.T) {
	w := newWorld(t)
	w.patch(w.mcpRow(""))
	w.api.Script(say("One."), use(delegate("subagent_fork", "help", false)), say("Helped."), say("Two."), say("Three."))
	p := w.sdk("sdk", nil)
	p.turn("old", "Go")
	p.hangUp()
	tools := w.api.Last().ToolNames()

	w.write("down", "")
	p = w.sdk("sdk", nil)
	p.turn("old", "Go on")
	for _, r := range w.api.Requests() {
		w.equal(r.ToolNames(), tools)
	}
	p.turn("new", "Go")
	p.hangUp()
	w.equal(len(w.mcpTools()), 0)
}
