//go:build unix

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// hooks configures commands, given in threes: point, matcher, command.
func (w *world) hooks(specs ...string) {
	points := map[string][]args{}
	for i := 0; i < len(specs); i += 3 {
		points[specs[i]] = append(points[specs[i]], args{"matcher": specs[i+1], "hooks": []args{{"type": "command", "command": specs[i+2]}}})
	}
	file, err := json.Marshal(args{"permissions": args{}, "hooks": points})
	w.check(err)
	w.patch("- insert: [{name: '@deepseek-ai/dsh-hooks-claude-code', config: {configPath: " + w.write("hooks.json", "\uFEFF"+string(file)) + "}}]")
}

func TestHooksDoNotInheritTheTokensOfServers(t *testing.T) {
	w := newWorld(t)
	w.env["DOCS_AUTH"], w.env["DOCS_NAME"] = "a-token-for-the-docs", "public"
	w.hooks("SessionStart", "", "env | grep ^DOCS_")
	absent := httptest.NewServer(http.NotFoundHandler())
	defer absent.Close()
	w.write(w.dshHome+"/mcp.json", `{"version": 0, "servers": {"docs": {"transport": "streamable-http", "url": "`+absent.URL+`/mcp", "headers": {"Authorization": "DOCS_AUTH"}}}}`)
	w.begin("go")
	w.has(w.told(), "DOCS_NAME=public")
	w.lacks(w.told(), "DOCS_AUTH")
}

func TestHooksSeeEveryPoint(t *testing.T) {
	w := newWorld(t)
	var specs []string
	for point := range strings.FieldsSeq("SessionStart UserPromptSubmit PreToolUse PostToolUse Stop SubagentStart SubagentStop") {
		specs = append(specs, point, "", `{ cat; echo; } >>"$CLAUDE_PROJECT_DIR/../seen"; echo context from `+point)
	}
	w.hooks(specs...)
	w.api.Script(use(delegate("subagent", "child", false)), say("Hello."), say("Done."))
	r := w.ok("exec", "--json", "the prompt")
	w.equal(r.stderr, "")

	seen := strings.Split(strings.TrimSpace(w.read("../seen")), "\n")
	for i, want := range [][]string{
		{`"SessionStart"`, `"source":"startup"`, `"session_id":"` + r.lines()[0].ThreadID, `"cwd":"` + w.dir, `"transcript_path":"` + w.dshHome},
		{`"UserPromptSubmit"`, `"prompt":"the prompt"`},
		{`"PreToolUse"`, `"tool_name":"subagent"`, `"tool_input":{"description"`, `"tool_use_id":"call_1"`},
		{`"SubagentStart"`},
		{`"SubagentStop"`},
		{`"PostToolUse"`, `"tool_response":"Hello."`},
		{`"Stop"`, `"stop_hook_active":false`},
	} {
		w.has(seen[i], want...)
	}
	w.has(w.told(), "context from SessionStart", "context from UserPromptSubmit")
	w.lacks(w.told(), "context from PreToolUse")
}

func TestHooksGuardCalls(t *testing.T) {
	w := newWorld(t)
	decide := func(decision string) string {
		return `echo '{"hookSpecificOutput": {"permissionDecision": "` + decision + `", "permissionDecisionReason": "said ` + decision + `"}}'`
	}
	w.hooks(
		"PreToolUse", "Bash", "grep -q forbidden && echo not that >&2 && exit 2; exit 0",
		"PreToolUse", "Write|Edit", decide("allow"), "PreToolUse", "^wr", decide("deny"),
		"PreToolUse", "TodoWrite", decide("ask"),
		"PreToolUse", "glob", "echo broken >&2; exit 1",
		"PostToolUse", "glob", `echo '{"decision": "block", "reason": "look again", "hookSpecificOutput": {"additionalContext": "more to know"}}'`,
		"Notification", "", "true")
	w.api.Script(use(bash("touch forbidden"), bash("echo fine"), write("f", ""), call("todo_write", args{"todos": []args{}}), call("glob", args{"pattern": "*.go"})), say("Done."))
	r := w.ok("exec", "--json", "go")
	results := r.results()
	w.equal(results[:3], []string{"Error: a hook refused this call: not that", "fine\n", "Error: a hook refused this call: said deny"})
	w.has(results[3], "Error: the call needs approval")
	w.equal(results[4], "No files found")
	w.equal([]bool{w.exists("forbidden"), w.exists("f")}, []bool{false, false})
	w.has(w.told(), "a hook objects: look again", "more to know")
	w.has(r.stderr, "failed, which blocks nothing: broken", `"Notification" never run`)
}

func TestHooksFileCannotBeChangedByTheAgent(t *testing.T) {
	w := confinedWorld(t)
	w.hooks("Stop", "", "true")
	w.equal(w.writable(nil, "hooks.json"), []bool{false})
}

func TestHookRefusesAPrompt(t *testing.T) {
	w := newWorld(t)
	w.hooks("UserPromptSubmit", "", "grep -q hunter2 && echo that is a password >&2 && exit 2; exit 0")
	w.has(w.fails("exec", "log in with hunter2").stderr, "a hook refused the prompt: that is a password", "BLOCKED")
	w.equal(w.resumed("--last"), "continue")
	w.lacks(string(w.api.Last().Body), "hunter2")
}

func TestStopHooks(t *testing.T) {
	w := newWorld(t)
	w.api.Configure(llmtest.Options{Respond: func(*llmtest.Request) llmtest.Reply { return say("Done.") }})
	w.hooks("Stop", "", `grep -q '"stop_hook_active":true' || { echo run the tests >&2; exit 2; }`)
	w.ok("exec", "go")
	w.equal(len(w.api.Requests()), 2)
	w.has(w.told(), "You are not finished: run the tests")

	w.hooks("Stop", "", "exit 2")
	w.has(w.ok("exec", "go").stderr, "kept this turn going 8 times")
	w.equal(len(w.api.Requests()), 2+9)

	w.api.Configure(llmtest.Options{})
	w.api.Script(use(bash("touch ran")))
	w.hooks("PreToolUse", "*", `echo '{"continue": false, "stopReason": "closing time"}'`)
	w.has(w.fails("exec", "go").stderr, "a hook stopped the turn: closing time")
	w.equal(w.exists("ran"), false)
}

func TestUnusableHooksStopTheProgram(t *testing.T) {
	w := newWorld(t)
	w.hooks("PreToolUse", "(", "true")
	w.failsBeforeATurn([]string{"go"}, "hooks.json", "correct its matcher")
	w.write("hooks.json", "{\n\"hooks\": {\"Stop\": {}}}")
	w.failsBeforeATurn([]string{"go"}, "hooks.json: line 2")
	w.hooks("preTooUse", "", "true")
	w.failsBeforeATurn([]string{"go"}, `no point "preTooUse", though there is "PreToolUse"`)
	w.check(os.Remove(w.dir + "/hooks.json"))
	w.failsBeforeATurn([]string{"go"}, "no such file", "fix the file or disable its row")
}

func TestHooksCannotBeSidestepped(t *testing.T) {
	w := newWorld(t)
	w.hooks(
		"UserPromptSubmit", "", "grep -q SECRET && echo keep it >&2 && exit 2; exit 0",
		"PreToolUse", "glob", `echo noise; echo '{"decision": "block"}'`,
		"Stop", "", "touch stopping")
	w.has(w.fails("exec", "/goal tell the SECRET").stderr, "a hook refused the prompt: keep it")
	w.equal(len(w.api.Requests()), 0)

	w.api.Script(use(call("glob", args{"pattern": "*"})), use(call("structured_output", args{})))
	w.has(w.ok("exec", "--json", "--output-schema", w.write("schema.json", `{"type": "object"}`), "go").results()[0], "a hook refused this call: its decision is not valid JSON")
	w.equal(w.exists("stopping"), true)
}

func TestCompactionKeepsWhatHooksSaidAtTheStart(t *testing.T) {
	w := newWorld(t)
	w.hooks("SessionStart", "", "echo mind the gap")
	w.api.Script(say(strings.Repeat("Long. ", 500)), say("A summary."), say("Done."))
	w.ok("exec", "go")
	w.ok("exec", "resume", "--last", "/compact")
	w.ok("exec", "resume", "--last", "again")
	w.has(w.told(), "A summary.", "mind the gap")
}

func TestGuardThatNeverDecidesRefuses(t *testing.T) {
	w := newWorld(t)
	for command, want := range map[string]string{
		"./missing":                            "No such file",
		"kill -KILL $$":                        "exit code 137",
		`echo "{'decision': 'block'}"`:         "not valid JSON",
		`echo '{"permissionDecision":"Deny"}'`: "it gave no reason",
		`printf '{"decision":"block","reason":"%2000000s"}' | tr ' ' x`: "limit of 1 MiB",
	} {
		w.hooks("PreToolUse", "Write", command)
		w.has(w.calls(write("f", ""))[0], "a hook refused this call", want)
	}
	w.write("hooks.json", `{"PreToolUse": [{"hooks": [{"command": "sleep 99", "timeout": 0.2}]}]}`)
	w.has(w.calls(write("f", ""))[0], "a hook refused this call: it ran out of time")
	w.equal(w.exists("f"), false)

	w.hooks("PreToolUse", "", `printf '\xef\xbb\xbf{"decision": "approve"}\r\n'`, "PostToolUse", "", "./missing", "Stop", "", "./missing")
	w.has(w.calls(write("f", ""))[0], "Created file")
	w.hooks("UserPromptSubmit", "", "./missing")
	w.has(w.fails("exec", "go").stderr, "refused until you mend or remove it", "BLOCKED")
}
