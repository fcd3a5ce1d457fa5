package mcp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

const (
	findName  = "find_mcp_tools"
	relayName = "call_mcp_tool"

	// A search shows so many tools in full, within so many bytes, and names so many more.
	mostShown, mostShownBytes, mostNamed = 5, 24 << 10, 30
	// findPatience is for how long after its start a search of all servers waits for one.
	findPatience = 30 * time.Second
)

type findParams struct {
	Query  string `json:"query" jsonschema:"Names of tools, or words for what you want done"`
	Server string `json:"server,omitzero" jsonschema:"Search only this one"`
}

func (p findParams) View(string) tool.View {
	return tool.View{Kind: tool.KindSearch, Verb: "Find MCP tools", Subject: strings.TrimSpace(p.Server + " " + p.Query)}
}

func (g *group) findTool() tool.Tool { return tool.New(findName, g.find).Concurrent() }

func (g *group) find(ctx context.Context, _ *tool.Call, p findParams) (tool.Result, error) {
	members, _ := g.now()
	if p.Server != "" {
		m, err := choose(members, p.Server)
		if err == nil {
			_, err = m.reach(ctx)
		}
		if err != nil {
			return tool.Result{}, err
		}
		members = []*member{m}
	}
	found := exactly(g.offersOf(members...), p.Query)
	shown := len(found)
	var absent []string
	if found == nil {
		atOnce(members, func(m *member) { _ = m.awaitStart(ctx, findPatience) }) // Those that fail are named below.
		for _, m := range members {
			if err := m.awaitStart(ctx, 0); err != nil && m.known.Load() == nil {
				absent = append(absent, fmt.Sprintf("The server %q was not searched: %v", m.Name, err))
			}
		}
		found = rank(g.offersOf(members...), p.Query)
		shown = mostShown
	}
	result := tool.Text(strings.Join(append(present(found, shown), absent...), "\n\n"))
	result.Bounded = true // A schema is of no use in part.
	return result, ctx.Err()
}

// choose returns the server that the model means by a name.
func choose(members []*member, name string) (*member, error) {
	if m := named(members, name); m != nil {
		return m, nil
	}
	var names []string
	for _, m := range members {
		if text.Alike(strings.TrimPrefix(name, namePrefix), m.Name) {
			return m, nil
		}
		names = append(names, m.Name)
	}
	return nil, tool.Invalid("\"server\" must be one of these: %s", cmp.Or(strings.Join(names, ", "), "(none)"))
}

// present returns paragraphs that define the first tools, and one that names some more.
func present(found []*offer, shown int) (paragraphs []string) {
	if len(found) == 0 {
		return []string{"No tool matches. Try other words, or a name from the list that you were given."}
	}
	for size := 0; len(found) > 0 && len(paragraphs) < shown && size < mostShownBytes; found = found[1:] {
		definition := found[0].definition()
		paragraphs = append(paragraphs, definition)
		size += len(definition)
	}
	if len(found) > 0 {
		paragraphs = append(paragraphs, "These match too: "+nameSome(found, mostNamed))
	}
	return paragraphs
}

func nameSome(offers []*offer, most int) string {
	var names []string
	for _, o := range offers[:min(len(offers), most)] {
		names = append(names, o.Name)
	}
	if len(offers) > most {
		names = append(names, fmt.Sprintf("and %d more", len(offers)-most))
	}
	return strings.Join(names, ", ")
}

// exactly returns the tools of a query that is nothing but their names, and otherwise nil.
func exactly(offers []*offer, query string) (found []*offer) {
	query = strings.TrimPrefix(query, "select:") // Claude Code's habit
	for _, name := range strings.FieldsFunc(query, func(c rune) bool { return c == ',' || unicode.IsSpace(c) }) {
		same := calledBy(offers, name)
		if same == nil {
			return nil
		}
		found = append(found, same...)
	}
	return found
}

// calledBy returns the tools that have a name, with or without their server's.
func calledBy(offers []*offer, name string) (same []*offer) {
	for _, o := range offers {
		short, _ := o.server.cutPrefix(o.Name)
		if name == o.Name || name == short || name == o.label() || text.Alike(name, o.server.Name+o.label()) {
			same = append(same, o)
		}
	}
	return same
}

// rank returns the tools that have any of a query's words, the best first. A word counts
// for more the fewer tools have it, and most in a name. A query without words has all.
func rank(offers []*offer, query string) []*offer {
	const mostTerms, inName = 32, 3
	terms := termsOf(query)
	if len(terms) == 0 {
		return offers
	}
	scores := map[*offer]float64{}
	for _, term := range terms[:min(len(terms), mostTerms)] {
		weights := map[*offer]float64{}
		for _, o := range offers {
			if strings.Contains(strings.ToLower(o.server.Name+" "+o.label()), term) {
				weights[o] = inName
			} else if strings.Contains(strings.ToLower(o.Description), term) {
				weights[o] = 1
			}
		}
		for o, weight := range weights {
			scores[o] += weight * math.Log(1+float64(len(offers))/float64(len(weights)))
		}
	}
	found := slices.DeleteFunc(slices.Clone(offers), func(o *offer) bool { return scores[o] == 0 })
	slices.SortStableFunc(found, func(a, b *offer) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(len(a.Name), len(b.Name)))
	})
	return found
}

// termsOf returns a query's words without their plurals. Chinese has no spaces, so it gives each pair of characters.
func termsOf(query string) (terms []string) {
	isBreak := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(query), isBreak) {
		switch letters := []rune(word); {
		case len(letters) > 2 && unicode.Is(unicode.Han, letters[0]):
			for i := range letters[1:] {
				terms = append(terms, string(letters[i:i+2]))
			}
		case len(letters) > 3:
			terms = append(terms, strings.TrimSuffix(word, "s"))
		case !slices.Contains([]string{"a", "an", "the", "to", "of", "in", "on", "for", "and", "or", "mcp"}, word):
			terms = append(terms, word)
		}
	}
	return terms
}

type relayParams struct {
	Name      string         `json:"name" jsonschema:"As in mcp__server__tool"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
}

func (relayParams) Refine(s *jsonschema.Schema) {
	s.Properties["arguments"] = &jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{}}
}

func (p relayParams) View(string) tool.View {
	return tool.View{Kind: tool.KindOther, Verb: "Call MCP tool", Subject: p.Name}
}

// relayTool returns the tool whose calls stand for those of tools that are not listed.
// It never reaches a server itself: it runs only to say that a call stands for none.
func (g *group) relayTool() tool.Tool {
	t := tool.New(relayName, func(_ context.Context, _ *tool.Call, p relayParams) (tool.Result, error) {
		return tool.Result{}, g.unknown(p.Name)
	})
	t.Relay = func(arguments string) (event.Invocation, bool) {
		var p relayParams
		if json.Unmarshal([]byte(arguments), &p) != nil {
			return event.Invocation{}, false
		}
		members, _ := g.now()
		if same := calledBy(g.offersOf(members...), p.Name); len(same) == 1 && g.offer(p.Name) == nil {
			p.Name = same[0].Name
		}
		if len(p.Arguments) == 0 || p.Arguments.Kind() == 'n' {
			p.Arguments = jsontext.Value("{}")
		}
		return event.Invocation{Name: p.Name, Arguments: string(p.Arguments)}, g.offer(p.Name) != nil
	}
	return t
}

// unknown returns the error for a name that is no one tool's, with those that it may mean.
func (g *group) unknown(name string) error {
	members, _ := g.now()
	advice := "do without it"
	if near := rank(g.offersOf(members...), name); len(near) > 0 {
		advice = "the nearest are " + nameSome(near[:min(len(near), mostShown)], mostShown)
	}
	const unknown = "no MCP tool is called %q; %s"
	return tool.Errorf("ToolNotFoundError", "UNKNOWN_TOOL", unknown, text.Brief(name, 2*maxName), advice)
}
