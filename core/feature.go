package core

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// A Feature is one capability of a profile. It is called once for each agent,
// subagents included, so any state that it creates is that agent's own.
type Feature func(*Agent) Parts

// Parts are what a feature adds to an agent; any may be left out. Where several
// features wrap something, the earlier is further out.
type Parts struct {
	// Prompt is a section of the system prompt, which is fixed for a session.
	// In it, {{model}} and {{cwd}} are expanded.
	Prompt string
	// Notes is asked before each step for the facts that can change.
	Notes func() []Note
	Tools []tool.Tool
	// LateTools take time to learn of. They are asked for before the first
	// request, and again only if an error ends that turn.
	LateTools func(context.Context) ([]tool.Tool, error)
	Commands  func() []Command
	// Background returns what the feature has running, whether or not a turn is.
	Background func() Tasks
	// Mode, if it is read-only or ask-edits, is that of a new session for which the user has named none.
	Mode string
	// Handle is the feature's state, for others to [Find]. A session looks there for a [ModeSwitch],
	// a [Rewinder], a [UserShell] and each [PromptSource].
	Handle any

	// Admit sees each message on its way from the inbox to the history. It may
	// add others after it, or refuse it with an error.
	Admit func(context.Context, *event.Message) ([]*event.Message, error)
	// CheckCommand sees each command that is given arguments, as typed, and may refuse it.
	CheckCommand func(ctx context.Context, input string) error
	// Review sees each call before it is logged or judged. It may change the
	// call's arguments, add to its objections, or refuse it with an error.
	Review func(context.Context, *tool.Call) error
	// Asking sees each approval or question before the user does, and may refuse it with an error.
	// Its context ends when the request is settled.
	Asking func(context.Context, view.Request) error
	// Request wraps each step's request, and Call each tool call once it has been judged.
	// One that was refused comes too, with its Refusal set.
	Request func(next Requester) Requester
	Call    tool.Middleware
	// Completing is called when a turn is about to complete. It goes on if the
	// agent is told something.
	Completing func(context.Context)
	// AfterTurn is called once a turn has ended, before the agent can go idle.
	AfterTurn func(event.Reason)
	// Close is called when the agent's turns have ended, and before its processes are.
	Close func()

	// These are called under an agent's lock, and may call no method that takes it.

	// Fold sees every event, stored ones first.
	Fold func(event.Event)
	// Censor sees each message before it is logged, but for the model's own. It
	// returns the change to make to each of its texts, or nil.
	Censor func(sandbox.Policy, *event.Message) func(text string) string
	// Limit narrows what the agent, and its subagents, may do.
	Limit func(*Permissions)
	// Cancelled is told when the user stops the agent or one below it, in a turn or not.
	Cancelled func()
}

// A Requester gets one step's reply into the history.
type Requester func(context.Context) (llm.Reply, error)

// Tools returns a feature made of tools that keep no state.
func Tools(tools ...tool.Tool) Feature {
	return func(*Agent) Parts { return Parts{Tools: tools} }
}

// Find returns the handle of type T among an agent's features. While they are
// being mounted it sees the earlier ones. A nil agent has none.
func Find[T any](a *Agent) (first T, found bool) {
	for handle := range All[T](a) {
		return handle, true
	}
	return first, false
}

// All yields every handle of type T; see [Find].
func All[T any](a *Agent) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := 0; a != nil && i < len(a.parts); i++ {
			if handle, ok := a.parts[i].Handle.(T); ok && !yield(handle) {
				return
			}
		}
	}
}

// mount gives the agent the parts of each feature.
func (a *Agent) mount(features []Feature) error {
	var prompt []string
	for _, feature := range features {
		parts := feature(a)
		a.parts = append(a.parts, parts)
		if parts.Prompt != "" {
			prompt = append(prompt, parts.Prompt)
		}
		if parts.Fold != nil {
			a.folds = append(a.folds, parts.Fold)
		}
	}
	a.prompt = strings.Join(prompt, "\n\n")
	a.runCall = a.dispatch
	a.runRequest = a.request
	for _, parts := range slices.Backward(a.parts) {
		if parts.Call != nil {
			a.runCall = parts.Call(a.runCall)
		}
		if parts.Request != nil {
			a.runRequest = parts.Request(a.runRequest)
		}
	}
	return a.setRoster(nil, false)
}
