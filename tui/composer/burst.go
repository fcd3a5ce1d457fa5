package composer

import (
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/composer/editor"
)

const (
	typingGap = 10 * time.Millisecond // keys closer than this were not typed
	pasteGap  = 25 * time.Millisecond // a paste has ended after this long
	// catchUpTime is how long a new composer takes keys to have been waiting for it.
	catchUpTime = 300 * time.Millisecond
)

// A burst tells an unbracketed paste from typing. An Enter or Tab hard on the
// heels of text is held, and is pasted if more text follows. If none does it was
// pressed: a slow link, or a script, delivers a line and its Enter together.
type burst struct {
	until   time.Time        // a key before this is part of the burst
	length  int              // of the text so far, in keys
	held    *tea.KeyPressMsg // waiting to see what follows
	pasting bool             // text has followed a held key
	afterCR bool
}

// paused says that nothing has followed a held key, unless it is held no more.
type paused struct{ key *tea.KeyPressMsg }

// pasted returns the text that a key would be in a paste.
func pasted(key tea.KeyPressMsg) string {
	switch key.Keystroke() {
	case "enter", "ctrl+j":
		return "\n"
	case "tab":
		return "\t"
	}
	return editor.Typed(key)
}

// AsPressed undoes the terminal's rewriting of an Enter that was pressed before
// the program had the keyboard. One that comes unchanged shows that it has it now.
func (c *Composer) AsPressed(key tea.KeyPressMsg) tea.KeyPressMsg {
	if name := key.Keystroke(); name == "enter" {
		c.born = time.Time{}
	} else if name == "ctrl+j" && time.Since(c.born) < catchUpTime {
		return tea.KeyPressMsg{Code: tea.KeyEnter}
	}
	return key
}

func (b *burst) claims(key tea.KeyPressMsg) bool {
	return b.held != nil || pasted(key) != "" && time.Now().Before(b.until)
}

func (c *Composer) press(key tea.KeyPressMsg) tea.Cmd {
	b, name, text := &c.burst, key.Keystroke(), pasted(key)
	quick, crlf := b.claims(key), b.afterCR && name == "ctrl+j"
	b.pasting, b.afterCR = b.pasting && quick, name == "enter"
	if !quick {
		b.length = 0
	}
	defer b.extend(text != "")
	switch {
	case b.held != nil && text == "": // No paste has such a key, so both were pressed.
		b.length = 0
		return tea.Sequence(c.release(paused{b.held}), send(key))
	case quick && crlf:
	case b.held != nil:
		c.search = nil
		if before := c.editor.Before(); !b.pasting && utf8.RuneCountInString(before) == b.length { // It is all of this paste.
			c.editor.Replace(0, len(before), defused(before)+before)
		}
		c.editor.Type(pasted(*b.held) + text)
		b.held, b.pasting = nil, true
		c.dismiss()
	case b.pasting:
		c.editor.Type(text)
		c.dismiss()
	case quick && (name == "enter" || name == "tab"):
		b.held = &key
		return tea.Tick(pasteGap, func(time.Time) tea.Msg { return paused{&key} })
	default:
		b.length++
		return c.key(key)
	}
	return nil
}

func (b *burst) extend(isText bool) {
	switch {
	case !isText:
		b.until = time.Time{}
	case b.pasting || b.length > 1:
		b.until = time.Now().Add(pasteGap)
	default:
		b.until = time.Now().Add(typingGap)
	}
}

// release acts on a held key that turns out to have been pressed.
func (c *Composer) release(msg paused) tea.Cmd {
	if c.burst.held != msg.key {
		return nil
	}
	key := *msg.key
	c.burst = burst{}
	if key.Code != tea.KeyTab && c.menu.kind != commandMenu {
		c.dismiss() // Nobody has had time to choose from it.
	}
	return send(key) // It may be the chat's.
}
