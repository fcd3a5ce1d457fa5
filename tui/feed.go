package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
)

// frameTime is the least time between batches of updates, so that keys never wait behind deltas.
const frameTime = time.Second / 30

// arrived says that a subscription has updates to take. They stay there
// until then, so none is lost in flight when the chat ends.
type arrived struct{ updates *core.Subscription }

// awaitUpdates waits for the next batch, starting a frame after the last.
func (c *chat) awaitUpdates() tea.Cmd {
	updates := c.updates
	due := time.Now().Add(frameTime)
	return func() tea.Msg {
		if !updates.Wait() {
			return nil
		}
		time.Sleep(time.Until(due))
		return arrived{updates}
	}
}

// catchUp shows all that the session has done so far.
func (c *chat) catchUp() {
	moved := false // Another branch may have been checked out.
	for _, u := range c.updates.Take() {
		switch d := u.Data.(type) {
		case event.TurnStart:
			if u.From == nil {
				c.used = true
				c.armed = ""
			}
		case event.UserMessage:
			delete(c.sent, d.ID)
		case event.ToolFinished, event.CommandDone, event.TurnEnd:
			moved = true
		}
		c.activity.observe(u)
		c.transcript.Apply(u)
		c.dialogs.Apply(u)
	}
	if moved {
		c.place = placeOf(c.session.Dir())
	}
	c.refresh()
}

// refresh redraws the transcript's live part, and gives the keys to a dialog if nothing else needs them.
func (c *chat) refresh() {
	c.live = c.transcript.Live(time.Now())
	if c.composer.Empty() && c.picker == nil && c.pager == nil {
		c.dialogs.Offer()
	}
}
