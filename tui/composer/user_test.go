package composer_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/composer"
)

// A user drives a composer as the chat does. Commands wait until settle runs them.
type user struct {
	*composer.Composer
	pending []tea.Cmd
	sent    []string // drafts, and the names of other keys that the chat kept
	notices []composer.Notice
}

func run(t *testing.T, name string, options composer.Options, test func(*testing.T, *user)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { test(t, &user{Composer: composer.New(options)}) })
	})
}

// keys reads a script in which <name> is a named key, and all else is typed.
func keys(script string) (all []tea.KeyPressMsg) {
	codes := map[string]rune{
		"enter": tea.KeyEnter, "tab": tea.KeyTab, "esc": tea.KeyEscape, "bs": tea.KeyBackspace, "home": tea.KeyHome,
		"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight,
	}
	mods := map[string]tea.KeyMod{"c": tea.ModCtrl, "a": tea.ModAlt, "s": tea.ModShift}
	for script != "" {
		r, size := utf8.DecodeRuneInString(script)
		key := tea.KeyPressMsg{Code: r, Text: script[:size]}
		if script = script[size:]; r == '<' {
			var name string
			name, script, _ = strings.Cut(script, ">")
			key = tea.KeyPressMsg{}
			if mod, rest, ok := strings.Cut(name, "-"); ok {
				key.Mod, name = mods[mod], rest
			}
			if key.Code = codes[name]; key.Code == 0 {
				key.Code = rune(name[0])
			}
		}
		all = append(all, key)
	}
	return all
}

func (u *user) deliver(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		u.pending = append(u.pending, msg...)
		return
	case composer.Submit:
		u.sent = append(u.sent, u.Take().Text)
		return
	case composer.Notice:
		u.notices = append(u.notices, msg)
		return
	case tea.KeyPressMsg:
		switch name := msg.String(); {
		case u.Claims(msg):
		case name == "enter":
			u.deliver(composer.Submit{})
			return
		case name == "tab" || name == "esc":
			u.sent = append(u.sent, name)
			return
		}
	}
	if cmd := u.Update(msg); cmd != nil {
		u.pending = append(u.pending, cmd)
	}
}

func (u *user) settle() {
	for len(u.pending) > 0 {
		cmd := u.pending[0]
		u.pending = u.pending[1:]
		u.deliver(cmd())
	}
}

func (u *user) types(script string) {
	for _, key := range keys(script) {
		time.Sleep(time.Second)
		u.deliver(key)
		u.settle()
		u.View()
	}
}

// bursts sends keys with no time between them.
func (u *user) bursts(script string) {
	for _, key := range keys(script) {
		u.deliver(key)
	}
	u.settle()
}

func (u *user) pastes(content string) { u.deliver(tea.PasteMsg{Content: content}); u.settle() }

// screen is the view without its styles or its panel, with | at the caret.
func (u *user) screen() string {
	lines, cursor := u.View()
	line := ansi.Strip(lines[cursor.Y]) + strings.Repeat(" ", cursor.X)
	head := ansi.Truncate(line, cursor.X, "")
	lines[cursor.Y] = head + "|" + strings.TrimRight(line[len(head):], " ")
	lines = slices.DeleteFunc(lines, func(line string) bool { return ansi.Strip(line) == "▌" })
	return strings.ReplaceAll(ansi.Strip(strings.Join(lines, "\n")), "▌ ", "")
}
