//go:build unix

package exec_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

func TestFirstRequestIsSmall(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Begin("go")
	first := w.API.Last()
	if len(first.Body) > 16_000 {
		t.Errorf("the first request has %d bytes", len(first.Body))
	}
	w.API.Script(say("ok"))
	chat := w.Chat("go")
	chat.Shows("Done in")
	chat.Quit()
	w.Equal(w.API.Last().Texts("system"), first.Texts("system"))
	w.Equal(w.API.Last().Tools, first.Tools)
}

func TestInstructionsKeepToTheirBudget(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(w.DSHHome+"/AGENTS.md", strings.Repeat("broad ", 7000))
	w.Write("AGENTS.md", strings.Repeat("near ", 7000))
	w.Write("AGENTS.local.md", "my own")
	w.Write("CLAUDE.md", strings.Repeat("huge ", 300_000))
	w.API.Script(say("ok"))
	w.Has(w.OK("exec", "go").Stderr, "do not all fit", "CLAUDE.md are left out: larger than the limit of 1 MiB")
	w.Has(w.Told(), "near near", "my own")
	w.Lacks(w.Told(), "broad broad", "huge")
}

func TestSkillsComeFromTheProjectAndBothHomes(t *testing.T) {
	w := e2e.NewWorld(t)
	skill := func(dir, name, description string) {
		w.Write(dir+"/skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: "+description+"\n---\nThe way.")
	}
	skill(".agents", "a", "The project's")
	skill(w.DSHHome, "a", "Shadowed")
	skill(w.DSHHome, "b", "Ours")
	skill(w.Home+"/.agents", "c", "Every agent's")
	w.Has(w.Calls(call("skill", args{"name": "c"}))[0], "The way.")
	w.Has(w.Told(), "- a: The project's\n- b: Ours\n- c: Every agent's\n")
}

func TestPermissionsCommandInExec(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Begin("go")
	w.Has(w.Slash("/permissions read-only"), "Sandbox: read-only · network: granted hosts · approvals: ask")
	w.Stdin = strings.NewReader("/permissions danger-full-access")
	w.Begin("resume", "--last") // Piped text is never a command.
	w.Has(w.Told(), "Sandbox: read-only")
	w.Stdin = nil
	w.Has(w.OK("exec", "-a", "never", "/permissions read-only").Stdout, "approvals: never")
	w.Has(w.Fails("exec", "/permissions wide").Stderr, "give a mode")
}
