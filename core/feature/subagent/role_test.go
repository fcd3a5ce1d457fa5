//go:build unix

package subagent_test

import (
	"os"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/skill"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// newNamedRig has one named agent, "checker", with these further lines of front matter.
func newNamedRig(t *testing.T, front string) *coretest.Rig {
	r := coretest.New(t, coretest.Shell, coretest.Files, skill.Feature(skill.Config{Tool: true}), subagent.Feature)
	r.Mount(subagent.Named(r.Engine), subagent.Delegate(subagent.Config{Background: true, MaxDepth: 3}), subagent.Control)
	r.Write(".claude/agents/team/file.md", "---\nname: checker\ndescription: Use when: checking\n"+front+"\n---\nYou check things.")
	return r
}

func start(name string, background bool) llmtest.Call {
	return call("subagent", args{"description": "check", "prompt": "go", "subagent_type": name, "run_in_background": background})
}

func TestANamedAgentsLimits(t *testing.T) {
	const refused = "may not use"
	patch := call("apply_patch", args{"input": "*** Begin Patch\n*** Add File: made\n+x\n*** End Patch"})
	for _, c := range []struct {
		front string
		call  llmtest.Call
		want  string
	}{
		{"tools: Read, Grep", llmtest.Read("a.txt"), "some words"},
		{"tools: Read, Grep", write("made", "x"), refused},
		{"tools: Read, Edit", write("made", "x"), refused},
		{"tools: Write", patch, refused},
		{"tools: []", llmtest.Read("a.txt"), refused},
		{"tools: Raed", bash("touch made"), refused},
		{"tools: '*'", bash("cat a.txt"), "some words"},
		{"tools: Bash(cat:*)", bash("cat a.txt"), "some words"},
		{"tools: Bash(cat:*)", bash("cat a.txt; touch made"), refused},
		{"tools: Write(docs/**)", write("made", "x"), refused},
		{"disallowedTools: Write", patch, refused},
		{"disallowedTools: Bash(touch *)", bash("true && touch made"), refused},
		{"disallowedTools: Bash(touch *)", bash("cat a.txt"), "some words"},
		{"tools: Skill(a)", call("skill", args{"name": "a"}), "no skill"},
		{"tools: Skill(a)", call("skill", args{"name": "b"}), refused},
		{"permissionMode: plan", write("made", "x"), "Error"},
	} {
		t.Run(c.front, func(t *testing.T) {
			r := newNamedRig(t, c.front)
			r.Write("a.txt", "some words")
			r.API.Script(use(start("checker", false)), use(c.call), say("Checked."), say("Done."))
			r.OK("go")
			r.Has(r.API.Await(3).Texts("tool")[0], c.want)
			r.Equal(r.Exists("made"), false)
		})
	}
}

func TestANamedAgentIsListedAndBindsThoseBelowIt(t *testing.T) {
	r := newNamedRig(t, "tools: Read, Task\nmodel: opus")
	r.API.Script(use(start("checker", false)), use(start("general-purpose", false)), use(write("made", "x")),
		say("No."), say("No."), say("Done."))
	r.OK("go")
	parent, child := r.API.Await(1), r.API.Await(2)
	r.Has(r.Told(), "<available_agents>\n- checker: Use when: checking\n")
	r.Has(child.Texts("system")[0], "You check things.")
	r.Equal(child.Tools, parent.Tools)
	r.Equal(child.Model, parent.Model)
	r.Has(r.API.Await(4).Texts("tool")[0], "may not use write")

	status, err := r.Session().Status(t.Context())
	r.Check(err)
	r.Equal(status.Files[0].Remarks, []string{"the session's model stands in for opus"})
	r.Has(r.Calls(start("chequer", false))[0], `no named agent "chequer"`, "checker")
}

func TestCodexsAgentsAreNamedAgents(t *testing.T) {
	r := newNamedRig(t, "")
	r.Write(".codex/agents/broken.toml", "name = ")
	r.Write(".codex/agents/a.toml", "\uFEFFname = 'scout'\r\ndescription = '''Looks\\n---\\nabout'''\nsandbox_mode = 'read-only'\n"+
		"web_search = 'live'\ndeveloper_instructions = 'You look.'")
	r.API.Script(use(start("scout", false)), use(write("made", "x")), say("No."), say("Done."))
	r.OK("go")
	r.Has(r.Told(), "- scout: Looks --- about\n")
	r.Has(r.API.Await(2).Texts("system")[0], "You look.")
	r.Equal(r.Exists("made"), false)
	r.Has(r.Notices(), "broken.toml is left out: line 1 is not valid TOML")

	status, err := r.Session().Status(t.Context())
	r.Check(err)
	r.Equal(status.Files[1].Remarks, []string{"web_search has no effect"})
}

func TestANamedAgentsModelAndSteps(t *testing.T) {
	r := newNamedRig(t, "model: deepseek-v4-pro\nmaxTurns: 1")
	r.Route.Models = append(r.Route.Models, llm.Model{ID: "deepseek-v4-pro"})
	r.API.Script(use(start("checker", false)), use(llmtest.Read("absent")), say("Done."))
	r.OK("go")
	r.Equal(r.API.Await(2).Model, "deepseek-v4-pro")
	r.Has(r.Results()[0], "maxTurns")
}

func TestANamedAgentsLimitsSurviveResuming(t *testing.T) {
	r := newNamedRig(t, "tools: Read")
	r.API.Cast(map[string]llmtest.Role{
		"begin": llmtest.InTurn(use(start("checker", true)), say("Begun.")),
		"go":    llmtest.InTurn(say("Ready.")),
		"again": func(request *llmtest.Request) llmtest.Reply {
			last := request.Messages[len(request.Messages)-1]
			if texts := request.Texts("user"); last.Role != "user" || texts[len(texts)-1] != "again" && !request.Mentions("any more") {
				return say("Sent.")
			}
			return use(call("send_message", args{"subagent_id": request.SubagentID(), "message": "now write"}))
		},
		"now write": func(request *llmtest.Request) llmtest.Reply {
			if results := request.Texts("tool"); len(results) > 0 {
				return say(results[0])
			}
			return use(write("made", "x"))
		},
	})
	r.OK("begin")
	r.Resume()
	r.OK("again")
	r.Equal(r.Exists("made"), false)
	r.Has(r.Told(), "may not use write")

	r.Check(os.Remove(r.Dir + "/.claude/agents/team/file.md"))
	r.Resume()
	r.OK("again")
	r.Has(r.Results()[len(r.Results())-1], `no named agent "checker"`)
}
