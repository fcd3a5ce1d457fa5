package schema_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/base/schema"
)

func withProperty(s string) string { return `{"type": "object", "properties": {"a": ` + s + `}}` }

func TestKeywordsAsSchemasReallyWriteThem(t *testing.T) {
	for _, tt := range []struct{ property, good, bad string }{
		{`{"pattern": "^\\p{Script=Han}+$"}`, `"汉字"`, `"汉a"`},
		{`{"pattern": "^(?!x)[\\p{sc=Greek}\\p{gc=Decimal_Number}]\\P{Letter}$"}`, `"α1"`, `"αb"`},
		{`{"pattern": "^\\p{White_Space}\\u{1F600}\\u{2A}$"}`, `" 😀*"`, `" 😀"`},
		{`{"pattern": "^\\\\p\\{sc=Han}$"}`, `"\\p{sc=Han}"`, `"汉"`},
		{`{"patternProperties": {"\\p{Script=Han}": false}}`, `{"a": 1}`, `{"汉": 1}`},
		{`{"minimum": 0, "exclusiveMinimum": true}`, `0.1`, `0`},
		{`{"maximum": 5, "exclusiveMaximum": false}`, `5`, `6`},
		{`{"minLength": 1, "maxLength": 9007199254740991}`, `"a"`, `""`},
		{`{"const": 1234567890123456789}`, `1234567890123456789`, `1234567890123456788`},
		{`{"enum": ["none", {"id": 18446744073709551615}]}`, `{"id": 18446744073709551615}`, `{"id": 18446744073709551614}`},
		{`{"items": {"maximum": 9223372036854775807}}`, `[9223372036854775807]`, `[1, 9223372036854775808]`},
		{`{"minimum": 1234567890123456789, "exclusiveMinimum": true}`, `1234567890123456790`, `1234567890123456789`},
		{`{"type": "integer", "multipleOf": 2}`, `9007199254740994`, `9007199254740993`},
		{`{"uniqueItems": true}`, `[1234567890123456789, 1234567890123456788]`, `[1234567890123456789, 1234567890123456789]`},
	} {
		for _, draft := range []string{`{`, `{"$schema": "http://json-schema.org/draft-04/schema#", "definitions": {},`} {
			doc, err := schema.Parse(draft + withProperty(tt.property)[1:])
			if err != nil {
				t.Errorf("%s: %v", tt.property, err)
				continue
			}
			if found := doc.Violations(`{"a": ` + tt.good + `}`); found != nil {
				t.Errorf("%s refuses %s: %q", tt.property, tt.good, found)
			}
			found := doc.Violations(`{"a": ` + tt.bad + `}`)
			if len(found) != 1 || !strings.HasPrefix(found[0], `"a`) {
				t.Errorf("%s says %q of %s", tt.property, found, tt.bad)
			}
		}
	}
}

func TestViolationsAreWordedInJSONsTerms(t *testing.T) {
	for _, tt := range []struct{ property, value, want string }{
		{`{"minimum": 0.75}`, `0.5`, `minimum: 0.5 is less than 0.75`},
		{`{"enum": ["a b", null, {"c": 1}]}`, `[1]`, `enum: [1] is not one of ["a b",null,{"c":1}]`},
		{`{"maximum": 9223372036854775807}`, `9223372036854775808`, `9223372036854775808 is more than 9223372036854775807`},
	} {
		doc, err := schema.Parse(withProperty(tt.property))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(doc.Violations(`{"a": `+tt.value+`}`), "; "); got != `"a": `+tt.want {
			t.Errorf("%s: got %s, want %s", tt.property, got, tt.want)
		}
	}
}

func TestMistakesAreWordedInJSONsTerms(t *testing.T) {
	for property, want := range map[string]string{
		`{"required": true}`:                "/properties/a/required must be a list of strings, not true",
		`{"required": [1]}`:                 "/properties/a/required/0 must be a string, not 1",
		`"string"`:                          `/properties/a must be a schema, not "string"`,
		`null`:                              "/properties/a must be a schema, not null",
		`{"minimum": "1"}`:                  `/properties/a/minimum must be a number, not "1"`,
		`{"items": [{"minLength": 1.5}]}`:   "/properties/a/items/0/minLength must be a whole number, not 1.5",
		`{"anyOf": {"type": "string"}}`:     `/properties/a/anyOf must be a list of schemas, not {"type":"string"}`,
		`{"examples": "x"}`:                 `/properties/a/examples must be a list, not "x"`,
		`{"dependencies": {"b": [true]}}`:   "/properties/a/dependencies/b/0 must be a string, not true",
		`{"pattern": "\\p{Script=Elvish}"}`: "a pattern cannot be used: unknown unicode category, script, or property 'Elvish'",
		`{"$defs": {}, "definitions": {}}`:  "JSON Schema: both $defs and definitions are set",
		`{"type": true}`:                    "/properties/a/type must be a string, not true",
	} {
		if _, err := schema.Parse(withProperty(property)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", property, err, want)
		}
	}
}
