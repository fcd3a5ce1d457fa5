package tui

import (
	"context"
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

func (t *terminal) endpoint(session *core.Session) *llm.Endpoint {
	return t.engine.Routes[session.Snapshot().Settings.Model.Provider].Endpoint
}

// signIn asks for a key until the server takes one, and then goes on to a session.
func (t *terminal) signIn(endpoint *llm.Endpoint, next destination) tea.Cmd {
	t.printer.add(theme.Strong.Render(locale.Say("Paste your API key for %s", endpoint.Origin())))
	if endpoint.Origin() == "https://api.deepseek.com" {
		t.printer.add(theme.Faint.Render(locale.Say("Keys are issued at %s. With no key, try: %s demo", "https://platform.deepseek.com/api_keys", t.opts.Program)))
	}
	t.prompt = &keyPrompt{endpoint: endpoint, next: next, try: func(key string) verdict {
		ctx, cancel := context.WithTimeout(t.ctx, 10*time.Second)
		defer cancel()
		_, refused, err := endpoint.Try(ctx, key)
		return verdict{key, refused, err}
	}}
	t.prompt.width = t.window.size.Width
	return nil
}

func (t *terminal) signInAlone() tea.Cmd {
	route := t.engine.Routes[t.engine.Model.Provider]
	if route == nil || route.Endpoint.SaveKey == nil {
		return t.fallBack(destination{}, errors.New(locale.Say("This provider takes no saved key")))
	}
	return t.signIn(route.Endpoint, destination{})
}

// signedIn saves the key, if one was given.
func (t *terminal) signedIn() tea.Cmd {
	p := t.prompt
	t.prompt = nil
	if p.verdict.key == "" {
		if t.opts.SignIn {
			return t.fallBack(p.next, errors.New("no key was given"))
		}
		return t.fallBack(p.next, nil)
	}
	path, err := p.endpoint.SaveKey(p.verdict.key)
	if err != nil {
		return t.fallBack(p.next, err)
	}
	t.printer.add(theme.Good.Render("✓ ")+theme.Plain.Render(locale.Say("Saved in %s, which only you can read", theme.Path(path))), "")
	if t.opts.SignIn {
		return t.fallBack(p.next, nil)
	}
	return t.begin(p.next)
}

// credentials reopens the session afterwards, so that its sandbox hides the new key.
func (c *chat) credentials(string) tea.Cmd {
	endpoint := c.endpoint(c.session)
	if endpoint.SaveKey == nil {
		return c.fail(errors.New(locale.Say("This provider takes no saved key")))
	}
	next := c.toSame()
	next.signIn = endpoint
	return c.switchTo(next)
}
