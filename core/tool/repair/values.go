package repair

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/base/text"
)

// value returns v in the type that its schema wants, if that loses nothing; otherwise as it is.
func (m *mender) value(v value, schema *jsonschema.Schema, name string) value {
	const maxDepth = 16
	if schema = m.plain(schema); schema == nil || v == "null" || m.depth == maxDepth {
		return v
	}
	m.depth++
	defer func() { m.depth-- }()

	wanted := typeOf(schema)
	if wanted != "string" {
		v = unquoted(v, wanted)
	}
	if m.builtIn {
		v = loosely(v, schema, name)
	}
	switch {
	case wanted == "object" && v.kind() == '{':
		return m.nested(v, schema)
	case wanted == "array" && v.kind() == '[' && schema.PrefixItems == nil:
		elements, _ := split(string(v), '[')
		mended := slices.Clone(elements)
		for i, element := range elements {
			m.position = i + 1
			mended[i] = m.value(element, schema.Items, name)
		}
		if !slices.Equal(mended, elements) {
			return join("[", mended, "]")
		}
	}
	return v
}

func (m *mender) nested(v value, schema *jsonschema.Schema) value {
	members, _ := parseObject(string(v))
	if mended := m.object(members, schema); !slices.Equal(mended, members) {
		return value(mended.String())
	}
	return v
}

// plain follows a reference, and looks past a choice whose only other branch is null.
func (m *mender) plain(schema *jsonschema.Schema) *jsonschema.Schema {
	if schema == nil {
		return nil
	}
	branches := slices.DeleteFunc(slices.Concat(schema.AnyOf, schema.OneOf), func(branch *jsonschema.Schema) bool {
		return branch == nil || branch.Type == "null"
	})
	if len(branches) == 1 {
		schema = branches[0]
	}
	if name, ok := strings.CutPrefix(schema.Ref, "#/$defs/"); ok {
		return m.root.Defs[name]
	}
	if name, ok := strings.CutPrefix(schema.Ref, "#/definitions/"); ok {
		return m.root.Definitions[name]
	}
	return schema
}

// typeOf returns a schema's one type besides null, or "".
func typeOf(schema *jsonschema.Schema) string {
	if types := slices.DeleteFunc(slices.Clone(schema.Types), func(t string) bool { return t == "null" }); len(types) == 1 {
		return types[0]
	}
	return schema.Type
}

// unquoted returns the value of the wanted type that a string holds, or else v.
func unquoted(v value, wanted string) value {
	inner, isString := v.text()
	if !isString {
		return v
	}
	inner = strings.TrimSpace(inner)
	if wanted == "boolean" {
		inner = strings.ToLower(inner)
	}
	kinds := map[string]string{"boolean": "tf", "number": "0", "integer": "0", "array": "[", "object": "{"}[wanted]
	if strings.ContainsRune(kinds, rune(value(inner).kind())) && jsontext.Value(inner).IsValid() {
		return value(inner)
	}
	return v
}

// loosely makes the further changes that are safe for the parameters of built-in tools.
func loosely(v value, schema *jsonschema.Schema, name string) value {
	wanted := typeOf(schema)
	switch {
	case v == `""` && (wanted != "string" || schema.Enum != nil):
		return "null" // A model that must fill in every parameter means none by this.
	case wanted == "string" && v.kind() == '0':
		return quote(string(v))
	case wanted == "string" && v.kind() == '[' && name == "command":
		return cmp.Or(commandLine(v), v)
	case wanted == "string" && name == "include" && v.texts() != nil:
		return quote(strings.Join(v.texts(), ","))
	case wanted == "string" && schema.Enum != nil:
		return choice(v, schema.Enum)
	case wanted == "boolean" && (v == "0" || v == "1"):
		return value(strconv.FormatBool(v == "1"))
	case wanted == "array" && v.kind() != '[':
		return "[" + v + "]"
	case wanted == "integer":
		if n, ok := number(v); ok && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
			return numeral(n)
		}
	}
	return v
}

// choice returns the allowed value that v spells in another way, or else v.
func choice(v value, allowed []any) value {
	written, _ := v.text()
	for _, option := range allowed {
		if spelling, ok := option.(string); ok && text.Alike(written, spelling) {
			return quote(spelling)
		}
	}
	return v
}

// number reads a number, whether or not it is in a string.
func number(v value) (float64, bool) {
	n, err := strconv.ParseFloat(string(unquoted(v, "number")), 64)
	return n, err == nil
}

func numeral(n float64) value { return value(strconv.FormatFloat(n, 'f', -1, 64)) }
