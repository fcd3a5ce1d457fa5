package tui

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/view"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/picker"
	"github.com/deepseek/deepseek/tui/theme"
)

func (c *chat) resume(id string) tea.Cmd {
	if id != "" {
		return c.switchTo(c.toOther(id))
	}
	return c.pickSession(c.toOther)
}

func (c *chat) pickSession(way func(id string) destination) tea.Cmd {
	if c.engine.Store == nil {
		return c.fail(errors.New(locale.Say("This profile keeps no sessions")))
	}
	list := picker.New(locale.Say("Sessions started in %s", theme.Path(c.session.Dir())))
	c.picker, list.Loading = list, true
	return later(func() then {
		headers, err := c.engine.List(c.session.Dir())
		headers = slices.DeleteFunc(headers, func(h session.Header) bool { return h.ID == c.session.ID() })
		return func() tea.Cmd { return tea.Batch(c.fail(err), c.loadSessions(list, headers, way)) }
	})
}

// loadSessions fills a list a frame at a time, for as long as it is open.
func (c *chat) loadSessions(list *picker.Picker, headers []session.Header, way func(id string) destination) tea.Cmd {
	list.Loading = len(headers) > 0
	if !list.Loading || c.picker != list {
		return nil
	}
	return later(func() then {
		var items []picker.Item
		for began := time.Now(); len(headers) > 0 && time.Since(began) < frameTime; headers = headers[1:] {
			item, id := c.sessionItem(headers[0]), headers[0].ID
			item.Choose = func() tea.Cmd { return c.switchTo(way(id)) }
			items = append(items, item)
		}
		return func() tea.Cmd {
			list.Add(items...)
			return c.loadSessions(list, headers, way)
		}
	})
}

func (c *chat) sessionItem(header session.Header) picker.Item {
	item := picker.Item{Label: header.ID}
	if stored, err := c.engine.Store.ReadListed(header); err == nil { // Choosing it will say what is wrong.
		outline := stored.Outline()
		item.Label, item.Detail, item.Preview = cmp.Or(outline.Title, header.ID), strings.TrimSuffix(age(stored.Updated)+" · "+outline.Branch, " · "), outline.LastReply
		item.Words = strings.ToLower(header.ID + "\n" + outline.Branch + "\n" + strings.Join(outline.Prompts, "\n"))
	}
	return item
}

func age(of time.Time) string { return locale.Phrase(view.Age(of), "") }
