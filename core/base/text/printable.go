package text

import (
	"strings"
	"unicode"
)

// Printable makes s harmless to a terminal. Newlines and tabs stay, CRLF
// becomes a newline, and every other control, direction overrides included,
// becomes a visible symbol. Everything from a model, tool or file passes
// through here before it is shown.
func Printable(s string) string {
	return strings.Map(visible, strings.ReplaceAll(s, "\r\n", "\n"))
}

func visible(r rune) rune {
	const controlPictures = 0x2400 // ␀ to ␟, in the order of ASCII
	switch {
	case r == '\n' || r == '\t':
		return r
	case r < ' ':
		return controlPictures + r
	case r < 0x7f:
		return r
	case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
		return unicode.ReplacementChar
	}
	return r
}
