//go:build unix

package promptfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/instructions"
	"github.com/deepseek/deepseek/core/feature/skill"
	"github.com/deepseek/deepseek/core/feature/subagent"
)

func TestMain(m *testing.M) { coretest.Main(m) }

// BenchmarkDiscovery times what a first request waits for, with so many each of rules, skills and named agents.
// Commands are not looked for until one is wanted.
func BenchmarkDiscovery(b *testing.B) {
	for _, n := range []int{0, 5, 50} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := coretest.New(b)
			r.Write(".git/HEAD", "")
			r.Write("AGENTS.md", "Be brief.")
			for i := range n {
				content := fmt.Sprintf("---\nname: n%d\ndescription: Use it often.\n---\n%d", i, i)
				content += strings.Repeat("Some words of advice.\n", 100)
				for _, path := range []string{"rules/n%d.md", "skills/n%d/SKILL.md", "agents/n%d.md"} {
					r.Write(".claude/"+fmt.Sprintf(path, i), content)
				}
			}
			var agent *core.Agent
			r.Mount(func(a *core.Agent) core.Parts {
				agent = a
				return core.Parts{}
			})
			r.Restart()
			features := []core.Feature{
				instructions.Feature(instructions.Config{
					Global: r.DSHHome + "/AGENTS.md", MaxBytes: 1 << 20, FileBytes: 1 << 20,
					Names: []string{"AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"},
				}),
				skill.Feature(skill.Config{Project: true, Dirs: []string{r.DSHHome + "/skills", r.Home + "/.agents/skills"}}),
				subagent.Named(r.Engine, r.DSHHome+"/agents", r.Home+"/.agents/agents"),
			}
			for b.Loop() {
				found := 0
				for _, feature := range features {
					found += len(feature(agent).Handle.(core.PromptSource).PromptFiles())
				}
				if found != 1+3*n {
					b.Fatalf("found %d files", found)
				}
			}
		})
	}
}
