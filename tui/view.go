package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/plan"
	"github.com/deepseek/deepseek/tui/theme"
)

// View draws the live area, which is always shorter than the window.
func (m *model) View() tea.View {
	if m.leaving {
		return tea.NewView("")
	}
	controls := []string{""}
	var caret *tea.Cursor
	place := func(lines []string, cursor *tea.Cursor) {
		if cursor != nil {
			caret = cursor
			caret.Y += len(controls)
		}
		controls = append(controls, lines...)
	}
	if len(m.requests) > 0 {
		place(m.requests[0].View(m.width, m.answering))
	} else if m.busy() {
		place([]string{theme.Clip(theme.Faint.Render(fmt.Sprintf("Working %s · esc stops", time.Since(m.busySince).Truncate(time.Second))), m.width)}, nil)
	}
	if !m.answering {
		place(m.composer.View())
	}
	controls = append(controls, m.footer())

	lines := theme.Last(slices.Concat(m.live, controls), m.height-1)
	view := tea.NewView(strings.Join(lines, "\n"))
	if caret != nil {
		caret.Y = max(caret.Y+len(lines)-len(controls), 0)
		view.Cursor = caret
	}
	return view
}

// footer drops fields from the right when it is narrow, and the mode last.
func (m *model) footer() string {
	if m.quitArmed {
		return theme.Clip(theme.Warning.Render("ctrl+c again to exit"), m.width)
	}
	choice, model := m.agent.Model()
	permissions, _ := m.agent.Permissions()
	mode := string(permissions.Mode)
	if planning, ok := core.Find[*plan.Mode](m.agent); ok && planning.Active() {
		mode = "plan"
	}
	fields := []string{mode, strings.TrimSpace(choice.Model + " " + string(choice.Effort))}
	if used := m.transcript.Context; used > 0 {
		fields = append(fields, fmt.Sprintf("ctx %d%%", 100*used/model.ContextWindow))
	}
	fields = append(fields, m.transcript.Meter.Summary()...)
	for len(fields) > 1 && ansi.StringWidth(strings.Join(fields, " · ")) > m.width {
		fields = fields[:len(fields)-1]
	}
	return theme.Clip(theme.Faint.Render(strings.Join(fields, " · ")), m.width)
}

// farewell is what stays on the screen after the chat.
func (m *model) farewell(program string) string {
	lines := m.transcript.Take()
	if summary := m.transcript.Meter.Summary(); summary != nil {
		lines = append(lines, theme.Faint.Render(strings.Join(summary, " · ")))
	}
	if m.used && m.agent.LogPath() != "" {
		lines = append(lines, theme.Faint.Render(fmt.Sprintf("To continue: %s --resume %s", program, m.agent.ID())))
	}
	return strings.Join(append(lines, ""), "\n")
}
