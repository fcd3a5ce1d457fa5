package text

import "unicode"

// Stars says what a writer meant by a run of stars in Markdown.
type Stars int

const (
	// OrdinaryStars mean what Markdown says.
	OrdinaryStars Stars = iota
	// LiteralStars are part of a glob or a product.
	LiteralStars
	// UnspacedStars are emphasis in a script that has no spaces. Markdown wants one on the far side of
	// stars that touch punctuation, and there is none in **注意：**这是.
	UnspacedStars
)

// ReadStars judges a run of stars by the characters on each side of it.
func ReadStars(before rune, run string, after rune) Stars {
	switch {
	case before == '/' && (after == '/' || run == "*" && after == '.'):
		return LiteralStars
	case run == "*" && alphanumeric(before) && alphanumeric(after):
		return LiteralStars
	case max(before, after) > unicode.MaxASCII && before != '\\' && !unicode.IsSpace(before) && !unicode.IsSpace(after):
		return UnspacedStars
	}
	return OrdinaryStars
}

func alphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
