package search

import (
	"regexp"
	"strings"
)

// A reading is one thing that a model may mean by a pattern.
type reading struct {
	*pattern
	source string
	how    string // empty if it is as written
}

// readings returns what a pattern may mean, the likeliest first, and why it
// cannot be taken as written if so. Each is for when those before it find nothing.
func readings(written string, ignoreCase bool) (all []reading, invalid error) {
	flags := ""
	if ignoreCase {
		flags = "(?i)"
	}
	add := func(source, how string, spans bool) {
		if p, err := compilePattern(flags + source); err == nil && !p.regexp.MatchString("") {
			p.spans = p.spans || spans
			all = append(all, reading{p, flags + source, how})
		}
	}

	source := strings.NewReplacer("\r\n", "\n", `\r\n`, `\n`).Replace(written) // Lines are matched without their CRs.
	asWritten, invalid := compilePattern(flags + source)
	if invalid == nil {
		all = append(all, reading{asWritten, flags + source, ""})
	}
	if invalid != nil || !asWritten.regexp.MatchString(written) { // Otherwise it finds its own text already.
		add(regexp.QuoteMeta(written), "as literal text", false)
	}
	if invalid != nil && !strings.Contains(source, "(?") {
		source = strings.NewReplacer(`\\`, `\\`, `\(`, `\(`, `\)`, `\)`, `(`, `\(`, `)`, `\)`).Replace(source)
		add(source, "with its parentheses as literal text", false)
	}
	if strings.Contains(source, `\|`) && !strings.Contains(source, ` \|`) {
		add(strings.ReplaceAll(source, `\|`, `|`), `with \| as "or"`, false)
	}
	if regexp.MustCompile(`[^^|]\\s[*+][^$|]`).MatchString(source) { // Space at either end is that of one line.
		add(source, "across lines", true)
	}
	return all, invalid
}
