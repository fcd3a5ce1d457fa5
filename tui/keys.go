package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/pager"
)

// key gives a key to whatever is in front. Lists and dialogs have keys of their own, which no binding moves.
func (c *chat) key(key tea.KeyPressMsg) tea.Cmd {
	key = c.composer.AsPressed(key)
	switch name := c.bindings.translate(key).Keystroke(); {
	case name == "ctrl+z":
		return tea.Suspend
	case name == "ctrl+l":
		return tea.ClearScreen
	case c.pager != nil:
		c.dialogs.Blur()
		if name == "ctrl+o" || !c.watchKey(key.Keystroke()) && c.pager.Key(key) {
			c.closePager()
		}
	case name == "ctrl+o":
		c.pager = pager.New(c.width, c.height, pager.Tab{Title: locale.Say("Transcript"), Document: c.transcript})
	case name == "ctrl+g" && c.proposing():
		return c.editPlan()
	case c.dialogs.Answering() && name != "ctrl+c": // That stops the turn, or the model could ask for ever.
		cmd, drafted := c.dialogs.Key(key)
		for _, key := range drafted {
			cmd = tea.Batch(cmd, c.draftKey(key))
		}
		return cmd
	case c.picker != nil:
		c.dialogs.Blur()
		choose, closed := c.picker.Key(key)
		if closed {
			c.picker = nil
		}
		if choose != nil {
			return choose()
		}
	default:
		c.session.Warm()
		return c.draftKey(key)
	}
	return nil
}

// draftKey handles a key while the composer has the caret.
func (c *chat) draftKey(key tea.KeyPressMsg) tea.Cmd {
	if key.Keystroke() == "esc" && c.composer.Folded() == keysDraft {
		c.composer.Clear()
		return nil
	}
	claimed, pressed := c.composer.Claims(key), key.Keystroke()
	if !claimed {
		key = c.bindings.translate(key)
	}
	name, empty := key.Keystroke(), c.composer.Empty()
	again := c.armed == name
	c.armed = ""
	c.dialogs.Blur()
	switch {
	case claimed:
		return c.composer.Update(key)
	case name == "enter":
		return c.submit(event.NextStep)
	case name == "tab" && c.dialogs.Showing():
		c.dialogs.Focus()
	case name == "tab" && c.activity.busy():
		return c.submit(event.NextTurn)
	case name == "ctrl+b" && (empty || pressed != name): // In a draft, Ctrl+B itself moves the caret.
		return c.fail(c.session.Detach())
	case name == "shift+tab":
		c.cycleMode()
	case name == "alt+m":
		return c.chooseModel()
	case name == "up" && empty && c.takeBack():
	case name == "ctrl+c" && !empty:
		c.composer.Take()
	case name == "ctrl+c" && again, name == "ctrl+d" && empty && !c.activity.stoppable():
		c.ended = true
	case name == "ctrl+c" && c.activity.stoppable():
		c.interrupt(nil)
	case name == "esc" && c.activity.working():
		c.interrupt(c.session.Snapshot().Waiting.Steering)
	case name == "esc" && again:
		return c.rewind()
	case name == "ctrl+c", name == "esc" && empty && c.used:
		c.armed = name
	default:
		return c.composer.Update(key)
	}
	return nil
}

// paste never answers a dialog.
func (c *chat) paste(msg tea.PasteMsg) tea.Cmd {
	c.armed = ""
	if c.pager != nil && c.pager.Paste(msg.Content) || c.dialogs.Paste(msg.Content) {
		return nil
	}
	c.dialogs.Blur()
	if c.picker != nil {
		c.picker.Paste(msg.Content)
		return nil
	}
	return c.composer.Update(msg)
}

// cycleMode goes to the next mode in the session's list, and never to full access.
func (c *chat) cycleMode() {
	modes := slices.DeleteFunc(c.session.Modes(), func(mode core.Mode) bool { return mode.Name == core.ModeFullAccess })
	now := c.settingsNow().Mode()
	at := slices.IndexFunc(modes, func(mode core.Mode) bool { return mode.Name == now })
	next := modes[(max(at, 0)+1)%len(modes)] // Full access is left as the first mode is.
	c.fail(c.session.Set(core.Change{Mode: next.Name}))
}
