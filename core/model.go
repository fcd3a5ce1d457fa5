package core

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// A Choice names a model. Its empty fields are left to a default.
type Choice struct {
	Provider, Model string
	Effort          llm.Effort
	MaxTokens       int // of a reply
}

// ErrNoChoice is returned for words that [ParseChoice] cannot make sense of.
var ErrNoChoice = errors.New("give a model, an effort (off, low, high or max), or both")

// ParseChoice reads a model's id, an effort, or both in either order.
func ParseChoice(words []string) (choice Choice, err error) {
	for _, word := range words {
		switch {
		case choice.Effort.UnmarshalText([]byte(word)) == nil:
		case choice.Model == "":
			choice.Model = word
		default:
			return Choice{}, ErrNoChoice
		}
	}
	return choice, nil
}

// String returns the model and the effort, as [ParseChoice] reads them.
func (c Choice) String() string { return strings.TrimSpace(c.Model + " " + string(c.Effort)) }

// change returns what becomes of a choice when part of it is asked to differ.
// An effort that is just its provider's default does not go along to another.
func (e *Engine) change(now, asked Choice) Choice {
	usual := func(provider string) llm.Effort {
		if route := e.Routes[provider]; route != nil {
			return route.Effort
		}
		return ""
	}
	provider := cmp.Or(asked.Provider, now.Provider)
	if now.Effort == "" || now.Effort == usual(now.Provider) {
		now.Effort = usual(provider)
	}
	return Choice{
		Provider:  provider,
		Model:     cmp.Or(asked.Model, now.Model),
		Effort:    cmp.Or(asked.Effort, now.Effort),
		MaxTokens: cmp.Or(asked.MaxTokens, now.MaxTokens),
	}
}

// Choices lists the default model, those that the routes name, and the one in
// use. Each is what that one becomes with another provider and model.
func (e *Engine) Choices(now Choice) (choices []Choice) {
	add := func(provider, model string) {
		choice := e.change(now, Choice{Provider: provider, Model: model})
		if e.Routes[provider] != nil && !slices.Contains(choices, choice) {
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

// Choices lists the models that the session can change to.
func (s *Session) Choices() []Choice { return s.agent.engine.Choices(s.Snapshot().Settings.Model) }

// CheckModel returns the error that a new session would meet for asking for a model.
func (e *Engine) CheckModel(asked Choice) error {
	choice, err := e.choose(asked, event.Header{})
	if err == nil {
		_, err = e.route(choice)
	}
	return err
}

// choose returns the model of a run, given the header of the session's last request.
// A resumed session keeps its own, and so its cache.
func (e *Engine) choose(asked Choice, header event.Header) (Choice, error) {
	fallback := e.Model
	if last := header.Config; e.Routes[last.Provider] != nil {
		fallback = Choice{Provider: last.Provider, Model: last.Model}
		_ = fallback.Effort.UnmarshalText([]byte(last.Effort)) // One that we do not know is left to the route.
	} else if err := e.NoFallback[last.Provider]; err != nil && asked.Provider == "" {
		return Choice{}, err
	}
	otherProvider := asked.Provider != fallback.Provider && e.Routes[asked.Provider] != nil
	if otherProvider && asked.Model == "" {
		return Choice{}, fmt.Errorf("name the model to use at %s, with --model", asked.Provider)
	}
	return e.change(fallback, asked), nil
}

func (e *Engine) route(choice Choice) (*llm.Route, error) {
	if route := e.Routes[choice.Provider]; route != nil {
		return route, nil
	}
	known := strings.Join(slices.Sorted(maps.Keys(e.Routes)), ", ")
	return nil, fmt.Errorf("the profile has no provider %q; it has: %s", choice.Provider, cmp.Or(known, "none"))
}

// Ready returns the failure that a turn would meet for want of an API key.
func (s *Session) Ready() error { return s.agent.endpoint.Load().Check() }

// Warm connects to the model's server in the background, unless there is a
// connection. It is cheap enough to call for each key that the user presses.
func (s *Session) Warm() {
	endpoint := s.agent.endpoint.Load()
	if !endpoint.Cold() {
		return
	}
	ctx, end, err := s.begin(s.agent.ctx)
	if err != nil {
		return
	}
	go func() {
		defer crash.Guard()
		defer end()
		endpoint.Warm(ctx)
	}()
}

// Model returns the model in use, and what can be asked of it.
func (a *Agent) Model() (Choice, llm.Model) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.choice, a.model()
}

// chooseModel settles the model of an agent that is opening.
func (a *Agent) chooseModel() error {
	choice, err := a.engine.choose(a.options.Model, a.state.Header)
	if err != nil {
		return err
	}
	return a.use(choice)
}

// setModel changes the model from the next request on.
func (a *Agent) setModel(asked Choice) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	err := a.use(a.engine.change(a.choice, asked))
	a.announceSettings()
	return err
}

// The methods below need a.mu.

func (a *Agent) model() llm.Model {
	model := a.route.Model(a.choice.Model)
	model.MaxTokens = cmp.Or(a.choice.MaxTokens, model.MaxTokens)
	return model
}

func (a *Agent) use(choice Choice) error {
	route, err := a.engine.route(choice)
	if err != nil {
		return err
	}
	if route != a.route {
		a.route = route
		a.conversation = route.Converse(a.loadImage)
		a.conversation.Notify = a.Notify
		a.endpoint.Store(route.Endpoint)
	}
	a.choice = choice
	return nil
}
