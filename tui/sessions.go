package tui

import (
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/picker"
)

func (c *chat) stored() bool { return c.used && !c.session.Snapshot().Ephemeral }

// toContinuation returns the way into a session that continues this one's work, with the same settings.
func (c *chat) toContinuation(id string) destination {
	now := c.settingsNow()
	to := destination{
		Options:     core.Options{Resume: id, Model: now.Model, Permissions: now.Permissions},
		featureMode: now.FeatureMode,
	}
	if c.session.Workspace().Worktree() != nil {
		to.Dir = c.session.Dir()
	}
	return to
}

// toSame returns the way back into this session.
func (c *chat) toSame() destination {
	to := c.toContinuation("")
	if c.stored() {
		to.Resume = c.session.ID()
	}
	return to
}

// toNew returns the way into a new session. Its writable directories are the command line's.
func (c *chat) toNew() destination {
	to := c.toContinuation("")
	to.Permissions.Roots = c.opts.Session.Permissions.Roots
	return to
}

// toOther returns the way into an unrelated session, which gains nothing from this
// one, and does not widen the chat either.
func (c *chat) toOther(id string) destination {
	now := c.settingsNow()
	to := destination{Options: core.Options{Resume: id, Ceiling: now.Permissions.Mode}, featureMode: now.FeatureMode}
	if string(now.Permissions.Mode) != core.ModeFullAccess { // There nothing asks, so the policy was no choice.
		to.Permissions.Approval = now.Permissions.Approval
	}
	return to
}

// toLaunched returns the way into a session that the command line's flags were meant for.
func (t *terminal) toLaunched(id string) destination {
	return destination{Options: core.Options{Resume: id, Permissions: t.opts.Session.Permissions}}
}

// occupied returns why the session cannot be left or copied now, if it cannot.
func (c *chat) occupied() error {
	if c.activity.working() || c.loan != nil {
		return errors.New(locale.Say("The agent is working; wait, or stop it with {esc}"))
	}
	return nil
}

func (c *chat) switchTo(next destination) tea.Cmd {
	if err := c.occupied(); err != nil {
		return c.fail(err)
	}
	if tasks := c.session.Snapshot().Background; len(tasks) > 0 {
		c.askAboutTasks(tasks, next)
		return nil
	}
	return c.leaveFor(next)
}

// leaveFor is [chat.switchTo] once nothing remains to be asked.
func (c *chat) leaveFor(next destination) tea.Cmd {
	err := c.occupied() // The end of a job may have begun a turn meanwhile.
	if err == nil && next.fork {
		next.Resume, err = c.session.Fork()
	}
	if err == nil {
		c.next = &next
	}
	return c.fail(err)
}

func (c *chat) newSession(string) tea.Cmd { return c.switchTo(c.toNew()) }

func errNotStored() error { return errors.New(locale.Say("Nothing of this session has been saved")) }

func (c *chat) fork(string) tea.Cmd {
	if !c.stored() {
		return c.fail(errNotStored())
	}
	next := c.toContinuation("")
	next.fork = true
	return c.switchTo(next)
}

func (c *chat) deleteSession(string) tea.Cmd {
	if !c.stored() {
		return c.fail(errNotStored())
	}
	c.picker = picker.New(locale.Say("Delete this session for good?"),
		picker.Item{Label: locale.Say("No, keep it")},
		picker.Item{Label: locale.Say("Yes, delete it"), Choose: func() tea.Cmd {
			next := c.toNew()
			next.discard = true
			return c.switchTo(next)
		}})
	return nil
}
