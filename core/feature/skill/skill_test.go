//go:build unix

package skill_test

import (
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/skill"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

type args = llmtest.Args

var (
	call  = llmtest.Tool
	write = llmtest.Write
)

// newRig looks for skills in the project, and then in ~/first and ~/second.
func newRig(t *testing.T) *coretest.Rig {
	r := coretest.New(t, coretest.Files)
	dirs := []string{r.Home + "/first", r.Home + "/second"}
	r.Mount(skill.Feature(skill.Config{Project: true, Dirs: dirs, Tool: true, DescriptionLength: 500}))
	return r
}

// file returns a skill's text, with any further lines of front matter.
func file(name, more, body string) string {
	return "---\nname: " + name + "\ndescription: About " + body + "\n" + more + "---\n\n" + body + "\n"
}

func load(name string) llmtest.Call { return call("skill", args{"name": name}) }

func TestSkillsAreListedAndLoaded(t *testing.T) {
	r := newRig(t)
	r.Write(".agents/skills/deploy/SKILL.md", "\uFEFF"+strings.ReplaceAll(file("deploy", "", "the project's way"), "\n", "\r\n"))
	r.Write(r.Home+"/first/deploy.md", file("deploy", "", "the shadowed way"))
	r.Write(r.Home+"/second/manual/SKILL.md", file("manual", "disable-model-invocation: true\n", "only by hand"))
	r.Write(".dsh/skills/broken/SKILL.md", file("broken", "user-invocable: perhaps\n", ""))

	results := r.Calls(load("deploy"), load("manual"), load("none"), load("../x"))
	r.Has(r.Notices(), "broken/SKILL.md is left out", "write true or false")
	r.Has(r.Told(), "<available_skills>\n- deploy: About the project's way\n</available_skills>")
	r.Has(results[0], `<skill_content name="deploy">`, "<skill_resources>", r.Dir+"/.agents/skills/deploy",
		"<skill_instructions>\nthe project's way\n</skill_instructions>")
	for i, want := range []string{"only the user", "there is no skill", "not a skill's name"} {
		r.Has(results[i+1], "Error: ", want)
	}

	r.Write(r.Home+"/first/fresh.md", file("fresh", "", "something new"))
	r.Resume()
	r.Chat("please use /manual, now")
	r.Has(r.Told(), "- fresh: About something new", "<skill_instructions>\nonly by hand")
	r.Has(r.OK("/skills"), "manual: About only by hand")
	r.Check(r.API.CacheBreak())
}

func TestSkillsComeAndGoWithinASession(t *testing.T) {
	r := newRig(t)
	r.Has(r.OK("/skills"), "There are no skills.")
	r.Has(r.Calls(write(".agents/skills/new.md", file("new", "", "just made")), load("new"))[1], "just made")
	r.Has(r.Told(), "- new: About just made")

	r.Has(r.OK("/skills"), "new: ") // A listing between turns must not outlast the next turn's start.
	r.Check(os.Remove(r.Dir + "/.agents/skills/new.md"))
	r.Chat("go on")
	r.Has(r.Told(), "There are no skills any more.")
}

func TestASkillForTheModelAloneIsNoCommand(t *testing.T) {
	r := newRig(t)
	r.Write(".agents/skills/inner.md", file("inner", "user-invocable: false\n", "the inner way"))
	r.Chat("please use /inner")
	r.Has(r.Told(), "- inner: ")
	r.Lacks(r.Told(), "<skill_instructions>")
}

func TestMisspeltSkillRestrictionLeavesItOut(t *testing.T) {
	r := newRig(t)
	r.Write(".agents/skills/deploy/SKILL.md", file("deploy", "license: MIT\ndisable-model-invokation: true\n", "Ship it."))
	r.Chat("go")
	r.Has(r.Notices(), "write disable-model-invocation")
	r.Lacks(r.Told(), "deploy")
}

func TestSkillsAsOtherSystemsNameThem(t *testing.T) {
	r := newRig(t)
	r.Write(".agents/skills/a/skill.md", "---\nname: a\ndescription: One\n---")
	r.Write(".agents/skills/b.MD", "---\nname: b\ndescription: Two\n---\n---\n")
	r.Write(".agents/skills/._b.MD", "\x00\x05")
	r.Equal(r.OK("/skills"), "a: One\nb: Two")
	r.Equal(r.Notices(), "")
}

func TestSkillsAsPeopleWriteThem(t *testing.T) {
	r := newRig(t)
	r.Write(".claude/skills/colon/SKILL.md", "---\nname: Colon Cleaner\ndescription: Use when: it hurts\n---\nBody")
	r.Write(".claude/skills/docs/pdf/SKILL.md", "---\ndescription: PDFs.\nwhen_to_use: For forms.\n---\nFill $ARGUMENTS in")
	r.Write(".claude/skills/docs/pdf/references/more/SKILL.md", "Part of the skill above")
	r.Write(".claude/skills/bare/SKILL.md", "# Only a title\n\nAnd words")
	r.Write(".claude/skills/folder/SKILL.md", file("label", "", "two names"))
	r.Write(".claude/skills/quiet/SKILL.md", file("quiet", "disable_model_invocation: Yes\n", "by hand"))
	r.Write(".claude/skills/notes.md", "# Not a skill")
	r.Chat("/pdf the tax form")
	r.Has(r.Told(), "<available_skills>\n- bare: Only a title\n- colon: Use when: it hurts\n"+
		"- folder: About two names\n- pdf: PDFs. For forms.\n</available_skills>", "Fill the tax form in")
	r.Chat("/label")
	r.Has(r.Told(), `<skill_content name="folder">`)
	r.Equal(r.Notices(), "")
}

func TestLinkedSkills(t *testing.T) {
	r := newRig(t)
	r.Write(".agents/skills/shared/SKILL.md", file("shared", "", "one copy"))
	r.Write(r.Home+"/elsewhere/private/SKILL.md", file("private", "", "not the project's"))
	r.Write(".claude/x", "")
	r.Check(os.Symlink("../.agents/skills", r.Dir+"/.claude/skills"),
		os.Symlink(".", r.Dir+"/.agents/skills/loop"), os.Symlink(r.Home+"/elsewhere", r.Dir+"/.agents/skills/out"))
	r.Equal(r.OK("/skills"), "shared: About one copy")
	r.Has(r.Notices(), "skills/out is left out: it leads out of the project")
}
