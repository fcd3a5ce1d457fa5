package tui

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/git"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// whale is the mark beside the header.
var whale = [...]string{
	"  ▀▄▀    ▄ ▄  ",
	"▄█▀████▄  █   ",
	"▀█████████▀   ",
}

// header opens a session: what is running, where, and how to begin.
func (c *chat) header() []string {
	const roomForMark = 60
	has := append([]string{c.place.String()}, loaded(c.session.Loaded())...)
	lines := []string{
		theme.Dotted(
			theme.Strong.Render(c.opts.Program)+" "+theme.Muted.Render(c.opts.Version),
			theme.Muted.Render(c.settingsNow().Model.Model)),
		theme.Muted.Render(strings.Join(has, " · ")),
		theme.Dotted(theme.Faint.Render(locale.Say("/ for commands")), theme.Faint.Render(locale.Say("? for keys"))),
	}
	if c.width < roomForMark {
		return lines
	}
	for i, line := range lines {
		lines[i] = theme.Clip(theme.Accent.Render(whale[i])+line, c.width)
	}
	return lines
}

// loaded names the instructions that a session has, and counts its skills and servers.
func loaded(files core.PromptFiles, servers []core.ServerState) (parts []string) {
	skills := 0
	for _, file := range files {
		switch name := filepath.Base(file.Path); {
		case file.LeftOut != "":
		case file.Kind == core.SkillFile:
			skills++
		case file.Kind == core.InstructionFile && !slices.Contains(parts, name):
			parts = append(parts, name)
		}
	}
	if len(parts) > 2 {
		parts = []string{locale.Say("%d instruction files", len(parts))}
	}
	count := func(n int, one, many string) {
		switch {
		case n == 1:
			parts = append(parts, one)
		case n > 1:
			parts = append(parts, many)
		}
	}
	inUse := len(slices.DeleteFunc(servers, func(server core.ServerState) bool { return server.LeftOut != "" }))
	count(skills, locale.Say("1 skill"), locale.Say("%d skills", skills))
	count(inUse, locale.Say("1 MCP server"), locale.Say("%d MCP servers", inUse))
	return parts
}

// A place is a directory, and the branch that is checked out there.
type place struct{ dir, branch string }

func placeOf(dir string) place { return place{theme.Path(dir), git.Branch(dir)} }

func (p place) String() string {
	if p.branch == "" {
		return p.dir
	}
	return p.dir + " (" + p.branch + ")"
}
