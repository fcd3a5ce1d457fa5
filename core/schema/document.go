package schema

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/text"
)

// MaxDepth bounds the nesting of a user's schema.
const MaxDepth = 128

// A Document is an object-rooted schema that a user wrote.
type Document struct {
	// JSON is the schema for the model: as written, compacted, and with a type at its root.
	JSON jsontext.Value

	checker *Checker
	// patterns are those that need ECMAScript's look-around or back-references.
	patterns map[string]*regexp2.Regexp
}

// Parse reads a schema of draft 7 or 2020-12, as pydantic and zod write them.
func Parse(source string) (*Document, error) {
	doc := &Document{JSON: jsontext.Value(source), patterns: map[string]*regexp2.Regexp{}}
	var tree any
	if err := json.Unmarshal(doc.JSON, &tree); err != nil {
		return nil, text.Locate(source, err)
	}
	root, _ := tree.(object)
	if err := visit(root, 0, func(node object) error { return errors.Join(checkProgress(root, node), doc.notePattern(node)) }); err != nil {
		return nil, err
	}
	if !describesObject(root, root) {
		return nil, errors.New(`its root must have "type": "object"; wrap other values in a property`)
	}
	if err := doc.JSON.Compact(); err != nil {
		return nil, err
	}
	if root["type"] == nil {
		doc.JSON = slices.Concat(jsontext.Value(`{"type":"object",`), doc.JSON[1:])
	}
	var err error
	doc.checker, err = doc.compile(nil)
	return doc, err
}

// Violations lists every way in which a decoded JSON value breaks the schema.
func (d *Document) Violations(value any) []string {
	if len(d.patterns) == 0 {
		return d.checker.Violations(value)
	}
	checker, err := d.compile(stringsIn(nil, value))
	if err != nil {
		return []string{err.Error()}
	}
	return checker.Violations(value)
}

type object = map[string]any

// foreignPattern is where a pattern goes that Go's regexp cannot run.
const foreignPattern = "x-ecmascript-pattern"

// compile builds a checker that is exact for values made of the given strings.
// The library has no hook for another regexp engine, so a foreign pattern
// becomes a ban on those of the strings that fail it.
func (d *Document) compile(candidates []string) (*Checker, error) {
	var root object
	if err := json.Unmarshal(d.JSON, &root); err != nil {
		return nil, err
	}
	draft, _ := root["$schema"].(string)
	delete(root, "$schema")
	if strings.Contains(draft, "draft-0") {
		root["$schema"] = "http://json-schema.org/draft-07/schema#"
	}
	err := visit(root, 0, func(node object) error {
		if pattern, _ := node["pattern"].(string); d.patterns[pattern] != nil {
			failing := slices.DeleteFunc(slices.Clone(candidates), func(s string) bool {
				matched, _ := d.patterns[pattern].MatchString(s) // A timeout is no match.
				return matched
			})
			others, _ := node["allOf"].([]any)
			delete(node, "pattern")
			if node[foreignPattern] = pattern; len(failing) > 0 {
				node["allOf"] = append(others, object{"not": object{"enum": failing}})
			}
		}
		return nil
	})
	encoded, encodeErr := json.Marshal(root)
	var parsed jsonschema.Schema
	if err = errors.Join(err, encodeErr, parsed.UnmarshalJSON(encoded)); err != nil {
		return nil, fmt.Errorf("it is not a JSON Schema: %w", err)
	}
	return Compile(&parsed)
}

func (d *Document) notePattern(node object) error {
	pattern, _ := node["pattern"].(string)
	if _, err := regexp.Compile(pattern); err == nil {
		return nil
	}
	compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript)
	if err == nil {
		compiled.MatchTimeout, d.patterns[pattern] = time.Second, compiled
	}
	return err
}

// visit calls f for a schema and each schema within it, innermost first.
func visit(value any, depth int, f func(object) error) error {
	if depth > MaxDepth {
		return fmt.Errorf("it nests deeper than the limit of %d", MaxDepth)
	}
	node, isObject := value.(object)
	children, _ := value.([]any)
	for keyword, child := range node {
		switch keyword {
		case "const", "default", "enum", "examples": // data, not schemas
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas":
			named, _ := child.(object)
			children = slices.AppendSeq(children, maps.Values(named))
		default:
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
	known := []string{"object", "array", "string", "number", "integer", "boolean", "null"}
	for _, name := range stringsIn(nil, node["type"]) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%q is not a JSON Schema type; use one of %s", name, strings.Join(known, ", "))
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

// checkProgress refuses references that come back to a schema without moving
// into the value, since validating would never end.
func checkProgress(root, node object) error {
	const maxVisits = 10_000
	pending := []object{node}
	for visits := 0; len(pending) > 0; visits++ {
		if visits == maxVisits {
			return errors.New("a $ref leads back to itself without passing through properties or items")
		}
		pending = append(pending[1:], inPlace(root, pending[0], "allOf", "anyOf", "oneOf", "not", "if", "then", "else")...)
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

// stringsIn appends every string in a decoded JSON value, member names included.
func stringsIn(found []string, value any) []string {
	switch value := value.(type) {
	case string:
		found = append(found, value)
	case []any:
		for _, element := range value {
			found = stringsIn(found, element)
		}
	case object:
		for name, member := range value {
			found = stringsIn(append(found, name), member)
		}
	}
	return found
}
