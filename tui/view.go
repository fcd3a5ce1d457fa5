package tui

import (
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// keysDraft, as the whole of a draft, shows the keys.
const keysDraft = "?"

// view draws the pager, or else the live area.
func (c *chat) view() (view tea.View) {
	if c.pager != nil {
		var alert string
		if c.dialogs.Showing() {
			alert = waiting.String()
		}
		view.Content, view.Cursor = c.pager.View(alert)
		view.AltScreen = true
	} else {
		view.Content, view.Cursor = c.liveArea()
	}
	view.ReportFocus = true
	folder := text.Printable(text.Brief(filepath.Base(c.session.Dir()), 60))
	view.WindowTitle = strings.TrimPrefix(c.attention.phase.String()+" · ", " · ") + folder + " · " + c.opts.Program
	return view
}

// liveArea is always shorter than the window.
func (c *chat) liveArea() (content string, caret *tea.Cursor) {
	controls := []string{""}
	place := func(lines []string, cursor *tea.Cursor) {
		if cursor != nil {
			caret = cursor
			caret.Y += len(controls)
		}
		controls = append(controls, lines...)
	}
	if c.dialogs.Showing() {
		place(c.dialogs.View())
	} else if c.activity.working() {
		working := c.activity.view(c.opts.Preferences.Animation, c.transcript.Commanding())
		place([]string{theme.Clip(working, c.width), ""}, nil)
	}
	switch {
	case c.dialogs.Answering():
	case c.picker != nil:
		place(c.picker.View(c.width, c.height-len(controls)-2))
	default:
		c.composer.Placeholder = c.placeholder()
		place(c.composer.View())
		if c.composer.Folded() == keysDraft {
			place(theme.Columns(c.bindings.help(), c.width), nil)
		}
	}
	controls = append(controls, c.footer())

	lines := theme.Last(slices.Concat(c.live, controls), c.height-1)
	if caret != nil {
		caret.Y = max(min(caret.Y+len(lines)-len(controls), len(lines)-1), 0)
	}
	return strings.Join(lines, "\n"), caret
}

// placeholder says what a message would do now.
func (c *chat) placeholder() string {
	switch {
	case c.activity.busy():
		return locale.Say("Steer the work, or {tab} to queue a message")
	case c.used:
		return locale.Say("Ask anything")
	}
	return locale.Say("Ask anything, or try \"explain this project\"")
}

// farewell is what stays on the screen after the chat.
func (c *chat) farewell() []string {
	var lines []string
	spent := c.session.Snapshot().Spending.Session
	if summary := spent.Summary(locale.Say("cache")); summary != nil {
		lines = append(lines, theme.Muted.Render(strings.Join(summary, " · ")))
	}
	if c.stored() && (c.next == nil || !c.next.discard && c.next.Resume != c.session.ID()) {
		lines = append(lines, theme.Muted.Render(locale.Say("To continue: %s --resume %s", c.opts.Program, c.session.ID())))
	}
	if lines != nil {
		lines = slices.Insert(lines, 0, "")
	}
	return append(c.transcript.Take(), lines...)
}
