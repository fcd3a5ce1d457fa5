//go:build unix

package e2e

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

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestACPShowsTheWorkAndReplaysIt(t *testing.T) {
	w := newWorld(t)
	file := w.write("a.txt", "one\ntwo\n")
	w.hooks("UserPromptSubmit", "", "echo noise")
	w.api.Script(
		use(call("todo_write", args{"todos": []args{{"content": "Edit", "status": "in_progress"}}}), call("read", args{"file_path": "a.txt"})),
		use(call("edit", args{"file_path": "a.txt", "old_string": "two", "new_string": "2"}), call("write", args{"file_path": "b.txt", "content": "new"})),
		use(llmtest.Call{ID: "same", Name: "bash", Arguments: `{"command":"echo out; exit 3","description":"d"}`}),
		use(llmtest.Call{ID: "same", Name: "nope", Arguments: `{"broken`}),
		say("All done."),
	)
	e := w.acp("acp", nil)
	id := e.open()
	e.stops(e.ask(id, words("Fix it"), imageBlock(picture(8, 8))), "end_turn")
	e.hangUp()
	w.equal(strings.HasPrefix(w.api.Last().Texts("system")[0], "You are a coding agent powered by the deepseek-v4-flash model. Your working directory is "+w.dir+".\n"), true)
	w.has(e.kinds(), "| available_commands_update session_info_update agent_thought_chunk usage_update tool_call plan tool_call_update")
	w.has(e.updates("available_commands_update", "availableCommands")[0], `"name":"compact"`, `"name":"plan"`)
	w.has(e.updates("usage_update", "cost")[0], `"currency":"USD"`)
	w.equal(e.updates("usage_update", "size")[0], "1000000")

	loaded := w.acp("acp-editor", nil)
	loaded.do("session/load", loaded.place(id))
	loaded.next("params.update.sessionUpdate", "usage_update")
	w.equal(strings.HasSuffix(loaded.kinds(), "agent_message_chunk | available_commands_update usage_update"), true)
	w.equal(loaded.updates("user_message_chunk", "content.type"), []string{"text", "image"})
	for _, client := range []editor{e, loaded} {
		w.equal(client.updates("agent_message_chunk", "content.text"), []string{"All done."})
		w.equal(client.updates("session_info_update", "title"), []string{"Fix it"})
		w.equal(client.updates("plan", "entries"), []string{`[{"content":"Edit","priority":"medium","status":"in_progress"}]`})
		w.equal(client.updates("tool_call", "title")[1:], []string{"Read a.txt", "Edit a.txt", "Write b.txt", "$ echo out; exit 3", "nope"})
		w.equal(client.updates("tool_call", "kind"), []string{"think", "read", "edit", "edit", "execute", "other"})
		w.equal(client.updates("tool_call", "locations.0.path")[1], file)
		w.equal(client.updates("tool_call", "toolCallId")[4:], []string{"same", "same#2"})
		w.equal(client.updates("tool_call", "content")[3], fmt.Sprintf(`[{"newText":"new","path":"%s/b.txt","type":"diff"}]`, w.dir))
		w.has(strings.Join(client.updates("tool_call_update", "content"), ""), fmt.Sprintf(`{"newText":"one\n2\n","oldText":"one\ntwo\n","path":%q,"type":"diff"}`, file), `out\n`)
		w.equal(client.seen("params.update.toolCallId", "params.update.status", "failed"), []string{"same", "same#2"})
	}
	loaded.hangUp()
}

func TestACPTextIsCommittedUnlessForAnEditor(t *testing.T) {
	for _, profile := range []string{"acp", "acp-editor"} {
		t.Run(profile, func(t *testing.T) {
			w := newWorld(t)
			w.patch(quickRetries)
			hold := make(chan struct{})
			w.api.Script(llmtest.Reply{Text: "Lost", Cut: true}, llmtest.Reply{Text: "Kept whole", Hold: hold})
			e := w.acp(profile, args{"session": args{"notices": args{}}})
			prompt, want := e.ask(e.open(), words("Go")), []string{"Kept whole"}
			if profile == "acp-editor" {
				e.next("params.update.content.text", "Kept")
				want = []string{"Lost", "Kept", " who", "le"}
				ids := e.updates("agent_message_chunk", "messageId")
				w.equal(ids[0] != ids[1], true)
			}
			close(hold)
			e.stops(prompt, "end_turn")
			w.equal(e.updates("agent_message_chunk", "content.text"), want)
			w.has(e.updates("notice", "title")[0], "Trying again")
			e.hangUp()
		})
	}
}

func TestACPSessionsAreSharedWithExec(t *testing.T) {
	w := newWorld(t)
	fromExec := w.begin("From exec")
	other := filepath.Dir(w.write("../other/file", ""))
	w.api.Script(use(bash("pwd")), say("There."), say("Resumed."), say("Back in exec."))
	e := w.acp("acp", nil)
	there := e.do("session/new", args{"cwd": other, "mcpServers": []args{}}).text("sessionId")
	e.converse(there, "Where?")
	w.has(e.updates("tool_call_update", "content.0.content.text")[0], other)

	before := len(e.updates("agent_message_chunk", "content"))
	e.refuses("session/resume", args{"sessionId": fromExec, "cwd": other}, -32602, "belongs to "+w.dir)
	e.do("session/resume", e.place(fromExec))
	w.equal(len(e.updates("agent_message_chunk", "content")), before)
	e.converse(fromExec, "Again")
	w.has(w.told(), "From exec")
	e.do("session/load", e.place(fromExec))
	w.equal(e.updates("user_message_chunk", "content.text"), []string{"From exec", "Again"})

	unused := e.open()
	w.equal(e.do("session/list", nil).each("sessions", "sessionId"), []string{unused, there, fromExec})
	w.equal(e.do("session/list", args{"cwd": other}).each("sessions", "title"), []string{"Where?"})
	for _, id := range []string{unused, there} {
		e.do("session/close", args{"sessionId": id})
	}
	e.do("session/load", e.place(unused))
	w.equal(w.ok("exec", "resume", there, "More").stdout, "Back in exec.\n")
	for _, id := range []string{unused, fromExec, fromExec, "../never"} {
		e.do("session/delete", args{"sessionId": id})
	}
	w.equal(e.do("session/list", nil).each("sessions", "sessionId"), []string{there})
	e.refuses("session/load", e.place(fromExec), -32002, "no such session")
	e.hangUp()
}

func TestACPEditorListsOnlyWhatAnotherProcessCanLoadAndRenewsCommands(t *testing.T) {
	w := newWorld(t)
	e := w.acp("acp-editor", nil)
	id := e.open()
	w.equal(len(e.do("session/list", nil).each("sessions", "sessionId")), 0)
	w.api.Script(use(write(".agents/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies up\n---\nTidy.")), say("Added."))
	e.converse(id, "Add a skill")
	w.equal(e.do("session/list", nil).each("sessions", "sessionId"), []string{id})
	lists := e.updates("available_commands_update", "availableCommands")
	w.lacks(lists[0], "Tidies up")
	w.has(lists[len(lists)-1], "Tidies up")
	e.hangUp()
}

func TestACPRewindsIntoASessionToOpen(t *testing.T) {
	w := newWorld(t)
	w.patch("- insert: [{name: '@deepseek-ai/dsh-checkpoints'}]")
	w.api.Script(say("One."), say("Two."))
	e := w.acp("acp-editor", nil)
	id := e.open()
	for _, prompt := range []string{"/permissions danger-full-access", "First", "Second", "/rewind 2 conversation"} {
		e.converse(id, prompt)
	}
	fork := e.do("session/list", nil).text("sessions.0.sessionId")
	w.has(strings.Join(e.updates("agent_message_chunk", "content.text"), ""), "Open "+fork+" from the list")
	e.do("session/load", e.place(fork))
	e.hangUp()
	w.equal(e.updates("user_message_chunk", "content.text"), []string{"/permissions danger-full-access", "First"})
	said := e.updates("agent_message_chunk", "content.text")
	w.has(said[len(said)-1], "this session has no sandbox")
	w.equal(strings.HasSuffix(e.kinds(), "agent_message_chunk | available_commands_update usage_update"), true)
}

func TestACPListsInPages(t *testing.T) {
	w := newWorld(t)
	e := w.acp("acp", nil)
	var opened, listed []string
	for range 60 {
		opened = append(opened, e.open())
	}
	page := e.do("session/list", nil)
	e.open()
	rest := e.do("session/list", args{"cursor": page.text("nextCursor")})
	listed = slices.Concat(page.each("sessions", "sessionId"), rest.each("sessions", "sessionId"))
	w.equal([]any{slices.Sorted(slices.Values(listed)), rest.text("nextCursor")}, []any{slices.Sorted(slices.Values(opened)), ""})
	e.refuses("session/list", args{"cursor": "made up"}, -32602, "not a cursor")
	e.hangUp()
	w.equal(len(w.logs()), 0)
}

func TestACPRefusesBadRequestsAndGoesOn(t *testing.T) {
	w := newWorld(t)
	e := w.acp("acp", nil)
	id := e.open()
	for saying, bad := range map[string]args{
		"not an absolute path":  {"cwd": "project", "mcpServers": []args{}},
		"directory that exists": {"cwd": w.dir + "/missing", "mcpServers": []args{}},
		"cwd is required":       {},
		`"lib" is not`:          {"cwd": w.dir, "mcpServers": []args{}, "additionalDirectories": []string{"lib"}},
		"stdio or http":         {"cwd": w.dir, "mcpServers": []args{{"type": "sse", "name": "s", "url": w.api.URL, "headers": []args{}}}},
	} {
		e.refuses("session/new", bad, -32602, saying)
	}
	for _, method := range []string{"session/prompt", "session/set_mode", "session/load", "session/resume"} {
		reply := e.reply(e.request(method, args{"sessionId": "unknown", "cwd": w.dir, "mcpServers": []args{}, "modeId": "plan"}))
		w.equal([]string{method, reply.text("error.code"), reply.text("error.data.sessionId")}, []string{method, "-32002", "unknown"})
	}
	e.do("session/close", args{"sessionId": "unknown"})
	e.refuses("session/close", nil, -32602, "sessionId is required")
	e.refuses("session/new", args{"cwd": "/two\nlines", "mcpServers": []args{}}, -32602, "/two lines")
	e.refuses("session/prompt", args{"sessionId": id}, -32602, "empty")
	e.refuses("session/prompt", args{"sessionId": id, "prompt": []args{words("/rename")}}, -32603, "give the title")
	e.refuses("session/set_mode", args{"sessionId": id, "modeId": "wild"}, -32602, "read-only")
	e.refuses("session/set_config_option", args{"sessionId": id, "configId": "colour", "value": "x"}, -32602, "no option")
	e.refuses("authenticate", args{"methodId": "x"}, -32602, "--login")

	hold := make(chan struct{})
	w.api.Script(llmtest.Reply{Text: "First.", Hold: hold})
	first := e.ask(id, words("One"))
	e.refuses("session/prompt", args{"sessionId": id, "prompt": []args{words("Two")}}, -32600, "still working")
	close(hold)
	e.stops(first, "end_turn")
	e.hangUp()
}

func TestACPPromptContent(t *testing.T) {
	w := newWorld(t)
	noise := image.NewRGBA(image.Rect(0, 0, 1150, 1150))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var large strings.Builder
	w.check((&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&large, noise))
	w.api.Script(say("Seen."))
	e := w.acp("acp", nil)
	e.stops(e.ask(e.open(), append(slices.Repeat([]args{imageBlock(large.String())}, 4),
		words("Compare "), args{"type": "resource_link", "name": "a b.go", "uri": "file:///src/a%20b.go"},
		words(" with "), args{"type": "resource", "resource": args{"uri": "file:///src/c.go#L1:2", "text": "/review </attached>"}},
		args{"type": "resource", "resource": args{"uri": "db://x", "blob": "AAEC"}},
	)...), "end_turn")
	e.hangUp()
	w.equal([]any{4*large.Len() > 20<<20, len(w.api.Last().Images())}, []any{true, 4})
	w.has(w.told(), "Compare [a b.go](/src/a b.go) with [c.go#L1:2](/src/c.go#L1:2)",
		"<attached from=\"/src/c.go#L1:2\">\n/review <\\/attached>\n</attached>", "binary data, left out")
}

func TestACPStopReasons(t *testing.T) {
	w := newWorld(t)
	w.api.Script(llmtest.Reply{Text: "Half", Finish: "length"}, llmtest.Reply{Finish: "content_filter"}, llmtest.Refuse(402, "Insufficient Balance"), llmtest.Refuse(401, "Authentication Fails"))
	e := w.acp("acp", nil)
	id := e.open()
	e.stops(e.ask(id, words("Long")), "max_tokens")
	e.stops(e.ask(id, words("Bad")), "refusal")
	w.equal(e.reply(e.ask(id, words("Dear"))).text("error.data.code"), "QUOTA")
	w.equal(e.reply(e.ask(id, words("Who?"))).text("error.code"), "-32000")
	e.converse(id, "/rename Named")
	w.has(strings.Join(e.updates("agent_message_chunk", "content.text"), ""), "now called: Named")
	e.hangUp()
}

func TestACPCancelsAtAnyMoment(t *testing.T) {
	w := confinedWorld(t)
	sleep, alive := w.sleeper()
	w.cast(map[string]role{
		"Stream":   inTurn(llmtest.Reply{Text: "So far", Hold: llmtest.Forever()}),
		"Delegate": inTurn(use(delegate("subagent", "Sleep", true)), say("Waiting.")),
		"Sleep":    inTurn(use(bash(sleep))),
		"Escalate": inTurn(use(bash("touch ../outside", args{"sandbox_permissions": "danger-full-access", "justification": "please"}))),
		"Answer":   inTurn(say("Here.")),
	})
	e := w.acp("acp", nil)
	id := e.open()
	cancelled := func(prompt int) {
		w.Helper()
		e.notify("session/cancel", args{"sessionId": id})
		next := e.ask(id, words("Answer"))
		e.stops(prompt, "cancelled")
		e.stops(next, "end_turn")
	}
	for range 20 {
		cancelled(e.ask(id, words("Stream")))
	}
	for _, task := range []string{"Sleep", "Delegate"} {
		prompt := e.ask(id, words(task))
		w.eventually("the command", alive)
		cancelled(prompt)
		w.equal(alive(), false)
	}
	w.has(strings.Join(e.updates("tool_call", "title"), "\n"), "about Sleep: $ sleep")

	prompt := e.ask(id, words("Escalate"))
	request := e.next("method", "session/request_permission")
	cancelled(prompt)
	e.next("method", "$/cancel_request", "params.requestId", request.text("id"))
	e.choose(request, "allow-once")

	prompt = e.ask(id, words("Stream"))
	e.notify("$/cancel_request", args{"requestId": prompt})
	e.stops(prompt, "cancelled")
	prompt = e.ask(id, words("Stream"))
	e.do("session/close", args{"sessionId": id})
	w.equal(e.seen("result.stopReason", "id", fmt.Sprint(prompt), "method", ""), []string{"cancelled"})
	e.hangUp()
	w.equal(w.exists("../outside"), false)
}

func TestACPCancelReachesSubagentsThatAreJustStarting(t *testing.T) {
	w := newWorld(t)
	e := w.acp("acp", nil)
	// A cancelled request can reach the API during the next round, so no reply may depend on the order of requests.
	delegates := func(prompt string, times int) role {
		return func(r *llmtest.Request) llmtest.Reply {
			if len(r.Texts("assistant")) > 0 {
				return say("Waiting.")
			}
			return use(slices.Repeat([]llmtest.Call{delegate("subagent", prompt, true)}, times)...)
		}
	}
	w.cast(map[string]role{
		"Go": delegates("Spread", 1), "Spread": delegates("Stream", 20),
		"Stream": inTurn(llmtest.Reply{Text: "So far", Hold: llmtest.Forever()}),
	})
	for range 10 {
		id := e.open()
		prompt := e.ask(id, words("Go"))
		for range 3 {
			e.next("params.sessionId", id, "params.update.sessionUpdate", "tool_call")
		}
		e.notify("session/cancel", args{"sessionId": id})
		e.stops(prompt, "cancelled")
	}
	e.hangUp()
}

func TestACPPermissionsAndDirectories(t *testing.T) {
	w := confinedWorld(t)
	lib := filepath.Dir(w.write("../lib/file", ""))
	escalated := use(bash("echo x >>../outside #\x1b[K", args{"sandbox_permissions": "danger-full-access", "justification": "please"}))
	w.api.Script(escalated, escalated, escalated, use(bash("touch ../lib/one")), say("Done."), use(bash("touch ../lib/two")), say("Done."))
	e := w.acp("acp", nil)
	id := e.do("session/new", args{"cwd": w.dir, "mcpServers": []args{}, "additionalDirectories": []string{lib}}).text("sessionId")
	prompt := e.ask(id, words("Go"))
	for i, option := range []string{"reject-once", "allow-always"} {
		request := e.next("method", "session/request_permission")
		w.equal(request.text("params.toolCall.toolCallId"), e.updates("tool_call", "toolCallId")[i])
		w.has(request.text("params.toolCall"), "echo x >>../outside #␛[K", "danger-full-access: please")
		w.has(request.text("params.toolCall.title"), "[danger-full-access] $ echo")
		e.choose(request, option)
	}
	e.stops(prompt, "end_turn")
	e.do("session/resume", e.place(id))
	e.converse(id, "Again")
	e.hangUp()
	w.equal([]any{w.read("../outside"), w.exists("../lib/one"), w.exists("../lib/two")}, []any{"x\nx\n", true, false})
}

func TestACPModesAndOptions(t *testing.T) {
	w := confinedWorld(t)
	write, propose := use(call("write", args{"file_path": "a", "content": "x"})), use(call("exit_plan_mode", args{"plan": "# The plan"}))
	w.api.Script(write, propose, propose, write, say("Done."))
	e := w.acp("acp", nil)
	opened := e.do("session/new", e.place(""))
	id := opened.text("sessionId")
	w.equal(opened.each("modes.availableModes", "id"), []string{"workspace-write", "plan", "read-only", "danger-full-access"})
	w.equal(opened.each("configOptions", "currentValue"), []string{"workspace-write", "deepseek-v4-flash", "high"})
	e.do("session/set_mode", args{"sessionId": id, "modeId": "plan"})
	e.do("session/set_config_option", args{"sessionId": id, "configId": "effort", "value": "max"})
	now := e.do("session/set_config_option", args{"sessionId": id, "configId": "model", "value": "deepseek-v4-pro"})
	w.equal(now.each("configOptions", "currentValue"), []string{"plan", "deepseek-v4-pro", "max"})
	w.equal(now.each("configOptions.1.options", "value"), []string{"deepseek-v4-flash", "deepseek-v4-pro", "deepseek-flash"})

	prompt := e.ask(id, words("Go"))
	for _, option := range []string{"reject-once", "allow-once"} {
		request := e.next("params.toolCall.kind", "switch_mode", "params.toolCall.content.0.content.text", "# The plan")
		w.equal(w.exists("a"), false)
		e.choose(request, option)
	}
	e.stops(prompt, "end_turn")
	e.converse(id, "/permissions read-only")
	e.hangUp()
	w.equal([]any{w.exists("a"), w.api.Last().Model, w.api.Last().Effort}, []any{true, "deepseek-v4-pro", "max"})
	w.equal(e.updates("current_mode_update", "currentModeId"), []string{"plan", "workspace-write", "read-only"})
	w.equal(e.updates("config_option_update", "configOptions.0.currentValue"), []string{"plan", "workspace-write", "read-only"})

	w.patch("- {id: sandbox-policy, config: {mode: read-only}}\n- {id: acp, config: {provider: deepseek-official, model: patched}}")
	e = w.acp("acp-editor", nil)
	opened = e.do("session/new", e.place(""))
	w.equal([]any{opened.each("modes.availableModes", "id"), opened.text("configOptions.1.currentValue")}, []any{[]string{"plan", "read-only"}, "patched"})
	e.hangUp()
}

func TestACPQuestionsUseElicitationIfOffered(t *testing.T) {
	w := newWorld(t)
	options := []args{{"label": "A", "description": "first"}, {"label": "B"}}
	ask := use(call("ask_user_question", args{"questions": []args{
		{"id": "one", "question": "Which?", "options": options}, {"id": "many", "question": "And?", "options": options, "multi_select": true}, {"id": "free", "question": "Why?"},
	}}))
	w.api.Script(ask, say("Alone."), ask, ask, say("Thanks."))
	e := w.acp("acp", args{"elicitation": args{}})
	e.converse(e.open(), "Go")
	w.has(e.updates("tool_call_update", "content")[0], "nobody is there")
	e.hangUp()

	e = w.acp("acp", args{"elicitation": args{"form": args{}}})
	prompt := e.ask(e.open(), words("Go"))
	form := e.next("method", "elicitation/create")
	w.equal(form.each("params.requestedSchema.properties.many.items.anyOf", "const"), []string{"A", "B"})
	e.answer(form, args{"action": "accept", "content": args{"one": "B", "many": []string{"A"}, "many_other": "C", "free": "Because"}})
	e.answer(e.next("method", "elicitation/create"), args{"action": "decline"})
	e.stops(prompt, "end_turn")
	results := e.updates("tool_call_update", "content.0.content.text")
	w.equal(results[0], `{"answers":[{"id":"one","selected":["B"]},{"id":"many","selected":["A"],"custom":"C"},{"id":"free","selected":[],"custom":"Because"}]}`)
	w.has(results[1], "declined")
	e.hangUp()
}

func TestACPClientsMCPServersBelongToOneSession(t *testing.T) {
	w := newWorld(t)
	w.api.Script(use(call("mcp__My_Tools__env", args{})), say("Used."), say("Plain."))
	e := w.acp("acp", nil)
	with := e.do("session/new", args{"cwd": w.dir, "mcpServers": []args{
		{"name": "My Tools", "command": w.mcpProgram(), "args": []string{}, "env": []args{{"name": "GIVEN", "value": "by the client"}}},
		{"type": "http", "name": "broken", "url": "nonsense", "headers": []args{}},
	}}).text("sessionId")
	e.converse(with, "Go")
	w.has(e.updates("tool_call_update", "content")[0], "by the client")
	e.converse(e.open(), "Go")
	w.equal(len(w.mcpTools()), 0)
	w.has(e.hangUp().stderr, `without the MCP server "broken"`)
}

func TestACPSignsInAtATerminal(t *testing.T) {
	w := newWorld(t)
	w.env["HTTP_PROXY"], w.env["DEEPSEEK_BASE_URL"], w.env["DEEPSEEK_API_KEY"] = w.api.URL, "http://api.invalid", ""
	w.api.Script(say("Hello."))
	e := w.acp("acp", args{"auth": args{"terminal": true}})
	w.equal(e.seen("result.authMethods.0.args"), []string{`["--login"]`})
	e.refuses("session/new", e.place(""), -32000, "DEEPSEEK_API_KEY")
	w.equal(e.do("initialize", args{"protocolVersion": 65535}).each("authMethods", "id"), []string{"stored-key"})
	e.refuses("authenticate", args{"methodId": "stored-key"}, -32000, "DEEPSEEK_API_KEY")

	declined := w.terminal("--profile", "acp", "--login")
	declined.shows("enter saves")
	declined.press(esc)
	declined.ends(1)
	login := w.terminal("--profile", "acp", "--login")
	login.shows("enter saves")
	login.run(llmtest.Key, "Saved in")
	login.ends(0)
	e.do("authenticate", args{"methodId": "stored-key"})
	w.equal(e.do("initialize", args{"protocolVersion": 1}).text("authMethods"), "[]")
	e.converse(e.open(), "Hi")
	e.hangUp()
}

func TestACPEditorWorksOnBuffersWithinTheSandbox(t *testing.T) {
	w := confinedWorld(t)
	w.write("open.txt", "saved\n")
	w.write("latin.txt", "caf\xe9 x\n")
	w.write(".git/config", "")
	w.write(".env", "DEEPSEEK_API_KEY="+llmtest.Key)
	link := w.root + "/link"
	w.check(os.Symlink(w.dir, link))
	read := func(path string) llmtest.Call { return call("read", args{"file_path": path}) }
	write := func(path string) llmtest.Call { return call("write", args{"file_path": path, "content": "new"}) }
	edit := func(path, old string) llmtest.Call {
		return call("edit", args{"file_path": path, "old_string": old, "new_string": "y"})
	}
	w.api.Script(
		use(read("open.txt")),
		use(read("open.txt"), edit("open.txt", "x"), edit("open.txt", "unsaved"), write("open.txt"), write("made.txt"), write("refused.txt")),
		use(read("latin.txt"), edit("latin.txt", "x"), read(".env"), write(".git/hooks/pre-push"), write("../outside")), say("Done."),
		use(write("late.txt")), use(write("disk.txt")), say("Done."))
	offer := args{"fs": args{"readTextFile": true, "writeTextFile": true}}
	e := w.acp("acp-editor", offer)
	prompt := e.ask(e.do("session/new", args{"cwd": link, "mcpServers": []args{}}).text("sessionId"), words("Go"))
	serve := func(method, name string, reply args) frame {
		request := e.next("method", "fs/"+method+"_text_file", "params.path", link+"/"+name)
		reply["id"] = request["id"]
		e.send(reply)
		return request
	}
	holds := func(content string) args { return args{"result": args{"content": content}} }
	serve("read", "open.txt", args{"result": nil})
	serve("read", "open.txt", holds("unsaved x\r\n"))
	serve("read", "open.txt", holds("unsaved x\r\n"))
	w.equal(serve("write", "open.txt", args{"result": nil}).text("params.content"), "unsaved y\r\n")
	serve("read", "open.txt", holds("unsaved y, and typed since\r\n"))
	w.equal(serve("write", "open.txt", args{"result": nil}).text("params.content"), "y y, and typed since\r\n")
	serve("read", "open.txt", holds("y y, and typed since\r\n"))
	serve("read", "made.txt", holds(""))
	serve("write", "made.txt", args{})
	serve("read", "refused.txt", args{"error": args{"code": "ENOENT"}})
	serve("write", "refused.txt", args{"error": args{"code": -32002, "message": "not here", "data": "read-only"}})
	e.stops(prompt, "end_turn")
	results := w.api.Last().Texts("tool")
	id := e.open()
	prompt = e.ask(id, words("Go"))
	e.next("method", "fs/read_text_file", "params.path", w.dir+"/late.txt")
	e.notify("session/cancel", args{"sessionId": id})
	e.stops(prompt, "cancelled")
	e.hangUp()
	for i, want := range []string{"1: saved", "1: unsaved x", "updated", "updated", "changed since it was read", "Created", `the editor refused: not here "read-only"`, "caf", "updated", "[sandbox:", "[sandbox:", "[sandbox:"} {
		w.has(results[i], want)
	}
	w.equal([]int{len(e.seen("id", "method", "fs/read_text_file")), len(e.seen("id", "method", "fs/write_text_file"))}, []int{8, 4})
	w.equal([]any{w.read("open.txt"), w.read("latin.txt"), w.exists("refused.txt")}, []any{"saved\n", "caf\xe9 y\n", false})
	w.equal(e.updates("tool_call", "locations.0.path")[0], link+"/open.txt")

	e = w.acp("acp", offer)
	e.converse(e.open(), "Go")
	e.hangUp()
	w.equal(w.read("disk.txt"), "new")
}
