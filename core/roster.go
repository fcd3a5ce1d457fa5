package core

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/repair"
)

// A roster is an agent's tools. It never changes, but is replaced once by one with the late tools.
type roster struct {
	tools    map[string]tool.Tool
	specs    []event.ToolSpec
	repairs  repair.Roster
	complete bool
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

// setRoster makes the roster of the features' tools and the late ones.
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
		r.tools[t.Name] = t
		r.specs = append(r.specs, t.ToolSpec)
	}
	rank := func(spec event.ToolSpec) int {
		if at := slices.Index(a.engine.ToolOrder, spec.Name); at >= 0 {
			return at
		}
		return len(a.engine.ToolOrder)
	}
	slices.SortStableFunc(r.specs, func(x, y event.ToolSpec) int { return cmp.Compare(rank(x), rank(y)) })
	r.repairs = repair.NewRoster(r.tools)
	a.roster.Store(r)
	return nil
}

// Tool returns the tool with a name; the zero Tool if there is none.
func (a *Agent) Tool(name string) tool.Tool { return a.roster.Load().tools[name] }

// ToolNames returns the names of the tools that the agent has now, in order.
func (a *Agent) ToolNames() []string { return slices.Sorted(maps.Keys(a.roster.Load().tools)) }

// Describe presents a call for people.
func (a *Agent) Describe(name, arguments string) tool.View {
	if describe := a.Tool(name).Describe; describe != nil {
		return describe(a.Dir(), arguments)
	}
	return tool.View{Kind: tool.KindOther, Verb: name}
}
