package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"
)

// reword puts in JSON's terms a problem for which the library prints Go values,
// such as 1/2 or map[a:1]. Any other problem is returned as it is.
func reword(s *jsonschema.Schema, value any, problem string) string {
	keyword, _, _ := strings.Cut(problem, ":")
	if wording, ok := s.Extra[ownCheck]; ok && keyword == "not" {
		if str, isString := value.(string); isString { // Quoted so, odd spaces show.
			return fmt.Sprintf("%q %s", str, wording)
		}
		return fmt.Sprintf("%s %s", written(value), wording)
	}
	switch keyword {
	case "not":
		return "not: " + written(value) + " is ruled out, or holds something that is"
	case "anyOf", "oneOf", "contains":
		return keyword + ": that rule of the schema is not met by " + written(value)
	case "type":
		if at := strings.LastIndex(problem, `", want `); at >= 0 { // First, as the value may be long.
			return fmt.Sprintf("type must be %s, not %s", problem[at+len(`", want `):], written(value))
		}
	}
	if s.Ref != "" || s.AllOf != nil { // The keyword may be another schema's.
		return problem
	}
	rules := map[string]struct {
		wording string
		given   any
	}{
		"enum":             {"is not one of", s.Enum},
		"const":            {"is not", s.Const},
		"minimum":          {"is less than", s.Minimum},
		"maximum":          {"is more than", s.Maximum},
		"exclusiveMinimum": {"is not more than", s.ExclusiveMinimum},
		"exclusiveMaximum": {"is not less than", s.ExclusiveMaximum},
	}
	if rule, ok := rules[keyword]; ok && !slices.Contains([]string{"null", "[]"}, written(rule.given)) {
		return fmt.Sprintf("%s: %s %s %s", keyword, written(value), rule.wording, written(rule.given))
	}
	return problem
}

// inJSONTerms takes the names of Go's types and fields out of the library's complaint about a schema.
func inJSONTerms(err error) error {
	names := strings.NewReplacer("jsonschema.Schema: ", "", "<anonymous schema>: ", "",
		"Defs and Definitions", "$defs and definitions")
	return errors.New(names.Replace(err.Error()))
}

// written returns a decoded value as JSON again.
func written(value any) string {
	encoded, _ := json.Marshal(value, json.Deterministic(true)) // It was JSON.
	return string(encoded)
}
