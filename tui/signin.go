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

// signIn asks for a key until the server takes one. It then goes back to the chat, or else on to a session.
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
	var err error
	if p.verdict.key != "" {
		err = t.saveKey(p.endpoint, p.verdict.key)
	} else if t.opts.SignIn {
		err = errors.New("no key was given")
	}
	switch {
	case t.chat != nil:
		t.chat.dialogs.Blur() // A key pressed twice must not answer one that came meanwhile.
		return tea.Batch(t.chat.fail(err), t.chat.schedule())
	case err != nil || p.verdict.key == "" || t.opts.SignIn:
		return t.fallBack(p.next, err)
	}
	return t.begin(p.next)
}

func (t *terminal) saveKey(endpoint *llm.Endpoint, key string) error {
	path, err := endpoint.SaveKey(key)
	if err == nil {
		saved := locale.Say("Saved in %s, which only you can read", theme.Path(path))
		t.printer.add(theme.Good.Render("✓ ")+theme.Plain.Render(saved), "")
	}
	return err
}

// credentials leaves the session open. Its next request has the new key, and its sandbox hides it.
func (c *chat) credentials(string) tea.Cmd {
	endpoint := c.endpoint(c.session)
	if endpoint.SaveKey == nil {
		return c.fail(errors.New(locale.Say("This provider takes no saved key")))
	}
	c.printer.add("")
	return c.signIn(endpoint, destination{})
}
