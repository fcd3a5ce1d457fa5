// Package composer is where the user writes: a draft, the drafts before it,
// and the menus that complete it.
package composer

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/composer/editor"
	"github.com/deepseek/deepseek/tui/theme"
)

// Options say what a composer offers beyond editing.
type Options struct {
	History  string        // file of earlier prompts; "" keeps them in memory only
	Dir      string        // where @ looks; "" turns @ off
	Commands func() []Item // for the / menu, most useful first; nil turns it off
	// Private, if set, picks the drafts that must stay out of the history.
	Private func(draft string) bool
}

// An Item is a command in the / menu.
type Item struct {
	Name, Usage, Description string   // Name has no slash
	Aliases                  []string // they match, but are not shown
	// Complete, if set, lists the words that may follow those given so far.
	Complete func(given []string) []Argument
}

// A Draft is what was written.
type Draft struct {
	Text   string   // with pastes unfolded, and "[image name]" where each image stands
	Images []string // paths
}

// Submit is a message for the chat to treat as Enter, without asking [Composer.Claims].
type Submit struct{}

// A Notice is a message for the chat to show.
type Notice string

// A Composer holds a draft, and the drafts before it.
type Composer struct {
	// Placeholder is shown while there is no draft.
	Placeholder string

	options        Options
	width, maxRows int
	born           time.Time

	editor   editor.Editor
	vim      *editor.Vim // nil when off
	burst    burst
	history  history
	search   *search // nil when closed
	menu     menu
	files    files
	escaping bool // the last key typed a backslash; one that is pasted is only text
}

// ShellMark makes a draft that starts with it a command for the user's shell.
const ShellMark = "!"

// inset is how many columns come before the draft: the panel's, and the prompt's.
const inset = theme.PanelInset + 2

// New returns an empty composer. It reads nothing until a key calls for it.
func New(options Options) *Composer {
	c := &Composer{options: options, born: time.Now()}
	c.SetSize(80, 10)
	return c
}

// SetSize bounds the whole view, menu included.
func (c *Composer) SetSize(width, maxRows int) {
	c.width, c.maxRows = width, max(maxRows, 1)
	c.editor.SetWidth(width - inset)
}

// SetVim turns Vim's keys on or off. Each draft starts in insert mode.
func (c *Composer) SetVim(on bool) {
	if !on {
		c.vim = nil
	} else if c.vim == nil {
		c.vim = &editor.Vim{}
	}
}

// Empty reports whether there is no draft.
func (c *Composer) Empty() bool { return c.editor.Value() == "" }

// Folded returns the draft at no cost however long it is, to be compared but not shown.
func (c *Composer) Folded() string { return c.editor.Value() }

// Take clears the draft into the history, and returns it.
func (c *Composer) Take() Draft {
	value := c.editor.Value()
	c.remember(value)
	c.Clear()
	return c.draft(value)
}

// Clear drops the draft.
func (c *Composer) Clear() {
	c.editor.Reset("")
	c.search, c.burst = nil, burst{}
	c.dismiss()
	if c.vim != nil {
		*c.vim = editor.Vim{}
	}
}

func (c *Composer) draft(value string) Draft {
	text, images := c.editor.Unfold(value)
	return Draft{text, images}
}

// Claims reports whether the composer wants a key that otherwise belongs to the chat.
func (c *Composer) Claims(key tea.KeyPressMsg) bool {
	if c.search != nil || c.burst.claims(key) || c.menuClaims(key.Keystroke()) {
		return true
	}
	switch key.Keystroke() {
	case "enter":
		return c.continues()
	case "esc":
		return c.vim != nil && c.vim.WantsEscape()
	}
	return false
}

// Update takes keys, pastes, and the messages of the commands that it has returned.
func (c *Composer) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return tea.Batch(c.press(msg), c.refresh())
	case tea.PasteMsg:
		return c.paste(msg.Content)
	case paused:
		return c.release(msg)
	case indexed:
		return c.setIndex(msg)
	case matched:
		return c.setMatches(msg)
	case edited:
		c.editor.Replace(0, len(c.editor.Value()), c.restore(Draft(msg)))
		c.dismiss()
	case clipped:
		c.editor.Insert(c.image(string(msg)))
		c.dismiss()
	}
	return nil
}

// key acts on a key that is known to have been typed.
func (c *Composer) key(key tea.KeyPressMsg) tea.Cmd {
	defer func() { c.escaping = editor.Typed(key) == `\` }()
	name := key.Keystroke()
	switch {
	case c.search != nil && c.searchKey(key):
	case c.menuClaims(name):
		return c.menuKey(name)
	case c.vim != nil && c.vim.Key(&c.editor, key):
	case name == "enter" && c.continues():
		caret := len(c.editor.Before())
		c.editor.Replace(caret-1, caret, "\n")
	case name == "up" || name == "ctrl+p":
		c.step(-1)
	case name == "down" || name == "ctrl+n":
		c.step(1)
	case name == "ctrl+r":
		c.openSearch()
	case name == "ctrl+g":
		return c.editOutside()
	case name == "ctrl+v":
		return readClipboard
	default:
		c.editor.Key(key)
	}
	return nil
}

func (c *Composer) continues() bool { return c.escaping && strings.HasSuffix(c.editor.Before(), `\`) }

// View returns the draft's lines, then any menu's, and the caret's place among them.
func (c *Composer) View() ([]string, *tea.Cursor) {
	const maxMenuRows, padding, roomy = 8, 2, 6
	rows := c.maxRows
	if c.maxRows >= roomy {
		rows -= padding
	}
	room := min(maxMenuRows, rows-1)
	lines, x, y := c.editor.View(rows - min(room, rows/2, c.rowsBelow()))
	if c.Empty() {
		lines[0] = theme.Clip(theme.Faint.Render(c.Placeholder), c.width-inset)
	}
	for i, line := range lines {
		prefix := "  "
		if i == 0 {
			prefix = theme.Prompt()
		}
		lines[i] = prefix + line
	}
	cursor := tea.NewCursor(inset+x, y)
	if c.vim != nil && !c.vim.Normal {
		cursor.Shape = tea.CursorBar
	}
	room = min(room, rows-len(lines))
	if c.search != nil && room > 0 {
		line, column := c.searchView()
		cursor.X, cursor.Y = theme.PanelInset+column, len(lines)
		lines = append(lines, line)
	} else {
		lines = append(lines, c.menu.view(c.width-theme.PanelInset, room)...)
	}
	if rows < c.maxRows {
		lines = theme.Padded(lines)
		cursor.Y++
	}
	return theme.Panel(theme.Accent, lines), cursor
}

func (c *Composer) rowsBelow() int {
	if c.search != nil {
		return 1
	}
	return len(c.menu.choices)
}

func send(msg tea.Msg) tea.Cmd { return func() tea.Msg { return msg } }
