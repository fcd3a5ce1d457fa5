package editor

import (
	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/text"
)

// Typed returns the text that a key types, if any.
func Typed(key tea.KeyPressMsg) string {
	if key.Mod&(tea.ModCtrl|tea.ModAlt) == tea.ModCtrl || key.Mod&(tea.ModCtrl|tea.ModAlt) == tea.ModAlt {
		return "" // Both together are AltGr.
	}
	return text.Valid(key.Text)
}

// Key types a key, or does what Readline would with it.
func (e *Editor) Key(key tea.KeyPressMsg) {
	if typed := Typed(key); typed != "" {
		e.Type(typed)
		return
	}
	switch key.Keystroke() {
	case "shift+enter", "alt+enter", "ctrl+j":
		e.Type("\n")
	case "tab":
		e.Type("\t")
	case "left", "ctrl+b":
		e.move(e.previous(e.caret))
	case "right", "ctrl+f":
		e.move(e.next(e.caret))
	case "alt+b", "ctrl+left", "alt+left":
		e.move(e.wordLeft())
	case "alt+f", "ctrl+right", "alt+right":
		e.move(e.wordRight())
	case "home", "ctrl+a":
		e.move(e.lineStart(e.caret))
	case "end", "ctrl+e":
		e.move(e.lineEnd(e.caret))
	case "ctrl+home":
		e.move(0)
	case "ctrl+end":
		e.move(len(e.text))
	case "backspace", "shift+backspace", "ctrl+h":
		e.Replace(e.previous(e.caret), e.caret, "")
	case "delete", "ctrl+d":
		e.Replace(e.caret, e.next(e.caret), "")
	case "ctrl+k":
		e.kill(max(e.lineEnd(e.caret), e.next(e.caret)))
	case "ctrl+u":
		e.kill(min(e.lineStart(e.caret), e.previous(e.caret)))
	case "ctrl+w":
		e.kill(e.back(e.back(e.caret, space, true), space, false))
	case "alt+backspace", "ctrl+backspace":
		e.kill(e.wordLeft())
	case "alt+d", "ctrl+delete":
		e.kill(e.wordRight())
	case "ctrl+y":
		e.Insert(e.killed)
	case "ctrl+t":
		e.transpose()
	case "ctrl+_", "ctrl+/", "ctrl+-", "ctrl+shift+-":
		e.undo()
	}
}

func (e *Editor) wordLeft() int { return e.back(e.back(e.caret, letter, false), letter, true) }

func (e *Editor) wordRight() int { return e.forward(e.forward(e.caret, letter, false), letter, true) }

func (e *Editor) transpose() {
	middle := e.caret
	if middle == e.lineEnd(middle) {
		middle = e.previous(middle)
	}
	if middle > e.lineStart(e.caret) {
		start, end := e.previous(middle), e.next(middle)
		e.Replace(start, end, e.text[middle:end]+e.text[start:middle])
	}
}
