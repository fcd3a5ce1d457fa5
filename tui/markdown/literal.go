package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/text"
)

// Markdown takes for markup much that a programmer means as text, and drops it. So
// glamour never sees such punctuation: private-use characters stand in for it.

const (
	standIns = 0xF0000 // plus the character
	// joiner has no width, and counts as a letter to Markdown.
	joiner = "\u2060"
)

var literals = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`&`,                     // An entity could spell a control sequence.
		`<`,                     // Vec<T>
		`__`,                    // __init__
		`~+`,                    // ~5 to ~10
		`\\[.\\]\w`,             // C:\me\.ssh
		`\*\*/\*\.`,             // **/*.go
		`(?m)^ *\[[^\]\n]+\]: `, // A link's definition is out of reach of the blocks that use it.
		`(?m)^0[.)] `,           // Glamour counts from 1.
	}, "|"))
})

func protect(source string) string {
	return protectStars(literals().ReplaceAllStringFunc(source, func(found string) string {
		if found == "~~" {
			return found
		}
		return literal(found)
	}))
}

func literal(s string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
			return standIns + r
		}
		return r
	}, s)
}

func restore(rendered string) string {
	return strings.Map(func(r rune) rune {
		if original := r - standIns; ' ' < original && original <= '~' {
			return original
		}
		return r
	}, strings.ReplaceAll(rendered, joiner, ""))
}

var stars = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\*+`) })

// protectStars keeps those of globs and products, and makes emphasis work in Chinese.
func protectStars(source string) string {
	var out strings.Builder
	spaced, end := " "+source+" ", 0
	for _, at := range stars().FindAllStringIndex(spaced, -1) {
		run := spaced[at[0]:at[1]]
		before, _ := utf8.DecodeLastRuneInString(spaced[:at[0]])
		after, _ := utf8.DecodeRuneInString(spaced[at[1]:])
		switch text.ReadStars(before, run, after) {
		case text.LiteralStars:
			run = literal(run)
		case text.UnspacedStars:
			run = joiner + run + joiner
		case text.OrdinaryStars:
		}
		out.WriteString(spaced[end:at[0]] + run)
		end = at[1]
	}
	spaced = out.String() + spaced[end:]
	return spaced[1 : len(spaced)-1]
}
