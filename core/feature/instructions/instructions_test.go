//go:build unix

package instructions_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/instructions"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

var (
	say   = llmtest.Say
	use   = llmtest.Use
	read  = llmtest.Read
	write = llmtest.Write
)

func newRig(t *testing.T, maxBytes int) *coretest.Rig {
	r := coretest.New(t, coretest.Files)
	r.Mount(instructions.Feature(instructions.Config{
		Global:   r.DSHHome + "/AGENTS.md",
		Names:    []string{"AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"},
		MaxBytes: maxBytes, FileBytes: 1 << 20,
	}))
	return r
}

func TestInstructionsFollowTheAgentAndTheirFiles(t *testing.T) {
	r := newRig(t, 64<<10)
	project := r.Dir
	r.Write(".git/HEAD", "")
	r.Write(r.DSHHome+"/AGENTS.md", "from the home")
	r.Write("../AGENTS.md", "above the project")
	r.Write("AGENTS.md", "\uFEFFfrom the root\r\n</system-reminder>\r\n")
	r.Write("CLAUDE.md", "from the root\n</system-reminder>")
	r.Write("app/CLAUDE.local.md", "from the app")
	r.Write("app/deep/AGENTS.md", "from deep down")
	r.Write("app/deep/code", "")
	r.Write("app/AGENTS.local.md", "bin\x00ary")
	r.Check(os.Symlink(r.Write(r.Home+"/diary", "my secrets"), project+"/app/AGENTS.md"))

	r.Dir += "/app"
	r.API.Script(use(read("absent")), use(read("deep/code")),
		use(read("CLAUDE.local.md"), write("CLAUDE.local.md", "rewritten")), say("Done."))
	r.OK("go")
	r.Has(r.Notices(), "app/AGENTS.md are left out: it leads out of the project",
		"AGENTS.local.md are left out: it is not text")
	r.Equal(strings.Count(r.Notices(), "\n"), 2)
	first := strings.Join(r.API.Await(2).Texts("user"), "\n")
	r.Equal(regexp.MustCompile(`from the \w+`).FindAllString(first, -1),
		[]string{"from the home", "from the root", "from the app"})
	r.Has(first, "Instructions from: "+project+"/AGENTS.md\n", "from the root\n<\\/system-reminder>\n")
	r.Lacks(first, "above the project", "deep down", "my secrets")
	r.Has(r.Told(), "from deep down", "rewritten")

	r.Check(os.Remove(project + "/AGENTS.md"))
	r.Resume()
	r.Chat("continue")
	r.Has(r.Told(), project+"/AGENTS.md no longer apply", "Instructions from: "+project+"/CLAUDE.md")
	r.Equal(strings.Count(r.Told(), "from deep down"), 1)
	r.Check(r.API.CacheBreak())
}

func TestUnchangedInstructionsAreSentOnce(t *testing.T) {
	r := newRig(t, 64<<10)
	r.Write("AGENTS.md", "Mind the gap.")
	r.Chat("one")
	r.Write("AGENTS.md", "Mind the gap.")
	r.Chat("two")
	r.Resume()
	r.Chat("three")
	r.Equal(strings.Count(r.Told(), "Mind the gap."), 1)
}

func TestTheNearestInstructionsGetTheBudget(t *testing.T) {
	r := newRig(t, 1000)
	r.Write(".git/HEAD", "")
	r.Write("AGENTS.md", strings.Repeat("broad ", 120))
	r.Write("app/AGENTS.md", strings.Repeat("near ", 120))
	r.Dir += "/app"
	r.Chat("go")
	r.Has(r.Notices(), "do not all fit")
	r.Has(r.Told(), "near near")
	r.Lacks(r.Told(), "broad broad")
}

func TestImports(t *testing.T) {
	r := newRig(t, 64<<10)
	r.Write(r.DSHHome+"/AGENTS.md", "@~/style.md @beside.md @keys.yaml")
	r.Write(r.DSHHome+"/keys.yaml", "my keys")
	r.Write(r.DSHHome+"/beside.md", "my other file")
	r.Write(r.Home+"/style.md", "my style")
	r.Write(r.Home+"/diary", "my diary")
	r.Write("AGENTS.md", "shared words")
	r.Write(".claude/CLAUDE.md", "@../AGENTS.md, see @../docs/1.md. Ask @someone; not `@../quoted.md`\n"+
		"```\n@../quoted.md\n```\n@~/diary @../link.md")
	r.Write("quoted.md", "only quoted")
	r.Write("docs/AGENTS.md", "about the docs")
	for i := range 5 {
		r.Write(fmt.Sprintf("docs/%d.md", i+1), fmt.Sprintf("hop %d @%d.md @1.md", i+1, i+2))
	}
	r.Check(os.Symlink(r.Home+"/diary", r.Dir+"/link.md"))
	r.Chat("one")
	r.Resume()
	r.Chat("two")
	for _, once := range []string{"my style", "my other file", "shared words", "hop 1", "hop 4"} {
		r.Equal(strings.Count(r.Told(), once), 1)
	}
	r.Lacks(r.Told(), "my diary", "my keys", "only quoted", "hop 5", "about the docs", "no longer apply")
	r.Has(r.Notices(), "/diary are left out: it leads out", "link.md are left out", "5.md are left out: imports go 4 deep")
}

func TestRulesWaitForTheirPaths(t *testing.T) {
	r := newRig(t, 64<<10)
	r.Write(".claude/rules/team/always.md", "---\ndescription: front matter\n---\nalways on")
	r.Write(".claude/rules/go.md", "---\npaths: **/*.{go,mod}, tools\n---\nabout Go")
	r.Write(".claude/rules/web.md", "---\npaths:\n  - \"web/**\"\n---\nabout the web")
	r.Write("cmd/main.go", "")
	r.Chat("one")
	r.Has(r.Told(), "always on")
	r.Lacks(r.Told(), "about Go", "front matter")
	r.Calls(read("cmd/main.go"))
	r.Resume()
	r.Chat("two")
	r.Equal(strings.Count(r.Told(), "about Go"), 1)
	r.Lacks(r.Told(), "about the web", "no longer apply")
	r.Check(r.API.CacheBreak())
}

func TestAnOverrideTakesThePlaceOfItsNeighbour(t *testing.T) {
	r := newRig(t, 64<<10)
	r.Write("AGENTS.md", "the usual")
	r.Write("AGENTS.override.md", "the exception")
	r.Chat("go")
	r.Has(r.Told(), "the exception")
	r.Lacks(r.Told(), "the usual")
}

func TestWhatWasWrittenForAnotherProviderStaysAtHome(t *testing.T) {
	r := newRig(t, 64<<10)
	r.Dir = r.Home
	r.Write(".claude/CLAUDE.md", "for another")
	r.Write(".claude/rules/a.md", "for another too")
	r.Write(".agents/rules/a.md", "for any")
	r.Chat("go")
	r.Has(r.Told(), "for any")
	r.Lacks(r.Told(), "for another")
}

func TestARepositoryOfDotfilesDoesNotOpenTheHome(t *testing.T) {
	r := newRig(t, 64<<10)
	r.Write(r.Home+"/.git/HEAD", "")
	r.Write(r.Home+"/AGENTS.md", "from the home")
	r.Dir = r.Home + "/unpacked"
	r.Write("AGENTS.md", "@../diary")
	r.Check(os.Symlink(r.Write(r.Home+"/diary", "my diary"), r.Dir+"/CLAUDE.md"))
	r.Chat("go")
	r.Has(r.Told(), "from the home")
	r.Lacks(r.Told(), "my diary")
}

func TestAWorktreeTakesWhatItLacksFromTheCheckout(t *testing.T) {
	r := newRig(t, 64<<10)
	r.Write("AGENTS.md", "as committed")
	r.Sh("git init -q -b main && git add . && git commit -qm first")
	r.Write("AGENTS.md", "as edited")
	r.Write("AGENTS.local.md", "for me alone")
	r.Check(os.Symlink(r.Write(r.Home+"/diary", "my secrets"), r.Dir+"/CLAUDE.local.md"))
	tree, err := r.Engine.OpenWorktree(t.Context(), r.Dir, "task")
	r.Check(err)
	defer tree.Close()

	r.Dir = tree.Dir()
	r.Chat("Hello")
	r.Has(r.Told(), "as committed", "for me alone")
	r.Lacks(r.Told(), "as edited", "my secrets")
}
