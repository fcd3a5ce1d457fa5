package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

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
		return picker.Item{Label: key + ": " + value, Detail: cmp.Or(theme.Path(p.Sources[key]), locale.Say("from the profile")), Preview: about, Choose: choose}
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
