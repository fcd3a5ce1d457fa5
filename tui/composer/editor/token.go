package editor

import (
	"strconv"
	"strings"
)

// A token is stored as its number between two bytes that UTF-8 never uses, so
// no text can forge one, and it survives cutting, undo and history for free.
const tokenOpen, tokenClose = "\xff", "\xfe"

// A Token is shown as a label, and is edited as one character.
type Token struct {
	Label string
	Text  string // what it unfolds to
	File  string // what it attaches, if anything
}

// Token returns what stands for t in this editor's values.
func (e *Editor) Token(t Token) string {
	e.tokens = append(e.tokens, t)
	return tokenOpen + strconv.Itoa(len(e.tokens)-1) + tokenClose
}

// Unfold returns the text that a value stands for, and the files that it attaches.
func (e *Editor) Unfold(value string) (text string, files []string) {
	parts := strings.Split(value, tokenOpen)
	for i, part := range parts[1:] {
		t, rest := e.cutToken(part)
		parts[i+1] = t.Text + rest
		if t.File != "" {
			files = append(files, t.File)
		}
	}
	return strings.Join(parts, ""), files
}

// Follows reports whether the caret is just after a token for text, and where that token starts.
func (e *Editor) Follows(text string) (start int, ok bool) {
	if !strings.HasSuffix(e.Before(), tokenClose) {
		return 0, false
	}
	start = e.previous(e.caret)
	t, _ := e.cutToken(e.text[start+1:])
	return start, t.Text == text
}

// cutToken reads the token from what follows its opening byte.
func (e *Editor) cutToken(s string) (t Token, rest string) {
	digits, rest, _ := strings.Cut(s, tokenClose)
	number, _ := strconv.Atoi(digits)
	return e.tokens[number], rest
}

// MapText returns value with f applied to each stretch of text between its tokens.
func MapText(value string, f func(string) string) string {
	parts := strings.Split(value, tokenOpen)
	for i, part := range parts {
		start := strings.Index(part, tokenClose) + 1
		parts[i] = part[:start] + f(part[start:])
	}
	return strings.Join(parts, tokenOpen)
}
