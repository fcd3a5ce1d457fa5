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

var inChinese atomic.Bool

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

// Say translates a format, and applies it.
func Say(format string, args ...any) string { return fmt.Sprintf(Text(format), args...) }
