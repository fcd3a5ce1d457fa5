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
func (m *model) changeModel(args string) tea.Cmd {
	words := strings.Fields(args)
	if len(words) == 0 {
		return m.chooseModel()
	}
	var choice core.Choice
	save := false
	for _, word := range words {
		switch {
		case word == "save":
			save = true
		case choice.Effort.UnmarshalText([]byte(word)) == nil:
		case choice.Model == "":
			choice.Model = word
		default:
			return m.fail(errors.New(locale.Say("Give a model, an effort (off, low, high or max), or both")))
		}
	}
	return m.setModel(choice, save)
}

func (m *model) chooseModel() tea.Cmd {
	now, _ := m.agent.Model()
	m.picker = picker.New(locale.Say("Choose the model"))
	choices := m.engine.Choices(now)
	for _, choice := range choices {
		item := picker.Item{Label: choice.Model, Detail: choice.Provider, Choose: func() tea.Cmd { return m.chooseEffort(choice) }}
		if price := m.engine.Prices[choice.Model]; price != nil {
			item.Detail = locale.Say("$%g in, $%g cached, $%g out, per million", price.CacheMiss, price.CacheHit, price.Output) + " · " + item.Detail
		}
		if m.used && choice != now {
			item.Preview = locale.Say("Another model cannot use this session's cache, so its first request costs more.")
		}
		m.picker.Add(item)
	}
	m.picker.Select(slices.Index(choices, now))
	return nil
}

func (m *model) chooseEffort(choice core.Choice) tea.Cmd {
	efforts := llm.Efforts()
	m.picker = picker.New(locale.Say("How hard should %s think?", choice.Model))
	for _, effort := range efforts {
		m.picker.Add(picker.Item{Label: string(effort), Choose: func() tea.Cmd {
			choice.Effort = effort
			return m.setModel(choice, false)
		}})
	}
	m.picker.Select(slices.Index(efforts, choice.Effort))
	return nil
}

func (m *model) setModel(choice core.Choice, save bool) tea.Cmd {
	was, _ := m.agent.Model()
	if err := m.agent.SetModel(choice); err != nil {
		return m.fail(err)
	}
	listed := slices.ContainsFunc(m.engine.Choices(was), func(c core.Choice) bool { return c.Model == choice.Model })
	if choice.Model != "" && !listed && m.engine.Prices[choice.Model] == nil {
		m.say(theme.Warning, locale.Say("! %s is not a model that /model lists; its name is sent as it is", choice.Model))
	}
	m.say(theme.Plain, locale.Say("From the next request: %s", m.modelName()))
	if err := m.agent.Ready(); err != nil {
		return m.fail(err)
	}
	if !save {
		m.say(theme.Faint, locale.Say("/model save keeps it for later runs"))
		return nil
	}
	choice, _ = m.agent.Model()
	if err := m.Preferences.SaveModel(choice.Provider, choice.Model, string(choice.Effort)); err != nil {
		return m.fail(err)
	}
	m.say(theme.Plain, locale.Say("Saved: new sessions start with it, in exec too"))
	return nil
}
