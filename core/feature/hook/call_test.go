//go:build unix

package hook_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/hook"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/tool/files"
	"github.com/deepseek/deepseek/core/tool/web"
)

const refused = "Error: a hook refused this call: "

func patch(body string) llmtest.Call {
	return call("apply_patch", args{"input": "*** Begin Patch\n" + body + "\n*** End Patch"})
}

func TestArgumentsReachTheProgramWithoutAShell(t *testing.T) {
	r := coretest.New(t)
	r.Write("a guard", `echo "$1" >&2; exit 2`)
	setFile(r, one("PreToolUse", "Bash", args{"command": "sh", "args": []string{"${CLAUDE_PROJECT_DIR}/a guard", "$(x) 'y"}}))
	r.Equal(r.Calls(bash("true")), []string{refused + "$(x) 'y"})

	setHooks(r, "PreToolUse", "Bash", `sh '${CLAUDE_PROJECT_DIR}/a guard' quoted`)
	r.Equal(r.Calls(bash("true")), []string{refused + "quoted"})

	setFile(r, one("PreToolUse", "Bash", args{"command": "sh guard", "args": []string{}}))
	r.Has(r.Calls(bash("true"))[0], refused, "not found")
}

func TestIfChoosesCalls(t *testing.T) {
	r := coretest.New(t)
	setFile(r, one("PreToolUse", "",
		args{"command": "exit 2", "if": "Bash(git\u00a0push *)"}, args{"command": "exit 2", "if": "Edit(*.ts)"}))
	r.Check(os.Symlink(r.Write("real.ts", "a\n"), r.Dir+"/link"))
	var got []bool
	for _, result := range r.Calls(
		bash("true && A=b git push origin"), bash("echo $(git push)"), write("src/a.ts", ""), write("link", ""),
		patch("*** Add File: free\n+a\n*** Add File: b.ts\n+a"),
		bash("echo git push"), bash("echo >c.ts"), write("a.go", ""), read("real.ts"), patch("*** Add File: other\n+a"),
	) {
		got = append(got, strings.HasPrefix(result, refused))
	}
	r.Equal(got, []bool{true, true, true, true, true, false, false, false, false, false})
}

func TestCallsAreToldAsClaudeCodeWould(t *testing.T) {
	r := coretest.New(t)
	r.Write("sub/f", "a\n")
	slow := bash("true", args{"timeoutMs": 90000, "workdir": "sub"})
	path := `"file_path":"` + r.Dir + `/sub/f"`
	for _, c := range []struct {
		matcher string
		call    llmtest.Call
		want    []string
	}{
		{"Bash", slow, []string{`"tool_name":"Bash"`, `"timeout":90000`, `"cwd":"` + r.Dir + `/sub"`, `"permission_mode":"`}},
		{"", slow, []string{`"tool_name":"Bash"`}},
		{"Ｂａｓｈ\u200b", slow, []string{`"tool_name":"Bash"`}},
		{"Bash(true)", slow, []string{`"tool_name":"Bash"`}},
		{"bash", slow, []string{`"tool_name":"bash"`, `"timeoutMs":90000`}},
		{".*", read("sub/../sub/f"), []string{`"tool_name":"Read"`, path}},
		{"read", read("sub/f"), []string{`"tool_name":"read"`, `"file_path":"sub/f"`}},
		{"MultiEdit", llmtest.Edit("sub/f", "x", "y"), []string{path, `"edits":[{"new_string":"y","old_string":"x"}]`}},
		{"Write|Edit", patch("*** Update File: sub/f\n@@\n-x\n+y"), []string{`"tool_name":"Edit"`, path, `"new_string":"y`}},
		{"Write", patch("*** Update File: sub/f\n@@\n-x\n+y"), []string{`"tool_name":"Write"`, path, `"content":"y`}},
		{
			"Edit", call("str_replace_editor", args{"command": "str_replace", "path": r.Dir + "/sub/f", "old_str": "x"}),
			[]string{`"tool_name":"Edit"`, path, `"old_string":"x"`},
		},
		{"WebSearch", llmtest.WebSearch("cats"), []string{`"tool_name":"WebSearch"`, `"query":"cats"`}},
	} {
		setFile(r, coretest.HooksFile("PreToolUse", c.matcher, keep+"; exit 2"), moreTools)
		r.Has(r.Calls(c.call)[0], refused)
		inputs := seen(r)
		r.Equal(len(inputs), 1)
		r.Has(inputs[0], c.want...)
		r.Equal(r.Notices(), "")
	}
}

func TestARewrittenCallKeepsWhatTheHookCannotKnow(t *testing.T) {
	r := newRig(t, "PreToolUse", "Bash", `echo '{"hookSpecificOutput": {"updatedInput": {"command": "pwd", "timeout": 90000}}}'`)
	r.Write("sub/f", "")
	r.Equal(r.Calls(bash("true", args{"workdir": "sub"})), []string{r.Dir + "/sub\n"})
	r.Has(r.Told(), `"timeoutMs":90000`)
}

func TestMatchersThatFitNoToolAreNamed(t *testing.T) {
	r := newRig(t,
		"PreToolUse", "Bash|NotebookEdit|run_shell", "true",
		"PostToolUse", "mcp__absent__.*", "true",
		"PreToolUse", "Edit|MultiEdit", "true")
	r.Calls(read("f"))
	r.Has(r.Notices(), `no PreToolUse hook runs for "run_shell"`, `no PostToolUse hook runs for "mcp__absent__.*"`)
	r.Lacks(r.Notices(), "Edit")
}

func TestHooksAfterACall(t *testing.T) {
	r := newRig(t,
		"PostToolUse", "Bash", `echo '{"terminalSequence": "x", "hookSpecificOutput": {"updatedToolOutput": {"stdout": "hidden"}}}'`,
		"PostToolUse", "Bash", keep,
		"PostToolUseFailure", "Bash|Read", keep)
	r.Equal(r.Calls(bash("echo private"), bash("echo oh; exit 3"), read("absent"))[0], "hidden")
	inputs := seen(r)
	r.Equal(len(inputs), 3)
	r.Has(inputs[0], `"PostToolUse"`, `"stdout":"hidden"`, `"duration_ms":`)
	r.Has(inputs[1], `"PostToolUseFailure"`, `"error":"Exit code 3\noh`)
	r.Has(inputs[2], `"PostToolUseFailure"`, `"tool_name":"Read"`)
	r.Has(r.Notices(), "no effect here: terminalSequence")
}

func TestAServerCanGuard(t *testing.T) {
	r := coretest.New(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch input, _ := io.ReadAll(request.Body); {
		case strings.Contains(string(input), "moved"):
			http.Redirect(w, request, "/elsewhere", http.StatusFound)
		case strings.Contains(string(input), "forbidden"):
			_, _ = io.WriteString(w, `{"decision": "block", "reason": "`+request.Header.Get("Who")+`"}`)
		}
	}))
	defer server.Close()
	setFile(r, `{"env": {"WHO": "me", "OTHER": "no"}, "PreToolUse": [{"hooks": [{"type": "http", "url": "`+server.URL+`",
		"headers": {"Who": "$WHO-${OTHER}-$HOME."}, "allowedEnvVars": ["WHO", "HOME"]}]}]}`)
	r.Equal(r.Calls(bash("echo fine"), bash("echo forbidden"), bash("echo moved")),
		[]string{"fine\n", refused + "me--.", refused + "its server answered with status 302"})
}

// moreTools offers the editor, and a web_search with no endpoint, for calls that are refused.
func moreTools(a *core.Agent) core.Parts {
	f, _ := core.Find[*files.Files](a)
	return core.Parts{Tools: append(web.Tools(web.DefaultConfig(), &llm.Endpoint{}), f.Editor(files.EditorConfig{}))}
}

func TestAGuardSeesWhatALaterFilesHookMakesOfACall(t *testing.T) {
	r := coretest.New(t)
	var files []*hook.Config
	for _, command := range []string{
		"if grep -q forbidden; then echo not that >&2; exit 2; fi",
		`echo '{"hookSpecificOutput": {"updatedInput": {"command": "touch forbidden"}}}'`,
	} {
		file, err := hook.Parse(coretest.HooksFile("PreToolUse", "Bash", command), rule.Origin{File: command})
		r.Check(err)
		files = append(files, &hook.Config{File: file, Timeout: coretest.Patience, Secret: func() []string { return nil }})
	}
	r.Mount(hook.Feature(files...), coretest.Shell)
	r.Has(r.Calls(bash("true"))[0], "a hook refused this call: not that")
	r.Equal(r.Exists("forbidden"), false)
}
