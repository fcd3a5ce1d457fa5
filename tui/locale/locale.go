// Package locale puts the chat's own words into the user's language. English
// is the source, and its formats are the keys of the other tables.
package locale

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
)

// The languages, as they are named in settings.
const (
	English = "en"
	Chinese = "zh"
)

var (
	inChinese atomic.Bool
	keyNames  atomic.Pointer[map[string]string]
)

// Use sets the language. Any other name leaves it to the environment.
func Use(language string) {
	if language != English && language != Chinese {
		language = cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))
	}
	inChinese.Store(strings.HasPrefix(language, Chinese))
}

// Text translates what has no arguments, or returns it as it is.
func Text(english string) string {
	if inChinese.Load() {
		return cmp.Or(chinese[english], english)
	}
	return english
}

// UseKeys gives the name to show in place of each usual key.
func UseKeys(names map[string]string) { keyNames.Store(&names) }

// Say translates a format, and applies it. It may name one key that can be rebound, as {ctrl+o}.
func Say(format string, args ...any) string {
	format = Text(format)
	if before, rest, ok := strings.Cut(format, "{"); ok {
		key, after, _ := strings.Cut(rest, "}")
		if names := keyNames.Load(); names != nil {
			key = cmp.Or((*names)[key], key)
		}
		format = before + strings.ReplaceAll(key, "%", "%%") + after
	}
	return fmt.Sprintf(format, args...)
}
