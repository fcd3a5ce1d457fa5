// Package dotenv reads .env files. The libraries for the format expand $NAME,
// which mangles keys, and refuse a whole file over one line meant for another
// program; this does neither.
package dotenv

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

var assignment = sync.OnceValue(func() *regexp.Regexp {
	const (
		space   = `[\t\p{Zs}]` // Text that is pasted from a page, or typed in Chinese, has others.
		name    = `^` + space + `*(?:export` + space + `+)?([\w.]+)` + space + `*(?:=|: )`
		comment = space + `+#.*`
		// The first of these may hold quotes, the others newlines.
		quoted   = `"(.*?)"` + space + `*(?:#.*)?$|"([^"]*)"|'([^']*)'|` + "`([^`]*)`"
		unquoted = `(.*?)(?:` + comment + `)?` + space + `*$`
	)
	return regexp.MustCompile(`(?m)` + name + `(?:` + comment + `|` + space + `*(?:` + quoted + `|` + unquoted + `))`)
})

// Variables yields the name and value of each assignment, in a text whose lines end in LF.
func Variables(content string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		if content == "" { // Most such files do not exist, and need no pattern.
			return
		}
		for _, match := range assignment().FindAllStringSubmatch(content, -1) {
			if !yield(match[1], strings.Join(match[2:], "")) {
				return
			}
		}
	}
}
