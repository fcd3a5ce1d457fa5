package theme

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// A Language colours source code. The zero value leaves it plain.
type Language struct{ lexer chroma.Lexer }

// languages remembers each name that has been looked up, as a miss takes milliseconds.
var languages sync.Map

// LanguageNamed returns the language with a name, or with a file extension.
func LanguageNamed(name string) Language {
	known, ok := languages.Load(name)
	if !ok && name != "" {
		known = Language{lexers.Get(name)}
		languages.Store(name, known)
	}
	language, _ := known.(Language)
	return language
}

// LanguageOf returns the language of a file.
func LanguageOf(path string) Language {
	return LanguageNamed(cmp.Or(strings.TrimPrefix(filepath.Ext(path), "."), filepath.Base(path)))
}

// A Token is some text in one style.
type Token struct {
	Style Style
	Text  string
}

// Tokens are a line of code.
type Tokens []Token

// Lex divides consecutive lines into tokens. It adds nothing to them, so that a selection pastes exactly.
func (l Language) Lex(lines []string) []Tokens {
	const maxSource = 32 << 10 // Lexers can take quadratic time over a minified file.
	if source := strings.Join(lines, "\n") + "\n"; l.lexer != nil && len(source) <= maxSource {
		if lexed := l.lex(source); len(lexed) > len(lines) {
			return lexed[:len(lines)]
		}
	}
	plain := make([]Tokens, len(lines))
	for i, line := range lines {
		plain[i] = Tokens{{Plain, line}}
	}
	return plain
}

// lex returns nil unless the tokens add up to the source.
func (l Language) lex(source string) []Tokens {
	next, err := l.lexer.Tokenise(nil, source)
	if err != nil {
		return nil
	}
	lines := []Tokens{nil}
	for token := next(); token != chroma.EOF; token = next() {
		var matches bool
		if source, matches = strings.CutPrefix(source, token.Value); !matches {
			return nil
		}
		for part := range strings.Lines(token.Value) {
			part, ends := strings.CutSuffix(part, "\n")
			lines[len(lines)-1] = append(lines[len(lines)-1], Token{styleOf(token.Type), part})
			if ends {
				lines = append(lines, nil)
			}
		}
	}
	return lines
}

// Render styles the line.
func (line Tokens) Render() string { return line.Marked(0, 0, Plain) }

// Marked styles the line, and adds an attribute to a range of its bytes.
func (line Tokens) Marked(start, end int, attribute Style) string {
	var out strings.Builder
	for _, token := range line {
		size := len(token.Text)
		from, to := min(max(start, 0), size), min(max(end, 0), size)
		out.WriteString(token.Style.Render(token.Text[:from]))
		out.WriteString((token.Style | attribute).Render(token.Text[from:to]))
		out.WriteString(token.Style.Render(token.Text[to:]))
		start, end = start-size, end-size
	}
	return out.String()
}

func styleOf(token chroma.TokenType) Style {
	switch {
	case token.InCategory(chroma.Comment):
		return Muted | Italic
	case token.InCategory(chroma.Keyword), token == chroma.NameTag:
		return Keyword
	case token.InSubCategory(chroma.LiteralString):
		return quoted
	case token.InSubCategory(chroma.LiteralNumber):
		return number
	case token == chroma.NameFunction, token == chroma.NameClass, token == chroma.NameBuiltin,
		token == chroma.GenericSubheading:
		return function
	case token == chroma.GenericInserted:
		return Good
	case token == chroma.GenericDeleted:
		return Bad
	}
	return Plain
}

// Command colours a shell's command line. The lexer does not know the names of programs, so this finds them.
func Command(script string) string {
	lines := strings.Split(script, "\n")
	begins := true // The next word is a command's first.
	for i, tokens := range LanguageNamed("bash").Lex(lines) {
		for j, token := range tokens {
			word := strings.TrimSpace(token.Text)
			if begins && token.Style == Plain && !strings.ContainsAny(word, " ({!") {
				tokens[j].Style = function
			}
			if word != "" {
				begins = slices.Contains([]string{"&&", "||", "|", ";", "do", "then"}, word)
			}
		}
		begins = !strings.HasSuffix(lines[i], `\`)
		lines[i] = tokens.Render()
	}
	return strings.Join(lines, "\n")
}
