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

// A Catalog is the handle of a feature with tools that can be called though no request lists them.
// It may be asked under an agent's lock. A name that it has once found, it always finds.
type Catalog interface {
	Tool(name string) (tool.Tool, bool)
	ToolNames() []string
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
func (a *Agent) Tool(name string) tool.Tool {
	if t, listed := a.roster.Load().tools[name]; listed {
		return t
	}
	for catalog := range All[Catalog](a) {
		if t, found := catalog.Tool(name); found {
			return t
		}
	}
	return tool.Tool{}
}

// meaning returns the call that the model meant, which may be another tool's.
func (a *Agent) meaning(name, arguments string) repair.Call {
	r := a.roster.Load()
	repairs := r.repairs
	if t := a.Tool(name); t.Run != nil && r.tools[name].Run == nil {
		repairs = repair.NewRoster(map[string]tool.Tool{name: t})
	}
	meant := repairs.Repair(name, arguments)
	if relay := a.Tool(meant.Name).Relay; relay != nil && meant.Refusal == nil {
		if to, found := relay(meant.Arguments); found {
			relayed := a.meaning(to.Name, to.Arguments)
			relayed.Notes = append(meant.Notes, relayed.Notes...)
			return relayed
		}
	}
	return meant
}

// ToolNames returns the names of the tools that the agent has now, in order.
func (a *Agent) ToolNames() []string {
	names := slices.Collect(maps.Keys(a.roster.Load().tools))
	for catalog := range All[Catalog](a) {
		names = append(names, catalog.ToolNames()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Describe presents a call for people.
func (a *Agent) Describe(name, arguments string) tool.View {
	if describe := a.Tool(name).Describe; describe != nil {
		return describe(a.Dir(), arguments)
	}
	return tool.View{Kind: tool.KindOther, Verb: name}
}
