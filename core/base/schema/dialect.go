package schema

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// normalize rewrites what a schema may rightly say into the form that the library reads.
func normalize(node object) {
	// Draft 4 and OpenAPI 3.0 have a flag beside the bound.
	for flag, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		exclusive, isFlag := node[flag].(bool)
		if isFlag {
			delete(node, flag)
		}
		if exclusive && node[bound] != nil {
			node[flag] = node[bound]
			delete(node, bound)
		}
	}
	for keyword, value := range node {
		if n := decimal(value); n != nil && shapeOf(keyword) == aCount {
			if count, _ := n.Float64(); count > math.MaxInt32 { // No value that is checked is as long.
				node[keyword] = float64(math.MaxInt32)
			}
		}
	}
	if pattern, ok := node["pattern"].(string); ok {
		node["pattern"] = translate(pattern)
	}
	if named, ok := node["patternProperties"].(object); ok {
		translated := object{}
		for pattern, schema := range named {
			translated[translate(pattern)] = schema
		}
		node["patternProperties"] = translated
	}
}

var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\(?:[pP]\{[\w=]+\}|u\{[[:xdigit:]]+\}|.)`)
})

// translate respells the Unicode escapes of an ECMAScript pattern as both of our engines take them.
func translate(pattern string) string {
	return escapes().ReplaceAllStringFunc(pattern, func(escape string) string {
		letter, name, braced := strings.Cut(strings.TrimSuffix(escape, "}"), "{")
		switch {
		case !braced || name == "":
			return escape
		case letter == `\u`:
			code, err := strconv.ParseInt(name, 16, 32)
			if err != nil || code > unicode.MaxRune {
				return escape
			}
			if code <= unicode.MaxASCII {
				return fmt.Sprintf(`\x%02x`, code)
			}
			return string(rune(code))
		}
		switch property, value, _ := strings.Cut(name, "="); property {
		case "Script", "sc", "Script_Extensions", "scx", "General_Category", "gc":
			name = value
		}
		return letter + "{" + cmp.Or(unicode.CategoryAliases[name], name) + "}"
	})
}
