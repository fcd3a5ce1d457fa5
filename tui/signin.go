package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/tui/composer/editor"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

var errDeclined = errors.New("no key was given")

func (t *terminal) endpoint(agent *core.Agent) *llm.Endpoint {
	choice, _ := agent.Model()
	return t.engine.Routes[choice.Provider].Endpoint
}

// signIn asks for a key until the server takes one, and saves it.
func (t *terminal) signIn(ctx context.Context, endpoint *llm.Endpoint) error {
	fmt.Fprintln(t.out, theme.Strong.Render(locale.Say("Paste your API key for %s", endpoint.Origin())))
	if endpoint.Origin() == "https://api.deepseek.com" {
		fmt.Fprintln(t.out, theme.Faint.Render(locale.Say("Keys are issued at %s. With no key, try: %s demo", "https://platform.deepseek.com/api_keys", t.Program)))
	}
	prompt := &keyPrompt{width: 80, try: func(key string) verdict {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		refused, err := endpoint.Try(ctx, key)
		return verdict{key, refused, err}
	}}
	if err := t.show(ctx, prompt); err != nil {
		return err
	}
	if prompt.verdict.key == "" {
		return errDeclined
	}
	path, err := endpoint.SaveKey(prompt.verdict.key)
	if err == nil {
		fmt.Fprintln(t.out, theme.Good.Render("✓ ")+theme.Plain.Render(locale.Say("Saved in %s, which only you can read", tilde(path))))
	}
	return err
}

// A verdict is what the server made of a key.
type verdict struct {
	key     string
	refused bool
	err     error
}

// A keyPrompt takes a key without showing it.
type keyPrompt struct {
	try            func(key string) verdict
	field          editor.Editor
	width          int
	verdict        verdict
	checking, done bool
}

func (p *keyPrompt) Init() tea.Cmd { return nil }

func (p *keyPrompt) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.width = msg.Width
	case tea.PasteMsg:
		p.field.Insert(strings.TrimSpace(msg.Content))
	case leave:
		p.verdict, p.done = verdict{}, true
	case verdict:
		if p.verdict, p.checking, p.done = msg, false, msg.err == nil; msg.refused {
			p.field.Reset("")
		}
	case tea.KeyPressMsg:
		switch name, key := msg.Keystroke(), strings.TrimSpace(p.field.Value()); {
		case name == "esc" || name == "ctrl+c" || name == "ctrl+d":
			return p.Update(leave{})
		case name != "enter":
			p.field.Key(msg)
		case key != "" && key == p.verdict.key && !p.verdict.refused:
			p.done = true
		case key != "" && !p.checking:
			p.checking = true
			return p, func() tea.Msg { return p.try(key) }
		}
	}
	if p.done {
		return p, tea.Quit
	}
	return p, nil
}

func (p *keyPrompt) View() tea.View {
	if p.done {
		return tea.NewView("")
	}
	hint := theme.Faint.Render(locale.Say("enter saves · esc leaves"))
	switch {
	case p.checking:
		hint = theme.Faint.Render(locale.Say("Checking…"))
	case p.verdict.refused:
		hint = theme.Bad.Render(locale.Say("That key was refused; copy it again, whole"))
	case p.verdict.err != nil:
		hint = theme.Warning.Render(locale.Say("The key could not be checked: %v\nenter saves it anyway · esc leaves", p.verdict.err))
	}
	masked := max(min(len(p.field.Value()), p.width-3), 0)
	view := tea.NewView(theme.Accent.Render("> ") + strings.Repeat("*", masked) + "\n" + strings.Join(theme.Wrap(hint, p.width), "\n"))
	view.Cursor = tea.NewCursor(2+masked, 0)
	return view
}

// credentials reopens the session afterwards, so that its sandbox hides the new key.
func (m *model) credentials(string) tea.Cmd {
	endpoint := m.endpoint(m.agent)
	if endpoint.SaveKey == nil {
		return m.fail(errors.New(locale.Say("This provider takes no saved key")))
	}
	return m.switchTo(m.again(func(ctx context.Context) error { return m.signIn(ctx, endpoint) }))
}
