package composer

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/mention"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/theme"
)

type menuKind int

const (
	noMenu menuKind = iota
	commandMenu
	argumentMenu
	fileMenu
)

// A menu offers to complete the word before the caret.
type menu struct {
	kind     menuKind
	word     string // with its / or @
	draft    string // that it was made for
	choices  []choice
	selected int
	moved    bool   // the user has moved the selection
	closedOn string // the draft for which it stays closed
}

type choice struct {
	label, detail string
	usage         string // what may follow it, which shows once it is selected
	completion    string
	exact         bool // the word already names it
	runs          bool // Enter sends it once it is complete
}

// dismiss closes the menu until the draft changes.
func (c *Composer) dismiss() {
	c.files.stop()
	c.menu = menu{closedOn: c.editor.Value()}
}

// refresh fits the menu to the word before the caret.
func (c *Composer) refresh() tea.Cmd {
	kind, word := c.completing()
	was := c.menu
	if kind == was.kind && word == was.word && c.editor.Value() == was.draft {
		return nil
	}
	c.menu = menu{kind: kind, word: word, draft: c.editor.Value()}
	if kind != fileMenu {
		c.files.stop()
		switch kind {
		case commandMenu:
			c.menu.choices = matchCommands(c.options.Commands(), word[1:])
		case argumentMenu:
			c.menu.choices = c.matchArguments(word)
		}
		return nil
	}
	if was.kind != fileMenu {
		return tea.Batch(c.indexFiles(), c.matchFiles())
	}
	c.menu.choices = was.choices // They stay until the new ones come, or the menu would flicker.
	return c.matchFiles()
}

func (c *Composer) completing() (menuKind, string) {
	if c.editor.Value() == c.menu.closedOn {
		return noMenu, ""
	}
	c.menu.closedOn = ""
	before := c.editor.Before()
	word := before[len(strings.TrimRightFunc(before, inWord)):]
	switch {
	case c.search != nil || c.vim != nil && c.vim.Normal:
	case c.options.Commands != nil && word == c.editor.Value() && strings.HasPrefix(word, "/"):
		return commandMenu, word
	case c.options.Dir != "" && strings.HasPrefix(word, "@"):
		return fileMenu, word
	case c.takesArguments():
		return argumentMenu, word
	}
	return noMenu, ""
}

// inWord is false for spaces, the punctuation that serves for them in Chinese, and tokens.
func inWord(r rune) bool { return !strings.ContainsRune(" \t\n，。：；、\uFFFD", r) }

func (c *Composer) menuClaims(name string) bool {
	m := &c.menu
	if len(m.choices) == 0 {
		return name == "tab" && c.files.waiting()
	}
	return slices.Contains([]string{"up", "down", "ctrl+p", "ctrl+n", "tab", "esc"}, name) ||
		name == "enter" && !m.choices[m.selected].exact && !m.unbidden()
}

func (c *Composer) menuKey(name string) tea.Cmd {
	switch m := &c.menu; {
	case name == "esc":
		c.dismiss()
	case name == "up" || name == "ctrl+p":
		m.move(-1)
	case name == "down" || name == "ctrl+n":
		m.move(1)
	case c.files.matching != nil || len(m.choices) == 0:
		c.files.accept = true // What is showing is for an earlier word.
	case name == "enter" && m.choices[m.selected].runs:
		c.complete(strings.TrimSpace(m.choices[m.selected].completion))
		c.dismiss()
		return send(Submit{})
	default:
		c.complete(m.choices[m.selected].completion)
	}
	return nil
}

func (m *menu) move(by int) {
	m.selected = (m.selected + by + len(m.choices)) % len(m.choices)
	m.moved = true
}

func (c *Composer) complete(completion string) {
	caret := len(c.editor.Before())
	c.editor.Replace(caret-len(c.menu.word), caret, completion)
}

// matchCommands lists the exact match, then those that start with query, then the fuzzy ones.
func matchCommands(items []Item, query string) []choice {
	var exact, prefixed, fuzzy []choice
	lower := strings.ToLower(query)
	for _, item := range items {
		names := append([]string{item.Name}, item.Aliases...)
		offer := choice{
			label: "/" + item.Name, detail: item.Description, usage: item.Usage,
			completion: clean("/" + item.Name + " "),
			exact:      slices.Contains(names, query), runs: !strings.HasPrefix(item.Usage, "<"),
		}
		switch {
		case offer.exact:
			exact = append(exact, offer)
		case slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(strings.ToLower(name), lower) }):
			prefixed = append(prefixed, offer)
		case slices.ContainsFunc(names, func(name string) bool { return mention.Spread(strings.ToLower(name), lower) >= 0 }):
			fuzzy = append(fuzzy, offer)
		}
	}
	return slices.Concat(exact, prefixed, fuzzy)
}

func (m *menu) view(width, rows int) []string {
	pairs := make([][2]string, len(m.choices))
	for i, choice := range m.choices {
		pairs[i] = [2]string{choice.label, choice.detail}
		if i == m.selected && choice.usage != "" {
			pairs[i][1] += " · " + choice.usage
		}
	}
	return theme.Menu(pairs, m.selected, width, rows)
}
