//go:build unix

package imports_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/profiles/home"
	"github.com/deepseek/deepseek/profiles/imports"
	"github.com/deepseek/deepseek/profiles/project"
)

func TestMain(m *testing.M) {
	_ = os.Unsetenv("CLAUDE_CONFIG_DIR")
	_ = os.Unsetenv("CODEX_HOME")
	coretest.Main(m)
}

// A user has a home with these files.
type user struct {
	*coretest.Rig
	own *home.Home
}

func newUser(t *testing.T, files map[string]string) user {
	r := coretest.New(t)
	for name, content := range files {
		r.Write(filepath.Join(r.Home, name), content)
	}
	return user{r, home.At(filepath.Join(r.Home, ".dsh"), r.Home)}
}

func (u user) bring() *imports.Plan {
	u.Helper()
	plan, err := imports.Survey(u.own)
	u.Check(err)
	u.Check(plan.Apply())
	return plan
}

func (u user) ours(name string) string { return u.Read(u.own.Path(name)) }

// inForce lists the hooks and rules that a later run would load.
func (u user) inForce() string {
	u.Helper()
	files, err := imports.Load(project.Reader{Home: u.own})
	u.Check(err)
	var lines []string
	for _, f := range files {
		lines = append(lines, fmt.Sprint(f.Rules, f.Grant.Lines))
	}
	return strings.Join(lines, "\n")
}

func TestEachKindIsBroughtOnce(t *testing.T) {
	u := newUser(t, map[string]string{
		".claude/CLAUDE.md":              "Be brief. @style.md",
		".claude/style.md":               "Tabs.",
		".claude/commands/git/sync.md":   "Sync.",
		".claude/agents/reviewer.md":     "Review.",
		".claude/skills/ops/go/SKILL.md": "Ship.",
		".claude/skills/ops/go/run.sh":   "true",
		".claude/settings.json": `{"env": {"ANTHROPIC_AUTH_TOKEN": "hunter2", "MODE": "strict"},
			"permissions": {"deny": ["Bash(rm *)"], "allow": ["WebFetch"]},
			"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}`,
		".claude.json":               `{"oauthAccount": "hunter2", "mcpServers": {"docs": {"command": "docs"}}}`,
		".codex/AGENTS.md":           "Be kind.",
		".codex/prompts/fix.md":      "Fix.",
		".codex/agents/scout.toml":   "name = 'scout'\ndescription = 'Looks'\nsandbox_mode = 'read-only'\ndeveloper_instructions = 'Look.'",
		".codex/config.toml":         "[mcp_servers.db]\ncommand = 'db'\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'inline'",
		".codex/hooks.json":          coretest.HooksFile("Stop", "", "beside"),
		".codex/rules/default.rules": `prefix_rule(pattern=["git", "push"], decision="forbidden")`,
	})
	const theirs = "cd ~; find .claude .claude.json .codex -type f | sort | xargs cksum"
	fingerprint := strings.Replace(theirs, "~", u.Home, 1)
	u.Sh("chmod +x " + u.Home + "/.claude/skills/ops/go/run.sh")
	before := u.Sh(fingerprint)

	first := u.bring()
	u.Equal(u.ours("rules/claude-code.md"), "Be brief. @~/.claude/style.md")
	u.Equal(u.ours("rules/codex.md")+u.ours("commands/git/sync.md")+u.ours("commands/fix.md")+u.ours("agents/reviewer.md"),
		"Be kind.Sync.Fix.Review.")
	u.Has(u.ours("agents/scout.md"), "permissionMode: plan", "---\nLook.")
	u.Sh("test -x " + u.own.Path("skills/ops/go/run.sh"))
	u.Has(u.ours("mcp.json"), `"docs"`, `"db"`)
	u.Has(u.inForce(), "deny rule Bash(rm *)", "allow WebFetch", "Stop: say done", "MODE=strict",
		"Stop: inline", "Stop: beside", "deny rule Bash(git push *)")
	u.Lacks(u.Sh("find "+u.own.Dir+" -type f | xargs cat"), "hunter2")

	second := u.bring()
	u.Equal([]int{len(second.Steps), second.Present}, []int{0, len(first.Steps)})
	u.Equal(u.Sh(fingerprint), before)
}

func TestWhatIsNotBroughtIsNamed(t *testing.T) {
	u := newUser(t, map[string]string{
		".dsh/commands/fix.md":     "Mine.",
		".dsh/mcp.json":            `{"mcpServers": {"docs": {"command": "mine"}}}`,
		".claude/commands/fix.md":  "Theirs.",
		".claude/commands/ship.md": "First.",
		".codex/prompts/ship.md":   "Second.",
		".claude/settings.json":    `{"apiKeyHelper": "key.sh", "permissions": {"deny": ["Read(/etc/**)"]}}`,
		".claude.json":             `{"mcpServers": {"docs": {"command": "x"}}, "projects": {"/p": {"mcpServers": {"local": {}}}}}`,
		".codex/config.toml":       "model = ",
	})
	u.Has(strings.Join(u.bring().LeftOut, "\n"),
		"you have a different ~/.dsh/commands/fix.md", "~/.codex/prompts/ship.md: another by that name", "apiKeyHelper",
		"write //etc/**", "the server docs: you have a different one", "the server local: it is for /p alone",
		"line 1 is not valid TOML")
	u.Equal(u.ours("commands/fix.md")+u.ours("commands/ship.md"), "Mine.First.")
	u.Has(u.ours("mcp.json"), "mine")
}

func TestADamagedImportStopsTheProgram(t *testing.T) {
	for content, want := range map[string]string{`{"hooks": `: "not valid JSON", `{"version": 2}`: "later release"} {
		t.Run(want, func(t *testing.T) {
			u := newUser(t, map[string]string{".dsh/imported/codex.json": content})
			_, err := imports.Load(project.Reader{Home: u.own})
			u.Has(fmt.Sprint(err), want)
		})
	}
}

func TestTheOfferIsMadeOnce(t *testing.T) {
	u := newUser(t, nil)
	u.Equal(imports.Offer(u.own), false)
	u.Write(u.Home+"/.codex/AGENTS.md", "Be kind.")
	u.Equal([]bool{imports.Offer(u.own), imports.Offer(u.own)}, []bool{true, false})
}
