//go:build unix

package bridges_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestAnEditorCanAskBeforeEachEdit(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write("a.txt", "one\n")
	w.API.Script(use(
		llmtest.Edit("a.txt", "absent", "x"), write("../home/out", "x"), bash("touch sneaked"), // None is worth a question.
		llmtest.Edit("a.txt", "one", "no"), llmtest.Edit("a.txt", "one", "two")), say("Done."))
	e := w.ACP("acp-editor", nil)
	session := e.Open()
	e.Do("session/set_mode", args{"sessionId": session, "modeId": "ask-edits"})
	prompt := e.Ask(session, e2e.Words("Go"))
	for _, step := range []struct{ text, answer string }{{"no\n", "reject-once"}, {"two\n", "allow-once"}} {
		request := e.Next("method", "session/request_permission")
		w.Equal(request.Text("params.toolCall.content.0.newText"), step.text)
		w.Equal(request.Each("params.options", "optionId"), []string{"allow-once", "allow-always", "accept-edits", "reject-once"})
		e.Choose(request, step.answer)
	}
	e.Stops(prompt, "end_turn")
	e.HangUp()
	w.Equal(w.Sh("ls . ../home; cat a.txt"), ".:\na.txt\n\n../home:\ntwo\n")

	w.API.Script(use(write("b.txt", "b"), write("c.txt", "c"), bash("touch d.txt")), say("Done."))
	e = w.ACP("acp-editor", nil)
	w.Equal(e.Do("session/load", e.Place(session)).Text("modes.currentModeId"), "ask-edits")
	prompt = e.Ask(session, e2e.Words("Go on"))
	e.Choose(e.Next("method", "session/request_permission"), "accept-edits")
	e.Stops(prompt, "end_turn")
	w.Equal(e.Updates("current_mode_update", "currentModeId"), []string{"workspace-write"})
	e.HangUp()
	w.Equal(w.Sh("ls"), "a.txt\nb.txt\nc.txt\nd.txt\n")
	w.Has(w.Slash("/permissions"), "Sandbox: workspace-write")
}

func TestADestructiveToolAsksWhereSomeoneCanAnswer(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Patch(w.MCPRow("args: [-destructive]"))
	change := e2e.MCPCall("change")
	w.Equal(w.Calls(change), []string{"changed"})

	w.API.Script(use(e2e.MCPCall("echo"), change, change, change, change), say("Done."))
	p := w.SDK("sdk", args{"approvalRequests": true})
	p.Do("session/prompt", e2e.Input("s", e2e.Words("Go")))
	for _, reply := range []args{
		{"outcome": "rejected", "choice": "allow-project"},
		{"outcome": "allowed-once", "choice": "accept-edits"}, // It was not offered.
		{"outcome": "allowed-once", "choice": "allow-project"},
	} {
		request := p.Next("method", "approval/request", "params.toolName", "mcp__t__change")
		w.Equal(request.Each("params.choices", "label")[2], "Always allow mcp__t__change in this project")
		p.Answer(request, reply)
	}
	p.Idles("s")
	w.Equal(p.HangUp().Events("s", "approval/decided", "outcome"), []string{"rejected", "rejected", "allowed-once"})
	w.Equal(w.API.Last().Texts("tool")[3:], []string{"changed", "changed"})
}

func TestAnEditTellsNothingOfAFileBeforeItsQuestion(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write(w.DSHHome+"/settings.yaml", "permission: {defaultPreset: ask-edits, ask: [Read(diary)]}")
	w.Write("diary", "Monday was a long day indeed\nthe private part\n")
	w.API.Script(use(llmtest.Edit("diary", "Monday was a long day indeed\nthe other part", "x")), say("Done."))
	e := w.ACP("acp", nil)
	prompt := e.Ask(e.Open(), e2e.Words("Go"))
	e.Choose(e.Next("method", "session/request_permission"), "reject-once")
	e.Stops(prompt, "end_turn")
	e.HangUp()
	w.Lacks(w.API.Last().Texts("tool")[0], "private part")
}
