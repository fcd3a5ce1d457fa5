//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// sdk starts a profile of the SDK's, and initializes it with any further parameters.
func (w *world) sdk(profile string, more args, flags ...string) *peer {
	w.Helper()
	p := w.connect(append([]string{"--profile", profile}, flags...)...).listen()
	params := args{"cwd": w.dir, "provider": "deepseek-official", "model": "deepseek-v4-flash"}
	maps.Copy(params, more)
	w.equal(p.do("initialize", params).text("serverInfo.name"), "deepseek-harness-sdk-runtime")
	return p
}

func input(session string, blocks ...args) args {
	return args{"sessionId": session, "contentBlocks": blocks}
}

func (p *peer) idles(session string) { p.next("params.sessionId", session, "params.status", "idle") }

// turn does what a client's run does, and returns why the turn ended.
func (p *peer) turn(session, prompt string) string {
	p.Helper()
	id := p.do("session/prompt", input(session, words(prompt))).text("messageId")
	p.next("params.sessionId", session, "params.event.data.inserted.0.id", id)
	p.idles(session)
	return p.latest(session, "turn/end", "reason.kind")
}

func (p *peer) events(session, kind, path string) []string {
	return p.seen("params.event.data."+path, "params.sessionId", session, "params.event.type", kind)
}

func (p *peer) latest(session, kind, path string) string {
	all := append([]string{""}, p.events(session, kind, path)...)
	return all[len(all)-1]
}

func TestSDKNotificationsFollowTheLog(t *testing.T) {
	w := newWorld(t)
	w.api.Script(use(bash("pwd")), say("Done."))
	elsewhere := filepath.Dir(w.write("../elsewhere/file", ""))
	p := w.sdk("sdk", args{"cwd": elsewhere, "model": "deepseek-flash", "maxTokens": 777, "reasoningEffort": "low", "unknown": 1})
	w.equal(p.turn("s", "/plan is only text here"), "completed")
	w.equal(p.do("shutdown", nil), frame{})
	p.ends(0)

	var order []string
	for _, f := range p.frames {
		order = append(order, f.text("params.event.type")+f.text("params.status"))
	}
	order = slices.Compact(slices.DeleteFunc(order, func(kind string) bool { return kind == "" }))
	w.equal(strings.Join(order, " "), "sandbox/mode approval/policy agent/inbox/spliced running turn/start agent/inbox/spliced "+
		"step/start user/message session/title user/message request/header request/context assistant/chunk assistant/message tool/call tool/result step/end "+
		"step/start assistant/chunk assistant/message step/end turn/end idle")
	for i, seq := range p.seen("params.event.seq", "method", "session.event") {
		w.equal(seq, fmt.Sprint(i))
	}
	w.has(p.latest("s", "tool/result", "message.content"), elsewhere)
	w.equal(p.latest("s", "assistant/message", "message.content.0.text"), "Done.")
	last := w.api.Last()
	w.equal([]any{last.Model, *last.MaxTokens, last.Effort}, []any{"deepseek-flash", 777, "low"})
	w.has(last.Texts("system")[0], "powered by the deepseek-flash model. Your working directory is "+elsewhere+".")
}

func TestSDKRefusesBadRequestsAndGoesOn(t *testing.T) {
	w := newWorld(t)
	p := w.connect("--profile", "sdk").listen()
	p.refuses("session/prompt", input("s", words("Early")), -32600, "initialize first")
	for saying, bad := range map[string]args{
		"cwd is required": {}, "no provider": {"cwd": w.dir, "provider": "nope"}, "not an effort": {"cwd": w.dir, "reasoningEffort": "huge"},
		"maxTokens": {"cwd": w.dir, "maxTokens": 0}, "directory that exists": {"cwd": "missing"},
	} {
		p.refuses("initialize", bad, -32602, saying)
	}
	p.do("initialize", args{"cwd": "."})
	p.refuses("initialize", args{"cwd": "."}, -32600, "already")
	for saying, bad := range map[string]args{
		"is empty": input("s", words(" ")), "cannot be empty": input("", words("x")), "too long": input(strings.Repeat("界", 60), words("x")),
		`"audio"`: input("s", args{"type": "audio"}), "cannot use the image": input("s", imageBlock("text")),
		"params/contentBlocks": {"sessionId": "s", "contentBlocks": "x"}, "timeZone": {"sessionId": "s", "contentBlocks": []args{words("x")}, "timeZone": "../etc"},
	} {
		p.refuses("session/prompt", bad, -32602, saying)
	}
	p.refuses("session/working-directory/get", args{"sessionId": "s"}, -32601, "no method")
	p.refuses("session/wait", args{"sessionId": "unknown"}, -32002, "no session")
	w.equal(len(w.logs()), 0)

	w.api.Configure(llmtest.Options{Lenient: true})
	w.api.Script(say("One."), say("Two."))
	w.equal(p.turn("huge", strings.Repeat("fifty megabytes ", 50<<16)), "error")
	w.equal(p.turn("huge", "Small"), "completed")
	w.equal(p.turn("../../out", "Stay in"), "completed")
	p.hangUp()
	w.equal(len(w.logs()), 2)
}

func TestSDKFailedTurnStillEnds(t *testing.T) {
	w := newWorld(t)
	w.env["DEEPSEEK_BASE_URL"], w.env["DEEPSEEK_API_KEY"] = "https://api.invalid", ""
	p := w.sdk("sdk", nil)
	w.equal(p.turn("s", "Go"), "error")
	w.equal(p.hangUp().latest("s", "turn/end", "reason.error.code"), "MISSING_CREDENTIAL")
}

func TestSDKQueuesPromptsInOrderWithoutGoingIdle(t *testing.T) {
	w := newWorld(t)
	hold := make(chan struct{})
	w.api.Script(llmtest.Reply{Text: "1", Hold: hold}, say("2"), say("3"))
	p := w.sdk("sdk", nil)
	p.request("session/prompt", input("s", imageBlock(picture(900, 900)), words("first")))
	p.request("session/prompt", args{"sessionId": "s", "contentBlocks": []args{words("second")}, "timeZone": "Asia/Shanghai"})
	w.equal(p.do("session/query", input("s", words("/model third"))).text("kind"), "prompt")
	waiting := p.request("session/wait", args{"sessionId": "s"})
	close(hold)
	p.result(waiting)
	w.equal(p.hangUp().seen("params.status", "method", "session.status"), []string{"running", "idle"})
	w.equal(slices.DeleteFunc(w.api.Last().Texts("user"), func(s string) bool { return strings.HasPrefix(s, "<") }), []string{"first", "second", "/model third"})
	w.equal(len(w.api.Last().Images()), 1)
	w.has(strings.Join(p.events("s", "user/message", "source"), ""), `"clientTimeZone":"Asia/Shanghai"`)
}

func TestSDKResumesCancelsAndCloses(t *testing.T) {
	w := newWorld(t)
	sleep, alive := w.sleeper()
	w.api.Script(say("Noted."), use(bash(sleep)), say("Again."), say("From exec."))
	first := w.sdk("sdk", nil)
	first.turn("mine", "Remember teal")

	p := w.sdk("sdk", nil)
	p.refuses("session/prompt", input("mine", words("x")), -32603, "another process")
	first.do("session/close", args{"sessionId": "mine"})
	p.refuses("session/resume", args{"sessionId": "none"}, -32002, "no such session")
	p.refuses("session/resume", args{"sessionId": "mine", "sandbox": "read-only"}, -32602, "sandbox")
	p.do("session/prompt", input("mine", words("Sleep")))
	p.refuses("session/resume", args{"sessionId": "mine"}, -32600, "already open")
	w.eventually("the command", alive)
	p.do("session/cancel", args{"sessionId": "mine"})
	p.idles("mine")
	w.equal([]any{p.latest("mine", "turn/end", "reason"), alive()}, []any{`{"kind":"aborted","reason":{"kind":"user"}}`, false})
	p.do("session/close", args{"sessionId": "mine"})

	moved := w.sdk("sdk", args{"cwd": w.home})
	moved.refuses("session/prompt", input("mine", words("x")), -32602, "belongs to "+w.dir)
	first.do("session/resume", args{"sessionId": "mine", "permissionMode": "read-only"})
	first.turn("mine", "What was it?")
	w.has(w.told(), "Remember teal", "Sandbox: read-only")
	for _, bridge := range []*peer{first, p, moved} {
		bridge.hangUp()
	}
	w.equal(w.ok("exec", "resume", "mine", "More").stdout, "From exec.\n")
	w.check(w.api.CacheBreak())
}

func TestSDKAnnouncesSubagents(t *testing.T) {
	for _, asSuccess := range []string{"true", "false"} {
		t.Run(asSuccess, func(t *testing.T) {
			w := newWorld(t)
			w.env["DSH_MAX_TOKENS_AS_SUCCESS"] = asSuccess
			w.cast(map[string]role{
				"Go":    inTurn(use(delegate("subagent_fork", "Child", true)), say("Done.")),
				"Child": inTurn(llmtest.Reply{Text: "Half", Finish: "length"}),
			})
			p := w.sdk("sdk", args{"maxTokens": 99})
			p.do("session/prompt", input("s", words("Go")))
			p.do("session/wait", args{"sessionId": "s"})
			child := p.next("method", "subagent.started", "params.parentSessionId", "s").text("params.childSessionId")
			status := map[string]string{"true": "ok", "false": "error"}[asSuccess]
			w.equal(p.seen("params", "method", "subagent.finished"), []string{fmt.Sprintf(
				`{"agentId":%[1]q,"childSessionId":%[1]q,"lastAssistantMessage":[{"text":"Half","type":"text"}],"parentSessionId":"s","provider":"fork","status":%q,"stopReason":"max-tokens"}`, child, status)})
			p.refuses("session/prompt", input(child, words("x")), -32602, "subagent")
			p.hangUp()
			w.equal(p.frames[slices.IndexFunc(p.frames, func(f frame) bool { return strings.Contains(f.text("params"), child) })]["method"], "subagent.started")
			w.equal(p.events(child, "request/header", "header.config.maxTokens"), []string{"99"})
		})
	}
}

func TestSDKCommands(t *testing.T) {
	w := newWorld(t)
	w.api.Script(say("A plan."), llmtest.Refuse(402, "Insufficient Balance"))
	p := w.sdk("sdk", nil)
	for _, c := range [][4]string{
		{"/权限 read-only", "success", "completed", "Sandbox: read-only"},
		{"/permission nonsense", "error", "error", "not a sandbox mode"},
		{"/plan look at this", "success", "completed", "A plan."},
		{"/goal win", "success", "error", "Insufficient Balance"},
	} {
		reply := p.do("session/query", input("s", words(c[0]), imageBlock(picture(8, 8))))
		id := reply.text("execution.commandId")
		w.equal([]string{reply.text("kind"), reply.text("execution.result.kind"), p.latest("s", "command/done", "commandId")}, []string{"command", c[1], id})
		done := p.next("method", "session.query.completed", "params.commandId", id)
		w.equal(done.text("params.finishReason"), c[2])
		w.has(done.text("params.finalResponse"), c[3])
	}
	w.equal(len(w.api.Requests()[0].Images()), 1)
	p.hangUp()
}

func TestSDKCommandsThatOnlyChangeStateDoNotWaitForATurn(t *testing.T) {
	w := newWorld(t)
	w.api.Script(llmtest.Reply{Text: "Busy", Hold: llmtest.Forever()})
	p := w.sdk("sdk", nil)
	w.equal(p.do("session/query", input("s", words("/compact this function"))).text("kind"), "prompt")
	w.api.Await(1)
	for _, command := range []string{"/permission read-only", "/plan", "/plan off", "/goal"} {
		execution := p.do("session/query", input("s", words(command)))
		p.next("method", "session.query.completed", "params.commandId", execution.text("execution.commandId"),
			"params.finalResponse", execution.text("execution.result.text"), "params.finishReason", "completed")
	}
	p.hangUp()
}

func TestSDKClosesDuringACommandWithItsEndSaved(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: session-persistence-jsonl, config: {root: !!js dshHomePath('sessions'), compression: none}}")
	w.cast(map[string]role{"Think": inTurn(llmtest.Reply{Text: "Busy", Hold: llmtest.Forever()})})
	p := w.sdk("sdk", nil)
	for i := range 20 {
		command := p.request("session/query", input(fmt.Sprint(i), words("/plan Think")))
		p.do("session/close", args{"sessionId": fmt.Sprint(i)})
		w.equal(p.result(command).text("execution.result.kind"), "success")
	}
	p.hangUp()
	w.equal(w.sh("cat "+w.dshHome+"/sessions/*/*/session.jsonl | grep -c command/done"), "20\n")
}

func TestSDKAsksOnlyAClientThatOptedIn(t *testing.T) {
	w := confinedWorld(t)
	escalate := use(bash("touch ../outside", args{"sandbox_permissions": "danger-full-access", "justification": "please"}))
	ask := use(call("ask_user_question", args{"questions": []args{{"id": "q", "question": "Which?", "multi_select": true, "options": []args{{"label": "A"}}}}}))

	w.api.Script(escalate, ask, say("Alone."))
	p := w.sdk("sdk", nil)
	p.turn("alone", "Go")
	w.equal(p.hangUp().events("alone", "approval/decided", "outcome"), []string{"unavailable"})
	w.equal(p.latest("alone", "tool/result", "error.code"), "NO_PROVIDER")

	w.api.Script(escalate, escalate, escalate, ask, ask)
	p = w.sdk("sdk", args{"approvalRequests": true, "capabilities": args{"userQuestions": true}})
	p.do("session/prompt", input("s", words("Go")))
	for _, outcome := range []string{"rejected", "nonsense", "allowed-once"} {
		request := p.next("method", "approval/request", "params.toolName", "bash", "params.reason", "danger-full-access: please")
		w.equal(w.exists("../outside"), false)
		p.answer(request, args{"outcome": outcome})
	}
	question := p.next("method", "user-question/ask", "params.questions", `[{"id":"q","multiSelect":true,"options":[{"label":"A"}],"question":"Which?"}]`)
	p.answer(question, args{"answers": []args{{"id": "q", "selected": []string{"A"}, "custom": "and B"}}})
	question = p.next("method", "user-question/ask")
	w.has(string(w.api.Last().Body), "and B")
	p.do("session/cancel", args{"sessionId": "s"})
	p.next("method", "user-question.cancelled", "params.requestId", question.text("params.requestId"))
	p.answer(question, args{"cancelled": true})
	p.hangUp()
	w.equal(w.exists("../outside"), true)
}

func TestSDKSessionsShareMCPServersThatInitializeAwaits(t *testing.T) {
	w := newWorld(t)
	w.patch("- insert: [{name: '@deepseek-ai/dsh-mcp-client', config: {serverName: gone, transport: stdio, command: /missing, failOnStartupError: true}}]")
	p := w.connect("--profile", "sdk").listen()
	p.refuses("initialize", args{"cwd": w.dir}, -32603, `"gone" is required`)
	p.hangUp()

	counted := w.write("counted", "#!/bin/sh\necho started >>starts\nexec "+w.mcpProgram())
	w.check(os.Chmod(counted, 0o700))
	w.patch(strings.Replace(w.mcpRow(""), w.mcpProgram(), counted, 1))
	w.api.Script(say("One."), say("Two."))
	p = w.sdk("sdk-minimal", nil)
	w.equal(w.read("starts"), "started\n")
	p.turn("a", "Go")
	p.turn("b", "Go")
	p.hangUp()
	w.equal([]any{w.read("starts"), slices.Contains(w.mcpTools(), "mcp__t__echo")}, []any{"started\n", true})
}

func TestFirstPythonClientNeedsNoArguments(t *testing.T) {
	w := newWorld(t)
	w.env["DSH_CWD"], w.env["DSH_SESSION_ROOT"] = w.dir, w.root+"/kept"
	w.api.Script(say("Hello."))
	p := w.connect().listen()
	p.do("initialize", args{"cwd": w.dir})
	p.turn("s", "Go")
	p.hangUp()
	kept, _ := filepath.Glob(w.root + "/kept/*/s/session.jsonl.zstd")
	w.equal(len(kept), 1)

	w.env["DSH_CORDIS_CONFIG"] = "tree.yml"
	w.has(w.fails().stderr, "DSH_CORDIS_CONFIG", "--patch")
}
