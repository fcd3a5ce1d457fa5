package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/locale"
)

// An action is what a key does, and the key that does it unless the user chooses another.
type action struct {
	name string
	key  tea.Key
	help string
}

func actions() []action {
	ctrl := func(r rune) tea.Key { return tea.Key{Code: r, Mod: tea.ModCtrl} }
	return []action{
		{"send", tea.Key{Code: tea.KeyEnter}, locale.Say("send, or steer the turn")},
		{"queue", tea.Key{Code: tea.KeyTab}, locale.Say("complete, or queue")},
		{"newline", ctrl('j'), locale.Say("new line")},
		{"stop", tea.Key{Code: tea.KeyEscape}, locale.Say("stop; twice, rewind")},
		{"clear", ctrl('c'), locale.Say("clear; twice, exit")},
		{"search", ctrl('r'), locale.Say("search the history")},
		{"mode", tea.Key{Code: tea.KeyTab, Mod: tea.ModShift}, locale.Say("write, plan or read")},
		{"model", tea.Key{Code: 'm', Mod: tea.ModAlt}, locale.Say("choose the model")},
		{"transcript", ctrl('o'), locale.Say("see everything")},
		{"editor", ctrl('g'), locale.Say("use your editor")},
		{"image", ctrl('v'), locale.Say("paste an image")},
		{"redraw", ctrl('l'), locale.Say("redraw")},
		{"suspend", ctrl('z'), locale.Say("suspend")},
	}
}

// bindings are the user's keys, each with the action that it stands for.
type bindings map[string]action

func bind(chosen map[string]*string) (bindings, error) {
	b, all := bindings{}, actions()
	for name, key := range chosen {
		i := slices.IndexFunc(all, func(a action) bool { return a.name == name })
		keystroke := strings.ToLower(*key)
		switch other, taken := b[keystroke]; {
		case i < 0:
			var names []string
			for _, a := range all {
				names = append(names, a.name)
			}
			return nil, fmt.Errorf("terminal.keys in the settings names the unknown action %q; the actions are %s", name, strings.Join(names, ", "))
		case len([]rune(keystroke)) < 2:
			return nil, fmt.Errorf("terminal.keys gives %s the key %q, which is needed for typing; choose one such as ctrl+t or f2", name, *key)
		case taken:
			return nil, fmt.Errorf("terminal.keys gives %s to both %s and %s; keep one", *key, min(name, other.name), max(name, other.name))
		}
		b[keystroke] = all[i]
	}
	return b, nil
}

// translate turns a key of the user's into its action's usual one.
func (b bindings) translate(key tea.KeyPressMsg) tea.KeyPressMsg {
	if a, bound := b[key.Keystroke()]; bound {
		return tea.KeyPressMsg(a.key)
	}
	return key
}

// help returns pairs of a key and what it does.
func (b bindings) help() (pairs [][2]string) {
	chosen := map[string]string{}
	for key, a := range b {
		chosen[a.name] = key
	}
	for _, a := range actions() {
		pairs = append(pairs, [2]string{cmp.Or(chosen[a.name], a.key.Keystroke()), a.help})
	}
	return append(pairs,
		[2]string{"↑ ↓", locale.Say("take back, or recall")}, [2]string{"@", locale.Say("name a file")},
		[2]string{"/", locale.Say("commands")}, [2]string{"!", locale.Say("run a shell command")})
}
