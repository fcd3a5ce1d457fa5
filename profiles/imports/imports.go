// Package imports copies what the user has set up for Claude Code and Codex into our home.
// It changes none of their files, and replaces none of ours.
package imports

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/profiles/home"
	"github.com/deepseek/deepseek/profiles/project"
)

// Folder is where, in our home, the hooks and rules of each program are kept.
const Folder = "imported"

// A Plan is what an import would do. Making one writes nothing.
type Plan struct {
	Steps   []Step
	Present int      // things that are here already
	LeftOut []string // each thing that it would not bring, and why

	home    *home.Home
	reader  project.Reader
	planned map[string]bool // the paths and servers that steps will create
}

// A Step brings one thing.
type Step struct {
	What    string
	Details []string // exactly what it would run or allow
	do      func() error
}

func claudeHome(own *home.Home) string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(own.User, ".claude"))
}

func claudeState(own *home.Home) string {
	return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), own.User), ".claude.json")
}

func codexHome(own *home.Home) string {
	return cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(own.User, ".codex"))
}

// Survey returns the plan for a home.
func Survey(own *home.Home) (*Plan, error) {
	if own.User == "" {
		return nil, errors.New("there is no home directory to import from; set HOME")
	}
	p := &Plan{home: own, reader: project.Reader{Home: own, IsKey: func(string) bool { return false }}}
	p.planned = map[string]bool{}

	claude := claudeHome(own)
	p.instructions("claude-code.md", filepath.Join(claude, "CLAUDE.md"))
	for _, folder := range []string{"rules", "commands", "agents"} {
		p.markdown(filepath.Join(claude, folder), folder)
	}
	p.skills(filepath.Join(claude, "skills"), "")
	p.settings("claude-code.json", p.read(filepath.Join(claude, "settings.json")))
	p.claudeServers(claudeState(own))
	for _, folder := range []string{"plugins", "output-styles"} {
		if entries, _ := os.ReadDir(filepath.Join(claude, folder)); len(entries) > 0 {
			p.leave(filepath.Join(claude, folder), "only Claude Code can use those")
		}
	}

	codex := codexHome(own)
	p.instructions("codex.md", filepath.Join(codex, "AGENTS.override.md"), filepath.Join(codex, "AGENTS.md"))
	p.markdown(filepath.Join(codex, "prompts"), "commands")
	p.skills(filepath.Join(codex, "skills"), "")
	p.codexAgents(filepath.Join(codex, "agents"))
	p.settings("codex.json", p.read(filepath.Join(codex, "config.toml"), filepath.Join(codex, "hooks.json")))
	p.settings("codex-rules.json", p.read(project.Matching(filepath.Join(codex, "rules"), "*.rules")...))
	return p, nil
}

// Apply takes each step, and goes on past one that fails.
func (p *Plan) Apply() error {
	failures := []error{os.MkdirAll(p.home.Path(Folder), 0o700)}
	for _, step := range p.Steps {
		if err := step.do(); err != nil {
			failures = append(failures, fmt.Errorf("cannot bring %s: %w", step.What, err))
		}
	}
	return errors.Join(failures...)
}

// Offer reports whether there may be something to import, and does so only once for a home.
func Offer(own *home.Home) bool {
	if own.User == "" || exists(own.Path(Folder)) || !exists(claudeHome(own)) && !exists(codexHome(own)) {
		return false
	}
	return os.MkdirAll(own.Path(Folder), 0o700) == nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// short writes a path from the user's home.
func (p *Plan) short(path string) string {
	if fspath.Within(path, p.home.User) {
		return "~/" + fspath.Relative(p.home.User, path)
	}
	return path
}

func (p *Plan) leave(path string, why any) {
	p.LeftOut = append(p.LeftOut, fmt.Sprintf("%s: %v", p.short(path), why))
}
