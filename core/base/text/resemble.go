package text

import (
	"strings"
	"unicode"
)

// Resembles reports whether something written was probably meant for a name:
// whether, case and punctuation aside, they differ by one slip at most.
func Resembles(written, name string) bool {
	const shortest = 4 // In a shorter name, a slip makes another word.
	a, b := letters(written), letters(name)
	tooShort := len(b) < shortest
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return a == b || !tooShort && (swapped || len(a) <= 1 && len(b) <= 1)
}

// Alike reports whether two names differ only in case and punctuation.
func Alike(a, b string) bool { return letters(a) == letters(b) }

func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, s)
}
