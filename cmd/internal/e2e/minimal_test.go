//go:build unix

package e2e

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMinimalProfileIsExactlyThis(t *testing.T) {
	w := newWorld(t)
	w.env["DSH_SYSTEM_PROMPT"], w.env["DSH_CONTEXT_WINDOW"], w.env["DSH_PERMISSION_MODE"] = "Be exact.", "65536", ""
	// Whatever opened one of these would wait for ever.
	w.write(w.dshHome+"/skills/one/other", "")
	for _, unread := range []string{"settings.yaml", ".credentials.yaml", "mcp.json", "AGENTS.md", "skills/one/SKILL.md", "../../project/AGENTS.md"} {
		w.check(syscall.Mkfifo(filepath.Join(w.dshHome, unread), 0o600))
	}
	shell := func(command string) llmtest.Call { return call("bash", args{"command": command}) }
	w.api.Script(
		use(shell("cd ..; kept=teal"), call("str_replace_editor", args{"command": "create", "path": w.root + "/outside", "file_text": "made"})),
		use(shell("echo $kept $(cat outside)")), say("Done."))
	p := w.sdk("sdk-minimal", nil)
	p.refuses("session/prompt", input("s", imageBlock(picture(8, 8))), -32602, "takes no images")
	w.equal(p.turn("s", "Go"), "completed")
	w.equal(p.hangUp().stderr, "")

	last := w.api.Last()
	w.equal([][]string{last.Texts("system"), last.Texts("user"), last.ToolNames()}, [][]string{{"Be exact."}, {"Go"}, {"bash", "str_replace_editor"}})
	w.equal(strings.TrimSpace(last.Texts("tool")[2]), "teal made")
	w.equal([]string{p.latest("s", "request/context", "contextWindow"), p.latest("s", "sandbox/mode", "mode")}, []string{"65536", "danger-full-access"})
	w.equal(filepath.Base(w.logs()[0]), "session.jsonl")

	var manifest frame
	w.check(json.Unmarshal([]byte(w.read(w.dshHome+"/profiles/sdk-minimal/package.json")), &manifest))
	w.equal(manifest.text("dsh.profile"), `{"bundles":["@deepseek-ai/dsh-sdk-minimal"],"patchReload":"startup"}`)
	var roster []string
	for _, row := range regexp.MustCompile(`(?m)^- id: (\S+)`).FindAllStringSubmatch(w.ok("--profile", "sdk-minimal", "--dump-config").stdout, -1) {
		roster = append(roster, row[1])
	}
	w.equal(strings.Join(roster, " "), "sdk-app-startup sdk-jsonrpc-server llm-deepseek llm-retry agent-spine sessions subprocess sandbox sandbox-policy "+
		"pty terminal-bash terminal-pwsh persistent-bash persistent-pwsh fs-local str-replace-editor")
}

func TestPatchesApplyAboveTheMinimalProfile(t *testing.T) {
	w := confinedWorld(t)
	w.write("AGENTS.md", "Use tabs.")
	w.write(w.dshHome+"/profiles/sdk-minimal/cordis.patch.yml", "- {id: agent-spine, config: {persona: Lost, toolBash: false, skills: {enabled: false}}}\n- {id: sandbox-policy, config: {mode: workspace-write}}")
	w.patch("- insert: [{name: '@deepseek-ai/dsh-agent-instructions'}, {name: '@deepseek-ai/dsh-tool-todo'}]")
	w.api.Script(use(call("bash", args{"command": "touch inside ../outside"})), say("Done."))
	p := w.sdk("sdk-minimal", nil, "--patch", w.write("last.yml", "- {id: agent-spine, config: {persona: 'I am {{model}}.'}}"))
	p.turn("s", "Go")
	p.hangUp()
	w.equal([]any{w.api.Last().Texts("system"), w.api.Last().ToolNames()}, []any{[]string{"I am deepseek-v4-flash."}, []string{"bash", "str_replace_editor", "todo_write"}})
	w.has(w.told(), "Use tabs.")
	w.equal([]bool{w.exists("inside"), w.exists("../outside")}, []bool{true, false})
	w.has(w.fails("--profile", "sdk-minimal", "--patch", w.write("on.yml", "- {id: agent-spine, config: {skills: {enabled: true}}}")).stderr, "on.yml:1", "insert rows")
}

func TestExamplesRun(t *testing.T) {
	examples, _ := filepath.Abs("../../../docs/examples")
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
			w := newWorld(t)
			w.env["PATH"] = stage + ":" + w.env["PATH"]
			w.api.Script(use(call("bash", args{"command": "echo written >file"})), say("All done."))
			w.has(w.sh(script), "All done.")
			w.equal(w.read("file"), "written\n")
		})
	}
}
