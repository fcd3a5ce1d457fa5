package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/attachment"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/spill"
	"github.com/deepseek/deepseek/core/tool"
)

// A Feature is one capability of a profile. It is called once for each agent,
// so any state that it creates is that agent's own.
type Feature func(*Agent) Parts

// Parts are what a feature adds to an agent.
type Parts struct {
	// Prompt is a section of the system prompt, which is fixed for a session.
	// In it, {{model}} and {{cwd}} are expanded.
	Prompt string
	// Notes tell the model what can change.
	Notes []Note
	Tools []tool.Tool
	// Calls wrap every tool call; earlier features are further out.
	Calls []tool.Middleware
}

// A Note is a standing fact for the model. Before each step it is appended to
// the history if its text has changed, so that requests only ever grow.
type Note struct {
	Name string
	Text func() string
}

// Tools returns a feature made of tools that keep no state.
func Tools(tools ...tool.Tool) Feature {
	return func(*Agent) Parts { return Parts{Tools: tools} }
}

// mount builds the agent's surroundings and its features.
func (a *Agent) mount(opts Options) error {
	e := a.engine
	a.sandbox, a.attachments = sandbox.New(e.Sandbox), e.Attachments
	if a.log == nil && e.Attachments != nil {
		a.attachments = &attachment.Store{Limits: e.Attachments.Limits}
	}
	if e.SpillDir != "" {
		a.spill = spill.New(e.SpillDir, a.log == nil)
	}

	var prompt []string
	var middleware []tool.Middleware
	a.tools = map[string]tool.Tool{}
	for _, feature := range slices.Concat(e.Features, opts.Features) {
		parts := feature(a)
		if parts.Prompt != "" {
			prompt = append(prompt, parts.Prompt)
		}
		for _, t := range parts.Tools {
			if _, taken := a.tools[t.Name]; taken {
				return fmt.Errorf("two rows of the profile offer the tool %q; disable one", t.Name)
			}
			a.tools[t.Name], a.specs = t, append(a.specs, t.ToolSpec)
		}
		a.notes, middleware = append(a.notes, parts.Notes...), append(middleware, parts.Calls...)
	}

	a.prompt = strings.Join(prompt, "\n\n")
	rank := func(spec event.ToolSpec) uint { return uint(slices.Index(e.ToolOrder, spec.Name)) } // Unlisted, -1, sorts last.
	slices.SortStableFunc(a.specs, func(x, y event.ToolSpec) int { return cmp.Compare(rank(x), rank(y)) })
	a.runCall = a.dispatch
	for _, wrap := range slices.Backward(middleware) {
		a.runCall = wrap(a.runCall)
	}
	return nil
}

// changedNotes returns a message for each note that the history does not hold as it now reads.
func (a *Agent) changedNotes(history []*event.Message) []event.Data {
	var changed []event.Data
	for _, note := range a.notes {
		source, told := event.Source{Kind: event.FromPlugin, Plugin: note.Name}, ""
		for _, message := range slices.Backward(history) {
			if message.Source.Plugin == note.Name {
				told = message.Content.Text()
				break
			}
		}
		if text := note.Text(); text != "" && text != told {
			changed = append(changed, event.UserMessage{Message: event.NewMessage(source, event.Text{Text: text})})
		}
	}
	return changed
}
