package markdown

import (
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"github.com/deepseek/deepseek/tui/theme"
)

// A highlighter colours one code block, a batch of lines at a time. It adds
// nothing to them, so that a selection pastes exactly.
type highlighter struct {
	lexer    chroma.Lexer // nil for a language that is not known
	previous []string     // read again with the next batch, for a string or comment left open
}

func newHighlighter(info string) highlighter {
	if words := strings.Fields(info); len(words) > 0 {
		return highlighter{lexer: lexers.Get(words[0])}
	}
	return highlighter{}
}

func (h *highlighter) lines(batch []string) []string {
	const maxSource = 32 << 10 // Lexers can take quadratic time over a minified file.
	source := theme.Plain.Render(strings.Join(slices.Concat(h.previous, batch), "\n") + "\n")
	styled, skip := source, len(h.previous)
	h.previous = batch
	if h.lexer != nil && len(source) <= maxSource {
		if tokens, err := h.lexer.Tokenise(nil, source); err == nil {
			var out, plain strings.Builder
			for token := tokens(); token != chroma.EOF; token = tokens() {
				out.WriteString(styleOf(token.Type).Render(token.Value))
				plain.WriteString(token.Value)
			}
			if plain.String() == source {
				styled = out.String()
			}
		}
	}
	return strings.Split(styled, "\n")[skip : skip+len(batch)]
}

func styleOf(token chroma.TokenType) theme.Style {
	switch {
	case token.InCategory(chroma.Comment):
		return theme.Faint
	case token.InCategory(chroma.Keyword), token == chroma.NameTag:
		return theme.Keyword
	case token.InSubCategory(chroma.LiteralString), token == chroma.GenericInserted:
		return theme.Good
	case token.InSubCategory(chroma.LiteralNumber), token == chroma.NameBuiltin:
		return theme.Literal
	case token == chroma.NameFunction, token == chroma.NameClass, token == chroma.GenericSubheading:
		return theme.Accent
	case token == chroma.GenericDeleted:
		return theme.Bad
	}
	return theme.Plain
}
