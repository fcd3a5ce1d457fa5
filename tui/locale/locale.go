// Package locale puts the chat's words, and the engine's, into the user's language.
// The tables are in package phrase.
package locale

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/deepseek/deepseek/core/base/phrase"
)

// The languages, as they are named in settings.
const (
	English = string(phrase.English)
	Chinese = string(phrase.Chinese)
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

func language() phrase.Language {
	if inChinese.Load() {
		return phrase.Chinese
	}
	return phrase.English
}

// Text translates what has no arguments, or returns it as it is.
func Text(english string) string { return language().Text(english) }

// Phrase translates what the engine has said. Where that came with no phrase, it returns the English.
func Phrase(said *phrase.Phrase, english string) string {
	if said == nil {
		return english
	}
	return said.In(language())
}

// Error translates an error.
func Error(err error) string { return phrase.Of(err).In(language()) }

// UseKeys gives the name to show in place of each usual key.
func UseKeys(names map[string]string) { keyNames.Store(&names) }

// Say translates a format, and applies it. It may name keys that can be rebound, as {ctrl+o}.
func Say(format string, args ...any) string {
	pieces := strings.Split(Text(format), "{")
	for i, piece := range pieces[1:] {
		key, after, _ := strings.Cut(piece, "}")
		if names := keyNames.Load(); names != nil {
			key = cmp.Or((*names)[key], key)
		}
		pieces[i+1] = strings.ReplaceAll(key, "%", "%%") + after
	}
	return fmt.Sprintf(strings.Join(pieces, ""), args...)
}
