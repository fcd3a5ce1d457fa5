package schema_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/base/schema"
)

func nested(opening, inmost string, levels int) string {
	return strings.Repeat(opening, levels) + inmost + strings.Repeat("}", levels)
}

func TestViolations(t *testing.T) {
	const (
		recursive = `{"$defs": {"Node": {"type": "object", "required": ["n"],
			"properties": {"n": {"type": "integer"}, "kids": {"type": "array", "items": {"$ref": "#/$defs/Node"}}}}}, "$ref": "#/$defs/Node"}`
		price  = `{"type": "object", "x-ui": {"type": "textarea"}, "dependentRequired": {"type": ["p"]}, "properties": {"p": {"items": {"multipleOf": 0.01}}}}`
		toRoot = `{"$schema": "http://json-schema.org/draft-04/schema#", "type": "object", "properties": {"next": {"$ref": "#"}, "n": {"minimum": 1}}}`
		union  = `{"type": "object", "anyOf": [{"properties": {"of": {"$ref": "#"}, "op": {"const": "a"}}},
			{"properties": {"of": {"$ref": "#"}, "op": {"enum": ["b"]}}}, {"properties": {"of": {"$ref": "#"}, "op": {"const": "c"}}}]}`
		lookahead = `{"$schema": "https://json-schema.org/draft/2019-09/schema", "type": "object",
			"properties": {"pattern": {"type": ["string", "null"], "pattern": "^(?!x)\\w+$"}, "type": {"default": {"type": "anything"}}}}`
	)
	for _, tt := range []struct {
		schema, value string
		want          []string
	}{
		{recursive, `{"n": 1, "kids": [{"n": 2}]}`, nil},
		{recursive, `{"kids": [{"n": "a"}, {}]}`, []string{`"n" is required`, `"kids[0].n": type`, `"kids[1].n" is required`}},
		{price, `{"p": [19.99, 0.07]}`, nil},
		{price, `{"p": [0.005]}`, []string{`"p[0]": 0.005 is not a multiple of 0.01`}},
		{toRoot, `{"next": {"n": 2}}`, nil},
		{toRoot, `{"next": {"n": 0}}`, []string{`"next.n": minimum`}},
		{toRoot, nested(`{"next":`, `{}`, 200), []string{"the value nests deeper than the limit of 128"}},
		{union, nested(`{"op": "c", "of":`, `{"op": "a"}`, 100), nil}, // in exponential time, unless tags come first
		{union, nested(`{"op": "c", "of":`, `{"op": "d"}`, 100), []string{"anyOf"}},
		{lookahead, `{"pattern": "yes", "other": "x"}`, nil},
		{lookahead, `{"pattern": null}`, nil},
		{`{"type": "object", "properties": {"a": {"pattern": "^\\S+$"}}}`, `{"a": "一\u3000二"}`, []string{`"a": "一\u3000二" does not match ^\S+$`}},
		{lookahead, `{"pattern": "xno"}`, []string{`"pattern": "xno" does not match ^(?!x)`}},
	} {
		doc, err := schema.Parse(tt.schema)
		if err != nil || !strings.Contains(string(doc.JSON), `"type":"object"`) {
			t.Fatalf("%s: %v", tt.schema, err)
		}
		got := doc.Violations(tt.value)
		for i := range max(len(got), len(tt.want)) {
			if len(got) != len(tt.want) || !strings.HasPrefix(got[i], tt.want[i]) {
				t.Errorf("%s: got %q, want %q", tt.value, got, tt.want)
				break
			}
		}
	}
}

func TestUnusableSchemas(t *testing.T) {
	property := func(s string) string { return `{"type": "object", "properties": {"a": ` + s + `}}` }
	for source, want := range map[string]string{
		``:                                   "line 1 is not valid JSON",
		`[]`:                                 "root must have",
		`{}`:                                 "root must have",
		`{"type": "object", "required": 1}`:  "not a JSON Schema",
		`{"type": "object", "$ref": "#"}`:    "leads back to itself",
		property(`{"type": "strng"}`):        `"strng" is not a JSON Schema type`,
		property(`{"pattern": "("}`):         "missing closing",
		property(`{"$ref": "#/$defs/None"}`): "None",
		property(`{"$ref": "https://example.invalid/s.json"}`):                 "not followed",
		property(`{"anyOf": [{"$ref": "#/properties/a"}]}`):                    "leads back to itself",
		property(nested(`{"items":`, `{}`, 200)):                               "limit of 128",
		property(`{"$anchor": "x", "$ref": "#x"}`):                             "leads back to itself",
		property(`{"$dynamicAnchor": "x", "$dynamicRef": "#x"}`):               "leads back to itself",
		property(`{"$id": "https://example.invalid/a", "not": {"$ref": "a"}}`): "leads back to itself",
		property(`{"allOf": [{"$ref": "#/properties/a/allOf/0"}]}`):            "leads back to itself",
		property(`{"dependentSchemas": {"b": {"$ref": "#/properties/a"}}}`):    "leads back to itself",
	} {
		if _, err := schema.Parse(source); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.80s: got %v, want one line with %q", source, err, want)
		}
	}
}
