package match

import (
	"iter"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A symbol is a word, or any other character that can be seen.
type symbol struct {
	start, end int
	plain      string // its spelling without look-alikes
	// gap is what matters of the space before it: a newline, a space between two words, or nothing.
	gap string
}

// symbols yields those of s, in order.
func symbols(s string) iter.Seq[symbol] {
	return func(yield func(symbol) bool) {
		var begun, afterWord, afterNewline bool
		for at := 0; at < len(s); {
			r, size := utf8.DecodeRuneInString(s[at:])
			if r == '\n' || isSpace(r) {
				afterNewline = afterNewline || r == '\n'
				at += size
				continue
			}
			word := isWord(r)
			switch {
			case word:
				size = wordLength(s[at:])
			case strings.HasPrefix(s[at:], ellipsis):
				size = len(ellipsis)
			}
			next := symbol{start: at, end: at + size, plain: plain(s[at : at+size])}
			switch {
			case afterNewline && begun:
				next.gap = "\n"
			case afterWord && word:
				next.gap = " "
			}
			if !yield(next) {
				return
			}
			at = next.end
			begun, afterWord, afterNewline = true, word, false
		}
	}
}

const ellipsis = "..."

func wordLength(s string) int {
	for at, r := range s {
		if !isWord(r) && !isInvisible(r) {
			return at
		}
	}
	return len(s)
}

// isWord is false for the scripts that put no spaces between words, where each character is a symbol.
func isWord(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
	}
	if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
		return false
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// isSpace reports whether r is white space within a line, or cannot be seen at all.
func isSpace(r rune) bool {
	if r < utf8.RuneSelf {
		return r == ' ' || r == '\t' || r == '\r' || r == '\f' || r == '\v'
	}
	return unicode.IsSpace(r) || isInvisible(r)
}

func isInvisible(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector)
}

// plain returns s as someone might type it on a plain keyboard.
func plain(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) || !utf8.ValidString(s) {
		return s
	}
	return norm.NFD.String(strings.ReplaceAll(strings.Map(plainRune, s), "…", ellipsis))
}

func plainRune(r rune) rune {
	const firstWide, lastWide = '！', '～' // ASCII's visible characters, at full width
	switch {
	case r < utf8.RuneSelf:
		return r
	case isInvisible(r):
		return -1
	case unicode.IsSpace(r):
		return ' '
	case firstWide <= r && r <= lastWide:
		return r - firstWide + '!'
	case strings.ContainsRune("‘’‚‛′", r):
		return '\''
	case strings.ContainsRune("“”„‟″", r):
		return '"'
	case strings.ContainsRune("‐‑‒–—―−", r):
		return '-'
	}
	return r
}

// A folded text is the symbols of a source, so that texts which differ only
// in spacing and look-alike characters fold to the same.
type folded struct {
	source string
	haystack
	marks []mark // every so often, to get back from text to source
}

// A mark is where one symbol starts.
type mark struct{ source, text int }

func fold(source string) *folded {
	const markEvery = 256
	f := &folded{source: source}
	var text strings.Builder
	text.Grow(len(source))
	nextMark := 0
	for s := range symbols(source) {
		text.WriteString(s.gap)
		if text.Len() >= nextMark {
			f.marks = append(f.marks, mark{s.start, text.Len()})
			nextMark = text.Len() + markEvery
		}
		text.WriteString(s.plain)
	}
	f.text = text.String()
	return f
}

// spans yields the start and end of each run of whole symbols in the source that folds to needle.
func (f *folded) spans(needle string, wholeLines bool) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := range f.find(needle, wholeLines) {
			if f.splitsWord(at) || f.splitsWord(at+len(needle)) {
				continue
			}
			first, firstAt := f.symbolAt(at)
			last, lastAt := f.symbolAt(at + len(needle) - 1)
			whole := firstAt == at && lastAt+len(last.plain) == at+len(needle)
			if whole && !yield(first.start, last.end) {
				return
			}
		}
	}
}

// splitsWord rules out most partial symbols without the cost of looking them up.
func (f *folded) splitsWord(at int) bool {
	before, _ := utf8.DecodeLastRuneInString(f.text[:at])
	after, _ := utf8.DecodeRuneInString(f.text[at:])
	return isWord(before) && isWord(after)
}

// symbolAt returns the symbol that covers an offset of the folded text, and the offset where it starts.
func (f *folded) symbolAt(offset int) (found symbol, at int) {
	from := f.marks[sort.Search(len(f.marks), func(i int) bool { return f.marks[i].text > offset })-1]
	at = from.text
	for found = range symbols(f.source[from.source:]) {
		at += len(found.gap)
		if offset < at+len(found.plain) {
			break
		}
		at += len(found.plain)
	}
	found.start += from.source
	found.end += from.source
	return found, at
}
