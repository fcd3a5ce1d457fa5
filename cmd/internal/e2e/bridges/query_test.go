//go:build unix

package bridges_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestSDKLoadsASkillThatHasTheNameOfACommandThatItLacks(t *testing.T) {
	for _, name := range []string{"status", "plan"} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Patch("- {id: plan-mode, disabled: true}\n")
			w.Write(".agents/skills/"+name+".md", "---\nname: "+name+"\ndescription: Mine\n---\nDo it my way.\n")
			w.API.Script(say("Done."))
			p := w.SDK("sdk", nil)
			w.Equal(p.Do("session/query", e2e.Input("s", e2e.Words("/"+name))).Text("kind"), "prompt")
			p.Idles("s")
			w.Has(w.Told(), "Do it my way.")
			p.HangUp()
		})
	}
}

func TestAnSDKClientThatHasStoppedReadingCanCancelACommand(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(e2e.PlainLogs)
	w.API.Configure(llmtest.Options{Respond: llmtest.InTurn(say("Noted."), llmtest.Reply{Hold: llmtest.Forever()})})
	p := w.Connect("--profile", "sdk")
	p.Request("initialize", args{"cwd": w.Dir})
	overPipe := strings.Repeat("word ", 100_000) // Its events fill the pipe, and the bridge's backlog.
	p.Request("session/prompt", e2e.Input("s", e2e.Words(overPipe)))
	w.Eventually("the turn has ended", func() bool {
		logs := w.Logs()
		return len(logs) > 0 && strings.Contains(w.Read(logs[0]), `"turn/end"`)
	})

	p.Request("session/query", e2e.Input("s", e2e.Words("/compact")))
	summarising := w.API.Await(2)
	p.Request("session/cancel", args{"sessionId": "s"})
	w.Eventually("the request for a summary is dropped", func() bool {
		select {
		case <-summarising.Gone:
			return true
		default:
			return false
		}
	})
	p.Listen().HangUp()
}
