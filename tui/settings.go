package tui

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/picker"
	"github.com/deepseek/deepseek/tui/theme"
)

func onOff(on bool) string {
	if on {
		return locale.Say("on")
	}
	return locale.Say("off")
}

func (m *model) settings(string) tea.Cmd {
	p := m.Preferences
	item := func(key, value, about string, choose func() tea.Cmd) picker.Item {
		return picker.Item{Label: key + ": " + value, Detail: cmp.Or(tilde(p.Sources[key]), locale.Say("from the profile")), Preview: about, Choose: choose}
	}
	toggle := func(key string, on *bool, about string) picker.Item {
		return item(key, onOff(*on), about, func() tea.Cmd { return m.toggle(key, on) })
	}
	m.picker = picker.New(locale.Say("Settings"),
		item("language", p.Language, locale.Say("Choose the chat's language"), func() tea.Cmd { return m.chooseLanguage("") }),
		toggle("vim", &p.Vim, locale.Say("Edit the draft with Vim's keys")),
		toggle("notifications", &p.Notifications, locale.Say("Call you back from another window")),
		toggle("animation", &p.Animation, locale.Say("Show clocks while the agent works")),
		item("keys", fmt.Sprint(len(p.Keys)), locale.Say("Bind your own under terminal.keys in settings.yaml"), func() tea.Cmd {
			m.transcript.Note(theme.Columns(m.bindings.help(), m.width)...)
			return nil
		}))
	return nil
}

func (m *model) toggleVim(string) tea.Cmd { return m.toggle("vim", &m.Preferences.Vim) }

func (m *model) toggle(key string, on *bool) tea.Cmd {
	*on = !*on
	m.composer.SetVim(m.Preferences.Vim)
	m.say(theme.Plain, key+": "+onOff(*on))
	return m.fail(m.Preferences.Save(key, *on))
}

func (m *model) chooseLanguage(language string) tea.Cmd {
	names := map[string]string{"auto": locale.Say("As your system has it"), locale.English: "English", locale.Chinese: "简体中文"}
	if names[language] == "" {
		m.picker = picker.New(locale.Say("Choose the chat's language"))
		for _, code := range slices.Sorted(maps.Keys(names)) {
			m.picker.Add(picker.Item{Label: names[code], Detail: code, Words: code, Choose: func() tea.Cmd { return m.chooseLanguage(code) }})
		}
		return nil
	}
	m.Preferences.Language = language
	locale.Use(language)
	m.say(theme.Plain, locale.Say("The chat is in English"))
	return m.fail(m.Preferences.Save("language", language))
}

// chooseModel takes a model and an effort from args, and asks for them if there are none.
func (m *model) chooseModel(args string) tea.Cmd {
	now, _ := m.agent.Model()
	if words := strings.Fields(args); len(words) > 0 {
		choice := core.Choice{}
		if choice.Effort.UnmarshalText([]byte(words[len(words)-1])) == nil {
			words = words[:len(words)-1]
		}
		if len(words) > 1 {
			return m.fail(errors.New(locale.Say("Give a model, an effort (off, low, high or max), or both")))
		}
		choice.Model = strings.Join(words, "")
		return m.setModel(choice)
	}
	m.picker = picker.New(locale.Say("Choose the model"))
	var choices []core.Choice
	for _, provider := range slices.Sorted(maps.Keys(m.engine.Routes)) {
		for _, model := range m.engine.Routes[provider].Models {
			choices = append(choices, core.Choice{Provider: provider, Model: model.ID, Effort: now.Effort})
		}
	}
	if !slices.Contains(choices, now) {
		choices = append(choices, now)
	}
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
	efforts := []llm.Effort{llm.EffortOff, llm.EffortLow, llm.EffortHigh, llm.EffortMax}
	m.picker = picker.New(locale.Say("How hard should %s think?", choice.Model))
	for _, effort := range efforts {
		m.picker.Add(picker.Item{Label: string(effort), Choose: func() tea.Cmd {
			choice.Effort = effort
			return m.setModel(choice)
		}})
	}
	m.picker.Select(slices.Index(efforts, choice.Effort))
	return nil
}

func (m *model) setModel(choice core.Choice) tea.Cmd {
	if err := m.agent.SetModel(choice); err != nil {
		return m.fail(err)
	}
	m.say(theme.Plain, locale.Say("From the next request: %s", m.modelName()))
	return m.fail(m.agent.Ready())
}
