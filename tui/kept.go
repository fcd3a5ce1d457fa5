package tui

import (
	"context"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/picker"
	"github.com/deepseek/deepseek/tui/theme"
)

// A keptSession is one that the user has left, and that stays open for the sake of its jobs.
// It is held and halted, so the end of one starts no turn that nobody would see.
type keptSession struct {
	*core.Session
	release func()
}

// askAboutTasks asks what is to become of the work in the background, and then leaves the session.
func (c *chat) askAboutTasks(tasks core.Tasks, next destination) {
	leave := func(keep bool) func() tea.Cmd {
		return func() tea.Cmd {
			next.keepLast = keep
			return c.leaveFor(next)
		}
	}
	c.picker = picker.New(locale.Say("Still running: %s", tasks))
	isJob := func(task core.Task) bool { return task.Command != "" }
	if slices.ContainsFunc(tasks, isJob) && !next.discard {
		c.picker.Add(picker.Item{
			Label: locale.Say("Keep the jobs running, and go on"), Choose: leave(true),
			Preview: locale.Say("They last until /stop, or until you quit. Subagents stop."),
		})
	}
	c.picker.Add(
		picker.Item{Label: locale.Say("Stay here")},
		picker.Item{Label: locale.Say("Stop everything, and go on"), Choose: leave(false), Preview: tasks.List()})
}

// keep lets go of the session without closing it.
func (c *chat) keep() {
	c.kept = append(c.kept, keptSession{c.session, c.session.Hold()})
	c.session.Interrupt(core.AndSubagents)
	c.catchUp()
	c.updates.Close()
}

// rejoin returns to a kept session, if the destination is one. As any session that is resumed, it widens nothing.
func (t *terminal) rejoin(to destination) (*core.Session, *core.Subscription, error) {
	at := slices.IndexFunc(t.kept, func(kept keptSession) bool { return kept.ID() == to.Resume })
	if at < 0 {
		return nil, nil, nil
	}
	kept := t.kept[at]
	if to.Ceiling != "" && !to.Ceiling.Covers(kept.Snapshot().Settings.Permissions.Mode) {
		if err := kept.Set(core.Change{Mode: string(to.Ceiling)}); err != nil {
			return nil, nil, err
		}
	}
	updates, err := kept.Subscribe(core.Subscriber{Replay: true})
	if err != nil {
		return nil, nil, err
	}
	t.kept = slices.Delete(t.kept, at, at+1)
	kept.release()
	return kept.Session, updates, nil
}

// keptTasks returns what is still running in the kept sessions.
func (t *terminal) keptTasks() (tasks core.Tasks) {
	for _, kept := range t.kept {
		tasks = append(tasks, kept.Snapshot().Background...)
	}
	return tasks
}

// closeSessions ends kept sessions, and so their jobs.
func closeSessions(kept []keptSession) (err error) {
	for _, session := range kept {
		err = errors.Join(err, session.Close())
	}
	return err
}

// listKept is /ps where kept sessions have jobs, of which this one knows nothing.
func (c *chat) listKept(ps composer.Draft) tea.Cmd {
	list := func() {
		c.say(theme.Plain, locale.Say("Left running by earlier sessions, until /stop:\n%s", c.keptTasks().List()))
	}
	if len(c.session.Snapshot().Background) == 0 {
		c.transcript.Command("ps", "")
		list()
		return nil
	}
	return c.runCommand(c.commandIn(core.Typed(ps.Text)), list, c.fail)
}

// stopKept is /stop where there are kept sessions, of which this one knows nothing.
func (c *chat) stopKept(stop composer.Draft) tea.Cmd {
	tasks, kept := c.keptTasks(), c.kept
	c.kept = nil
	var own tea.Cmd
	if len(tasks) == 0 || len(c.session.Snapshot().Background) > 0 {
		own = c.send(stop, event.NextStep, true)
	} else {
		c.transcript.Command("stop", "")
	}
	return tea.Batch(own, c.activity.operate(c.ctx, func(context.Context) then {
		err := closeSessions(kept)
		return func() tea.Cmd {
			if len(tasks) > 0 {
				c.say(theme.Plain, locale.Say("Stopped what earlier sessions left running: %s", tasks))
			}
			return c.fail(err)
		}
	}))
}
