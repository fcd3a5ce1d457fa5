//go:build unix

package exec_test

import (
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

func TestLinkedSettingsCannotBeWritten(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Check(os.MkdirAll(w.DSHHome, 0o700))
	for name, content := range map[string]string{"settings.yaml": "{}", "mcp.json": `{"version": 0, "servers": {}}`} {
		w.Check(os.Symlink(w.Write("dotfiles/"+name, content), w.DSHHome+"/"+name))
	}
	w.Equal(w.Writable(nil, "dotfiles/settings.yaml", "dotfiles/mcp.json", "dotfiles/other"), []bool{false, false, true})
}

func TestASecondPolicyRowIsRefused(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- insert: [{name: '@deepseek-ai/dsh-sandbox-policy', config: {mode: workspace-write}}]")
	w.Has(w.Fails("exec", "go").Stderr, "cordis.patch.yml:1", `patch that one by its id, "sandbox-policy"`)
}

func TestServersSecretsStayHiddenWhenTheyAreDisabled(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["X_AUTH"], w.Env["X_PAT"], w.Env["X_REGION"] = "a", "b", "c"
	w.OK("mcp", "add", "docs", "--url", w.API.URL, "--header", "Authorization=X_AUTH")
	w.OK("mcp", "add", "hub", "--env", "HUB_TOKEN=X_PAT", "--env", "REGION=X_REGION", "--", "hub")
	w.OK("mcp", "disable", "docs")
	w.OK("mcp", "disable", "hub")
	w.Equal(w.Calls(bash("env | grep ^X_")), []string{"X_REGION=c\n"})
}

func TestTimeoutCoversStandardInput(t *testing.T) {
	w := e2e.NewWorld(t)
	endless, writer, err := os.Pipe()
	w.Check(err)
	defer endless.Close()
	defer writer.Close()
	w.Stdin = endless
	w.Has(w.Fails("exec", "--timeout", "100ms", "-").Stderr, "reached --timeout")
}

func TestFlagsThatWouldBeLostAreRefused(t *testing.T) {
	w := e2e.NewWorld(t)
	schema := w.Write("s.json", `{"type": "object"}`)
	for want, args := range map[string][]string{
		"put -- before its command": {"mcp", "add", "aws", "uvx", "aws-mcp", "--profile", "prod"},
		"--profile is empty":        {"--profile", "", "exec", "go"},
		"--output-schema is empty":  {"exec", "--output-schema", "", "go"},
		"no structured result":      {"exec", "--output-schema", schema, "/skills"},
		"none of the others can be": {"-c", "-r", "id"},
	} {
		w.Has(w.Fails(args...).Stderr, want)
	}
}

func TestScriptedModelServesAnEditor(t *testing.T) {
	w := e2e.NewWorld(t)
	script := w.Write("script.yml", "- text: From the script.")
	w.Patch("- insert: [{name: '@deepseek-ai/dsh-llm-scripted', config: {script: " + script + "}}]")
	e := w.ACP("acp", nil)
	e.Converse(e.Open(), "go")
	w.Equal(e.Updates("agent_message_chunk", "content.text"), []string{"From the script."})
}

func TestWhatComesWithACommandIsNotItsArguments(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(say("Planned."))
	w.OK("exec", "/plan think")
	piped := func(command string) *e2e.Run {
		w.Stdin = strings.NewReader("some data")
		return w.OK("exec", "resume", "--last", command)
	}
	r := piped("/plan off")
	w.Has(r.Stdout+r.Stderr, "Plan mode is off", "what came with it was left out")
	w.Has(piped("/permissions read-only").Stdout, "Sandbox: read-only")
	w.Equal(len(w.API.Requests()), 1)

	w.API.Script(say("A square."), say("Hello."))
	w.Stdin = strings.NewReader("some data")
	w.OK("exec", "resume", "--last", "-i", w.Write("shot.png", e2e.Picture(8, 8)), "/side what is this")
	w.Has(w.Told(), "what is this", "some data")
	w.Equal(len(w.SentImages()), 1)
	w.Stdin = nil
	w.OK("exec", "resume", "--last", "hello")
	w.Lacks(string(w.API.Last().Body), "some data", "image_url")
}
