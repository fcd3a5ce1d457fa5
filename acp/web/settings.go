package web

import (
	"context"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/llm"
)

func (v *visit) modes() (outcome, error) {
	return v.dialog("modes", struct {
		Modes []core.Mode
		Now   string
	}{v.session.Modes(), v.session.Snapshot().Settings.Mode()})
}

func (v *visit) models() (outcome, error) {
	now := v.session.Snapshot()
	return v.dialog("models", struct {
		Models  []core.Choice
		Efforts []llm.Effort
		Prices  llm.Prices
		Now     core.Choice
		Cached  bool
	}{v.session.Choices(), llm.Efforts(), v.app.engine.Prices, now.Settings.Model, now.Spending.Session.Context > 0})
}

// set changes whichever of the mode, the model and the effort the form has.
func (v *visit) set() (outcome, error) {
	model := core.Choice{Provider: v.FormValue("provider"), Model: v.FormValue("model")}
	if effort := v.FormValue("effort"); effort != "" {
		if err := model.Effort.UnmarshalText([]byte(effort)); err != nil {
			return outcome{}, err
		}
	}
	return v.change(core.Change{Mode: v.FormValue("mode"), Model: model})
}

func (v *visit) change(to core.Change) (outcome, error) {
	defer v.app.checkKey(v.conversation)
	return outcome{}, v.session.Set(to)
}

func (a *App) endpoint(c *conversation) *llm.Endpoint {
	return a.engine.Routes[c.session.Snapshot().Settings.Model.Provider].Endpoint
}

// checkKey has the page ask for an API key, if the session needs one.
func (a *App) checkKey(c *conversation) {
	c.keyless.Store(!a.sessions.opts.Guest && c.session.Ready() != nil && a.endpoint(c).Keyless())
}

func (v *visit) askForKey() (outcome, error) {
	return v.dialog("new-key", v.app.endpoint(v.conversation).Origin())
}

// saveKey stores a key that the server takes or, if it cannot be asked and the user insists, any key.
func (v *visit) saveKey() (outcome, error) {
	endpoint := v.app.endpoint(v.conversation)
	key := strings.TrimSpace(strings.TrimPrefix(v.FormValue("key"), text.BOM))
	if endpoint.SaveKey == nil {
		return outcome{}, phrase.Errorf("This provider takes no saved key")
	}
	ctx, cancel := context.WithTimeout(v.Context(), 10*time.Second)
	defer cancel()
	switch _, refused, err := endpoint.Try(ctx, key); {
	case refused || key == "":
		return outcome{}, phrase.Errorf("That key was refused; copy it again, whole")
	case err != nil && v.FormValue("anyway") == "":
		return v.dialog("unchecked-key", struct{ Key, Why string }{key, err.Error()})
	}
	path, err := endpoint.SaveKey(key)
	if err != nil {
		return outcome{}, err
	}
	for _, c := range v.app.sessions.all() {
		v.app.checkKey(c)
	}
	return outcome{Notice: v.say("Saved in %s, which only you can read", v.place().Folder(path))}, nil
}
