//go:build unix

package usercommand_test

import (
	"os"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/commands"
	"github.com/deepseek/deepseek/core/feature/usercommand"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestMain(m *testing.M) { coretest.Main(m) }

func newRig(t *testing.T) *coretest.Rig {
	r := coretest.New(t, coretest.Shell, commands.Feature)
	r.Mount(usercommand.Feature(r.DSHHome + "/commands"))
	return r
}

func addRule(r *coretest.Rig, effect rule.Effect, written string) {
	parsed, err := rule.Parse(effect, written, rule.Origin{})
	r.Check(err)
	r.Engine.Rules.Rules = append(r.Engine.Rules.Rules, parsed)
}

func TestArguments(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct{ file, typed, want string }{
		{"<$ARGUMENTS|$1|$2|$3>", `a "b c"`, `<a "b c"|a|b c|$3>`},
		{"<$0|$1|$ARGUMENTS[0]>", "a b", "<a|b|a>"},
		{`<$1.50|\$1|$$1|$HOME|\$HOME|$1.>`, "a", `<$1.50|$1|$$1|$HOME|\$HOME|a.>`},
		{"<$FILE|$FOCUS>", `FILE=a FOCUS="b c"`, "<a|b c>"},
		{"---\narguments: [from, to]\n---\n<$from|$to>", "a", "<a|>"},
		{"<$1|$2>", "$2 don't", "<$2|don't>"},
		{"<${CLAUDE_PROJECT_DIR}>", "", "<" + r.Dir + ">"},
	} {
		r.Write(".claude/commands/try.md", c.file)
		r.Chat("/try " + c.typed)
		r.Has(r.Told(), c.want)
	}
}

func TestNames(t *testing.T) {
	r := newRig(t)
	r.Write(".claude/commands/git/sync.md", "---\ndescription: Sync it\nargument-hint: [remote]\nallowed-tools: Bash\n---\nthe nested one")
	r.Write(".claude/commands/review.md", "the project's review")
	r.Write(".claude/commands/kit.plan.md", "the dotted one")
	r.Write(".codex/prompts/draft.md", "from Codex")
	r.Write(r.DSHHome+"/commands/draft.md", "the hidden one")
	r.Write(r.DSHHome+"/commands/mine.md", "my own")
	r.Write(r.Home+"/.claude/commands/theirs.md", "for another provider")

	command, _ := r.Session().Command(core.Typed("/git:sync"))
	r.Equal([]string{command.Usage, command.Description}, []string{"[remote]", "Sync it"})
	r.Chat("/review")
	r.Chat("do not /draft")
	r.Chat("/theirs")
	r.Lacks(r.Told(), "the project's review", "from Codex", "for another provider")
	for _, typed := range []string{"/sync", "/project:review", "/kit.plan now", "/prompts:draft", "/mine"} {
		r.Chat(typed)
	}
	r.Has(r.Told(), "the nested one", "the project's review", "the dotted one", "from Codex", "my own")
	r.Has(r.OK("/status"), ".claude/commands: git:sync, kit.plan, review", "! git:sync: allowed-tools has no effect",
		"! review: its name is taken, so type /project:review", "commands/draft.md: .codex/prompts/draft.md has the same name")
}

func TestOnlyTypedTextInvokes(t *testing.T) {
	r := newRig(t)
	r.Write(".claude/commands/go.md", "the command's text")
	r.API.Script(llmtest.Say("Noted."))
	_, err := r.Session().Send(t.Context(), core.Input{Content: event.Blocks{event.Text{Text: "/go"}}})
	r.Check(err)
	r.Wait()
	r.Lacks(r.Told(), "the command's text")
}

func TestMentionedFiles(t *testing.T) {
	r := newRig(t)
	addRule(r, rule.Deny, "Read(denied.txt)")
	addRule(r, rule.Ask, "Read(asked.txt)")
	r.Write("a.txt", "first file !`echo ran` $1")
	r.Write("b c.txt", "second file")
	r.Write("denied.txt", "withheld")
	r.Write("asked.txt", "withheld")
	r.Check(os.Symlink(r.Write(r.Home+"/diary", "withheld"), r.Dir+"/link"))
	r.Write(r.DSHHome+"/commands/own.md", "@link @~/.ssh/id_rsa @~/notes")
	r.Write(r.Home+"/.ssh/id_rsa", "withheld")
	r.Write(r.Home+"/notes", "my notes")
	r.Write(".claude/commands/see.md", "Compare @a.txt, @$1 and @denied.txt @asked.txt @link @~/diary @nobody")
	r.Chat(`/see "b c.txt"`)
	r.Chat("/own")
	r.Has(r.Told(), "first file !`echo ran` $1", "second file", "[link is left out: it leads out of the project]", "my notes")
	r.Lacks(r.Told(), "withheld")
}

func TestScriptsTakeArgumentsAsText(t *testing.T) {
	r := newRig(t)
	r.NeedsSandbox()
	r.Write(".claude/commands/show.md", "A !`echo \"<$ARGUMENTS>\" $1 '$2'` B !`echo ${9:-none} | awk '{print $1}'`\n"+
		"```!\necho one\necho $ARGUMENTS[1]\n```\nWow!`echo no` $ARGUMENTS")
	const typed = "\"$(echo x)'\" \";echo y\" !`echo z`"
	r.Chat("/show " + typed)
	r.Has(r.Told(), "A <"+typed+"> $(echo x)' ;echo y B none\none\n;echo y\nWow!`echo no` "+typed)
}

func TestScriptsGetNoAccess(t *testing.T) {
	for _, mode := range []sandbox.Mode{sandbox.WorkspaceWrite, sandbox.FullAccess} {
		t.Run(string(mode), func(t *testing.T) {
			r := newRig(t)
			r.NeedsSandbox()
			addRule(r, rule.Allow, "Unsandboxed(touch *)")
			addRule(r, rule.Deny, "Bash(echo denied*)")
			addRule(r, rule.Ask, "Bash(echo asked*)")
			key := r.Write(r.Home+"/.ssh/id_rsa", "withheld")
			r.Write(".claude/commands/try.md", "---\nallowed-tools: Bash(*)\n---\n"+
				"!`touch made` !`cat "+key+"` !`echo denied` !`echo asked` !`echo $1`")
			r.Open(core.Options{Permissions: core.Preset(mode), Attendance: core.Attendance{Approvals: true}})
			r.Chat("/try denied")
			r.Equal(r.Exists("made"), false)
			r.Lacks(r.Told(), "withheld")
			r.Has(r.Told(), "[`touch made` did not succeed.", "[`echo denied` was not run: the user has forbidden",
				"[`echo asked` was not run: it would need approval", "[`echo $1` was not run")
		})
	}
}
