package composer

import (
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/composer/editor"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A search shows the newest entry that holds its query.
type search struct {
	query      string
	origin, at int // places in the history
	failed     bool
}

func (c *Composer) openSearch() {
	c.search = &search{origin: c.history.at}
	c.dismiss()
}

// searchKey reports whether the key is used up. Any other key keeps the match and acts on it.
func (c *Composer) searchKey(key tea.KeyPressMsg) bool {
	s := c.search
	switch name := key.Keystroke(); {
	case editor.Typed(key) != "":
		c.find(s.query+editor.Typed(key), s.at)
	case name == "backspace" || name == "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(s.query)
		c.find(s.query[:len(s.query)-size], 1)
	case name == "ctrl+r":
		c.find(s.query, s.at+1)
	case name == "esc" || name == "ctrl+c" || name == "ctrl+g":
		c.recall(s.origin)
		c.search = nil
	default:
		c.search = nil
		return name == "enter" || name == "tab"
	}
	return true
}

func (c *Composer) find(query string, from int) {
	s, entries, lower := c.search, c.earlier(), strings.ToLower(query)
	s.query, s.failed = query, true
	for place := max(from, 1); place <= len(entries); place++ {
		if strings.Contains(strings.ToLower(entries[len(entries)-place].Text), lower) {
			s.at, s.failed = place, false
			c.recall(place)
			return
		}
	}
}

func (c *Composer) searchView() (line string, caret int) {
	line = theme.Faint.Render(locale.Say("search history:"))
	if c.search.failed {
		line = theme.Warning.Render(locale.Say("no match:"))
	}
	line = theme.Clip("  "+line+" "+theme.Plain.Render(c.search.query), c.width-theme.PanelInset-1)
	return line, ansi.StringWidth(line)
}
