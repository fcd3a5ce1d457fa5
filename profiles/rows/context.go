package rows

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/compact"
	"github.com/deepseek/deepseek/core/feature/instructions"
	"github.com/deepseek/deepseek/core/feature/skill"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/feature/usercommand"
	"github.com/deepseek/deepseek/profiles/config"
)

func agentInstructions(b *builder, configure reader) error {
	homeDir := b.Home.Dir
	c := instructions.Config{Names: []string{"AGENTS.md", "CLAUDE.md"}, MaxBytes: 64 << 10, FileBytes: 1 << 20}
	local := []string{"AGENTS.local.md", "CLAUDE.local.md"}
	err := configure(keys{
		"dshHome": &homeDir, "maxBytes": &c.MaxBytes, "maxSourceBytes": &c.FileBytes,
		"instructionFileCandidates": &c.Names, "localInstructionFileCandidates": &local, "projectRootMarkers": config.Unused,
	})
	c.Global, c.Names = filepath.Join(b.path(homeDir), "AGENTS.md"), append(c.Names, local...)
	b.add(instructions.Feature(c))
	return err
}

func skillTool(b *builder, configure reader) error {
	b.skills.Tool, b.skills.DescriptionLength = true, 1024
	return configure(keys{"catalogDescriptionMaxLength": &b.skills.DescriptionLength})
}

// skillFolders adds to the folders of earlier rows, so that each plugin can bring its own.
func skillFolders(b *builder, configure reader) error {
	var dirs []string
	defaults, homeDir := true, b.Home.Dir
	agentsHome, bundled := sharedHome(), os.Getenv("DSH_BUNDLED_SKILL_DIR")
	err := configure(keys{"includeDefaultRoots": &defaults, "customSkillDirs": &dirs, "dshHome": &homeDir, "agentsHome": &agentsHome, "bundledSkillDir": &bundled}.
		Ignoring("providerName", "watch", "watchUsePolling", "watchStabilityThresholdMs", "watchPollIntervalMs", "watchMaxProjects", "watchFollowSymlinks"))
	if defaults {
		dirs = append(dirs, filepath.Join(homeDir, "skills"), filepath.Join(agentsHome, "skills"))
	}
	if bundled != "" {
		dirs = append(dirs, bundled)
	}
	c := &b.skills
	if c.Dirs == nil { // the first row
		c.Dirs = []string{}
		b.add(func(a *core.Agent) core.Parts { return skill.Feature(*c)(a) })
	}
	c.Project = c.Project || defaults
	for _, dir := range dirs {
		dir = b.path(dir)
		if !slices.Contains(c.Dirs, dir) {
			c.Dirs = append(c.Dirs, dir)
		}
	}
	return err
}

// sharedHome returns the folder that the user shares between agents of any make.
func sharedHome() string { return cmp.Or(os.Getenv("DSH_AGENTS_HOME"), "~/.agents") }

// ownFolders returns the user's folders with some name.
func (b *builder) ownFolders(name string) []string {
	return []string{b.Home.Path(name), filepath.Join(b.path(sharedHome()), name)}
}

func commandFiles(b *builder, configure reader) error {
	return adds(usercommand.Feature(b.ownFolders("commands")...))(b, configure)
}

func agentFiles(b *builder, configure reader) error {
	return adds(subagent.Named(b.Engine, b.ownFolders("agents")...))(b, configure)
}

func resultPruner(b *builder, configure reader) error {
	b.prune = compact.Clip{Over: 8192, Head: 4096, Tail: 1024}
	return configure(keys{"thresholdChars": &b.prune.Over, "headChars": &b.prune.Head, "tailChars": &b.prune.Tail})
}

func compaction(b *builder, configure reader) error {
	c := compact.DefaultConfig()
	c.Prune, c.Command = b.prune, b.present["command-compact"]
	err := configure(keys{
		"auto": &c.Auto, "thresholdRatio": share{&c.Threshold}, "retainRatio": share{&c.Retain}, "retainTokens": &c.RetainTokens, "maxTokens": &c.SummaryTokens,
	}.Ignoring("modelPolicies", "summarizationProvider", "summarizationModel", "compactionRetries", "maxOverflowRetries",
		"headroomTokens"))
	b.add(compact.Feature(c))
	return err
}

// A share is the target of a number above 0 and up to 1.
type share struct{ into *float64 }

func (s share) UnmarshalText(text []byte) error {
	if _, err := fmt.Sscan(string(text), s.into); err != nil || !(0 < *s.into && *s.into <= 1) {
		return fmt.Errorf("expected a number above 0 and up to 1, not %q", text)
	}
	return nil
}
