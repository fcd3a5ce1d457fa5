package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unquote returns a word as the program would get it, but for [Unknown] parts. Globs and ~ stay as written.
func unquote(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	plain := join(word.Parts, "")
	if expandsBraces(word) {
		known, _, _ := strings.Cut(plain, "{")
		return known + Unknown
	}
	return plain
}

// expandsBraces reports whether a word may hold {a,b} or {1..9} outside its quotes.
// It spares syntax.SplitBraces, whose cost grows with the square of a word's unclosed braces.
func expandsBraces(word *syntax.Word) bool {
	var bare strings.Builder
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			bare.WriteString(literal.Value)
		}
	}
	_, inside, _ := strings.Cut(bare.String(), "{")
	inside = inside[:max(strings.LastIndexByte(inside, '}'), 0)]
	return strings.Contains(inside, ",") || strings.Contains(inside, "..")
}

// document returns the text of a here-document.
func document(body *syntax.Word) string {
	if body == nil {
		return ""
	}
	return join(body.Parts, "$`\\\n")
}

// join unquotes the parts of a word. A backslash escapes those in escapable or, if there are none, any character.
func join(parts []syntax.WordPart, escapable string) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(unescape(part.Value, escapable))
		case *syntax.DblQuoted:
			word.WriteString(join(part.Parts, "$`\"\\\n"))
		case *syntax.SglQuoted:
			if part.Dollar && strings.Contains(part.Value, `\`) {
				word.WriteString(Unknown)
			} else {
				word.WriteString(part.Value)
			}
		default:
			word.WriteString(Unknown)
		}
	}
	return word.String()
}

func unescape(literal, escapable string) string {
	var plain strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (escapable == "" || strings.Contains(escapable, literal[i+1:i+2])) {
			i++
		}
		plain.WriteByte(literal[i])
	}
	return plain.String()
}

// declaration returns the words of export, local and the like, which the parser does not take for commands.
func declaration(clause *syntax.DeclClause) []string {
	words := []string{clause.Variant.Value}
	for _, arg := range clause.Args {
		switch {
		case arg.Name == nil:
			words = append(words, unquote(arg.Value))
		case arg.Naked:
			words = append(words, arg.Name.Value)
		default:
			words = append(words, arg.Name.Value+"="+unquote(arg.Value))
		}
	}
	return words
}

// Words returns those of a script that is one command and nothing else, with nothing unknown in it.
func Words(source string) (words []string, ok bool) {
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(source)) {
		if err != nil || isUnknown(unquote(word)) || word.Pos().Line() > 1 {
			return nil, false
		}
		words = append(words, unquote(word))
	}
	return words, len(words) > 0
}
