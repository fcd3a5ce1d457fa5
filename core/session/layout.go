package session

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

// A session lives in <root>/<project>/<id>/, under these names.
const (
	plainName = "session.jsonl"
	zstdName  = plainName + ".zstd"
	lockName  = "session.lock"
)

// escape turns an id into one path element.
func escape(id string) string {
	if id == "." || id == ".." {
		return strings.Repeat("~002E", len(id))
	}
	var name strings.Builder
	for _, unit := range utf16.Encode([]rune(id)) {
		switch {
		case 'a' <= unit && unit <= 'z', 'A' <= unit && unit <= 'Z', '0' <= unit && unit <= '9', unit == '.', unit == '_', unit == '-':
			name.WriteRune(rune(unit))
		default:
			fmt.Fprintf(&name, "~%04X", unit)
		}
	}
	return name.String()
}

// projectName names the folder of the sessions begun in cwd. Two directories
// can share one, so only a header tells where a session belongs.
func projectName(cwd string) string {
	const maxLength = 251
	if cwd == "" {
		return "_no-cwd"
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune(`/\:`, r) }
	// The extra letter keeps a final separator, and stops "." from being escaped whole.
	name := escape(strings.Join(strings.FieldsFunc(cwd+"x", isSeparator), "-"))
	name = cmp.Or(strings.TrimLeft(name[:len(name)-1], "-"), "root")
	return "--" + name[:min(len(name), maxLength)] + "--"
}

var logName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^session(?:\.v(\d+))?\.jsonl(?:\.zstd)?$`)
})

// newestLog returns the name and format of the log that counts in dir, or "" if there is none.
func newestLog(dir string) (name string, format int) {
	name, format, continuation := logsIn(dir)
	if continuation != "" {
		return continuation, Format
	}
	return name, format
}

// logsIn returns the log in dir that Harness would open, and any continuation of ours.
// A migration leaves the old file beside the new, which alone counts.
func logsIn(dir string) (name string, format int, continuation string) {
	entries, _ := os.ReadDir(dir) // What cannot be listed holds no session.
	for _, entry := range entries {
		if entry.Name() == continuedPrefix+plainName || entry.Name() == continuedPrefix+zstdName {
			continuation = entry.Name()
		}
		if match := logName().FindStringSubmatch(entry.Name()); match != nil {
			if version, _ := strconv.Atoi(match[1]); version >= format {
				name, format = entry.Name(), version
			}
		}
	}
	return name, format, continuation
}
