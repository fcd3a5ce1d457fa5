//go:build unix

package sandbox_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func fetchingWorld(t *testing.T) *e2e.World {
	w := e2e.ConfinedWorld(t)
	w.Needs("curl")
	fakeInternet(w)
	return w
}

func TestChatHoldsConnectionsForOneAnswer(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("curl --version")
		fakeInternet(w.World)
		w.API.Script(use(bash("curl -s a.test & curl -s a.test; wait; curl -s a.test")), say("Fetched."))
		chat := w.Chat("Fetch")
		chat.Shows("a.test", "waiting to connect", "press a number")
		chat.Press("1")
		chat.Shows("Fetched.")
		chat.Quit()
		w.Equal(w.API.Last().Texts("tool"), []string{"hello from a.test\nhello from a.test\nhello from a.test\n"})
	})
}

func TestJobAsksAboutAHostBetweenTurns(t *testing.T) {
	w := fetchingWorld(t)
	job := bash("until [ -e go ]; do sleep 0.02; done; curl -s a.test >page", args{"run_in_background": true})
	w.API.Script(use(job), say("Started."), say("It ended."))
	chat := w.Chat("Fetch")
	chat.Shows("Started.")
	chat.Idles()
	w.Write("go", "")
	chat.Shows("waiting to connect", "press a number")
	chat.Press("1")
	chat.Shows("It ended.")
	chat.Quit()
	w.Equal(w.Read("page"), "hello from a.test\n")
}

func TestSubagentsHostIsPutToTheUser(t *testing.T) {
	w := fetchingWorld(t)
	fetch := use(bash("curl -s a.test"))
	w.API.Cast(map[string]llmtest.Role{
		"Go":    llmtest.InTurn(use(llmtest.Delegate("subagent", "fetch", false)), fetch, say("Done.")),
		"fetch": llmtest.InTurn(fetch, say("Fetched.")),
	})
	p := w.SDK("sdk", args{"approvalRequests": true})
	p.Do("session/prompt", e2e.Input("s", e2e.Words("Go")))
	request := p.Next("method", "approval/request", "params.sessionId", "s", "params.toolName", "bash")
	w.Has(request.Text("params.reason"), "a.test")
	p.Answer(request, args{"outcome": "allowed-once", "choice": "allow-always"})
	p.Idles("s")
	w.Equal(p.HangUp().Events("s", "approval/decided", "outcome"), []string{"allowed-once"})
	w.Equal(w.API.Last().Texts("tool")[1], "hello from a.test\n")
}

func TestEditorsQuestionIsWithdrawnWithItsCommand(t *testing.T) {
	w := fetchingWorld(t)
	w.API.Script(use(bash("curl -s a.test")))
	e := w.ACP("acp", nil)
	session := e.Open()
	prompt := e.Ask(session, e2e.Words("Go"))
	id := e.Next("method", "session/request_permission").Text("params.toolCall.toolCallId")
	e.Next("params.update.toolCallId", id, "params.update.title", "Connect to a.test")
	e.Notify("session/cancel", args{"sessionId": session})
	e.Stops(prompt, "cancelled")
	e.Next("params.update.toolCallId", id, "params.update.status", "failed")
	e.HangUp()
}

func TestPersistentShellAsksForEachCommand(t *testing.T) {
	w := fetchingWorld(t)
	w.Patch(e2e.PersistentRows("bash", ""))
	fetch := e2e.PersistentBash("curl -sf a.test; curl -sf a.test")
	w.API.Script(use(fetch), use(fetch), say("Done."))
	p := w.SDK("sdk", args{"approvalRequests": true})
	p.Do("session/prompt", e2e.Input("s", e2e.Words("Go")))
	for _, outcome := range []string{"allowed-once", "rejected"} {
		p.Answer(p.Next("method", "approval/request"), args{"outcome": outcome})
	}
	p.Idles("s")
	p.HangUp()
	told := w.API.Last().Texts("tool")
	w.Has(told[0], "hello from a.test\nhello from a.test")
	w.Has(told[1], "[sandbox: a.test is not allowed: the user refused]")
}

func TestSubagentsFetchIsPutToTheUser(t *testing.T) {
	w := fetchingWorld(t)
	w.API.Configure(llmtest.Options{Web: llmtest.TinyWeb})
	w.API.Script(use(llmtest.Delegate("subagent", "read", false)), use(llmtest.WebFetch("https://a.test/")), say("Read."),
		use(bash("curl -s a.test")), say("Done."))
	e := w.ACP("acp", nil)
	prompt := e.Ask(e.Open(), e2e.Words("Go"))
	request := e.Next("method", "session/request_permission")
	w.Has(request.Text("params.toolCall.title"), "Fetch https://a.test/")
	e.Choose(request, "allow-always")
	e.Stops(prompt, "end_turn")
	e.Next("params.update.toolCallId", request.Text("params.toolCall.toolCallId"), "params.update.status", "completed")
	e.HangUp()
	w.Equal(w.API.Last().Texts("tool")[1], "hello from a.test\n")
}

func TestPlanModeAsksAboutAHost(t *testing.T) {
	w := fetchingWorld(t)
	w.API.Script(use(bash("curl -s a.test; touch made")), say("Looked."))
	e := w.ACP("acp", nil)
	prompt := e.Ask(e.Open(), e2e.Words("/plan Look"))
	e.Choose(e.Next("method", "session/request_permission"), "allow-once")
	e.Stops(prompt, "end_turn")
	e.HangUp()
	w.Has(w.API.Last().Texts("tool")[0], "hello from a.test", "denied under read-only")
}
