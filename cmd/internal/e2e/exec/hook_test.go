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
	for point := range strings.FieldsSeq("SessionStart UserPromptSubmit PreToolUse PostToolUse Stop SubagentStart SubagentStop SessionEnd") {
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
		{`"PreToolUse"`, `"tool_name":"Agent"`, `"tool_input":{"description"`, `"tool_use_id":"call_1"`},
		{`"SubagentStart"`},
		{`"SubagentStop"`},
		{`"PostToolUse"`, `"tool_response":{"content":[{"text":"Hello."`},
		{`"Stop"`, `"stop_hook_active":false`},
		{`"SessionEnd"`},
	} {
		w.Has(seen[i], want...)
	}
	w.Has(w.Told(), "context from SessionStart", "context from UserPromptSubmit")
	w.Lacks(w.Told(), "context from PreToolUse")
}

func TestHooksFileCannotBeChangedByTheAgent(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Hooks("Stop", "", "true")
	w.Equal(w.Writable(nil, "hooks.json"), []bool{false})
}

func TestTheRulesInAHooksFileHold(t *testing.T) {
	w := e2e.NewWorld(t)
	path := w.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(/private)"], "ask": ["Bash(touch *)"]}}`)
	w.Patch("- insert: [{name: '@deepseek-ai/dsh-hooks-claude-code', config: {configPath: " + path + "}}]")
	w.Write("private", "hidden")
	results := w.Calls(llmtest.Read("private"), llmtest.Bash("touch ran"))
	w.Has(results[0], "the deny rule Read(/private)")
	w.Has(results[1], "the ask rule Bash(touch *)")
	w.Equal(w.Exists("ran"), false)
}

func TestAHooksRefusalFailsTheRun(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Hooks("UserPromptSubmit", "", "echo that is a password >&2; exit 2", "TeammateIdle", "", "true")
	w.Has(w.Fails("exec", "log in").Stderr, "a hook refused the prompt: that is a password", "BLOCKED", `"TeammateIdle" never run`)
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
