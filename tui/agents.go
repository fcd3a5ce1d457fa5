package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/pager"
	"github.com/deepseek/deepseek/tui/picker"
	"github.com/deepseek/deepseek/tui/theme"
	"github.com/deepseek/deepseek/tui/transcript"
)

// agents lists the subagents. Given the number of one, it opens that, or else sends it the words that follow.
func (c *chat) agents(args string) tea.Cmd {
	all := c.session.Subagents()
	if len(all) == 0 {
		c.say(theme.Plain, locale.Say("This session has had no subagents"))
		return nil
	}
	if args == "" {
		c.pickSubagent(all)
		return nil
	}
	written, words := core.CutWord(args)
	number, _ := strconv.Atoi(written)
	if number < 1 || number > len(all) {
		return c.fail(phrase.Errorf("Give a number from 1 to %d, and then any message; /agents lists them", len(all)))
	}
	sub := all[number-1]
	if words == "" {
		return c.watch(number, sub)
	}
	if err := sub.Send(words); err != nil {
		c.composer.Restore(composer.Draft{Text: words})
		return c.fail(err)
	}
	c.say(theme.Plain, locale.Say("Sent to %s, which reads it at its next step", sub.Label))
	return nil
}

// pickSubagent lists them with the newest that is at work selected.
func (c *chat) pickSubagent(all []core.Subagent) {
	c.picker = picker.New(locale.Say("Subagents"))
	selected := len(all) - 1
	for i, sub := range all {
		if sub.State == core.SubagentRunning {
			selected = i
		}
		c.picker.Add(picker.Item{
			Label:  strconv.Itoa(i+1) + " " + strings.Repeat("↳ ", sub.Depth-1) + sub.Label,
			Detail: stateOf(sub), Choose: func() tea.Cmd { return c.watch(i+1, sub) },
		})
	}
	c.picker.Select(selected)
}

func (c *chat) completeSubagents() (words []core.Completion) {
	for i, sub := range slices.Backward(c.session.Subagents()) {
		words = append(words, core.Completion{Word: strconv.Itoa(i + 1), Description: sub.Label + " · " + stateOf(sub)})
	}
	return words
}

func stateOf(sub core.Subagent) string {
	switch sub.State {
	case core.SubagentRunning:
		return locale.Say("at work")
	case core.SubagentIdle:
		return locale.Say("idle")
	case core.SubagentEnded:
		return locale.Say("ended")
	default:
		return locale.Say("from an earlier run")
	}
}

// A watch is a subagent's transcript, live in the pager.
type watch struct {
	number     int
	updates    *core.Subscription
	transcript *transcript.Transcript
	pager      *pager.Pager
	armed      bool // the last key asked to stop it
}

func (c *chat) watch(number int, sub core.Subagent) tea.Cmd {
	updates, err := sub.Watch()
	if err != nil {
		return c.fail(err)
	}
	dir := cmp.Or(sub.Dir, c.session.Dir())
	w := &watch{number: number, updates: updates, transcript: transcript.Unprinted(c.session.Describe, dir)}
	w.pager = pager.New(c.width, c.height, pager.Tab{Title: text.Printable(sub.Label), Document: w.transcript})
	c.watching, c.pager = w, w.pager
	return c.follow(w)
}

func (c *chat) watched() core.Subagent { return c.session.Subagents()[c.watching.number-1] }

// follow shows what has come, and waits for more until the subscription is closed.
func (c *chat) follow(w *watch) tea.Cmd {
	if c.watching != w {
		return nil
	}
	for _, u := range w.updates.Take() {
		w.transcript.Apply(u)
	}
	w.pager.Hint = w.hint(c.watched())
	return later(func() then {
		if !w.updates.Wait() {
			return func() tea.Cmd { return nil }
		}
		time.Sleep(frameTime)
		return func() tea.Cmd { return c.follow(w) }
	})
}

func (w *watch) hint(sub core.Subagent) string {
	switch {
	case w.armed:
		return locale.Say("s again to stop it")
	case sub.State == core.SubagentRunning:
		return locale.Say("s stops it · m messages it")
	case sub.State == core.SubagentIdle:
		return locale.Say("idle · m messages it")
	}
	return stateOf(sub)
}

// watchKey takes the keys that steer the subagent in the pager, and reports whether this was one.
func (c *chat) watchKey(name string) (taken bool) {
	w := c.watching
	if w == nil || w.pager != c.pager || c.pager.Searching() {
		return false
	}
	sub, again := c.watched(), w.armed
	w.armed = false
	taken = true
	switch running := sub.State == core.SubagentRunning; {
	case name == "s" && again:
		sub.Stop()
	case name == "s" && running:
		w.armed = true
	case name == "m" && (running || sub.State == core.SubagentIdle):
		c.composer.Restore(composer.Draft{Text: "/agents " + strconv.Itoa(w.number) + " "})
		c.closePager()
	default:
		taken = false
	}
	w.pager.Hint = w.hint(sub)
	return taken
}

func (c *chat) closePager() {
	if c.watching != nil {
		c.watching.updates.Close()
	}
	c.pager, c.watching = nil, nil
}
