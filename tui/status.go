package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/git"
	"github.com/deepseek/deepseek/core/instructions"
	"github.com/deepseek/deepseek/core/plan"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

func (m *model) status(string) tea.Cmd {
	choice, model := m.agent.Model()
	meter, endpoint := m.transcript.Meter, m.endpoint(m.agent)
	var loaded []string
	if loader, ok := core.Find[*instructions.Loader](m.agent); ok {
		for _, path := range loader.Loaded() {
			loaded = append(loaded, theme.Path(path))
		}
	}
	pairs := [][2]string{
		{locale.Say("Session"), m.agent.ID()},
		{locale.Say("Title"), m.agent.State().Title},
		{locale.Say("Directory"), m.place()},
		{locale.Say("Model"), m.modelName() + " · " + endpoint.Origin()},
		{locale.Say("Mode"), m.mode()},
		{locale.Say("Sandbox"), m.confinement()},
		{locale.Say("Context"), locale.Say("%d of %d tokens", m.transcript.Context, model.ContextWindow)},
		{locale.Say("Used"), strings.Join(append([]string{locale.Say("%d tokens in, %d out", meter.Usage.Prompt(), meter.Usage.Output)}, m.spending()...), " · ")},
		{locale.Say("Instructions"), strings.Join(loaded, "\n")},
	}
	show := func() {
		m.transcript.Note(theme.Table(slices.DeleteFunc(pairs, func(pair [2]string) bool { return pair[1] == "" }), m.width)...)
	}
	if !strings.HasPrefix(choice.Provider, "deepseek") {
		show()
		return nil
	}
	return m.activity.errand(m.agent.Context(), func(ctx context.Context) then {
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

func (m *model) modelName() string {
	choice, _ := m.agent.Model()
	return strings.TrimSpace(choice.Model + " " + string(choice.Effort))
}

func (m *model) mode() string {
	permissions, _ := m.agent.Permissions()
	name := plan.ModeName(permissions.Mode, plan.On(m.agent))
	if permissions.Network && name != plan.Name {
		name += "+network"
	}
	return name
}

// confinement names the sandbox's rung, and lists what it cannot enforce.
func (m *model) confinement() string {
	_, policy := m.agent.Permissions()
	if !policy.Confined() {
		return ""
	}
	enforced, err := m.agent.Scope(policy).Enforcement()
	if err != nil {
		return locale.Say("None here, so every command asks; see %s doctor", m.Program)
	}
	lines := []string{string(enforced.Rung)}
	for _, gap := range enforced.Gaps {
		lines = append(lines, "! "+gap.What)
	}
	return strings.Join(lines, "\n")
}

func (m *model) spending() []string {
	fields := m.transcript.Meter.Summary()
	for i, field := range fields {
		if rate, ok := strings.CutPrefix(field, "cache "); ok {
			fields[i] = locale.Say("cache %s", rate)
		}
	}
	return fields
}

// place returns the directory, and its Git branch.
func (m *model) place() string {
	dir := m.agent.Dir()
	if branch := git.Branch(dir); branch != "" {
		return theme.Path(dir) + " (" + branch + ")"
	}
	return theme.Path(dir)
}
