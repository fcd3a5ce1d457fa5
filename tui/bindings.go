package tui

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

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
		{"mode", tea.Key{Code: tea.KeyTab, Mod: tea.ModShift}, locale.Say("write, plan, read or ask")},
		{"model", tea.Key{Code: 'm', Mod: tea.ModAlt}, locale.Say("choose the model")},
		{"transcript", ctrl('o'), locale.Say("see everything")},
		{"background", ctrl('b'), locale.Say("background the command")},
		{"editor", ctrl('g'), locale.Say("use your editor")},
		{"image", ctrl('v'), locale.Say("paste an image")},
		{"redraw", ctrl('l'), locale.Say("redraw")},
		{"suspend", ctrl('z'), locale.Say("suspend")},
	}
}

// noKey, in the settings, leaves an action without a key.
const noKey = "none"

// bindings give, for each key that the user has bound or freed, the key that it stands for.
type bindings map[string]tea.Key

// bind moves each chosen action from its usual key to the keys given for it.
func bind(chosen map[string]*string) (bindings, error) {
	b, all, owners := bindings{}, actions(), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		i := slices.IndexFunc(all, func(a action) bool { return a.name == name })
		if i < 0 {
			var names []string
			for _, a := range all {
				names = append(names, a.name)
			}
			return nil, fmt.Errorf("terminal.keys in the settings names the unknown action %q; the actions are %s", name, strings.Join(names, ", "))
		}
		for written := range strings.FieldsSeq(strings.ToLower(*chosen[name])) {
			if usual := all[i].key.Keystroke(); owners[usual] == "" {
				b[usual] = freed(all[i].key)
			}
			if written == noKey {
				continue
			}
			key, ok := parseKey(written)
			if !ok {
				return nil, fmt.Errorf("terminal.keys gives %s %q, which is no key, or is needed for typing; choose one such as ctrl+t or f2, or %s", name, written, noKey)
			}
			if other := owners[key]; other != "" && other != name {
				return nil, fmt.Errorf("terminal.keys gives %s to both %s and %s; keep one", key, other, name)
			}
			b[key], owners[key] = all[i].key, name
		}
	}
	if b.keyFor(all[0].key) == "" {
		return nil, errors.New("terminal.keys leaves no key to send with; give send one, such as ctrl+s")
	}
	return b, nil
}

// freed returns what a key does once its action has left it.
func freed(key tea.Key) tea.Key {
	if key.Code == tea.KeyEnter {
		return tea.Key{Code: tea.KeyEnter, Mod: tea.ModShift}
	}
	if key.Keystroke() == "ctrl+b" { // In a draft it always did this.
		return tea.Key{Code: tea.KeyLeft}
	}
	return tea.Key{}
}

// parseKey returns the name by which a key arrives, if it is one that types nothing.
func parseKey(written string) (keystroke string, ok bool) {
	var key tea.Key
	mods := map[string]tea.KeyMod{"ctrl": tea.ModCtrl, "alt": tea.ModAlt, "shift": tea.ModShift, "super": tea.ModSuper}
	for mod, rest, _ := strings.Cut(written, "+"); mods[mod] != 0; mod, rest, _ = strings.Cut(written, "+") {
		key.Mod, written = key.Mod|mods[mod], rest
	}
	if utf8.RuneCountInString(written) == 1 || written == "space" {
		key.Code, _ = utf8.DecodeRuneInString(written)
		if written == "space" {
			key.Code = tea.KeySpace
		}
		return key.Keystroke(), key.Mod&^tea.ModShift != 0
	}
	named := []rune{tea.KeyEnter, tea.KeyTab, tea.KeyEscape, tea.KeyBackspace}
	for code := tea.KeyUp; code <= tea.KeyF20; code++ {
		named = append(named, code)
	}
	for _, key.Code = range named {
		if (tea.Key{Code: key.Code}).Keystroke() == written {
			return key.Keystroke(), true
		}
	}
	return "", false
}

// translate turns a key of the user's into its action's usual one.
func (b bindings) translate(key tea.KeyPressMsg) tea.KeyPressMsg {
	if usual, bound := b[key.Keystroke()]; bound {
		return tea.KeyPressMsg(usual)
	}
	return key
}

// keyFor returns a key that does what the given one usually does, or "".
func (b bindings) keyFor(usual tea.Key) string {
	if b.translate(tea.KeyPressMsg(usual)).Key() == usual {
		return usual.Keystroke()
	}
	for _, key := range slices.Sorted(maps.Keys(b)) {
		if b[key] == usual {
			return key
		}
	}
	return ""
}

// asTyped returns what to press for a key to arrive. Ctrl+B is tmux's prefix, which it passes on when pressed twice.
func asTyped(key string) string {
	if key == "ctrl+b" && os.Getenv("TMUX") != "" {
		return "ctrl+b ctrl+b"
	}
	return key
}

// moved gives the name to show for each action's usual key.
func (b bindings) moved() map[string]string {
	names := map[string]string{}
	for _, a := range actions() {
		names[a.key.Keystroke()] = cmp.Or(asTyped(b.keyFor(a.key)), "—")
	}
	return names
}

// help returns pairs of a key and what it does.
func (b bindings) help() (pairs [][2]string) {
	for _, a := range actions() {
		if key := b.keyFor(a.key); key != "" {
			pairs = append(pairs, [2]string{asTyped(key), a.help})
		}
	}
	return append(pairs,
		[2]string{"↑ ↓", locale.Say("take back, or recall")}, [2]string{"@", locale.Say("attach a file")},
		[2]string{"/", locale.Say("commands")}, [2]string{"!", locale.Say("run a shell command")})
}
