//go:build unix

package instructions_test

import (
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
	r.Has(r.Notices(), "app/AGENTS.md are left out: it is a link that leads out",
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
