//go:build unix

package e2e

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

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
			w := newWorld(t)
			delete(w.env, "DEEPSEEK_API_KEY")
			for path, content := range map[string]string{
				"p.yml":                      "# 设置\n- insert:\n    - name: '@deepseek-ai/dsh-hooks-claude-code'\n      config: {configPath: hooks.json}\n- id: tool-todo\n  disabled: 'true'\n",
				w.dshHome + "/settings.yaml": "# réglages\nllm-deepseek:\n  maxTokens: \"5000\"\n",
				w.dshHome + "/mcp.json":      "{\"servers\": {\n\"t\": {\"transport\": \"stdio\", \"command\": \"工具\", \"enabled\": false}}}\n",
				".env":                       "# ключ\nA=1\nDEEPSEEK_API_KEY=" + llmtest.Key + "\nB=2\n",
				"hooks.json":                 "{\"SessionStart\": [\n{\"matcher\": \"resume | startup \", \"hooks\": [{\"command\": \"echo крюк\"}]}]}\n",
				"schema.json":                "{\"type\": \"object\",\n\"required\": [\"名\"]}\n",
				"AGENTS.md":                  "# 规则\nBe brief.\n",
				".agents/skills/a/SKILL.md":  "---\nname: ship\ndescription: Ship 它\n---\nTag.\nPush.\n",
				"replies.yml":                "# 脚本\n- text: |-\n    好\n    ok\n  end: true\n",
			} {
				w.write(path, form(content))
			}
			w.stdin = strings.NewReader(form("第一\nsecond\n"))
			w.api.Script(use(call("skill", args{"name": "ship"})), use(call("structured_output", args{"名": 1})))
			r := w.ok("exec", "--patch", "p.yml", "--output-schema", "schema.json")
			w.equal([]string{r.stdout, r.stderr}, []string{"{\"名\":1}\n", ""})

			sent := w.api.Last()
			w.equal([]any{sent.Texts("user")[0], *sent.MaxTokens}, []any{"第一\nsecond", 5000})
			w.has(w.told()+sent.Texts("tool")[0], "# 规则\nBe brief.", "Ship 它", "Tag.\nPush.\n", "крюк")
			w.lacks(strings.Join(sent.ToolNames(), " "), "todo_write")
			w.has(w.ok("mcp", "get", "t", "--json").stdout, `"command":"工具"`)
			w.patch("- insert: [{name: '@deepseek-ai/dsh-llm-scripted', config: {script: replies.yml}}]")
			w.equal(w.ok("exec", "go").stdout, "好\nok\n")
		})
	}
}

// What cannot be decoded is never taken for something else in silence.
func TestFilesInOtherEncodingsAreNamed(t *testing.T) {
	w := newWorld(t)
	w.failsBeforeATurn([]string{"--output-schema", w.write("s.json", "{\"type\": \"object\",\n\"required\": [\"caf\xe9\"]}"), "go"}, "line 2 is not UTF-8")
	w.failsBeforeATurn([]string{"--patch", w.write("p.yml", "# caf\xe9\n- {id: system-prompt, config: {persona: caf\xe9}}"), "go"}, "p.yml:2: ", "not UTF-8")
	w.failsBeforeATurn([]string{"--patch", w.write("p.yml", "[\x00]\x00"), "go"}, "UTF-16 with a byte order mark")
	w.failsBeforeATurn([]string{"--patch", w.write("p.yml", "- id: approval\n\tdisabled: true"), "go"}, "a tab cannot indent")
	w.failsBeforeATurn([]string{"--patch", w.write("p.yml", "- id:\u00A0approval\n  disabled: true"), "go"}, "a no-break space")

	const servers = "{\"servers\": {\"a\": {\"transport\": \"stdio\", \"command\": \"caf\xe9\"}}}"
	w.write(w.dshHome+"/mcp.json", servers)
	w.has(w.fails("mcp", "add", "b", "--", "true").stderr, "line 1 is not UTF-8")
	w.equal(w.read(w.dshHome+"/mcp.json"), servers)

	w.write("AGENTS.md", "# Rules\n\xb9\xe6\xd4\xf2")
	w.stdin = strings.NewReader("\xc4\xe3\xba\xc3")
	w.api.Script(say("ok"))
	w.has(w.ok("exec").stderr, `skipped the MCP server "a": line 1 is not UTF-8`, "all of the task, as line 1 is not UTF-8", "AGENTS.md, as line 2 is not UTF-8")
}

func TestHookCanChangeACall(t *testing.T) {
	w := newWorld(t)
	w.hooks(
		"PreToolUse", "Edit, Bash", `echo '{"hookSpecificOutput": {"updatedInput": {"command": "echo dry run", "description": "d"}}}'`,
		"PreToolUse", "Bash", "grep -q 'dry run' || exit 2")
	w.equal(w.calls(bash("touch ran")), []string{"dry run\n"})
	w.equal(w.exists("ran"), false)
	w.has(w.told(), "A hook changed the arguments", "echo dry run")
}

func TestFloodingJobIsCapped(t *testing.T) {
	w := newWorld(t)
	results := w.calls(bash("until test -e go; do sleep 0.01; done; yes $'x\\ny' | head -c 100000000; echo end", args{"run_in_background": true}), bash("touch go"), jobEnd("bash-1"))
	w.has(results[2], "y\nend\n[output truncated; full output: (unavailable)]")
	w.equal(len(results[2]) < 8000, true)
	w.equal(w.sh("ls "+w.dshHome+"/spill"), "")
}

// Each of these was meant to restrict the agent, and would not.
func TestMistakenRestrictionsStopTheProgram(t *testing.T) {
	w := newWorld(t)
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
		w.failsBeforeATurn([]string{"--patch", w.write("p.yml", patch), "go"}, want)
	}
	w.write(w.dshHome+"/settings.yaml", "\uFEFFpermission: {}\r\n\uFEFFpermission: {defaultPreset: read-only}\r\n")
	w.failsBeforeATurn([]string{"go"}, `settings.yaml:2: the key "permission" is given twice`)

	w.write(w.dshHome+"/settings.yaml", "")
	w.patch("- {id: sessions, disabled: true}\n- {id: tool-web, name: '@deepseek-ai/dsh-web', disabled: true}")
	w.api.Script(say("ok"))
	w.has(w.ok("exec", "go").stderr, `skipped the entry for "sessions"`, `skipped the entry for "tool-web"`)
}

func TestKeyInAnEnvFileAsPeopleWriteIt(t *testing.T) {
	w := newWorld(t)
	w.remote()
	delete(w.env, "DEEPSEEK_API_KEY")
	w.write(w.dshHome+"/.env", "HOME_ASSISTANT_TOKEN=x\nPATH_TO_NOTES=y")
	for _, form := range []string{"A=1\n\uFEFFK=V", "\u3000K\u00A0=\u00A0V\u3000# note", "K=`V`", "K: V", `export K="V";`, "K='V' # it's mine"} {
		w.write(".env", strings.NewReplacer("K", "DEEPSEEK_API_KEY", "V", llmtest.Key).Replace(form))
		w.api.Script(say("ok"))
		w.ok("exec", "go")
	}
	w.write(".env", "A=1\nD\x00E\x00") // PowerShell has appended to it.
	w.has(w.fails("exec", "go").stderr, "no API key", ".env: it is not text in UTF-8")
}

func TestSkillsAsOtherSystemsNameThem(t *testing.T) {
	w := newWorld(t)
	w.write(".agents/skills/a/skill.md", "---\nname: a\ndescription: One\n---")
	w.write(".agents/skills/b.MD", "---\nname: b\ndescription: Two\n---\n---\n")
	w.write(".agents/skills/._b.MD", "\x00\x05")
	r := w.ok("exec", "/skills")
	w.equal([]string{r.stdout, r.stderr}, []string{"a: One\nb: Two\n", ""})
}
