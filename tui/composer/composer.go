// Package composer is where the user writes.
package composer

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/tui/theme"
)

// A Composer holds a draft, and the drafts before it.
type Composer struct {
	area textarea.Model
	// folded pairs each placeholder in a draft with the text that it stands for.
	folded []string

	history  []string
	recalled int // how far back in the history the draft is from; 0 if it is new
}

// New returns an empty composer.
func New() *Composer {
	const maxRows, prompt = 10, "> "
	area := textarea.New()
	area.SetStyles(textarea.Styles{Cursor: textarea.CursorStyle{Shape: tea.CursorBlock, Blink: true}})
	area.SetVirtualCursor(false)
	area.SetPromptFunc(len(prompt), func(line textarea.PromptInfo) string {
		if line.LineNumber == 0 {
			return theme.Accent.Render(prompt)
		}
		return strings.Repeat(" ", len(prompt))
	})
	area.ShowLineNumbers, area.DynamicHeight, area.MaxWidth = false, true, 0
	area.MaxHeight, area.MaxContentHeight = maxRows, 1<<20
	area.KeyMap.InsertNewline.SetKeys("shift+enter", "alt+enter", "ctrl+j")
	area.KeyMap.Paste.SetEnabled(false)
	area.SetHeight(1)
	area.Focus()
	return &Composer{area: area}
}

// SetWidth fits the composer to the terminal.
func (c *Composer) SetWidth(width int) { c.area.SetWidth(width) }

// Empty reports whether there is no draft.
func (c *Composer) Empty() bool { return c.area.Value() == "" }

// Take clears the draft into the history, and returns it with its pastes unfolded.
func (c *Composer) Take() string {
	draft := c.area.Value()
	if strings.TrimSpace(draft) != "" {
		c.history = append(c.history, draft)
	}
	c.area.Reset()
	c.recalled = 0
	return strings.NewReplacer(c.folded...).Replace(draft)
}

// Insert adds text at the caret. Text that is long, or that the editor would
// alter, is folded into a placeholder, and so is sent exactly.
func (c *Composer) Insert(content string) {
	const maxLines, maxBytes = 10, 2 << 10
	content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)
	lines := strings.Count(strings.TrimSuffix(content, "\n"), "\n") + 1
	if lines > maxLines || len(content) > maxBytes || theme.ExpandTabs(text.Printable(content)) != content {
		placeholder := fmt.Sprintf("[paste %d: %s]", len(c.folded)/2+1, text.Count(lines, "line", "lines"))
		c.folded, content = append(c.folded, placeholder, content), placeholder
	}
	c.area.InsertString(content)
}

// Key edits the draft.
func (c *Composer) Key(key tea.KeyPressMsg) {
	browsing := c.Empty() || c.recalled > 0 && c.area.Value() == c.history[len(c.history)-c.recalled]
	switch name := key.String(); {
	case name == "up" && browsing && c.area.Line() == 0 && c.recalled < len(c.history):
		c.recall(c.recalled + 1)
	case name == "down" && browsing && c.area.Line() == c.area.LineCount()-1 && c.recalled > 0:
		c.recall(c.recalled - 1)
	default:
		c.area, _ = c.area.Update(key) // Its commands serve only the cursor and clipboard that are off.
	}
}

func (c *Composer) recall(back int) {
	c.area.Reset()
	if c.recalled = back; back > 0 {
		c.area.InsertString(c.history[len(c.history)-back])
	}
}

// View returns the composer's lines, and the caret's place among them.
func (c *Composer) View() ([]string, *tea.Cursor) {
	lines := strings.Split(c.area.View(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines, c.area.Cursor()
}
