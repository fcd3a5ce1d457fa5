package tui

import (
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// keysDraft, as the whole of a draft, shows the keys.
const keysDraft = "?"

// view draws the pager, or else the live area.
func (m *model) view() (view tea.View) {
	if m.pager != nil {
		var alert string
		if m.dialogs.Showing() {
			alert = waiting.String()
		}
		view.Content, view.Cursor = m.pager.View(alert)
		view.AltScreen = true
	} else {
		view.Content, view.Cursor = m.liveArea()
	}
	view.ReportFocus = true
	view.WindowTitle = strings.TrimPrefix(m.attention.phase.String()+" · ", " · ") + text.Printable(text.Brief(filepath.Base(m.agent.Dir()), 60)) + " · " + m.Program
	return view
}

// liveArea is always shorter than the window.
func (m *model) liveArea() (content string, caret *tea.Cursor) {
	controls := []string{""}
	place := func(lines []string, cursor *tea.Cursor) {
		if cursor != nil {
			caret = cursor
			caret.Y += len(controls)
		}
		controls = append(controls, lines...)
	}
	if m.dialogs.Showing() {
		place(m.dialogs.View())
	} else if m.activity.working() {
		place([]string{theme.Clip(theme.Faint.Render(m.activity.view(m.Preferences.Animation)), m.width)}, nil)
	}
	switch {
	case m.dialogs.Answering():
	case m.picker != nil:
		place(m.picker.View(m.width, m.height-len(controls)-2))
	default:
		place(m.composer.View())
		if m.composer.Folded() == keysDraft {
			place(theme.Columns(m.bindings.help(), m.width), nil)
		}
	}
	controls = append(controls, m.footer())

	lines := theme.Last(slices.Concat(m.live, controls), m.height-1)
	if caret != nil {
		caret.Y = max(min(caret.Y+len(lines)-len(controls), len(lines)-1), 0)
	}
	return strings.Join(lines, "\n"), caret
}

func (m *model) header() string {
	return theme.Strong.Render(m.Program) + theme.Faint.Render(" "+m.Version+" · "+m.place()+" · "+locale.Say("? for keys"))
}

// nextKey warns of what one more key would do, if that is out of the ordinary.
func (m *model) nextKey() string {
	switch {
	case m.armed == "ctrl+c":
		return locale.Say("{ctrl+c} again to exit")
	case m.armed == "esc":
		return locale.Say("{esc} again to rewind")
	case strings.HasPrefix(m.composer.Folded(), composer.ShellMark) && !m.dialogs.Answering() && m.picker == nil:
		return locale.Say("{enter} runs this in your shell, outside the sandbox")
	}
	return ""
}

// footer drops fields when it is narrow: the model first, and the mode last.
func (m *model) footer() string {
	if warning := m.nextKey(); warning != "" {
		return theme.Clip(theme.Warning.Render(warning), m.width)
	}
	fields := []string{m.modelName()}
	if _, model := m.agent.Model(); m.transcript.Context > 0 {
		fields = append(fields, locale.Say("ctx %d%%", 100*m.transcript.Context/model.ContextWindow))
	}
	fields = append(fields, m.spending()...)
	if n := len(m.agent.Background()); n > 0 && !m.activity.busy() {
		fields = append(fields, locale.Say("%d in the background", n))
	}
	mode, rest := m.mode(), func() string { return strings.Join(append([]string{""}, fields...), " · ") }
	for len(fields) > 0 && ansi.StringWidth(mode+rest()) > m.width {
		fields = fields[1:]
	}
	style := theme.Faint
	if strings.HasPrefix(mode, string(sandbox.FullAccess)) {
		style = theme.Warning
	} else if !strings.HasPrefix(mode, string(sandbox.WorkspaceWrite)) {
		style = theme.Accent
	}
	return theme.Clip(style.Render(mode)+theme.Faint.Render(rest()), m.width)
}

// farewell is what stays on the screen after the chat.
func (m *model) farewell() []string {
	var lines []string
	if summary := m.spending(); summary != nil {
		lines = append(lines, theme.Faint.Render(strings.Join(summary, " · ")))
	}
	if m.stored() && (m.next == nil || !m.next.discard && m.next.resume != m.agent.ID()) {
		lines = append(lines, theme.Faint.Render(locale.Say("To continue: %s --resume %s", m.Program, m.agent.ID())))
	}
	if lines != nil {
		lines = slices.Insert(lines, 0, "")
	}
	return append(m.transcript.Take(), lines...)
}
