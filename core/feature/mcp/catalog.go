package mcp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

const (
	maxDescription = 2 << 10
	maxSchema      = 64 << 10
)

// An offer is one tool of a server's, under the name that it has for the whole session. It never changes.
type offer struct {
	event.ToolSpec
	server *member
	remote *sdk.Tool // nil if it is only a name that was called before its server had ever been ready
}

// Tool returns a server's tool whether or not requests list it, as a [core.Catalog] does.
func (g *group) Tool(name string) (tool.Tool, bool) {
	if o := g.offer(name); o != nil {
		return g.tool(o), true
	}
	return tool.Tool{}, false
}

// ToolNames returns those of the tools that are known so far.
func (g *group) ToolNames() (names []string) {
	members, _ := g.now()
	for _, o := range g.offersOf(members...) {
		names = append(names, o.Name)
	}
	return names
}

// offer returns the tool with a name, or nil. A server that has never been ready is taken to have any that it could.
func (g *group) offer(name string) *offer {
	if !strings.HasPrefix(name, namePrefix) {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.index()
	for _, m := range slices.Backward(g.members) { // so that "a__b" has its pick before "a"
		if _, its := m.cutPrefix(name); its && m.indexed == nil && g.offers[name] == nil {
			g.offers[name] = &offer{ToolSpec: event.ToolSpec{Name: name, Parameters: parameters(nil)}, server: m}
		}
	}
	return g.offers[name]
}

// offersOf returns the tools that some servers are known to have.
func (g *group) offersOf(members ...*member) (offers []*offer) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.index()
	for _, m := range members {
		offers = append(offers, m.offers...)
	}
	return offers
}

// index names the tools of each connection that has become ready since it was last called. It needs g.mu.
func (g *group) index() {
	var fresh []*offer
	claims := map[string]int{}
	for _, m := range g.members {
		conn := m.known.Load()
		if conn == m.indexed {
			continue
		}
		m.indexed = conn
		m.offers = nil
		for _, remote := range conn.tools {
			o := &offer{server: m, remote: remote}
			o.Name, _ = m.names(remote.Name)
			o.Description = description(remote)
			o.Parameters = parameters(remote.InputSchema)
			claims[o.Name]++
			fresh = append(fresh, o)
		}
	}
	for _, o := range fresh {
		if claims[o.Name] > 1 || g.offers[o.Name].excludes(o) {
			_, o.Name = o.server.names(o.remote.Name)
		}
		if !slices.Contains(fresh, g.offers[o.Name]) { // A server may list a tool twice.
			g.offers[o.Name] = o
			o.server.offers = append(o.server.offers, o)
		}
	}
}

// excludes reports whether an offer, which may be nil, holds its name against another.
func (o *offer) excludes(other *offer) bool {
	return o != nil && o.remote != nil && (o.server != other.server || o.remote.Name != other.remote.Name)
}

// label returns the tool's name without its server's.
func (o *offer) label() string {
	if o.remote != nil {
		return o.remote.Name
	}
	rest, _ := o.server.cutPrefix(o.Name)
	return rest
}

// definition returns the tool as the model is shown it on demand.
func (o *offer) definition() string {
	if len(o.Parameters) > maxSchema {
		return o.Name + "\n" + o.Description + "\nIts schema is larger than the limit of " + text.Size(maxSchema) + "."
	}
	return o.Name + "\n" + o.Description + "\nSchema: " + string(o.Parameters)
}

func description(remote *sdk.Tool) string {
	return clip(cmp.Or(strings.TrimSpace(remote.Description), remote.Title, remote.Name), maxDescription)
}

// clip cuts a server's text to a number of bytes, and shows that it has.
func clip(whole string, limit int) string {
	if whole = text.Valid(whole); len(whole) > limit {
		return text.Head(whole, limit) + "…"
	}
	return whole
}

// parameters returns a schema with the root that APIs insist on: one bad
// schema would have every request refused.
func parameters(schema any) jsontext.Value {
	root := map[string]any{}
	if given, ok := schema.(map[string]any); ok {
		maps.Copy(root, given)
	}
	root["type"] = "object"
	delete(root, "$schema")
	if _, ok := root["properties"].(map[string]any); !ok {
		root["properties"] = map[string]any{}
	}
	if _, ok := root["required"].([]any); !ok {
		delete(root, "required")
	}
	return encode(root)
}

// encode returns decoded JSON as text again, the same each time. What was JSON cannot fail to be.
func encode(decoded any) jsontext.Value {
	encoded, _ := json.Marshal(decoded, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return encoded
}
