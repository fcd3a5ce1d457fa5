//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"
)

// A restriction must hold however it is combined or spelt, or else be refused.

func TestPlanModeHoldsWithAnImage(t *testing.T) {
	w := confinedWorld(t)
	image := w.write("shot.png", picture(8, 8))
	w.api.Script(use(write("made", "x")), say("Planned."))
	w.ok("exec", "-i", image, "/plan add x")
	w.equal([]any{w.exists("made"), len(w.sentImages())}, []any{false, 1})

	chat := w.chat()
	chat.press("/plan see ")
	chat.paste(image)
	chat.asks("", "Seen.")
	chat.quit()
	w.equal(len(w.sentImages()), 1)
}

func TestLinkedSettingsCannotBeWritten(t *testing.T) {
	w := confinedWorld(t)
	w.check(os.MkdirAll(w.dshHome, 0o700))
	for name, content := range map[string]string{"settings.yaml": "{}", "mcp.json": `{"version": 0, "servers": {}}`} {
		w.check(os.Symlink(w.write("dotfiles/"+name, content), w.dshHome+"/"+name))
	}
	w.equal(w.writable(nil, "dotfiles/settings.yaml", "dotfiles/mcp.json", "dotfiles/other"), []bool{false, false, true})
}

func TestASecondPolicyRowIsRefused(t *testing.T) {
	w := newWorld(t)
	w.patch("- insert: [{name: '@deepseek-ai/dsh-sandbox-policy', config: {mode: workspace-write}}]")
	w.has(w.fails("exec", "go").stderr, "cordis.patch.yml:1", `patch that one by its id, "sandbox-policy"`)
}

func TestServersSecretsStayHiddenWhenTheyAreDisabled(t *testing.T) {
	w := newWorld(t)
	w.env["X_AUTH"], w.env["X_PAT"], w.env["X_REGION"] = "a", "b", "c"
	w.ok("mcp", "add", "docs", "--url", w.api.URL, "--header", "Authorization=X_AUTH")
	w.ok("mcp", "add", "hub", "--env", "HUB_TOKEN=X_PAT", "--env", "REGION=X_REGION", "--", "hub")
	w.ok("mcp", "disable", "docs")
	w.ok("mcp", "disable", "hub")
	w.equal(w.calls(bash("env | grep ^X_")), []string{"X_REGION=c\n"})
}

func TestDeniedToolsAreKnownInAnyCase(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: tool-subagent, config: {toolFilter: {deny: [Write]}}}")
	w.api.Script(use(delegate("subagent", "help", false)), use(write("made", "x")), say("Refused."), say("Done."))
	w.ok("exec", "go")
	w.equal(w.exists("made"), false)
}

func TestAHooksStopIsNotLostInItsChatter(t *testing.T) {
	w := newWorld(t)
	w.hooks("PreToolUse", "", `echo checking; echo '{"continue": false}'`, "UserPromptSubmit", "", `echo "Rename 'decision' column"`)
	w.has(w.calls(write("made", "x"))[0], "not valid JSON")
	w.has(w.told(), "Rename 'decision' column")
	w.equal(w.exists("made"), false)
}

func TestMisspeltSkillRestrictionLeavesItOut(t *testing.T) {
	w := newWorld(t)
	w.write(".agents/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: d\nlicense: MIT\ndisable_model_invocation: true\n---\nShip it.")
	w.api.Script(say("ok"))
	w.has(w.ok("exec", "go").stderr, "write disable-model-invocation")
	w.lacks(w.told(), "deploy")
}

func TestTimeoutCoversStandardInput(t *testing.T) {
	w := newWorld(t)
	endless, writer, err := os.Pipe()
	w.check(err)
	defer endless.Close()
	defer writer.Close()
	w.stdin = endless
	w.has(w.fails("exec", "--timeout", "100ms", "-").stderr, "reached --timeout")
}

func TestFlagsThatWouldBeLostAreRefused(t *testing.T) {
	w := newWorld(t)
	schema := w.write("s.json", `{"type": "object"}`)
	for want, args := range map[string][]string{
		"put -- before its command": {"mcp", "add", "aws", "uvx", "aws-mcp", "--profile", "prod"},
		"--profile is empty":        {"--profile", "", "exec", "go"},
		"--output-schema is empty":  {"exec", "--output-schema", "", "go"},
		"no structured result":      {"exec", "--output-schema", schema, "/skills"},
		"none of the others can be": {"-c", "-r", "id"},
	} {
		w.has(w.fails(args...).stderr, want)
	}
}

func TestScriptedModelServesAnEditor(t *testing.T) {
	w := newWorld(t)
	script := w.write("script.yml", "- text: From the script.")
	w.patch("- insert: [{name: '@deepseek-ai/dsh-llm-scripted', config: {script: " + script + "}}]")
	e := w.acp("acp", nil)
	e.converse(e.open(), "go")
	w.equal(e.updates("agent_message_chunk", "content.text"), []string{"From the script."})
}

func TestWhatComesWithACommandIsNotItsArguments(t *testing.T) {
	w := newWorld(t)
	w.api.Script(say("Planned."))
	w.ok("exec", "/plan think")
	piped := func(command string) *run {
		w.stdin = strings.NewReader("some data")
		return w.ok("exec", "resume", "--last", command)
	}
	r := piped("/plan off")
	w.has(r.stdout+r.stderr, "Plan mode is off", "what came with it was left out")
	w.has(piped("/permissions read-only").stdout, "Sandbox: read-only")
	w.equal(len(w.api.Requests()), 1)

	w.api.Script(say("A square."), say("Hello."))
	w.stdin = strings.NewReader("some data")
	w.ok("exec", "resume", "--last", "-i", w.write("shot.png", picture(8, 8)), "/side what is this")
	w.has(w.told(), "what is this", "some data")
	w.equal(len(w.sentImages()), 1)
	w.stdin = nil
	w.ok("exec", "resume", "--last", "hello")
	w.lacks(string(w.api.Last().Body), "some data", "image_url")
}
