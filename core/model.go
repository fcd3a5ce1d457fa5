package core

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/llm"
)

// A Choice names a model. Its empty fields are left to a default.
type Choice struct {
	Provider, Model string
	Effort          llm.Effort
	MaxTokens       int // of a reply
}

func (c Choice) or(fallback Choice) Choice {
	return Choice{cmp.Or(c.Provider, fallback.Provider), cmp.Or(c.Model, fallback.Model), cmp.Or(c.Effort, fallback.Effort), cmp.Or(c.MaxTokens, fallback.MaxTokens)}
}

// change returns what becomes of a choice when part of it is asked to differ.
// An effort that is just its provider's default does not go along to another.
func (e *Engine) change(now, asked Choice) Choice {
	usual := func(provider string) llm.Effort {
		if route := e.Routes[provider]; route != nil {
			return route.Effort
		}
		return ""
	}
	if now.Effort == "" || now.Effort == usual(now.Provider) {
		now.Effort = usual(cmp.Or(asked.Provider, now.Provider))
	}
	return asked.or(now)
}

// Model returns the model in use, and what can be asked of it.
func (a *Agent) Model() (Choice, llm.Model) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.choice, a.model()
}

func (a *Agent) model() llm.Model {
	model := a.route.Model(a.choice.Model)
	model.MaxTokens = cmp.Or(a.choice.MaxTokens, model.MaxTokens)
	return model
}

// Choices lists the default model, those that the routes name, and the one in
// use. Each is what that one becomes with another provider and model.
func (e *Engine) Choices(now Choice) (choices []Choice) {
	add := func(provider, model string) {
		if choice := e.change(now, Choice{Provider: provider, Model: model}); !slices.Contains(choices, choice) && e.Routes[provider] != nil {
			choices = append(choices, choice)
		}
	}
	add(e.Model.Provider, e.Model.Model)
	for _, provider := range slices.Sorted(maps.Keys(e.Routes)) {
		for _, model := range e.Routes[provider].Models {
			add(provider, model.ID)
		}
	}
	add(now.Provider, now.Model)
	return choices
}

// SetModel changes the model from the next request on.
func (a *Agent) SetModel(choice Choice) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.use(a.engine.change(a.choice, choice))
}

// Ready returns the failure that a turn would meet for want of an API key.
func (a *Agent) Ready() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.route.Endpoint.Check()
}

// Warm connects to the model's server in the background, unless there is a
// connection. It is cheap enough to call for each key that the user presses.
func (a *Agent) Warm() {
	if endpoint := a.endpoint.Load(); a.ctx.Err() == nil && endpoint.Cold() {
		a.ahead.Go(func() {
			defer crash.Guard()
			endpoint.Warm(a.ctx)
		})
	}
}

// choose settles the model of a run. A resumed session keeps its own, and so its cache.
func (a *Agent) choose(asked Choice) error {
	fallback := a.engine.Model
	if last := a.state.Header.Config; a.engine.Routes[last.Provider] != nil {
		fallback = Choice{Provider: last.Provider, Model: last.Model}
		_ = fallback.Effort.UnmarshalText([]byte(last.Effort)) // One that we do not know is left to the route.
	} else if err := a.engine.NoFallback[last.Provider]; err != nil && asked.Provider == "" {
		return err
	}
	if asked.Provider != "" && asked.Provider != fallback.Provider && asked.Model == "" && a.engine.Routes[asked.Provider] != nil {
		return fmt.Errorf("name the model to use at %s, with --model", asked.Provider)
	}
	return a.use(a.engine.change(fallback, asked))
}

func (a *Agent) use(choice Choice) error {
	route := a.engine.Routes[choice.Provider]
	if route == nil {
		known := strings.Join(slices.Sorted(maps.Keys(a.engine.Routes)), ", ")
		return fmt.Errorf("the profile has no provider %q; it has: %s", choice.Provider, cmp.Or(known, "none"))
	}
	if route != a.route {
		a.route, a.conversation = route, route.Converse(a.LoadImage)
		a.conversation.Notify = a.Notify
		a.endpoint.Store(route.Endpoint)
	}
	a.choice = choice
	return nil
}
