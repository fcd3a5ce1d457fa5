//go:build unix

package exec_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// savedForms are the ways in which editors and shells save the same text.
func savedForms() map[string]func(string) string {
	ending := func(old, now string) func(string) string {
		return func(s string) string { return strings.ReplaceAll(s, old, now) }
	}
	wide := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(ending("\n", "\r\n")(s))
			return encoded
		}
	}
	return map[string]func(string) string{
		"clean": func(s string) string { return s }, "BOM": func(s string) string { return "\uFEFF" + s },
		"CRLF": ending("\n", "\r\n"), "CR": ending("\n", "\r"), "UTF-16LE": wide(unicode.LittleEndian), "UTF-16BE": wide(unicode.BigEndian),
		"padded": func(s string) string { return "\n\n" + strings.TrimSuffix(s, "\n") + " \n\n  \n" },
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, form := range savedForms() {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			delete(w.Env, "DEEPSEEK_API_KEY")
			for path, content := range map[string]string{
				"p.yml":                      "# 设置\n- insert:\n    - name: '@deepseek-ai/dsh-hooks-claude-code'\n      config: {configPath: hooks.json}\n- id: tool-todo\n  disabled: 'true'\n",
				w.DSHHome + "/settings.yaml": "# réglages\nllm-deepseek:\n  maxTokens: \"5000\"\n",
				w.DSHHome + "/mcp.json":      "{\"servers\": {\n\"t\": {\"transport\": \"stdio\", \"command\": \"工具\", \"enabled\": false}}}\n",
				".env":                       "# ключ\nA=1\nDEEPSEEK_API_KEY=" + llmtest.Key + "\nB=2\n",
				"hooks.json":                 "{\"SessionStart\": [\n{\"matcher\": \"resume | startup \", \"hooks\": [{\"command\": \"echo крюк\"}]}]}\n",
				"schema.json":                "{\"type\": \"object\",\n\"required\": [\"名\"]}\n",
				"AGENTS.md":                  "# 规则\nBe brief.\n",
				".agents/skills/a/SKILL.md":  "---\nname: ship\ndescription: Ship 它\n---\nTag.\nPush.\n",
				"replies.yml":                "# 脚本\n- text: |-\n    好\n    ok\n  end: true\n",
			} {
				w.Write(path, form(content))
			}
			w.Stdin = strings.NewReader(form("第一\nsecond\n"))
			w.API.Script(use(call("skill", args{"name": "ship"})), use(call("structured_output", args{"名": 1})))
			r := w.OK("exec", "--patch", "p.yml", "--output-schema", "schema.json")
			w.Equal([]string{r.Stdout, r.Stderr}, []string{"{\"名\":1}\n", ""})

			sent := w.API.Last()
			w.Equal([]any{sent.Texts("user")[0], *sent.MaxTokens}, []any{"第一\nsecond", 5000})
			w.Has(w.Told()+sent.Texts("tool")[0], "# 规则\nBe brief.", "Ship 它", "Tag.\nPush.\n", "крюк")
			w.Lacks(strings.Join(sent.ToolNames(), " "), "todo_write")
			w.Has(w.OK("mcp", "get", "t", "--json").Stdout, `"command":"工具"`)
			w.Patch("- insert: [{name: '@deepseek-ai/dsh-llm-scripted', config: {script: replies.yml}}]")
			w.Equal(w.OK("exec", "go").Stdout, "好\nok\n")
		})
	}
}

// What cannot be decoded is never taken for something else in silence.
func TestFilesInOtherEncodingsAreNamed(t *testing.T) {
	w := e2e.NewWorld(t)
	w.FailsBeforeATurn([]string{"--output-schema", w.Write("s.json", "{\"type\": \"object\",\n\"required\": [\"caf\xe9\"]}"), "go"}, "line 2 is not UTF-8")
	w.FailsBeforeATurn([]string{"--patch", w.Write("p.yml", "# caf\xe9\n- {id: system-prompt, config: {persona: caf\xe9}}"), "go"}, "p.yml:2: ", "not UTF-8")
	w.FailsBeforeATurn([]string{"--patch", w.Write("p.yml", "[\x00]\x00"), "go"}, "UTF-16 with a byte order mark")
	w.FailsBeforeATurn([]string{"--patch", w.Write("p.yml", "- id: approval\n\tdisabled: true"), "go"}, "a tab cannot indent")
	w.FailsBeforeATurn([]string{"--patch", w.Write("p.yml", "- id:\u00A0approval\n  disabled: true"), "go"}, "a no-break space")

	const servers = "{\"servers\": {\"a\": {\"transport\": \"stdio\", \"command\": \"caf\xe9\"}}}"
	w.Write(w.DSHHome+"/mcp.json", servers)
	w.Has(w.Fails("mcp", "add", "b", "--", "true").Stderr, "line 1 is not UTF-8")
	w.Equal(w.Read(w.DSHHome+"/mcp.json"), servers)

	w.Write("AGENTS.md", "# Rules\n\xb9\xe6\xd4\xf2")
	w.Stdin = strings.NewReader("\xc4\xe3\xba\xc3")
	w.API.Script(say("ok"))
	w.Has(w.OK("exec").Stderr, `skipped the MCP server "a": line 1 is not UTF-8`, "all of the task, as line 1 is not UTF-8", "AGENTS.md, as line 2 is not UTF-8")
}

func TestFloodingJobIsCapped(t *testing.T) {
	w := e2e.NewWorld(t)
	results := w.Calls(bash("until test -e go; do sleep 0.01; done; yes $'x\\ny' | head -c 100000000; echo end", args{"run_in_background": true}), bash("touch go"), llmtest.AwaitJob("bash-1"))
	w.Has(results[2], "y\nend\n[output truncated; full output: (unavailable)]")
	w.Equal(len(results[2]) < 8000, true)
	w.Equal(w.Sh("ls "+w.DSHHome+"/spill"), "")
}

// Each of these was meant to restrict the agent, and would not.
func TestMistakenRestrictionsStopTheProgram(t *testing.T) {
	w := e2e.NewWorld(t)
	for patch, want := range map[string]string{
		"- {id: sandbox-polcy, config: {mode: read-only}}": `did you mean "sandbox-policy"?`,
		"- {id: “Tool–Web”, disabled: true}":               `did you mean "tool-web"?`,
		"- {id: bash, disabled: true}":                     `"tool-bash"`,
		"- {id: security, config: {mode: read-only}}":      "would confine nothing",
		"- {id: tool-web, name: tool-web, disabled: true}": `is "@deepseek-ai/dsh-tool-web"`,
		"- id: tool-web\n- disabled: true":                 "p.yml:2: this entry names no row",
		"- insert: []\n  disabled: true":                   "do nothing beside insert",
		"- {id: tool-web, <<: off}":                        `unknown key "<<"`,
		"[]\n---\n---\n- {id: tool-web, disabled: true}":   "a second document",
	} {
		w.FailsBeforeATurn([]string{"--patch", w.Write("p.yml", patch), "go"}, want)
	}
	w.Write(w.DSHHome+"/settings.yaml", "\uFEFFpermission: {}\r\n\uFEFFpermission: {defaultPreset: read-only}\r\n")
	w.FailsBeforeATurn([]string{"go"}, `settings.yaml:2: the key "permission" is given twice`)

	w.Write(w.DSHHome+"/settings.yaml", "")
	w.Patch("- {id: sessions, disabled: true}\n- {id: tool-web, name: '@deepseek-ai/dsh-web', disabled: false}")
	w.API.Script(say("ok"))
	w.Has(w.OK("exec", "go").Stderr, `skipped the entry for "sessions"`, `skipped the entry for "tool-web"`)
}

func TestKeyInAnEnvFileAsPeopleWriteIt(t *testing.T) {
	w := e2e.NewWorld(t)
	remote(w)
	delete(w.Env, "DEEPSEEK_API_KEY")
	w.Write(w.DSHHome+"/.env", "HOME_ASSISTANT_TOKEN=x\nPATH_TO_NOTES=y")
	for _, form := range []string{"A=1\n\uFEFFK=V", "\u3000K\u00A0=\u00A0V\u3000# note", "K=`V`", "K: V", `export K="V";`, "K='V' # it's mine"} {
		w.Write(".env", strings.NewReplacer("K", "DEEPSEEK_API_KEY", "V", llmtest.Key).Replace(form))
		w.API.Script(say("ok"))
		w.OK("exec", "go")
	}
	w.Write(".env", "A=1\nD\x00E\x00") // PowerShell has appended to it.
	w.Has(w.Fails("exec", "go").Stderr, "no API key", ".env: it is not text in UTF-8")
}
