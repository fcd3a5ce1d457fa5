//go:build unix

package bridges_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestSDKNotificationsFollowTheLog(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(use(bash("pwd")), say("Done."))
	elsewhere := filepath.Dir(w.Write("../elsewhere/file", ""))
	p := w.SDK("sdk", args{"cwd": elsewhere, "model": "deepseek-flash", "maxTokens": 777, "reasoningEffort": "low", "unknown": 1})
	w.Equal(p.Turn("s", "/plan is only text here"), "completed")
	w.Equal(p.Do("shutdown", nil), e2e.Frame{})
	p.Ends(0)

	var order []string
	for _, f := range p.Frames {
		order = append(order, f.Text("params.event.type")+f.Text("params.status"))
	}
	order = slices.Compact(slices.DeleteFunc(order, func(kind string) bool { return kind == "" }))
	w.Equal(strings.Join(order, " "), "sandbox/mode approval/policy agent/inbox/spliced running turn/start agent/inbox/spliced "+
		"step/start user/message session/title user/message request/header request/context assistant/chunk assistant/message tool/call tool/result step/end "+
		"step/start assistant/chunk assistant/message step/end turn/end idle")
	for i, seq := range p.Seen("params.event.seq", "method", "session.event") {
		w.Equal(seq, fmt.Sprint(i))
	}
	w.Has(p.Latest("s", "tool/result", "message.content"), elsewhere)
	w.Equal(p.Latest("s", "assistant/message", "message.content.0.text"), "Done.")
	last := w.API.Last()
	w.Equal([]any{last.Model, *last.MaxTokens, last.Effort}, []any{"deepseek-flash", 777, "low"})
	w.Has(last.Texts("system")[0], "powered by the deepseek-flash model. Your working directory is "+elsewhere+".")
}

func TestSDKRefusesBadRequestsAndGoesOn(t *testing.T) {
	w := e2e.NewWorld(t)
	p := w.Connect("--profile", "sdk").Listen()
	p.Refuses("session/prompt", e2e.Input("s", e2e.Words("Early")), -32600, "initialize first")
	for saying, bad := range map[string]args{
		"cwd is required": {}, "no provider": {"cwd": w.Dir, "provider": "nope"}, "not an effort": {"cwd": w.Dir, "reasoningEffort": "huge"},
		"maxTokens": {"cwd": w.Dir, "maxTokens": 0}, "directory that exists": {"cwd": "missing"},
	} {
		p.Refuses("initialize", bad, -32602, saying)
	}
	p.Do("initialize", args{"cwd": "."})
	p.Refuses("initialize", args{"cwd": "."}, -32600, "already")
	for saying, bad := range map[string]args{
		"is empty": e2e.Input("s", e2e.Words(" ")), "cannot be empty": e2e.Input("", e2e.Words("x")), "too long": e2e.Input(strings.Repeat("界", 60), e2e.Words("x")),
		`"audio"`: e2e.Input("s", args{"type": "audio"}), "cannot use the image": e2e.Input("s", e2e.ImageBlock("text")),
		"params/contentBlocks": {"sessionId": "s", "contentBlocks": "x"}, "timeZone": {"sessionId": "s", "contentBlocks": []args{e2e.Words("x")}, "timeZone": "../etc"},
	} {
		p.Refuses("session/prompt", bad, -32602, saying)
	}
	p.Refuses("session/teleport", args{"sessionId": "s"}, -32601, "no method")
	p.Refuses("session/wait", args{"sessionId": "unknown"}, -32002, "no session")
	w.Equal(len(w.Logs()), 0)

	w.API.Configure(llmtest.Options{Lenient: true})
	w.API.Script(say("One."), say("Two."))
	w.Equal(p.Turn("huge", strings.Repeat("fifty megabytes ", 50<<16)), "error")
	w.Equal(p.Turn("huge", "Small"), "completed")
	w.Equal(p.Turn("../../out", "Stay in"), "completed")
	p.HangUp()
	w.Equal(len(w.Logs()), 2)
}

func TestSDKFailedTurnStillEnds(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["DEEPSEEK_BASE_URL"], w.Env["DEEPSEEK_API_KEY"] = "https://api.invalid", ""
	p := w.SDK("sdk", nil)
	w.Equal(p.Turn("s", "Go"), "error")
	w.Equal(p.HangUp().Latest("s", "turn/end", "reason.error.code"), "MISSING_CREDENTIAL")
}

func TestSDKQueuesPromptsInOrderWithoutGoingIdle(t *testing.T) {
	w := e2e.NewWorld(t)
	hold := make(chan struct{})
	w.API.Script(llmtest.Reply{Text: "1", Hold: hold}, say("2"), say("3"))
	p := w.SDK("sdk", nil)
	p.Request("session/prompt", e2e.Input("s", e2e.ImageBlock(e2e.Picture(900, 900)), e2e.Words("first")))
	p.Request("session/prompt", args{"sessionId": "s", "contentBlocks": []args{e2e.Words("second")}, "timeZone": "Asia/Shanghai"})
	w.Equal(p.Do("session/query", e2e.Input("s", e2e.Words("/model third"))).Text("kind"), "prompt")
	waiting := p.Request("session/wait", args{"sessionId": "s"})
	close(hold)
	p.Result(waiting)
	w.Equal(p.HangUp().Seen("params.status", "method", "session.status"), []string{"running", "idle"})
	w.Equal(slices.DeleteFunc(w.API.Last().Texts("user"), func(s string) bool { return strings.HasPrefix(s, "<") }), []string{"first", "second", "/model third"})
	w.Equal(len(w.API.Last().Images()), 1)
	w.Has(strings.Join(p.Events("s", "user/message", "source"), ""), `"clientTimeZone":"Asia/Shanghai"`)
}

func TestSDKResumesCancelsAndCloses(t *testing.T) {
	w := e2e.NewWorld(t)
	sleep, alive := w.Sleeper()
	w.API.Script(say("Noted."), use(bash(sleep)), say("Again."), say("From exec."))
	first := w.SDK("sdk", nil)
	first.Turn("mine", "Remember teal")

	p := w.SDK("sdk", nil)
	p.Refuses("session/prompt", e2e.Input("mine", e2e.Words("x")), -32603, "another process")
	first.Do("session/close", args{"sessionId": "mine"})
	p.Refuses("session/resume", args{"sessionId": "none"}, -32002, "no such session")
	p.Refuses("session/resume", args{"sessionId": "mine", "sandbox": "read-only"}, -32602, "sandbox")
	p.Do("session/prompt", e2e.Input("mine", e2e.Words("Sleep")))
	p.Refuses("session/resume", args{"sessionId": "mine"}, -32600, "already open")
	w.Eventually("the command", alive)
	p.Do("session/cancel", args{"sessionId": "mine"})
	p.Idles("mine")
	w.Equal([]any{p.Latest("mine", "turn/end", "reason"), alive()}, []any{`{"kind":"aborted","reason":{"kind":"user"}}`, false})
	p.Do("session/close", args{"sessionId": "mine"})

	moved := w.SDK("sdk", args{"cwd": w.Home})
	moved.Refuses("session/prompt", e2e.Input("mine", e2e.Words("x")), -32602, "belongs to "+w.Dir)
	first.Do("session/resume", args{"sessionId": "mine", "permissionMode": "read-only"})
	first.Turn("mine", "What was it?")
	w.Has(w.Told(), "Remember teal", "Sandbox: read-only")
	for _, bridge := range []*e2e.Peer{first, p, moved} {
		bridge.HangUp()
	}
	w.Equal(w.OK("exec", "resume", "mine", "More").Stdout, "From exec.\n")
	w.Check(w.API.CacheBreak())
}

func TestSDKAnnouncesSubagents(t *testing.T) {
	for _, asSuccess := range []string{"true", "false"} {
		t.Run(asSuccess, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Env["DSH_MAX_TOKENS_AS_SUCCESS"] = asSuccess
			w.API.Cast(map[string]llmtest.Role{
				"Go":    llmtest.InTurn(use(llmtest.Delegate("subagent_fork", "Child", true)), say("Done.")),
				"Child": llmtest.InTurn(llmtest.Reply{Text: "Half", Finish: "length"}),
			})
			p := w.SDK("sdk", args{"maxTokens": 99})
			p.Do("session/prompt", e2e.Input("s", e2e.Words("Go")))
			p.Do("session/wait", args{"sessionId": "s"})
			child := p.Next("method", "subagent.started", "params.parentSessionId", "s").Text("params.childSessionId")
			status := map[string]string{"true": "ok", "false": "error"}[asSuccess]
			w.Equal(p.Seen("params", "method", "subagent.finished"), []string{fmt.Sprintf(
				`{"agentId":%[1]q,"childSessionId":%[1]q,"lastAssistantMessage":[{"text":"Half","type":"text"}],"parentSessionId":"s","provider":"fork","status":%q,"stopReason":"max-tokens"}`, child, status)})
			p.Refuses("session/prompt", e2e.Input(child, e2e.Words("x")), -32602, "subagent")
			p.HangUp()
			w.Equal(p.Frames[slices.IndexFunc(p.Frames, func(f e2e.Frame) bool { return strings.Contains(f.Text("params"), child) })]["method"], "subagent.started")
			w.Equal(p.Events(child, "request/header", "header.config.maxTokens"), []string{"99"})
		})
	}
}

func TestSDKCommands(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(say("A plan."), llmtest.Refuse(402, "Insufficient Balance"))
	p := w.SDK("sdk", nil)
	for _, c := range [][4]string{
		{"/权限 read-only", "success", "completed", "Sandbox: read-only"},
		{"/permission nonsense", "error", "error", "give a mode"},
		{"/plan look at this", "success", "completed", "A plan."},
		{"/goal win", "success", "error", "Insufficient Balance"},
	} {
		reply := p.Do("session/query", e2e.Input("s", e2e.Words(c[0]), e2e.ImageBlock(e2e.Picture(8, 8))))
		id := reply.Text("execution.commandId")
		w.Equal([]string{reply.Text("kind"), reply.Text("execution.result.kind"), p.Latest("s", "command/done", "commandId")}, []string{"command", c[1], id})
		done := p.Next("method", "session.query.completed", "params.commandId", id)
		w.Equal(done.Text("params.finishReason"), c[2])
		w.Has(done.Text("params.finalResponse"), c[3])
	}
	w.Equal(len(w.API.Requests()[0].Images()), 1)
	p.HangUp()
}

func TestSDKCommandsThatOnlyChangeStateDoNotWaitForATurn(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(llmtest.Reply{Text: "Busy", Hold: llmtest.Forever()})
	p := w.SDK("sdk", nil)
	w.Equal(p.Do("session/query", e2e.Input("s", e2e.Words("/compact this function"))).Text("kind"), "prompt")
	w.API.Await(1)
	for _, command := range []string{"/permission read-only", "/plan", "/plan off", "/goal"} {
		execution := p.Do("session/query", e2e.Input("s", e2e.Words(command)))
		p.Next("method", "session.query.completed", "params.commandId", execution.Text("execution.commandId"),
			"params.finalResponse", execution.Text("execution.result.text"), "params.finishReason", "completed")
	}
	p.HangUp()
}

func TestSDKClosesDuringACommandWithItsEndSaved(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: session-persistence-jsonl, config: {root: !!js dshHomePath('sessions'), compression: none}}")
	w.API.Cast(map[string]llmtest.Role{"Think": llmtest.InTurn(llmtest.Reply{Text: "Busy", Hold: llmtest.Forever()})})
	p := w.SDK("sdk", nil)
	for i := range 20 {
		command := p.Request("session/query", e2e.Input(fmt.Sprint(i), e2e.Words("/plan Think")))
		p.Do("session/close", args{"sessionId": fmt.Sprint(i)})
		w.Equal(p.Result(command).Text("execution.result.kind"), "success")
	}
	p.HangUp()
	w.Equal(w.Sh("cat "+w.DSHHome+"/sessions/*/*/session.jsonl | grep -c command/done"), "20\n")
}

func TestSDKAsksOnlyAClientThatOptedIn(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	escalate := use(bash("touch ../outside", args{"sandbox_permissions": "danger-full-access", "justification": "please"}))
	ask := use(call("ask_user_question", args{"questions": []args{{"id": "q", "question": "Which?", "multi_select": true, "options": []args{{"label": "A"}}}}}))

	w.API.Script(escalate, ask, say("Alone."))
	p := w.SDK("sdk", nil)
	p.Turn("alone", "Go")
	w.Equal(p.HangUp().Events("alone", "approval/decided", "outcome"), []string{"unavailable"})
	w.Equal(p.Latest("alone", "tool/result", "error.code"), "NO_PROVIDER")

	w.API.Script(escalate, escalate, escalate, ask, ask)
	p = w.SDK("sdk", args{"approvalRequests": true, "capabilities": args{"userQuestions": true}})
	p.Do("session/prompt", e2e.Input("s", e2e.Words("Go")))
	for _, outcome := range []string{"rejected", "nonsense", "allowed-once"} {
		request := p.Next("method", "approval/request", "params.toolName", "bash", "params.reason", "danger-full-access: please")
		w.Equal(w.Exists("../outside"), false)
		p.Answer(request, args{"outcome": outcome})
	}
	question := p.Next("method", "user-question/ask", "params.questions", `[{"id":"q","multiSelect":true,"options":[{"label":"A"}],"question":"Which?"}]`)
	p.Answer(question, args{"answers": []args{{"id": "q", "selected": []string{"A"}, "custom": "and B"}}})
	question = p.Next("method", "user-question/ask")
	w.Has(string(w.API.Last().Body), "and B")
	p.Do("session/cancel", args{"sessionId": "s"})
	p.Next("method", "user-question.cancelled", "params.requestId", question.Text("params.requestId"))
	p.Answer(question, args{"cancelled": true})
	p.HangUp()
	w.Equal(w.Exists("../outside"), true)
}

func TestSDKSessionsShareMCPServersThatInitializeAwaits(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- insert: [{name: '@deepseek-ai/dsh-mcp-client', config: {serverName: gone, transport: stdio, command: /missing, failOnStartupError: true}}]")
	p := w.Connect("--profile", "sdk").Listen()
	p.Refuses("initialize", args{"cwd": w.Dir}, -32603, `"gone" is required`)
	p.HangUp()

	counted := w.Write("counted", "#!/bin/sh\necho started >>starts\nexec "+w.MCPProgram())
	w.Check(os.Chmod(counted, 0o700))
	w.Patch(strings.Replace(w.MCPRow(""), w.MCPProgram(), counted, 1))
	w.API.Script(say("One."), say("Two."))
	p = w.SDK("sdk-minimal", nil)
	w.Equal(w.Read("starts"), "started\n")
	p.Turn("a", "Go")
	p.Turn("b", "Go")
	p.HangUp()
	w.Equal([]any{w.Read("starts"), slices.Contains(w.MCPTools(), "mcp__t__echo")}, []any{"started\n", true})
}

func TestFirstPythonClientNeedsNoArguments(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["DSH_CWD"], w.Env["DSH_SESSION_ROOT"] = w.Dir, w.Root+"/kept"
	w.API.Script(say("Hello."))
	p := w.Connect().Listen()
	p.Do("initialize", args{"cwd": w.Dir})
	p.Turn("s", "Go")
	p.HangUp()
	kept, _ := filepath.Glob(w.Root + "/kept/*/s/session.jsonl.zstd")
	w.Equal(len(kept), 1)

	w.Env["DSH_CORDIS_CONFIG"] = "tree.yml"
	w.Has(w.Fails().Stderr, "DSH_CORDIS_CONFIG", "--patch")
}

func TestSDKResumeKeepsTheToolsOfAServerThatIsDown(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(w.MCPRow(""))
	w.API.Script(say("One."), use(llmtest.Delegate("subagent_fork", "help", false)), say("Helped."), say("Two."), say("Three."))
	p := w.SDK("sdk", nil)
	p.Turn("old", "Go")
	p.HangUp()
	tools := w.API.Last().ToolNames()

	w.Write("down", "")
	p = w.SDK("sdk", nil)
	p.Turn("old", "Go on")
	for _, r := range w.API.Requests() {
		w.Equal(r.ToolNames(), tools)
	}
	p.Turn("new", "Go")
	p.HangUp()
	w.Equal(len(w.MCPTools()), 0)
}

func TestRefusedSteeringCompletesTheTurn(t *testing.T) {
	w := e2e.NewWorld(t)
	// The command is screened as typed; only the prompt that it leaves is refused.
	w.Hooks("UserPromptSubmit", "", `grep -q '"hunter2' && exit 2; exit 0`, "Stop", "", "echo stopped >>stops")
	finish := make(chan struct{})
	w.API.Script(llmtest.Reply{Text: "Done.", Hold: finish}, say("Unasked."))
	p := w.SDK("sdk", nil)
	p.Do("session/prompt", e2e.Input("s", e2e.Words("go")))
	w.API.Await(1)
	p.Do("session/query", e2e.Input("s", e2e.Words("/plan off hunter2")))
	close(finish)
	p.Idles("s")
	p.HangUp()
	w.Equal([]any{len(w.API.Requests()), p.Latest("s", "turn/end", "reason.kind"), w.Read("stops")}, []any{1, "completed", "stopped\n"})
}
