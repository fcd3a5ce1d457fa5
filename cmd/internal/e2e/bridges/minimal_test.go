//go:build unix

package bridges_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMinimalProfileIsExactlyThis(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["DSH_SYSTEM_PROMPT"], w.Env["DSH_CONTEXT_WINDOW"], w.Env["DSH_PERMISSION_MODE"] = "Be exact.", "65536", ""
	// Whatever opened one of these would wait for ever.
	w.Write(w.DSHHome+"/skills/one/other", "")
	for _, unread := range []string{"settings.yaml", ".credentials.yaml", "mcp.json", "AGENTS.md", "skills/one/SKILL.md", "../../project/AGENTS.md"} {
		w.Check(syscall.Mkfifo(filepath.Join(w.DSHHome, unread), 0o600))
	}
	shell := func(command string) llmtest.Call { return call("bash", args{"command": command}) }
	w.API.Script(
		use(shell("cd ..; kept=teal"), call("str_replace_editor", args{"command": "create", "path": w.Root + "/outside", "file_text": "made"})),
		use(shell("echo $kept $(cat outside)")), say("Done."))
	p := w.SDK("sdk-minimal", nil)
	p.Refuses("session/prompt", e2e.Input("s", e2e.ImageBlock(e2e.Picture(8, 8))), -32602, "takes no images")
	w.Equal(p.Turn("s", "Go"), "completed")
	w.Equal(p.HangUp().Stderr, "")

	last := w.API.Last()
	w.Equal([][]string{last.Texts("system"), last.Texts("user"), last.ToolNames()}, [][]string{{"Be exact."}, {"Go"}, {"bash", "str_replace_editor"}})
	w.Equal(strings.TrimSpace(last.Texts("tool")[2]), "teal made")
	w.Equal([]string{p.Latest("s", "request/context", "contextWindow"), p.Latest("s", "sandbox/mode", "mode")}, []string{"65536", "danger-full-access"})
	w.Equal(filepath.Base(w.Logs()[0]), "session.jsonl")

	var manifest e2e.Frame
	w.Check(json.Unmarshal([]byte(w.Read(w.DSHHome+"/profiles/sdk-minimal/package.json")), &manifest))
	w.Equal(manifest.Text("dsh.profile"), `{"bundles":["@deepseek-ai/dsh-sdk-minimal"],"patchReload":"startup"}`)
	var roster []string
	for _, row := range regexp.MustCompile(`(?m)^- id: (\S+)`).FindAllStringSubmatch(w.OK("--profile", "sdk-minimal", "--dump-config").Stdout, -1) {
		roster = append(roster, row[1])
	}
	w.Equal(strings.Join(roster, " "), "sdk-app-startup sdk-jsonrpc-server llm-deepseek llm-retry agent-spine sessions subprocess sandbox sandbox-policy "+
		"pty terminal-bash terminal-pwsh persistent-bash persistent-pwsh fs-local str-replace-editor")
}

func TestPatchesApplyAboveTheMinimalProfile(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write("AGENTS.md", "Use tabs.")
	w.Write(w.DSHHome+"/profiles/sdk-minimal/cordis.patch.yml", "- {id: agent-spine, config: {persona: Lost, toolBash: false, skills: {enabled: false}}}\n- {id: sandbox-policy, config: {mode: workspace-write}}")
	w.Patch("- insert: [{name: '@deepseek-ai/dsh-agent-instructions'}, {name: '@deepseek-ai/dsh-tool-todo'}]")
	w.API.Script(use(call("bash", args{"command": "touch inside ../outside"})), say("Done."))
	p := w.SDK("sdk-minimal", nil, "--patch", w.Write("last.yml", "- {id: agent-spine, config: {persona: 'I am {{model}}.'}}"))
	p.Turn("s", "Go")
	p.HangUp()
	w.Equal([]any{w.API.Last().Texts("system"), w.API.Last().ToolNames()}, []any{[]string{"I am deepseek-v4-flash."}, []string{"bash", "str_replace_editor", "todo_write"}})
	w.Has(w.Told(), "Use tabs.")
	w.Equal([]bool{w.Exists("inside"), w.Exists("../outside")}, []bool{true, false})
	w.Has(w.Fails("--profile", "sdk-minimal", "--patch", w.Write("on.yml", "- {id: agent-spine, config: {skills: {enabled: true}}}")).Stderr, "on.yml:1", "insert rows")
}

func TestExamplesRun(t *testing.T) {
	examples := e2e.Source("docs/examples")
	for program, script := range map[string]string{
		"python3": "python3 " + examples + "/minimal.py . 'Write it'",
		"node": `mkfifo more; { echo '{"id":1,"method":"initialize","params":{"cwd":"."}}'
			echo '{"id":2,"method":"session/prompt","params":{"sessionId":"s","contentBlocks":[{"type":"text","text":"Go"}]}}'; cat more; } |
			node ` + examples + `/dsh.mjs --profile sdk-minimal | while read -r frame; do case $frame in *'"idle"'*) : >more;; esac; echo "$frame"; done`,
	} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(err)
			}
			w := e2e.NewWorld(t)
			w.Env["PATH"] = e2e.Stage() + ":" + w.Env["PATH"]
			w.API.Script(use(call("bash", args{"command": "echo written >file"})), say("All done."))
			w.Has(w.Sh(script), "All done.")
			w.Equal(w.Read("file"), "written\n")
		})
	}
}
