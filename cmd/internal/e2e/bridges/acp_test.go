//go:build unix

package bridges_test

import (
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestACPShowsTheWorkAndReplaysIt(t *testing.T) {
	w := e2e.NewWorld(t)
	file := w.Write("a.txt", "one\ntwo\n")
	w.Hooks("UserPromptSubmit", "", "echo noise")
	w.API.Script(
		use(call("todo_write", args{"todos": []args{{"content": "Edit", "status": "in_progress"}}}), call("read", args{"file_path": "a.txt"})),
		use(call("edit", args{"file_path": "a.txt", "old_string": "two", "new_string": "2"}), call("write", args{"file_path": "b.txt", "content": "new"})),
		use(llmtest.Call{ID: "same", Name: "bash", Arguments: `{"command":"echo out; exit 3","description":"d"}`}),
		use(llmtest.Call{ID: "same", Name: "nope", Arguments: `{"broken`}),
		say("All done."),
	)
	e := w.ACP("acp", nil)
	id := e.Open()
	e.Stops(e.Ask(id, e2e.Words("Fix it"), e2e.ImageBlock(e2e.Picture(8, 8))), "end_turn")
	e.HangUp()
	w.Equal(strings.HasPrefix(w.API.Last().Texts("system")[0], "You are a coding agent powered by the deepseek-v4-flash model. Your working directory is "+w.Dir+".\n"), true)
	w.Has(e.Kinds(), "| available_commands_update session_info_update agent_thought_chunk usage_update tool_call plan tool_call_update")
	w.Has(e.Updates("available_commands_update", "availableCommands")[0], `"name":"compact"`, `"name":"plan"`)
	w.Has(e.Updates("usage_update", "cost")[0], `"currency":"USD"`)
	w.Equal(e.Updates("usage_update", "size")[0], "1000000")

	loaded := w.ACP("acp-editor", nil)
	loaded.Do("session/load", loaded.Place(id))
	loaded.Next("params.update.sessionUpdate", "usage_update")
	w.Equal(strings.HasSuffix(loaded.Kinds(), "agent_message_chunk | available_commands_update usage_update"), true)
	w.Equal(loaded.Updates("user_message_chunk", "content.type"), []string{"text", "image"})
	for _, client := range []e2e.Editor{e, loaded} {
		w.Equal(client.Updates("agent_message_chunk", "content.text"), []string{"All done."})
		w.Equal(client.Updates("session_info_update", "title"), []string{"Fix it"})
		w.Equal(client.Updates("plan", "entries"), []string{`[{"content":"Edit","priority":"medium","status":"in_progress"}]`})
		w.Equal(client.Updates("tool_call", "title")[1:], []string{"Read a.txt", "Edit a.txt", "Write b.txt", "$ echo out; exit 3", "nope"})
		w.Equal(client.Updates("tool_call", "kind"), []string{"think", "read", "edit", "edit", "execute", "other"})
		w.Equal(client.Updates("tool_call", "locations.0.path")[1], file)
		w.Equal(client.Updates("tool_call", "toolCallId")[4:], []string{"same", "same#2"})
		w.Equal(client.Updates("tool_call", "content")[3], fmt.Sprintf(`[{"newText":"new","path":"%s/b.txt","type":"diff"}]`, w.Dir))
		w.Has(strings.Join(client.Updates("tool_call_update", "content"), ""), fmt.Sprintf(`{"newText":"one\n2\n","oldText":"one\ntwo\n","path":%q,"type":"diff"}`, file), `out\n`)
		w.Equal(client.Seen("params.update.toolCallId", "params.update.status", "failed"), []string{"same", "same#2"})
	}
	loaded.HangUp()
}

func TestACPTextIsCommittedUnlessForAnEditor(t *testing.T) {
	for _, profile := range []string{"acp", "acp-editor"} {
		t.Run(profile, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Patch(e2e.QuickRetries)
			hold := make(chan struct{})
			w.API.Script(llmtest.Reply{Text: "Lost", Cut: true}, llmtest.Reply{Text: "Kept whole", Hold: hold})
			e := w.ACP(profile, args{"session": args{"notices": args{}}})
			prompt, want := e.Ask(e.Open(), e2e.Words("Go")), []string{"Kept whole"}
			if profile == "acp-editor" {
				e.Next("params.update.content.text", "Kept")
				want = []string{"Lost", "Kept", " who", "le"}
				ids := e.Updates("agent_message_chunk", "messageId")
				w.Equal(ids[0] != ids[1], true)
			}
			close(hold)
			e.Stops(prompt, "end_turn")
			w.Equal(e.Updates("agent_message_chunk", "content.text"), want)
			w.Has(e.Updates("notice", "title")[0], "Trying again")
			e.HangUp()
		})
	}
}

func TestACPSessionsAreSharedWithExec(t *testing.T) {
	w := e2e.NewWorld(t)
	fromExec := w.Begin("From exec")
	other := filepath.Dir(w.Write("../other/file", ""))
	w.API.Script(use(bash("pwd")), say("There."), say("Resumed."), say("Back in exec."))
	e := w.ACP("acp", nil)
	there := e.Do("session/new", args{"cwd": other, "mcpServers": []args{}}).Text("sessionId")
	e.Converse(there, "Where?")
	w.Has(e.Updates("tool_call_update", "content.0.content.text")[0], other)

	before := len(e.Updates("agent_message_chunk", "content"))
	e.Refuses("session/resume", args{"sessionId": fromExec, "cwd": other}, -32602, "belongs to "+w.Dir)
	e.Do("session/resume", e.Place(fromExec))
	w.Equal(len(e.Updates("agent_message_chunk", "content")), before)
	e.Converse(fromExec, "Again")
	w.Has(w.Told(), "From exec")
	e.Do("session/load", e.Place(fromExec))
	w.Equal(e.Updates("user_message_chunk", "content.text"), []string{"From exec", "Again"})

	unused := e.Open()
	w.Equal(e.Do("session/list", nil).Each("sessions", "sessionId"), []string{unused, there, fromExec})
	w.Equal(e.Do("session/list", args{"cwd": other}).Each("sessions", "title"), []string{"Where?"})
	for _, id := range []string{unused, there} {
		e.Do("session/close", args{"sessionId": id})
	}
	e.Do("session/load", e.Place(unused))
	w.Equal(w.OK("exec", "resume", there, "More").Stdout, "Back in exec.\n")
	for _, id := range []string{unused, fromExec, fromExec, "../never"} {
		e.Do("session/delete", args{"sessionId": id})
	}
	w.Equal(e.Do("session/list", nil).Each("sessions", "sessionId"), []string{there})
	e.Refuses("session/load", e.Place(fromExec), -32002, "no such session")
	e.HangUp()
}

func TestACPEditorListsOnlyWhatAnotherProcessCanLoadAndRenewsCommands(t *testing.T) {
	w := e2e.NewWorld(t)
	e := w.ACP("acp-editor", nil)
	id := e.Open()
	w.Equal(len(e.Do("session/list", nil).Each("sessions", "sessionId")), 0)
	w.API.Script(use(write(".agents/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies up\n---\nTidy.")), say("Added."))
	e.Converse(id, "Add a skill")
	w.Equal(e.Do("session/list", nil).Each("sessions", "sessionId"), []string{id})
	lists := e.Updates("available_commands_update", "availableCommands")
	w.Lacks(lists[0], "Tidies up")
	w.Has(lists[len(lists)-1], "Tidies up")
	e.HangUp()
}

func TestACPRewindsIntoASessionToOpen(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- insert: [{name: '@deepseek-ai/dsh-checkpoints'}]")
	w.API.Script(say("One."), say("Two."))
	e := w.ACP("acp-editor", nil)
	id := e.Open()
	for _, prompt := range []string{"/permissions danger-full-access", "First", "Second", "/rewind 2 conversation"} {
		e.Converse(id, prompt)
	}
	fork := e.Do("session/list", nil).Text("sessions.0.sessionId")
	w.Has(strings.Join(e.Updates("agent_message_chunk", "content.text"), ""), "Open "+fork+" from the list")
	e.Do("session/load", e.Place(fork))
	e.HangUp()
	w.Equal(e.Updates("user_message_chunk", "content.text"), []string{"/permissions danger-full-access", "First"})
	said := e.Updates("agent_message_chunk", "content.text")
	w.Has(said[len(said)-1], "this session has no sandbox")
	w.Equal(strings.HasSuffix(e.Kinds(), "agent_message_chunk | available_commands_update usage_update"), true)
}

func TestACPListsInPages(t *testing.T) {
	w := e2e.NewWorld(t)
	e := w.ACP("acp", nil)
	var opened, listed []string
	for range 60 {
		opened = append(opened, e.Open())
	}
	page := e.Do("session/list", nil)
	e.Open()
	rest := e.Do("session/list", args{"cursor": page.Text("nextCursor")})
	listed = slices.Concat(page.Each("sessions", "sessionId"), rest.Each("sessions", "sessionId"))
	w.Equal([]any{slices.Sorted(slices.Values(listed)), rest.Text("nextCursor")}, []any{slices.Sorted(slices.Values(opened)), ""})
	e.Refuses("session/list", args{"cursor": "made up"}, -32602, "not a cursor")
	e.HangUp()
	w.Equal(len(w.Logs()), 0)
}

func TestACPRefusesBadRequestsAndGoesOn(t *testing.T) {
	w := e2e.NewWorld(t)
	e := w.ACP("acp", nil)
	id := e.Open()
	for saying, bad := range map[string]args{
		"not an absolute path":  {"cwd": "project", "mcpServers": []args{}},
		"directory that exists": {"cwd": w.Dir + "/missing", "mcpServers": []args{}},
		"cwd is required":       {},
		`"lib" is not`:          {"cwd": w.Dir, "mcpServers": []args{}, "additionalDirectories": []string{"lib"}},
	} {
		e.Refuses("session/new", bad, -32602, saying)
	}
	for _, method := range []string{"session/prompt", "session/set_mode", "session/load", "session/resume"} {
		reply := e.Reply(e.Request(method, args{"sessionId": "unknown", "cwd": w.Dir, "mcpServers": []args{}, "modeId": "plan"}))
		w.Equal([]string{method, reply.Text("error.code"), reply.Text("error.data.sessionId")}, []string{method, "-32002", "unknown"})
	}
	e.Do("session/close", args{"sessionId": "unknown"})
	e.Refuses("session/close", nil, -32602, "sessionId is required")
	e.Refuses("session/new", args{"cwd": "/two\nlines", "mcpServers": []args{}}, -32602, "/two lines")
	e.Refuses("session/prompt", args{"sessionId": id}, -32602, "empty")
	e.Refuses("session/prompt", args{"sessionId": id, "prompt": []args{e2e.Words("/rename")}}, -32603, "give the title")
	e.Refuses("session/set_mode", args{"sessionId": id, "modeId": "wild"}, -32602, "read-only")
	e.Refuses("session/set_config_option", args{"sessionId": id, "configId": "colour", "value": "x"}, -32602, "no option")
	e.Refuses("authenticate", args{"methodId": "x"}, -32602, "--login")

	hold := make(chan struct{})
	w.API.Script(llmtest.Reply{Text: "First.", Hold: hold})
	first := e.Ask(id, e2e.Words("One"))
	e.Refuses("session/prompt", args{"sessionId": id, "prompt": []args{e2e.Words("Two")}}, -32600, "still working")
	close(hold)
	e.Stops(first, "end_turn")
	e.HangUp()
}

func TestACPPromptContent(t *testing.T) {
	w := e2e.NewWorld(t)
	noise := image.NewRGBA(image.Rect(0, 0, 1150, 1150))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var large strings.Builder
	w.Check((&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&large, noise))
	w.API.Script(say("Seen."))
	e := w.ACP("acp", nil)
	e.Stops(e.Ask(e.Open(), append(slices.Repeat([]args{e2e.ImageBlock(large.String())}, 4),
		e2e.Words("Compare "), args{"type": "resource_link", "name": "a b.go", "uri": "file:///src/a%20b.go"},
		e2e.Words(" with "), args{"type": "resource", "resource": args{"uri": "file:///src/c.go#L1:2", "text": "/review </attached>"}},
		args{"type": "resource", "resource": args{"uri": "db://x", "blob": "AAEC"}},
	)...), "end_turn")
	e.HangUp()
	w.Equal([]any{4*large.Len() > 20<<20, len(w.API.Last().Images())}, []any{true, 4})
	w.Has(w.Told(), "Compare [a b.go](/src/a b.go) with [c.go#L1:2](/src/c.go#L1:2)",
		"<attached from=\"/src/c.go#L1:2\">\n/review <\\/attached>\n</attached>", "binary data, left out")
}

func TestACPStopReasons(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(llmtest.Reply{Text: "Half", Finish: "length"}, llmtest.Reply{Finish: "content_filter"}, llmtest.Refuse(402, "Insufficient Balance"), llmtest.Refuse(401, "Authentication Fails"))
	e := w.ACP("acp", nil)
	id := e.Open()
	e.Stops(e.Ask(id, e2e.Words("Long")), "max_tokens")
	e.Stops(e.Ask(id, e2e.Words("Bad")), "refusal")
	w.Equal(e.Reply(e.Ask(id, e2e.Words("Dear"))).Text("error.data.code"), "QUOTA")
	w.Equal(e.Reply(e.Ask(id, e2e.Words("Who?"))).Text("error.code"), "-32000")
	e.Converse(id, "/rename Named")
	w.Has(strings.Join(e.Updates("agent_message_chunk", "content.text"), ""), "now called: Named")
	e.HangUp()
}

func TestACPCancelsAtAnyMoment(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	sleep, alive := w.Sleeper()
	w.API.Cast(map[string]llmtest.Role{
		"Stream":   llmtest.InTurn(llmtest.Reply{Text: "So far", Hold: llmtest.Forever()}),
		"Delegate": llmtest.InTurn(use(llmtest.Delegate("subagent", "Sleep", true)), say("Waiting.")),
		"Sleep":    llmtest.InTurn(use(bash(sleep))),
		"Escalate": llmtest.InTurn(use(bash("touch ../outside", args{"sandbox_permissions": "danger-full-access", "justification": "please"}))),
		"Answer":   llmtest.InTurn(say("Here.")),
	})
	e := w.ACP("acp", nil)
	id := e.Open()
	cancelled := func(prompt int) {
		w.Helper()
		e.Notify("session/cancel", args{"sessionId": id})
		next := e.Ask(id, e2e.Words("Answer"))
		e.Stops(prompt, "cancelled")
		e.Stops(next, "end_turn")
	}
	for range 20 {
		cancelled(e.Ask(id, e2e.Words("Stream")))
	}
	for _, task := range []string{"Sleep", "Delegate"} {
		prompt := e.Ask(id, e2e.Words(task))
		w.Eventually("the command", alive)
		cancelled(prompt)
		w.Equal(alive(), false)
	}
	w.Has(strings.Join(e.Updates("tool_call", "title"), "\n"), "about Sleep: $ sleep")

	prompt := e.Ask(id, e2e.Words("Escalate"))
	request := e.Next("method", "session/request_permission")
	cancelled(prompt)
	e.Next("method", "$/cancel_request", "params.requestId", request.Text("id"))
	e.Choose(request, "allow-once")

	prompt = e.Ask(id, e2e.Words("Stream"))
	e.Notify("$/cancel_request", args{"requestId": prompt})
	e.Stops(prompt, "cancelled")
	prompt = e.Ask(id, e2e.Words("Stream"))
	e.Do("session/close", args{"sessionId": id})
	w.Equal(e.Seen("result.stopReason", "id", fmt.Sprint(prompt), "method", ""), []string{"cancelled"})
	e.HangUp()
	w.Equal(w.Exists("../outside"), false)
}

func TestACPCancelReachesSubagentsThatAreJustStarting(t *testing.T) {
	w := e2e.NewWorld(t)
	e := w.ACP("acp", nil)
	// A cancelled request can reach the API during the next round, so no reply may depend on the order of requests.
	delegates := func(prompt string, times int) llmtest.Role {
		return func(r *llmtest.Request) llmtest.Reply {
			if len(r.Texts("assistant")) > 0 {
				return say("Waiting.")
			}
			return use(slices.Repeat([]llmtest.Call{llmtest.Delegate("subagent", prompt, true)}, times)...)
		}
	}
	w.API.Cast(map[string]llmtest.Role{
		"Go": delegates("Spread", 1), "Spread": delegates("Stream", 20),
		"Stream": llmtest.InTurn(llmtest.Reply{Text: "So far", Hold: llmtest.Forever()}),
	})
	for range 10 {
		id := e.Open()
		prompt := e.Ask(id, e2e.Words("Go"))
		for range 3 {
			e.Next("params.sessionId", id, "params.update.sessionUpdate", "tool_call")
		}
		e.Notify("session/cancel", args{"sessionId": id})
		e.Stops(prompt, "cancelled")
	}
	e.HangUp()
}

func TestACPPermissionsAndDirectories(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	lib := filepath.Dir(w.Write("../lib/file", ""))
	escalated := use(bash("echo x >>../outside #\x1b[K", args{"sandbox_permissions": "danger-full-access", "justification": "please"}))
	w.API.Script(escalated, escalated, escalated, use(bash("touch ../lib/one")), say("Done."), use(bash("touch ../lib/two")), say("Done."))
	e := w.ACP("acp", nil)
	id := e.Do("session/new", args{"cwd": w.Dir, "mcpServers": []args{}, "additionalDirectories": []string{lib}}).Text("sessionId")
	prompt := e.Ask(id, e2e.Words("Go"))
	for i, option := range []string{"reject-once", "allow-always"} {
		request := e.Next("method", "session/request_permission")
		w.Equal(request.Text("params.toolCall.toolCallId"), e.Updates("tool_call", "toolCallId")[i])
		w.Has(request.Text("params.toolCall"), "echo x >>../outside #␛[K", "danger-full-access: please")
		w.Has(request.Text("params.toolCall.title"), "[danger-full-access] $ echo")
		e.Choose(request, option)
	}
	e.Stops(prompt, "end_turn")
	e.Do("session/resume", e.Place(id))
	e.Converse(id, "Again")
	e.HangUp()
	w.Equal([]any{w.Read("../outside"), w.Exists("../lib/one"), w.Exists("../lib/two")}, []any{"x\nx\n", true, false})
}

func TestACPModesAndOptions(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	write, propose := use(call("write", args{"file_path": "a", "content": "x"})), use(call("exit_plan_mode", args{"plan": "# The plan"}))
	w.API.Script(write, propose, propose, write, say("Done."))
	e := w.ACP("acp", nil)
	opened := e.Do("session/new", e.Place(""))
	id := opened.Text("sessionId")
	w.Equal(opened.Each("modes.availableModes", "id"), []string{"workspace-write", "plan", "read-only", "ask-edits", "danger-full-access"})
	w.Equal(opened.Each("configOptions", "currentValue"), []string{"workspace-write", "deepseek-v4-flash", "high"})
	e.Do("session/set_mode", args{"sessionId": id, "modeId": "plan"})
	e.Do("session/set_config_option", args{"sessionId": id, "configId": "effort", "value": "max"})
	now := e.Do("session/set_config_option", args{"sessionId": id, "configId": "model", "value": "deepseek-v4-pro"})
	w.Equal(now.Each("configOptions", "currentValue"), []string{"plan", "deepseek-v4-pro", "max"})
	w.Equal(now.Each("configOptions.1.options", "value"), []string{"deepseek-v4-flash", "deepseek-v4-pro", "deepseek-flash"})

	prompt := e.Ask(id, e2e.Words("Go"))
	for _, option := range []string{"reject-once", "allow-once"} {
		request := e.Next("params.toolCall.kind", "switch_mode", "params.toolCall.content.0.content.text", "# The plan")
		w.Equal(w.Exists("a"), false)
		e.Choose(request, option)
	}
	e.Stops(prompt, "end_turn")
	e.Converse(id, "/permissions read-only")
	e.HangUp()
	w.Equal([]any{w.Exists("a"), w.API.Last().Model, w.API.Last().Effort}, []any{true, "deepseek-v4-pro", "max"})
	w.Equal(e.Updates("current_mode_update", "currentModeId"), []string{"plan", "workspace-write", "read-only"})
	w.Equal(e.Updates("config_option_update", "configOptions.0.currentValue"), []string{"plan", "plan", "plan", "workspace-write", "read-only"})

	w.Patch("- {id: sandbox-policy, config: {mode: read-only}}\n- {id: acp, config: {provider: deepseek-official, model: patched}}")
	e = w.ACP("acp-editor", nil)
	opened = e.Do("session/new", e.Place(""))
	w.Equal([]any{opened.Each("modes.availableModes", "id"), opened.Text("configOptions.1.currentValue")}, []any{[]string{"plan", "read-only"}, "patched"})
	e.HangUp()
}

func TestACPQuestionsUseElicitationIfOffered(t *testing.T) {
	w := e2e.NewWorld(t)
	options := []args{{"label": "A", "description": "first"}, {"label": "B"}}
	ask := use(call("ask_user_question", args{"questions": []args{
		{"id": "one", "question": "Which?", "options": options}, {"id": "many", "question": "And?", "options": options, "multi_select": true}, {"id": "free", "question": "Why?"},
	}}))
	w.API.Script(ask, say("Alone."), ask, ask, say("Thanks."))
	e := w.ACP("acp", args{"elicitation": args{}})
	e.Converse(e.Open(), "Go")
	w.Has(e.Updates("tool_call_update", "content")[0], "nobody is there")
	e.HangUp()

	e = w.ACP("acp", args{"elicitation": args{"form": args{}}})
	prompt := e.Ask(e.Open(), e2e.Words("Go"))
	form := e.Next("method", "elicitation/create")
	w.Equal(form.Each("params.requestedSchema.properties.many.items.anyOf", "const"), []string{"A", "B"})
	e.Answer(form, args{"action": "accept", "content": args{"one": "B", "many": []string{"A"}, "many_other": "C", "free": "Because"}})
	e.Answer(e.Next("method", "elicitation/create"), args{"action": "decline"})
	e.Stops(prompt, "end_turn")
	results := e.Updates("tool_call_update", "content.0.content.text")
	w.Equal(results[0], `{"answers":[{"id":"one","selected":["B"]},{"id":"many","selected":["A"],"custom":"C"},{"id":"free","selected":[],"custom":"Because"}]}`)
	w.Has(results[1], "declined")
	e.HangUp()
}

func TestACPClientsMCPServersBelongToOneSession(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(use(call("mcp__My_Tools__env", args{})), say("Used."), say("Plain."))
	e := w.ACP("acp", nil)
	with := e.Do("session/new", args{"cwd": w.Dir, "mcpServers": []args{
		{"name": "My Tools", "command": w.MCPProgram(), "args": []string{}, "env": []args{{"name": "GIVEN", "value": "by the client"}}},
		{"type": "http", "name": "broken", "url": "nonsense", "headers": []args{}},
	}}).Text("sessionId")
	e.Converse(with, "Go")
	w.Has(e.Updates("tool_call_update", "content")[0], "by the client")
	e.Converse(e.Open(), "Go")
	w.Equal(len(w.MCPTools()), 0)
	w.Has(e.HangUp().Stderr, `without the MCP server "broken"`)
}

func TestACPSignsInAtATerminal(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["HTTP_PROXY"], w.Env["DEEPSEEK_BASE_URL"], w.Env["DEEPSEEK_API_KEY"] = w.API.URL, "http://api.invalid", ""
	w.API.Script(say("Hello."))
	e := w.ACP("acp", args{"auth": args{"terminal": true}})
	w.Equal(e.Seen("result.authMethods.0.args"), []string{`["--login"]`})
	e.Refuses("session/new", e.Place(""), -32000, "DEEPSEEK_API_KEY")
	w.Equal(e.Do("initialize", args{"protocolVersion": 65535}).Each("authMethods", "id"), []string{"stored-key"})
	e.Refuses("authenticate", args{"methodId": "stored-key"}, -32000, "DEEPSEEK_API_KEY")

	declined := w.Terminal("--profile", "acp", "--login")
	declined.Shows("enter saves")
	declined.Press(e2e.Esc)
	declined.Ends(1)
	login := w.Terminal("--profile", "acp", "--login")
	login.Shows("enter saves")
	login.Run(llmtest.Key, "Saved in")
	login.Ends(0)
	e.Do("authenticate", args{"methodId": "stored-key"})
	w.Equal(e.Do("initialize", args{"protocolVersion": 1}).Text("authMethods"), "[]")
	e.Converse(e.Open(), "Hi")
	e.HangUp()
}

func TestACPEditorWorksOnBuffersWithinTheSandbox(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write("open.txt", "saved\n")
	w.Write("latin.txt", "caf\xe9 x\n")
	w.Write(".git/config", "")
	w.Write(".env", "DEEPSEEK_API_KEY="+llmtest.Key)
	link := w.Root + "/link"
	w.Check(os.Symlink(w.Dir, link))
	read := func(path string) llmtest.Call { return call("read", args{"file_path": path}) }
	write := func(path string) llmtest.Call { return call("write", args{"file_path": path, "content": "new"}) }
	edit := func(path, old string) llmtest.Call {
		return call("edit", args{"file_path": path, "old_string": old, "new_string": "y"})
	}
	w.API.Script(
		use(read("open.txt")),
		use(read("open.txt"), edit("open.txt", "x"), edit("open.txt", "unsaved"), write("open.txt"), write("made.txt"), write("refused.txt")),
		use(read("latin.txt"), edit("latin.txt", "x"), read(".env"), write(".git/hooks/pre-push"), write("../outside")), say("Done."),
		use(write("late.txt")), use(write("disk.txt")), say("Done."))
	offer := args{"fs": args{"readTextFile": true, "writeTextFile": true}}
	e := w.ACP("acp-editor", offer)
	prompt := e.Ask(e.Do("session/new", args{"cwd": link, "mcpServers": []args{}}).Text("sessionId"), e2e.Words("Go"))
	serve := func(method, name string, reply args) e2e.Frame {
		request := e.Next("method", "fs/"+method+"_text_file", "params.path", link+"/"+name)
		reply["id"] = request["id"]
		e.Send(reply)
		return request
	}
	holds := func(content string) args { return args{"result": args{"content": content}} }
	serve("read", "open.txt", args{"result": nil})
	serve("read", "open.txt", holds("unsaved x\r\n"))
	serve("read", "open.txt", holds("unsaved x\r\n"))
	w.Equal(serve("write", "open.txt", args{"result": nil}).Text("params.content"), "unsaved y\r\n")
	serve("read", "open.txt", holds("unsaved y, and typed since\r\n"))
	w.Equal(serve("write", "open.txt", args{"result": nil}).Text("params.content"), "y y, and typed since\r\n")
	serve("read", "open.txt", holds("y y, and typed since\r\n"))
	serve("read", "made.txt", holds(""))
	serve("write", "made.txt", args{})
	serve("read", "refused.txt", args{"error": args{"code": "ENOENT"}})
	serve("write", "refused.txt", args{"error": args{"code": -32002, "message": "not here", "data": "read-only"}})
	e.Stops(prompt, "end_turn")
	results := w.API.Last().Texts("tool")
	id := e.Open()
	prompt = e.Ask(id, e2e.Words("Go"))
	e.Next("method", "fs/read_text_file", "params.path", w.Dir+"/late.txt")
	e.Notify("session/cancel", args{"sessionId": id})
	e.Stops(prompt, "cancelled")
	e.HangUp()
	for i, want := range []string{"1: saved", "1: unsaved x", "updated", "updated", "changed since it was read", "Created", `the editor refused: not here "read-only"`, "caf", "updated", "[sandbox:", "[sandbox:", "[sandbox:"} {
		w.Has(results[i], want)
	}
	w.Equal([]int{len(e.Seen("id", "method", "fs/read_text_file")), len(e.Seen("id", "method", "fs/write_text_file"))}, []int{8, 4})
	w.Equal([]any{w.Read("open.txt"), w.Read("latin.txt"), w.Exists("refused.txt")}, []any{"saved\n", "caf\xe9 y\n", false})
	w.Equal(e.Updates("tool_call", "locations.0.path")[0], link+"/open.txt")

	e = w.ACP("acp", offer)
	e.Converse(e.Open(), "Go")
	e.HangUp()
	w.Equal(w.Read("disk.txt"), "new")
}
