package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/tui/composer/editor"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A verdict is what the server made of a key.
type verdict struct {
	key     string
	refused bool
	err     error
}

// A keyPrompt takes a key without showing it.
type keyPrompt struct {
	try      func(key string) verdict
	endpoint *llm.Endpoint
	next     destination // where to go afterwards, if there is no chat yet

	field          editor.Editor
	verdict        verdict
	checking, done bool
}

// isForPrompt reports whether a message is the prompt's, and not for a chat that goes on behind it.
func isForPrompt(msg tea.Msg) bool {
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg, verdict:
		return true
	}
	return false
}

func (p *keyPrompt) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		p.field.Insert(strings.TrimSpace(strings.TrimPrefix(msg.Content, text.BOM)))
	case verdict:
		if !p.checking { // It is for an earlier prompt.
			return nil
		}
		p.verdict, p.checking, p.done = msg, false, msg.err == nil
		if msg.refused {
			p.field.Reset("")
		}
	case tea.KeyPressMsg:
		switch name, key := msg.Keystroke(), strings.TrimSpace(p.field.Value()); {
		case name == "esc" || name == "ctrl+c" || name == "ctrl+d":
			p.verdict, p.done = verdict{}, true
		case name != "enter" && name != "ctrl+j":
			p.field.Key(msg)
		case key != "" && key == p.verdict.key && !p.verdict.refused:
			p.done = true
		case key != "" && !p.checking:
			p.checking = true
			return func() tea.Msg { return p.try(key) }
		}
	}
	return nil
}

func (p *keyPrompt) view(width int) tea.View {
	hint := theme.Faint.Render(locale.Say("enter saves · esc leaves"))
	switch {
	case p.checking:
		hint = theme.Faint.Render(locale.Say("Checking…"))
	case p.verdict.refused:
		hint = theme.Bad.Render(locale.Say("That key was refused; copy it again, whole"))
	case p.verdict.err != nil:
		hint = theme.Warning.Render(locale.Say("The key could not be checked: %v\nenter saves it anyway · esc leaves", p.verdict.err))
	}
	masked := max(min(len(p.field.Value()), width-3), 0)
	field := theme.Accent.Render("> ") + strings.Repeat("*", masked)
	view := tea.NewView(field + "\n" + strings.Join(theme.Wrap(hint, width), "\n"))
	view.Cursor = tea.NewCursor(2+masked, 0)
	return view
}
