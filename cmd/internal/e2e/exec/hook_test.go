//go:build unix

package exec_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestHooksDoNotInheritTheTokensOfServers(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["DOCS_AUTH"], w.Env["DOCS_NAME"] = "a-token-for-the-docs", "public"
	w.Hooks("SessionStart", "", "env | grep ^DOCS_")
	absent := httptest.NewServer(http.NotFoundHandler())
	defer absent.Close()
	w.Write(w.DSHHome+"/mcp.json", `{"version": 0, "servers": {"docs": {"transport": "streamable-http", "url": "`+absent.URL+`/mcp", "headers": {"Authorization": "DOCS_AUTH"}}}}`)
	w.Begin("go")
	w.Has(w.Told(), "DOCS_NAME=public")
	w.Lacks(w.Told(), "DOCS_AUTH")
}

func TestHooksSeeEveryPoint(t *testing.T) {
	w := e2e.NewWorld(t)
	var specs []string
	for point := range strings.FieldsSeq("SessionStart UserPromptSubmit PreToolUse PostToolUse Stop SubagentStart SubagentStop") {
		specs = append(specs, point, "", `{ cat; echo; } >>"$CLAUDE_PROJECT_DIR/../seen"; echo context from `+point)
	}
	w.Hooks(specs...)
	w.API.Script(use(llmtest.Delegate("subagent", "child", false)), say("Hello."), say("Done."))
	r := w.OK("exec", "--json", "the prompt")
	w.Equal(r.Stderr, "")

	seen := strings.Split(strings.TrimSpace(w.Read("../seen")), "\n")
	for i, want := range [][]string{
		{`"SessionStart"`, `"source":"startup"`, `"session_id":"` + r.Lines()[0].ThreadID, `"cwd":"` + w.Dir, `"transcript_path":"` + w.DSHHome},
		{`"UserPromptSubmit"`, `"prompt":"the prompt"`},
		{`"PreToolUse"`, `"tool_name":"subagent"`, `"tool_input":{"description"`, `"tool_use_id":"call_1"`},
		{`"SubagentStart"`},
		{`"SubagentStop"`},
		{`"PostToolUse"`, `"tool_response":"Hello."`},
		{`"Stop"`, `"stop_hook_active":false`},
	} {
		w.Has(seen[i], want...)
	}
	w.Has(w.Told(), "context from SessionStart", "context from UserPromptSubmit")
	w.Lacks(w.Told(), "context from PreToolUse")
}

func TestHooksGuardCalls(t *testing.T) {
	w := e2e.NewWorld(t)
	decide := func(decision string) string {
		return `echo '{"hookSpecificOutput": {"permissionDecision": "` + decision + `", "permissionDecisionReason": "said ` + decision + `"}}'`
	}
	w.Hooks(
		"PreToolUse", "Bash", "grep -q forbidden && echo not that >&2 && exit 2; exit 0",
		"PreToolUse", "Write|Edit", decide("allow"), "PreToolUse", "^wr", decide("deny"),
		"PreToolUse", "TodoWrite", decide("ask"),
		"PreToolUse", "glob", "echo broken >&2; exit 1",
		"PostToolUse", "glob", `echo '{"decision": "block", "reason": "look again", "hookSpecificOutput": {"additionalContext": "more to know"}}'`,
		"Notification", "", "true")
	w.API.Script(use(bash("touch forbidden"), bash("echo fine"), write("f", ""), call("todo_write", args{"todos": []args{}}), call("glob", args{"pattern": "*.go"})), say("Done."))
	r := w.OK("exec", "--json", "go")
	results := r.Results()
	w.Equal(results[:3], []string{"Error: a hook refused this call: not that", "fine\n", "Error: a hook refused this call: said deny"})
	w.Has(results[3], "Error: the call needs approval")
	w.Equal(results[4], "No files found")
	w.Equal([]bool{w.Exists("forbidden"), w.Exists("f")}, []bool{false, false})
	w.Has(w.Told(), "a hook objects: look again", "more to know")
	w.Has(r.Stderr, "failed, which blocks nothing: broken", `"Notification" never run`)
}

func TestHooksFileCannotBeChangedByTheAgent(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Hooks("Stop", "", "true")
	w.Equal(w.Writable(nil, "hooks.json"), []bool{false})
}

func TestHookRefusesAPrompt(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Hooks("UserPromptSubmit", "", "grep -q hunter2 && echo that is a password >&2 && exit 2; exit 0")
	w.Has(w.Fails("exec", "log in with hunter2").Stderr, "a hook refused the prompt: that is a password", "BLOCKED")
	w.Equal(w.Resumed("--last"), "continue")
	w.Lacks(string(w.API.Last().Body), "hunter2")
}

func TestStopHooks(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Configure(llmtest.Options{Respond: func(*llmtest.Request) llmtest.Reply { return say("Done.") }})
	w.Hooks("Stop", "", `grep -q '"stop_hook_active":true' || { echo run the tests >&2; exit 2; }`)
	w.OK("exec", "go")
	w.Equal(len(w.API.Requests()), 2)
	w.Has(w.Told(), "You are not finished: run the tests")

	w.Hooks("Stop", "", "exit 2")
	w.Has(w.OK("exec", "go").Stderr, "kept this turn going 8 times")
	w.Equal(len(w.API.Requests()), 2+9)

	w.API.Configure(llmtest.Options{})
	w.API.Script(use(bash("touch ran")))
	w.Hooks("PreToolUse", "*", `echo '{"continue": false, "stopReason": "closing time"}'`)
	w.Has(w.Fails("exec", "go").Stderr, "a hook stopped the turn: closing time")
	w.Equal(w.Exists("ran"), false)
}

func TestUnusableHooksStopTheProgram(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Hooks("PreToolUse", "(", "true")
	w.FailsBeforeATurn([]string{"go"}, "hooks.json", "correct its matcher")
	w.Write("hooks.json", "{\n\"hooks\": {\"Stop\": {}}}")
	w.FailsBeforeATurn([]string{"go"}, "hooks.json: line 2")
	w.Hooks("preTooUse", "", "true")
	w.FailsBeforeATurn([]string{"go"}, `no point "preTooUse", though there is "PreToolUse"`)
	w.Check(os.Remove(w.Dir + "/hooks.json"))
	w.FailsBeforeATurn([]string{"go"}, "no such file", "fix the file or disable its row")
}

func TestHooksCannotBeSidestepped(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Hooks(
		"UserPromptSubmit", "", "grep -q SECRET && echo keep it >&2 && exit 2; exit 0",
		"PreToolUse", "glob", `echo noise; echo '{"decision": "block"}'`,
		"Stop", "", "touch stopping")
	w.Has(w.Fails("exec", "/goal tell the SECRET").Stderr, "a hook refused the prompt: keep it")
	w.Equal(len(w.API.Requests()), 0)

	w.API.Script(use(call("glob", args{"pattern": "*"})), use(call("structured_output", args{})))
	w.Has(w.OK("exec", "--json", "--output-schema", w.Write("schema.json", `{"type": "object"}`), "go").Results()[0], "a hook refused this call: its decision is not valid JSON")
	w.Equal(w.Exists("stopping"), true)
}

func TestCompactionKeepsWhatHooksSaidAtTheStart(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Hooks("SessionStart", "", "echo mind the gap")
	w.API.Script(say(strings.Repeat("Long. ", 500)), say("A summary."), say("Done."))
	w.OK("exec", "go")
	w.OK("exec", "resume", "--last", "/compact")
	w.OK("exec", "resume", "--last", "again")
	w.Has(w.Told(), "A summary.", "mind the gap")
}

func TestGuardThatNeverDecidesRefuses(t *testing.T) {
	w := e2e.NewWorld(t)
	for command, want := range map[string]string{
		"./missing":                            "No such file",
		"kill -KILL $$":                        "exit code 137",
		`echo "{'decision': 'block'}"`:         "not valid JSON",
		`echo '{"permissionDecision":"Deny"}'`: "it gave no reason",
		`printf '{"decision":"block","reason":"%2000000s"}' | tr ' ' x`: "limit of 1 MiB",
	} {
		w.Hooks("PreToolUse", "Write", command)
		w.Has(w.Calls(write("f", ""))[0], "a hook refused this call", want)
	}
	w.Write("hooks.json", `{"PreToolUse": [{"hooks": [{"command": "sleep 99", "timeout": 0.2}]}]}`)
	w.Has(w.Calls(write("f", ""))[0], "a hook refused this call: it ran out of time")
	w.Equal(w.Exists("f"), false)

	w.Hooks("PreToolUse", "", `printf '\xef\xbb\xbf{"decision": "approve"}\r\n'`, "PostToolUse", "", "./missing", "Stop", "", "./missing")
	w.Has(w.Calls(write("f", ""))[0], "Created file")
	w.Hooks("UserPromptSubmit", "", "./missing")
	w.Has(w.Fails("exec", "go").Stderr, "refused until you mend or remove it", "BLOCKED")
}
