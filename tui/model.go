package tui

import (
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/picker"
	"github.com/deepseek/deepseek/tui/theme"
)

// changeModel takes a model, an effort and the word "save" from args, and asks if there are none.
func (c *chat) changeModel(args string) tea.Cmd {
	words := strings.Fields(args)
	if len(words) == 0 {
		return c.chooseModel()
	}
	save := slices.Contains(words, "save")
	choice, err := core.ParseChoice(slices.DeleteFunc(words, func(word string) bool { return word == "save" }))
	if err != nil {
		return c.fail(errors.New(locale.Say("Give a model, an effort (off, low, high or max), or both")))
	}
	return c.setModel(choice, save)
}

func (c *chat) chooseModel() tea.Cmd {
	now := c.settingsNow().Model
	c.picker = picker.New(locale.Say("Choose the model"))
	choices := c.session.Choices()
	for _, choice := range choices {
		item := picker.Item{Label: choice.Model, Detail: choice.Provider, Choose: func() tea.Cmd { return c.chooseEffort(choice) }}
		if price := c.engine.Prices[choice.Model]; price != nil {
			item.Detail = locale.Say("$%g in, $%g cached, $%g out, per million", price.CacheMiss, price.CacheHit, price.Output) + " · " + item.Detail
		}
		if c.used && choice != now {
			item.Preview = locale.Say("Another model cannot use this session's cache, so its first request costs more.")
		}
		c.picker.Add(item)
	}
	c.picker.Select(slices.Index(choices, now))
	return nil
}

func (c *chat) chooseEffort(choice core.Choice) tea.Cmd {
	efforts := llm.Efforts()
	c.picker = picker.New(locale.Say("How hard should %s think?", choice.Model))
	for _, effort := range efforts {
		c.picker.Add(picker.Item{Label: string(effort), Choose: func() tea.Cmd {
			choice.Effort = effort
			return c.setModel(choice, false)
		}})
	}
	c.picker.Select(slices.Index(efforts, choice.Effort))
	return nil
}

func (c *chat) setModel(choice core.Choice, save bool) tea.Cmd {
	choices := c.session.Choices()
	if err := c.session.Set(core.Change{Model: choice}); err != nil {
		return c.fail(err)
	}
	listed := slices.ContainsFunc(choices, func(one core.Choice) bool { return one.Model == choice.Model })
	if choice.Model != "" && !listed && c.engine.Prices[choice.Model] == nil {
		c.say(theme.Warning, locale.Say("! %s is not a model that /model lists; its name is sent as it is", choice.Model))
	}
	now := c.settingsNow().Model
	c.say(theme.Plain, locale.Say("From the next request: %s", now))
	if err := c.session.Ready(); err != nil {
		return c.fail(err)
	}
	if !save {
		c.say(theme.Faint, locale.Say("/model save keeps it for later runs"))
		return nil
	}
	if err := c.opts.Preferences.SaveModel(now.Provider, now.Model, string(now.Effort)); err != nil {
		return c.fail(err)
	}
	c.say(theme.Plain, locale.Say("Saved: new sessions start with it, in exec too"))
	return nil
}
