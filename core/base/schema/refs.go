package schema

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxExpansion bounds the schemas that a document stands for, with its references followed.
const maxExpansion = 200_000

// A graph follows a document's references, which the library does only as it
// validates, and then without end if they go round.
type graph struct {
	named   map[string]object // by the absolute form of an $id or anchor
	visited int
}

// newGraph replaces each reference in root with its absolute URL.
func newGraph(root object) *graph {
	base := &url.URL{Scheme: "schema", Host: "root", Path: "/"}
	g := &graph{named: map[string]object{base.String(): root}}
	g.index(root, base)
	return g
}

func (g *graph) index(value any, base *url.URL) {
	node, _ := value.(object)
	absolute := func(keyword, prefix string) *url.URL {
		written, present := node[keyword].(string)
		if !present {
			return nil
		}
		resolved, _ := base.Parse(prefix + written) // The library reports a bad one.
		return resolved
	}
	if id := absolute("$id", ""); id != nil {
		base, g.named[id.String()] = id, node
	}
	for _, keyword := range []string{"$anchor", "$dynamicAnchor"} {
		if anchor := absolute(keyword, "#"); anchor != nil {
			g.named[anchor.String()] = node
		}
	}
	for _, keyword := range []string{"$ref", "$dynamicRef"} {
		if ref := absolute(keyword, ""); ref != nil {
			node[keyword] = ref
		}
	}
	for _, child := range children(value) {
		g.index(child, base)
	}
}

func (g *graph) follow(ref url.URL) any {
	pointer := jsontext.Pointer(ref.Fragment)
	if !strings.HasPrefix(ref.Fragment, "/") {
		return g.named[ref.String()]
	}
	ref.Fragment, ref.RawFragment = "", ""
	target := any(g.named[ref.String()])
	for name := range pointer.Tokens() {
		members, _ := target.(object)
		list, _ := target.([]any)
		target = members[name]
		if i, err := strconv.Atoi(name); err == nil && 0 <= i && i < len(list) {
			target = list[i]
		}
	}
	return target
}

// inPlace returns the schemas that some keywords apply to the same value as node.
func (g *graph) inPlace(node object, keywords ...string) (schemas []object) {
	var next []any
	for _, keyword := range keywords {
		switch value := node[keyword].(type) {
		case *url.URL:
			next = append(next, g.follow(*value))
		case []any:
			next = append(next, value...)
		case object:
			if strings.HasPrefix(keyword, "depend") {
				next = slices.AppendSeq(next, maps.Values(value))
			} else {
				next = append(next, value)
			}
		}
	}
	for _, candidate := range next {
		if schema, _ := candidate.(object); schema != nil {
			schemas = append(schemas, schema)
		}
	}
	return schemas
}

// checkProgress refuses references that come back to a schema without moving
// into the value, or that multiply, since validating would never end.
func (g *graph) checkProgress(node object) error {
	for level, depth := []object{node}, 0; len(level) > 0; depth++ {
		var next []object
		for _, schema := range level {
			next = append(next, g.inPlace(schema, "$ref", "$dynamicRef", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies")...)
			g.visited++
			if depth > maxDepth || g.visited+len(next) > maxExpansion {
				return fmt.Errorf("a $ref leads back to itself without passing through properties or items, or they pass the limit of %d levels or %d schemas; simplify it", maxDepth, maxExpansion)
			}
		}
		level = next
	}
	return nil
}

func (g *graph) describesObject(node object) bool {
	if kind, typed := node["type"]; typed {
		return kind == "object"
	}
	return node["properties"] != nil || slices.ContainsFunc(g.inPlace(node, "$ref", "allOf", "anyOf", "oneOf"), g.describesObject)
}
