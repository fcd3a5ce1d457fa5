package core

import (
	"os"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Completion is a word that may follow a command.
type Completion struct{ Word, Description string }

// A Completer lists the words that may come after those that a command has been given so far.
// It is called for each key, so it must be quick.
type Completer func(given []string) []Completion

// FirstWord returns the completer of a command whose first argument may be one of these.
func FirstWord(words ...Completion) Completer {
	return func(given []string) []Completion {
		if len(given) > 0 {
			return nil
		}
		return words
	}
}

// MeantAsCommand tells a mistyped command from a comment, a path such as /tmp, or text that is set in.
func MeantAsCommand(draft string) bool {
	name, _ := SplitCommand(strings.TrimSpace(draft))
	first, _ := utf8.DecodeRuneInString(name)
	_, err := os.Lstat("/" + name)
	return strings.HasPrefix(draft, "/") && unicode.IsLetter(first) && err != nil
}
