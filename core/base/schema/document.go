package schema

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/base/text"
)

// maxDepth bounds the nesting of a user's schema, and of a value that is checked.
const maxDepth = 128

// A Document is an object-rooted schema that a user wrote.
type Document struct {
	// JSON is the schema for the model: as written, compacted, and with a type at its root.
	JSON jsontext.Value

	// patterns are those that need ECMAScript's look-around, back-references or spaces.
	patterns map[string]*regexp2.Regexp
}

// Parse reads a schema of draft 7 or 2020-12, as pydantic and zod write them.
func Parse(source string) (*Document, error) {
	doc := &Document{JSON: jsontext.Value(source), patterns: map[string]*regexp2.Regexp{}}
	var tree any
	if err := cmp.Or(text.Intact(source), json.Unmarshal(doc.JSON, &tree)); err != nil {
		return nil, text.Locate(source, err)
	}
	root, _ := tree.(object)
	err := visit(root, 0, func(node object) error {
		normalize(node)
		return cmp.Or(checkType(node), doc.notePattern(node))
	})
	if err != nil {
		return nil, err
	}
	fault := misshapen(root, aSchema, "") // Found now, as the graph rewrites references.
	refs := newGraph(root)
	if err := visit(root, 0, refs.checkProgress); err != nil {
		return nil, err
	}
	if !refs.describesObject(root) {
		return nil, errors.New(`its root must have "type": "object"; wrap other values in a property`)
	}
	if err := doc.JSON.Compact(); err != nil {
		return nil, err
	}
	if root["type"] == nil {
		doc.JSON = slices.Concat(jsontext.Value(`{"type":"object",`), doc.JSON[1:])
	}
	if _, err := doc.compile(nil); err != nil {
		return nil, fmt.Errorf("it is not a JSON Schema: %w", cmp.Or(fault, err))
	}
	return doc, nil
}

// Violations lists every way in which some JSON breaks the schema.
func (d *Document) Violations(data string) []string {
	value, err := decode([]byte(data))
	if err != nil {
		return []string{err.Error()}
	}
	checker, err := d.compile(leaves(nil, value))
	if err != nil {
		return []string{err.Error()}
	}
	return checker.Violations(value)
}

type object = map[string]any

// ownCheck is where a keyword's wording goes when it is checked here.
const ownCheck = "x-checked-apart"

// apart takes out of a schema a keyword that the library cannot check, or
// checks wrongly in floating point, and returns the test that fails a value.
func (d *Document) apart(node object) (fails func(any) bool) {
	if pattern, _ := node["pattern"].(string); d.patterns[pattern] != nil {
		delete(node, "pattern")
		node[ownCheck] = "does not match " + pattern
		return func(value any) bool {
			s, isString := value.(string)
			matched, _ := d.patterns[pattern].MatchString(s) // A timeout is no match.
			return isString && !matched
		}
	}
	return numberApart(node)
}

// compile builds a checker that is exact for values made of the given leaves.
// The library has no hooks, so a keyword that is checked apart becomes a ban on
// the leaves that fail it.
func (d *Document) compile(candidates []any) (*Checker, error) {
	tree, err := decode(d.JSON)
	if err != nil {
		return nil, err
	}
	root, _ := tree.(object)
	draft, _ := root["$schema"].(string)
	delete(root, "$schema")
	if strings.Contains(draft, "draft-0") {
		root["$schema"] = "http://json-schema.org/draft-07/schema#"
	}
	enums := exactEnums{}
	err = visit(root, 0, func(node object) error {
		normalize(node)
		enums.take(node)
		for fails := d.apart(node); fails != nil; fails = d.apart(node) {
			if failing := slices.DeleteFunc(slices.Clone(candidates), func(v any) bool { return !fails(v) }); len(failing) > 0 {
				demand(node, object{"not": enums.of(failing)})
			}
		}
		checkTagsFirst(node)
		return nil
	})
	encoded, encodeErr := json.Marshal(root)
	var parsed jsonschema.Schema
	if err = errors.Join(err, encodeErr, parsed.UnmarshalJSON(encoded)); err != nil {
		return nil, err
	}
	enums.define(&parsed)
	checker, err := Compile(&parsed)
	if err != nil {
		return nil, inJSONTerms(err)
	}
	return checker, nil
}

func demand(node, also object) {
	others, _ := node["allOf"].([]any)
	node["allOf"] = append(others, also)
}

// checkTagsFirst repeats under allOf what tells one member of a union from
// another. The library takes properties later, and in no order, so it would try
// every wrong member all the way down a recursive value.
func checkTagsFirst(node object) {
	properties, _ := node["properties"].(object)
	tags := object{}
	for name, property := range properties {
		schema, _ := property.(object)
		for _, keyword := range []string{"const", "enum"} {
			if schema[keyword] != nil {
				tags[name] = object{keyword: schema[keyword]}
			}
		}
	}
	if len(tags) > 0 || node["required"] != nil {
		demand(node, object{"properties": tags, "required": node["required"]})
	}
}

func (d *Document) notePattern(node object) error {
	pattern, _ := node["pattern"].(string)
	_, simpleErr := regexp.Compile(pattern)
	if simpleErr == nil && !strings.Contains(strings.ToLower(pattern), `\s`) { // Go's spaces are only ASCII's.
		return nil
	}
	compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript)
	if err == nil {
		compiled.MatchTimeout, d.patterns[pattern] = time.Second, compiled
	}
	if simpleErr == nil || err == nil {
		return nil
	}
	return fmt.Errorf("a pattern cannot be used: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
}
