package schema

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
)

// A shape is what a keyword's value must be, worded for an error.
type shape string

const (
	anything         shape = ""
	aString          shape = "a string"
	aBoolean         shape = "true or false"
	aNumber          shape = "a number"
	aCount           shape = "a whole number"
	aList            shape = "a list"
	aStringList      shape = "a list of strings"
	aSchema          shape = "a schema"
	aSchemaList      shape = "a list of schemas"
	namedSchemas     shape = "an object of schemas"
	namedStringLists shape = "an object of lists of strings"
)

func shapeOf(keyword string) shape {
	switch keyword {
	case "$id", "$schema", "$ref", "$comment", "$anchor", "$dynamicAnchor", "$dynamicRef",
		"type", "title", "description", "pattern", "format", "contentEncoding", "contentMediaType":
		return aString
	case "deprecated", "readOnly", "writeOnly", "uniqueItems":
		return aBoolean
	case "multipleOf", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return aNumber
	case "minLength", "maxLength", "minItems", "maxItems", "minContains", "maxContains", "minProperties", "maxProperties":
		return aCount
	case "enum", "examples":
		return aList
	case "required":
		return aStringList
	case "items", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties",
		"propertyNames", "not", "if", "then", "else", "contentSchema":
		return aSchema
	case "prefixItems", "allOf", "anyOf", "oneOf":
		return aSchemaList
	case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
		return namedSchemas
	case "dependentRequired":
		return namedStringLists
	}
	return anything
}

// misshapen finds the first value, at or below a place in a schema, that has the wrong shape.
// The library says only which of its Go types it could not fill.
func misshapen(value any, want shape, at jsontext.Pointer) error {
	members, isObject := value.(object)
	list, isList := value.([]any)
	_, isBoolean := value.(bool)
	_, isString := value.(string)
	number := decimal(value)
	switch {
	case want == anything, want == aString && isString, want == aList && isList:
		return nil
	case isBoolean && (want == aBoolean || want == aSchema):
		return nil
	case number != nil && (want == aNumber || want == aCount && number.IsInt()):
		return nil
	case isList && (want == aStringList || want == aSchemaList):
		for i, element := range list {
			if err := misshapen(element, want.inner("", at, element), at.AppendToken(strconv.Itoa(i))); err != nil {
				return err
			}
		}
		return nil
	case isObject && (want == aSchema || want == namedSchemas || want == namedStringLists):
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if err := misshapen(members[name], want.inner(name, at, members[name]), at.AppendToken(name)); err != nil {
				return err
			}
		}
		return nil
	}
	const longest = 40
	return fmt.Errorf("%s must be %s, not %s", at, want, text.Brief(written(value), longest))
}

// inner returns the shape for a member or element of the value at a place.
func (s shape) inner(name string, at jsontext.Pointer, value any) shape {
	_, isList := value.([]any)
	switch {
	case s == aSchema && value == nil: // as if the keyword were left out
		return anything
	case s == aSchema && name == "items" && isList:
		return aSchemaList
	case s == aSchema && name == "type" && isList:
		return aStringList
	case s == aSchema:
		return shapeOf(name)
	case s == aStringList:
		return aString
	case s == namedStringLists, isList && at.LastToken() == "dependencies":
		return aStringList
	}
	return aSchema
}
