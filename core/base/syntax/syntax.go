// Package syntax divides source code into the few kinds of token that a display colours.
package syntax

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// A Language knows the tokens of some source code. The zero value leaves it plain.
type Language struct{ lexer chroma.Lexer }

// languages remembers each name that has been looked up, as a miss takes milliseconds.
var languages sync.Map

// Named returns the language with a name, or with a file extension.
func Named(name string) Language {
	known, ok := languages.Load(name)
	if !ok && name != "" {
		known = Language{lexers.Get(name)}
		languages.Store(name, known)
	}
	language, _ := known.(Language)
	return language
}

// Of returns the language of a file.
func Of(path string) Language {
	return Named(cmp.Or(strings.TrimPrefix(filepath.Ext(path), "."), filepath.Base(path)))
}

// A Kind is what a token is.
type Kind string

// The kinds of token. The last two are the lines of a patch.
const (
	Plain    Kind = ""
	Comment  Kind = "comment"
	Keyword  Kind = "keyword"
	String   Kind = "string"
	Number   Kind = "number"
	Function Kind = "function"
	Inserted Kind = "inserted"
	Deleted  Kind = "deleted"
)

// A Token is some text of one kind.
type Token struct {
	Kind Kind
	Text string
	// Marked is set by [Line.Mark].
	Marked bool
}

// A Line is the tokens of a line of code.
type Line []Token

// Lex divides consecutive lines into tokens. It adds nothing to them, so that a selection pastes exactly.
func (l Language) Lex(lines []string) []Line {
	const maxSource = 32 << 10 // Lexers can take quadratic time over a minified file.
	if source := strings.Join(lines, "\n") + "\n"; l.lexer != nil && len(source) <= maxSource {
		if lexed := l.lex(source); len(lexed) > len(lines) {
			return lexed[:len(lines)]
		}
	}
	plain := make([]Line, len(lines))
	for i, line := range lines {
		plain[i] = Line{{Text: line}}
	}
	return plain
}

// lex returns nil unless the tokens add up to the source.
func (l Language) lex(source string) []Line {
	next, err := l.lexer.Tokenise(nil, source)
	if err != nil {
		return nil
	}
	lines := []Line{nil}
	for token := next(); token != chroma.EOF; token = next() {
		var matches bool
		if source, matches = strings.CutPrefix(source, token.Value); !matches {
			return nil
		}
		for part := range strings.Lines(token.Value) {
			part, ends := strings.CutSuffix(part, "\n")
			lines[len(lines)-1] = append(lines[len(lines)-1], Token{Kind: kindOf(token.Type), Text: part})
			if ends {
				lines = append(lines, nil)
			}
		}
	}
	return lines
}

// Mark returns the line with a range of its bytes marked, and with no empty token.
func (line Line) Mark(start, end int) (marked Line) {
	for _, token := range line {
		size := len(token.Text)
		from, to := min(max(start, 0), size), min(max(end, 0), size)
		for i, part := range []string{token.Text[:from], token.Text[from:to], token.Text[to:]} {
			if part != "" {
				marked = append(marked, Token{token.Kind, part, i == 1})
			}
		}
		start, end = start-size, end-size
	}
	return marked
}

func kindOf(token chroma.TokenType) Kind {
	switch {
	case token.InCategory(chroma.Comment):
		return Comment
	case token.InCategory(chroma.Keyword), token == chroma.NameTag:
		return Keyword
	case token.InSubCategory(chroma.LiteralString):
		return String
	case token.InSubCategory(chroma.LiteralNumber):
		return Number
	case token == chroma.NameFunction, token == chroma.NameClass, token == chroma.NameBuiltin,
		token == chroma.GenericSubheading:
		return Function
	case token == chroma.GenericInserted:
		return Inserted
	case token == chroma.GenericDeleted:
		return Deleted
	}
	return Plain
}

// Command divides a shell's command line. The lexer does not know the names of programs, so this finds them.
func Command(lines []string) []Line {
	lexed := Named("bash").Lex(lines)
	begins := true // The next word is a command's first.
	for i, tokens := range lexed {
		for j, token := range tokens {
			word := strings.TrimSpace(token.Text)
			if begins && token.Kind == Plain && !strings.ContainsAny(word, " ({!") {
				tokens[j].Kind = Function
			}
			if word != "" {
				begins = slices.Contains([]string{"&&", "||", "|", ";", "do", "then"}, word)
			}
		}
		begins = !strings.HasSuffix(lines[i], `\`)
	}
	return lexed
}
