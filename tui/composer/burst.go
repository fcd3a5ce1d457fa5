package composer

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/composer/editor"
)

const (
	typingGap = 10 * time.Millisecond // keys closer than this were not typed
	pasteGap  = 25 * time.Millisecond // a paste has ended after this long
)

// A burst tells an unbracketed paste from typing. An Enter or Tab hard on the
// heels of text is held: it is pasted if more text follows, and pressed if not.
type burst struct {
	until   time.Time        // a key before this is part of the burst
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

func (b *burst) claims(key tea.KeyPressMsg) bool {
	return b.held != nil || pasted(key) != "" && time.Now().Before(b.until)
}

func (c *Composer) press(key tea.KeyPressMsg) tea.Cmd {
	b, name, text := &c.burst, key.Keystroke(), pasted(key)
	quick, crlf := b.claims(key), b.afterCR && name == "ctrl+j"
	b.pasting, b.afterCR = b.pasting && quick, name == "enter"
	defer b.extend(text != "")
	switch {
	case b.held != nil && text == "": // No paste has such a key, so both were pressed.
		return tea.Sequence(c.release(paused{b.held}), send(key))
	case quick && crlf:
	case b.held != nil:
		c.search = nil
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
		return c.key(key)
	}
	return nil
}

func (b *burst) extend(isText bool) {
	switch {
	case !isText:
		b.until = time.Time{}
	case b.pasting:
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
	c.burst = burst{}
	if msg.key.Code == tea.KeyTab {
		return send(*msg.key) // It may be the chat's.
	}
	if c.menu.kind == fileMenu {
		c.dismiss() // Nobody has had time to choose from it.
	}
	return tea.Batch(c.key(*msg.key), c.refresh())
}
