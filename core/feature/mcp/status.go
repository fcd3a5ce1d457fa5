package mcp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
)

// Probe starts an agent's servers, waits for even a slow one, and returns what has come of each.
func Probe(ctx context.Context, a *core.Agent) []core.ServerState {
	g, found := core.Find[*group](a)
	if !found {
		return nil
	}
	g.awaitSlow(ctx)
	return g.ServerStates()
}

func (g *group) awaitSlow(ctx context.Context) {
	atOnce(g.adopt(), func(m *member) { _ = m.awaitStart(ctx, max(findPatience, m.StartupTimeout)) }) // Its state says.
}

// ServerStates lists the servers that are in use, and then those that are not.
func (g *group) ServerStates() (states []core.ServerState) {
	members, r := g.now()
	for _, m := range members {
		states = append(states, m.state(r))
	}
	for _, server := range slices.Concat(g.pool.Servers, sourced(g.top)) {
		state := core.ServerState{Name: server.Name, Source: server.Source, State: "left out", LeftOut: server.LeftOut}
		switch m := named(members, server.Name); {
		case m != nil && m.Source == server.Source && server.LeftOut == "":
			continue
		case server.LeftOut != "":
			state.Problem = server.Broken
		case m != nil:
			state.LeftOut = "another has its name, from " + cmp.Or(m.Source, "the editor")
		case r != nil:
			state.LeftOut = "it came after this session had begun; start a new one"
		default:
			state.State = "starts with the first request"
		}
		states = append(states, state)
	}
	return states
}

func (m *member) state(r *roster) core.ServerState {
	state := core.ServerState{Name: m.Name, Source: m.Source, Remarks: m.Remarks}
	conn := m.connection(false)
	switch err := conn.await(context.Background(), time.Time{}); {
	case errors.Is(err, errStarting):
		state.State = "starting"
		state.Problem = err
	case err != nil:
		state.State = "down"
		state.Problem = err
	default:
		state.State = "connected, " + conn.summary()
		if r != nil && !r.listed[m] && len(conn.tools) > 0 {
			state.State += "; found on demand"
		}
		if earlier := m.problem(); earlier != nil && m.lacksLogin() == nil {
			state.Remarks = append(slices.Clip(state.Remarks), "it was started again after this: "+earlier.Error())
		}
	}
	return state
}

func (i *inventory) summary() string {
	parts := []string{text.Count(len(i.tools), "tool", "tools")}
	if len(i.prompts) > 0 {
		parts = append(parts, text.Count(len(i.prompts), "prompt", "prompts"))
	}
	if i.hasResources {
		parts = append(parts, "resources")
	}
	return strings.Join(parts, ", ")
}

// report is /mcp. It tries again a server that waits for a login, which the user may have made since.
func (g *group) report(ctx context.Context, _ core.CommandInput) (core.CommandResult, error) {
	members, _ := g.now()
	atOnce(members, func(m *member) {
		if m.lacksLogin() != nil {
			m.connection(true)
			_ = m.awaitStart(ctx, DefaultStartupTimeout) // Its state says.
		}
	})
	if g.top.Options().Attendance == (core.Attendance{}) { // Nobody is there to look again.
		g.awaitSlow(ctx)
	}
	listed := core.DescribeServers(g.ServerStates(), func(path string) string { return path })
	return core.Say(text.Printable(cmp.Or(listed, "There are no MCP servers; add one with: deepseek mcp add")))
}
