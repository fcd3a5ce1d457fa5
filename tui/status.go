package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/git"
	"github.com/deepseek/deepseek/core/feature/instructions"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

func (c *chat) status(string) tea.Cmd {
	choice, model := c.agent.Model()
	meter, endpoint := c.transcript.Meter, c.endpoint(c.agent)
	var loaded []string
	if loader, ok := core.Find[*instructions.Loader](c.agent); ok {
		for _, path := range loader.Loaded() {
			loaded = append(loaded, theme.Path(path))
		}
	}
	pairs := [][2]string{
		{locale.Say("Session"), c.agent.ID()},
		{locale.Say("Title"), c.agent.State().Title},
		{locale.Say("Directory"), c.place()},
		{locale.Say("Model"), c.modelName() + " · " + endpoint.Origin()},
		{locale.Say("Mode"), c.mode()},
		{locale.Say("Sandbox"), c.confinement()},
		{locale.Say("Context"), locale.Say("%d of %d tokens", c.transcript.Meter.Context, model.ContextWindow)},
		{locale.Say("Used"), strings.Join(append([]string{locale.Say("%d tokens in, %d out", meter.Usage.Prompt(), meter.Usage.Output)}, c.spending()...), " · ")},
		{locale.Say("Instructions"), strings.Join(loaded, "\n")},
	}
	show := func() {
		c.transcript.Note(theme.Table(slices.DeleteFunc(pairs, func(pair [2]string) bool { return pair[1] == "" }), c.width)...)
	}
	if !strings.HasPrefix(choice.Provider, "deepseek") {
		show()
		return nil
	}
	return c.activity.errand(c.agent.Context(), func(ctx context.Context) then {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		balance, _ := endpoint.Balance(ctx) // A proxy has none to tell.
		pairs = append(pairs, [2]string{locale.Say("Balance"), balance})
		return func() tea.Cmd {
			show()
			return nil
		}
	})
}

// confinement names the sandbox's rung, and lists what it cannot enforce.
func (c *chat) confinement() string {
	_, policy := c.agent.Permissions()
	if !policy.Confined() {
		return ""
	}
	enforced, err := c.agent.Scope(policy).Enforcement()
	if err != nil {
		return locale.Say("None here, so every command asks; see %s doctor", c.opts.Program)
	}
	lines := []string{string(enforced.Rung)}
	for _, gap := range enforced.Gaps {
		lines = append(lines, "! "+gap.What)
	}
	return strings.Join(lines, "\n")
}

// place returns the directory, and its Git branch.
func (c *chat) place() string {
	dir := c.agent.Dir()
	if branch := git.Branch(dir); branch != "" {
		return theme.Path(dir) + " (" + branch + ")"
	}
	return theme.Path(dir)
}
