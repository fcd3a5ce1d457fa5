// Package phrase holds words for people in a form that any front-end can put into its user's language.
//
// The engine does not know who will read what it says: one session may have a terminal in English
// and a browser in Chinese. So it hands out a format with its arguments, beside the English text.
// English is the source, and its formats are the keys of the other tables.
package phrase

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Language is named as in the settings.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Text translates a format, or words that have no arguments. What is not in the table stays as it is.
func (l Language) Text(english string) string {
	if l == Chinese {
		return cmp.Or(inChinese(english), english)
	}
	return english
}

func inChinese(english string) string { return cmp.Or(chinese[english], chineseInBrowser()[english]) }

// A Phrase is a format and its arguments, which may be phrases too. It is immutable.
// As an error, it wraps the errors among its arguments.
type Phrase struct {
	format string
	args   []any
	cause  error
}

// New returns a phrase. Its format must be a literal, which a test then looks for in each table.
func New(format string, args ...any) *Phrase { return &Phrase{format: format, args: args} }

// Errorf is [New] for an error.
func Errorf(format string, args ...any) error { return New(format, args...) }

// Lines returns a phrase that has each of these on a line of its own.
func Lines[T any](lines ...T) *Phrase {
	p := &Phrase{format: strings.TrimSuffix(strings.Repeat("%v\n", len(lines)), "\n")}
	for _, line := range lines {
		p.args = append(p.args, line)
	}
	return p
}

// Of returns an error as a phrase. One that was not made as such reads the same in every language.
func Of(err error) *Phrase { return Lines(err) }

// Because returns the phrase as an error that wraps its cause, without saying it.
func (p *Phrase) Because(cause error) error { return &Phrase{p.format, p.args, cause} }

// In returns the phrase in a language.
func (p *Phrase) In(language Language) string {
	args := slices.Clone(p.args)
	for i, arg := range args {
		if inner, ok := arg.(*Phrase); ok {
			args[i] = inner.In(language)
		}
	}
	return fmt.Sprintf(language.Text(p.format), args...)
}

// Error returns the phrase in English.
func (p *Phrase) Error() string { return p.In(English) }

func (p *Phrase) Unwrap() (wrapped []error) {
	for _, arg := range append([]any{p.cause}, p.args...) {
		if err, ok := arg.(error); ok {
			wrapped = append(wrapped, err)
		}
	}
	return wrapped
}
