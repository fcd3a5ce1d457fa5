package schema

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// visit calls f for a schema and each schema within it, innermost first.
func visit(value any, depth int, f func(object) error) error {
	if depth > MaxDepth {
		return fmt.Errorf("it nests deeper than the limit of %d", MaxDepth)
	}
	node, isObject := value.(object)
	children, _ := value.([]any)
	for keyword, child := range node {
		switch keyword {
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas":
			named, _ := child.(object)
			children = slices.AppendSeq(children, maps.Values(named))
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties",
			"propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			children = append(children, child)
		}
	}
	for _, child := range children {
		if err := visit(child, depth+1, f); err != nil {
			return err
		}
	}
	if isObject {
		return errors.Join(checkType(node), f(node))
	}
	return nil
}

// checkType catches a misspelt type, which no value could ever satisfy.
func checkType(node object) error {
	known := []any{"object", "array", "string", "number", "integer", "boolean", "null"}
	for _, name := range leaves(nil, node["type"]) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%q is not a JSON Schema type; use one of %v", name, known)
		}
	}
	return nil
}

// inPlace returns the schemas that apply to the same value as node does.
func inPlace(root, node object, keywords ...string) []object {
	var next []any
	if ref, _ := node["$ref"].(string); ref == "#" || strings.HasPrefix(ref, "#/") {
		target := any(root)
		pointer, _ := url.PathUnescape(ref[1:])
		for name := range jsontext.Pointer(pointer).Tokens() {
			parent, _ := target.(object)
			target = parent[name]
		}
		next = append(next, target)
	}
	for _, keyword := range keywords {
		list, _ := node[keyword].([]any)
		next = append(append(next, node[keyword]), list...)
	}
	var schemas []object
	for _, candidate := range next {
		if schema, ok := candidate.(object); ok {
			schemas = append(schemas, schema)
		}
	}
	return schemas
}

// maxExpansion bounds the schemas that a document stands for, with its references followed.
const maxExpansion = 200_000

// checkProgress refuses references that come back to a schema without moving
// into the value, or that multiply, since validating would never end.
func checkProgress(root, node object, visited *int) error {
	for level, depth := []object{node}, 0; len(level) > 0; depth++ {
		var next []object
		for _, schema := range level {
			next = append(next, inPlace(root, schema, "allOf", "anyOf", "oneOf", "not", "if", "then", "else")...)
			*visited++
			if depth > MaxDepth || *visited+len(next) > maxExpansion {
				return fmt.Errorf("a $ref leads back to itself without passing through properties or items, or they pass the limit of %d levels or %d schemas; simplify it", MaxDepth, maxExpansion)
			}
		}
		level = next
	}
	return nil
}

func describesObject(root, node object) bool {
	if kind, typed := node["type"]; typed {
		return kind == "object"
	}
	branches := inPlace(root, node, "allOf", "anyOf", "oneOf")
	return node["properties"] != nil || slices.ContainsFunc(branches, func(branch object) bool { return describesObject(root, branch) })
}

// leaves appends every string and number in a decoded JSON value, member names included.
func leaves(found []any, value any) []any {
	switch value := value.(type) {
	case string, float64:
		found = append(found, value)
	case []any:
		for _, element := range value {
			found = leaves(found, element)
		}
	case object:
		for name, member := range value {
			found = leaves(append(found, name), member)
		}
	}
	return found
}
