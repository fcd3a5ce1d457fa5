package mcp

import (
	"cmp"
	"slices"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// How much of the servers' tools may ride on every request.
const (
	maxListed      = 48
	maxListedBytes = 32 << 10
)

// A roster is what a session's requests list. It never changes.
type roster struct {
	tools []tool.Tool
	// listed are the servers whose tools are among them.
	listed map[*member]bool
	// finds and reads say whether the tools for the other servers, and those for resources, are too.
	finds, reads bool
}

// newRoster lists whole servers, the smallest first, for as long as they fit.
//
// A resumed session had the earlier tools in its last request. It keeps to them where
// it can, however slow a server is this time, so that the next request still extends that one.
func (g *group) newRoster(earlier []event.ToolSpec) *roster {
	had := func(name string) bool {
		return slices.ContainsFunc(earlier, func(spec event.ToolSpec) bool { return spec.Name == name })
	}
	members, _ := g.now()
	r := &roster{listed: map[*member]bool{}}
	var size int
	for _, c := range g.candidates(members, earlier) {
		resumed := slices.ContainsFunc(c.tools, func(t tool.Tool) bool { return had(t.Name) })
		fits := len(r.tools)+len(c.tools) <= maxListed && size+c.size <= maxListedBytes
		switch {
		case resumed, c.known && fits && (!had(findName) || len(c.tools) == 0):
			r.listed[c.member] = true
			r.tools = append(r.tools, c.tools...)
			size += c.size
		case c.known || c.mayCome():
			r.finds = true
			r.reads = r.reads || !c.known && !had(findName) // It may turn out to have some.
		}
		r.reads = r.reads || c.hasResources()
	}
	slices.SortFunc(r.tools, func(x, y tool.Tool) int { return cmp.Compare(x.Name, y.Name) })

	r.finds = r.finds || had(findName) && len(members) > 0
	if r.finds {
		r.tools = append(r.tools, g.findTool(), g.relayTool())
	}
	r.reads = r.reads || had(readName) && len(members) > 0
	r.reads = r.reads && !g.pool.NoResources
	if r.reads {
		r.tools = append(r.tools, g.resourceTools()...)
	}
	return r
}

// A candidate is a server, with the tools that it would add to a roster.
type candidate struct {
	*member
	known bool // it has been ready; otherwise its tools are those that it had earlier
	tools []tool.Tool
	size  int
}

// candidates returns the servers, the smallest first.
func (g *group) candidates(members []*member, earlier []event.ToolSpec) (all []candidate) {
	for _, m := range members {
		c := candidate{member: m, known: m.known.Load() != nil}
		if c.known {
			for _, o := range g.offersOf(m) {
				c.add(g.tool(o), o.ToolSpec)
			}
		} else {
			for _, spec := range earlier {
				if o := g.offer(spec.Name); o != nil && o.server == m {
					c.add(g.tool(o), spec)
				}
			}
		}
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(x, y candidate) int { return cmp.Compare(x.size, y.size) })
	return all
}

func (c *candidate) add(t tool.Tool, spec event.ToolSpec) {
	t.ToolSpec = spec
	if len(spec.Parameters) <= maxSchema { // A larger one is only ever found on demand.
		c.tools = append(c.tools, t)
	}
	c.size += len(spec.Name) + len(spec.Description) + len(spec.Parameters)
}

// mayCome reports whether a server that is not ready lacks only time or a login.
func (c *client) mayCome() bool {
	return !closed(c.connection(false).ended) && c.Broken == nil || c.lacksLogin() != nil
}

func (c *client) hasResources() bool {
	conn := c.known.Load()
	return conn != nil && conn.hasResources
}

// lists reports whether requests show the model a tool's schema. A nil roster lists none.
func (r *roster) lists(name string) bool {
	return r != nil && slices.ContainsFunc(r.tools, func(t tool.Tool) bool { return t.Name == name })
}
