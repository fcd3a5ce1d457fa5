package tui

import (
	"cmp"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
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

func (c *chat) settings(string) tea.Cmd {
	p := c.opts.Preferences
	item := func(key, value, about string, choose func() tea.Cmd) picker.Item {
		return picker.Item{Label: key + ": " + value, Detail: cmp.Or(theme.Path(p.Sources[key]), locale.Say("from the profile")), Preview: about, Choose: choose}
	}
	toggle := func(key string, on *bool, about string) picker.Item {
		return item(key, onOff(*on), about, func() tea.Cmd { return c.toggle(key, on) })
	}
	c.picker = picker.New(locale.Say("Settings"),
		item("language", p.Language, locale.Say("Choose the chat's language"), func() tea.Cmd { return c.chooseLanguage("") }),
		toggle("vim", &p.Vim, locale.Say("Edit the draft with Vim's keys")),
		toggle("notifications", &p.Notifications, locale.Say("Call you back from another window")),
		toggle("animation", &p.Animation, locale.Say("Show clocks while the agent works")),
		item("keys", fmt.Sprint(len(p.Keys)), locale.Say("Bind your own under terminal.keys in settings.yaml"), func() tea.Cmd {
			c.transcript.Note(theme.Columns(c.bindings.help(), c.width)...)
			return nil
		}))
	return nil
}

func (c *chat) toggleVim(string) tea.Cmd { return c.toggle("vim", &c.opts.Preferences.Vim) }

func (c *chat) toggle(key string, on *bool) tea.Cmd {
	*on = !*on
	c.composer.SetVim(c.opts.Preferences.Vim)
	c.say(theme.Plain, key+": "+onOff(*on))
	return c.fail(c.opts.Preferences.Save(key, *on))
}

func languages() []core.Completion {
	const english, chinese = "English", "简体中文" // Each is named in itself.
	return []core.Completion{
		{Word: "auto", Description: locale.Say("As your system has it")},
		{Word: locale.English, Description: english},
		{Word: locale.Chinese, Description: chinese},
	}
}

func (c *chat) chooseLanguage(language string) tea.Cmd {
	if !slices.ContainsFunc(languages(), func(known core.Completion) bool { return known.Word == language }) {
		c.picker = picker.New(locale.Say("Choose the chat's language"))
		for _, known := range languages() {
			choose := func() tea.Cmd { return c.chooseLanguage(known.Word) }
			c.picker.Add(picker.Item{Label: known.Description, Detail: known.Word, Words: known.Word, Choose: choose})
		}
		return nil
	}
	c.opts.Preferences.Language = language
	locale.Use(language)
	c.say(theme.Plain, locale.Say("The chat is in English"))
	return c.fail(c.opts.Preferences.Save("language", language))
}
