package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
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
	// Handle is the feature's state, for others to [Find].
	Handle any

	// Admit sees each message on its way from the inbox to the history. It may
	// add others after it, or refuse it with an error.
	Admit func(context.Context, *event.Message) ([]*event.Message, error)
	// Request wraps each step's request, and Call each tool call.
	Request func(next Requester) Requester
	Call    tool.Middleware
	// Completing is called when a turn is about to complete. It goes on if the
	// agent is told something.
	Completing func(context.Context)
	// AfterTurn is called once a turn has ended, before the agent can go idle.
	AfterTurn func(event.Reason)
	// Close is called when the agent's turns have ended, and before its processes are.
	Close func()

	// These two are called under the agent's lock, and may call none of its
	// methods that take it. Fold sees every event, stored ones first; Limit
	// narrows what the agent, and its subagents, may do.
	Fold  func(event.Event)
	Limit func(*Permissions)
}

// A Requester gets one step's reply into the history.
type Requester func(context.Context) (llm.Reply, error)

// A Note is a standing fact for the model. It is appended to the history
// whenever that does not hold it as it now reads, so that requests only ever grow.
type Note struct {
	Name, Text string
	// Retraction marks a text that is worth saying only after another by this name.
	Retraction bool
}

// Reminder marks text as coming from the program, not the user.
func Reminder(text string) string {
	const open, closing = "<system-reminder>", "</system-reminder>"
	return open + "\n" + strings.ReplaceAll(text, closing, `<\/system-reminder>`) + "\n" + closing
}

// Tools returns a feature made of tools that keep no state.
func Tools(tools ...tool.Tool) Feature {
	return func(*Agent) Parts { return Parts{Tools: tools} }
}

// Find returns the handle of type T among an agent's features. While they are
// being mounted it sees the earlier ones. A nil agent has none.
func Find[T any](a *Agent) (handle T, found bool) {
	for i := 0; a != nil && i < len(a.parts) && !found; i++ {
		handle, found = a.parts[i].Handle.(T)
	}
	return handle, found
}

// A roster is an agent's tools. It never changes, but is replaced once by one with the late tools.
type roster struct {
	tools    map[string]tool.Tool
	specs    []event.ToolSpec
	complete bool
}

func (a *Agent) mount(features []Feature) error {
	var prompt []string
	for _, feature := range features {
		parts := feature(a)
		if a.parts = append(a.parts, parts); parts.Prompt != "" {
			prompt = append(prompt, parts.Prompt)
		}
		if parts.Fold != nil {
			a.folds = append(a.folds, parts.Fold)
		}
	}
	a.prompt = strings.Join(prompt, "\n\n")
	a.runCall, a.runRequest = a.dispatch, a.request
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

// completeRoster adds the late tools, unless it has.
func (a *Agent) completeRoster(ctx context.Context) error {
	if a.roster.Load().complete {
		return nil
	}
	var late []tool.Tool
	for _, parts := range a.parts {
		if parts.LateTools != nil {
			tools, err := parts.LateTools(ctx)
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return err
			}
			late = append(late, tools...)
		}
	}
	return a.setRoster(late, true)
}

func (a *Agent) setRoster(late []tool.Tool, complete bool) error {
	var all []tool.Tool
	for _, parts := range a.parts {
		all = append(all, parts.Tools...)
	}
	r := &roster{tools: map[string]tool.Tool{}, complete: complete}
	for _, t := range append(all, late...) {
		if _, taken := r.tools[t.Name]; taken {
			return fmt.Errorf("two rows of the profile offer the tool %q; disable one", t.Name)
		}
		r.tools[t.Name], r.specs = t, append(r.specs, t.ToolSpec)
	}
	rank := func(spec event.ToolSpec) uint { return uint(slices.Index(a.engine.ToolOrder, spec.Name)) } // Unlisted, -1, sorts last.
	slices.SortStableFunc(r.specs, func(x, y event.ToolSpec) int { return cmp.Compare(rank(x), rank(y)) })
	a.roster.Store(r)
	return nil
}

// Tool returns the tool with a name; the zero Tool if there is none.
func (a *Agent) Tool(name string) tool.Tool { return a.roster.Load().tools[name] }

// Describe presents a call for people.
func (a *Agent) Describe(name, arguments string) tool.View {
	if describe := a.Tool(name).Describe; describe != nil {
		return describe(a.dir, arguments)
	}
	return tool.View{Kind: tool.KindOther, Verb: name}
}

// changedNotes returns a message for each note that the history does not hold as it now reads.
func (a *Agent) changedNotes(history []*event.Message) []event.Data {
	told := map[string]*event.Message{}
	for _, message := range history {
		if message.Source.Plugin != "" {
			told[message.Source.Plugin] = message
		}
	}
	var changed []event.Data
	for _, parts := range a.parts {
		if parts.Notes == nil {
			continue
		}
		for _, note := range parts.Notes() {
			if last := told[note.Name]; last == nil && !note.Retraction || last != nil && last.Content.Text() != note.Text {
				changed = append(changed, event.UserMessage{Message: event.NewContext(note.Name, note.Text)})
			}
		}
	}
	return changed
}
