// Package schema checks JSON against a JSON Schema, and lists what is wrong in
// words that a model can act on.
package schema

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/base/text"
)

// A Checker validates values against one schema.
type Checker struct {
	root     *jsonschema.Schema
	resolved *jsonschema.Resolved
}

// Compile prepares a schema. It refuses references to other documents.
func Compile(root *jsonschema.Schema) (*Checker, error) {
	refuse := func(*url.URL) (*jsonschema.Schema, error) {
		return nil, errors.New("references to other documents are not followed; move them into $defs")
	}
	resolved, err := root.Resolve(&jsonschema.ResolveOptions{Loader: refuse})
	return &Checker{root, resolved}, err
}

// Violations lists every way in which a decoded JSON value breaks the schema.
func (c *Checker) Violations(value any) []string {
	const most = 20
	if nestsDeeper(value, maxDepth) {
		return []string{fmt.Sprintf("the value nests deeper than the limit of %d", maxDepth)}
	}
	err := c.resolved.Validate(value)
	if err == nil {
		return nil
	}
	// The library stops at the first, so each part is checked again by itself.
	found := newExplainer(c.root).explain(c.root, value, "", err)
	if len(found) > most {
		found = append(found[:most], fmt.Sprintf("and %d more", len(found)-most))
	}
	return found
}

// An explainer checks parts of a schema. The library validates only from a
// root, so it is given one that has loaded the whole, and points at each part in turn.
type explainer struct {
	root, pointer *jsonschema.Schema
	resolved      *jsonschema.Resolved // nil if only the whole can be checked
}

func newExplainer(root *jsonschema.Schema) *explainer {
	whole := *root // Loading writes to it.
	e := &explainer{root: &whole, pointer: &jsonschema.Schema{Schema: root.Schema, AllOf: []*jsonschema.Schema{{Ref: "schema://root/"}}}}
	e.resolved, _ = e.pointer.Resolve(&jsonschema.ResolveOptions{Loader: func(*url.URL) (*jsonschema.Schema, error) { return e.root, nil }})
	return e
}

// explain accounts for err, which s gave for the value at path.
func (e *explainer) explain(s *jsonschema.Schema, value any, path string, err error) []string {
	var found []string
	if target := e.definition(s.Ref); target != nil {
		found = e.check(target, value, path)
	}
	switch value := value.(type) {
	case map[string]any:
		member := func(name string) string { return strings.TrimPrefix(path+"."+name, ".") }
		for _, name := range s.Required {
			if _, ok := value[name]; !ok {
				found = append(found, fmt.Sprintf("%q is required", member(name)))
			}
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if property := s.Properties[name]; property != nil {
				found = append(found, e.check(property, value[name], member(name))...)
			} else if extra := s.AdditionalProperties; extra != nil && extra.Not != nil && s.PatternProperties == nil {
				found = append(found, fmt.Sprintf("%q is not allowed", member(name)))
			}
		}
	case []any:
		for i := len(s.PrefixItems); s.Items != nil && i < len(value); i++ {
			found = append(found, e.check(s.Items, value[i], fmt.Sprintf("%s[%d]", path, i))...)
		}
	}
	if len(found) > 0 {
		return found
	}
	return []string{describe(s, value, path, err)}
}

func describe(s *jsonschema.Schema, value any, path string, err error) string {
	const longest = 300
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	problem := reword(s, value, err.Error())
	if path != "" {
		problem = fmt.Sprintf("%q: %s", path, problem)
	}
	return text.Brief(problem, longest)
}

func (e *explainer) check(s *jsonschema.Schema, value any, path string) []string {
	if e.resolved == nil {
		return nil
	}
	e.pointer.AllOf[0] = s
	if err := e.resolved.Validate(value); err != nil {
		return e.explain(s, value, path, err)
	}
	return nil
}

// definition returns the definition that a reference names, if it names one.
func (e *explainer) definition(ref string) *jsonschema.Schema {
	if ref == "#" {
		return e.root
	}
	if name, ok := strings.CutPrefix(ref, "#/$defs/"); ok {
		return e.root.Defs[name]
	}
	return e.root.Definitions[strings.TrimPrefix(ref, "#/definitions/")]
}
