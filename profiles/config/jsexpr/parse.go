// Package jsexpr evaluates the few forms of JavaScript that patch files use
// after !!js. It runs no other code: whatever it does not know is an error.
package jsexpr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Globals are what an expression can ask about.
type Globals struct {
	Env                      func(name string) (string, bool)
	Cwd, Home                string
	Platform, ExecutablePath string
	File                     string // in which the expression stands
}

// Eval returns the value of an expression as decoded JSON. Both undefined and
// null give nil.
func Eval(source string, globals Globals) (any, error) {
	const maxLength = 4 << 10 // which also bounds the recursion
	if len(source) > maxLength {
		return nil, fmt.Errorf("the expression is longer than the limit of %d bytes", maxLength)
	}
	p := &parser{rest: source, globals: globals}
	expression := p.conditional()
	p.accept(";")
	if strings.TrimSpace(p.rest) != "" {
		p.unexpected()
	}
	var value any
	if p.err == nil {
		value = expression()
	}
	if p.err != nil || value == (undefined{}) {
		return nil, p.err
	}
	return value, nil
}

// An expr is parsed but not yet evaluated, so a branch not taken has no effect.
type expr func() any

// A parser keeps the first error of parsing or evaluating, and carries on with undefined.
type parser struct {
	rest    string
	globals Globals
	err     error
}

func (p *parser) fail(err error) any {
	p.rest = ""
	if p.err == nil {
		p.err = err
	}
	return undefined{}
}

func (p *parser) unexpected() expr {
	if rest := strings.TrimSpace(p.rest); rest != "" {
		return constant(p.fail(fmt.Errorf("%q is not supported", rest)))
	}
	return constant(p.fail(errors.New("the expression ends too soon")))
}

func (p *parser) accept(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimLeftFunc(p.rest, unicode.IsSpace), token)
	return ok
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.unexpected()
	}
}

func (p *parser) conditional() expr {
	test := p.binary(0)
	if !p.accept("?") {
		return test
	}
	yes := p.conditional()
	p.expect(":")
	no := p.conditional()
	return func() any {
		if Truthy(test()) {
			return yes()
		}
		return no()
	}
}

// binary parses the operators from a level of precedence up.
func (p *parser) binary(level int) expr {
	levels := [][]string{{"??", "||"}, {"&&"}, {"===", "!=="}, {"+"}}
	if level == len(levels) {
		return p.unary()
	}
	left := p.binary(level + 1)
	for {
		i := slices.IndexFunc(levels[level], p.accept)
		if i < 0 {
			return left
		}
		left = combine(levels[level][i], left, p.binary(level+1))
	}
}

var atom = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:-?\d[\d_]*(?:\.\d+)?(?:e\d+)?|[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$][\w$]*)*)`)
})

func (p *parser) unary() expr {
	switch {
	case p.accept("!"):
		operand := p.unary()
		return func() any { return !Truthy(operand()) }
	case p.accept("("):
		defer p.expect(")")
		return p.conditional()
	case p.rest != "" && strings.Contains("'\"`", p.rest[:1]):
		return p.quoted()
	}
	word := atom().FindString(p.rest)
	if word == "" {
		return p.unexpected()
	}
	p.rest = p.rest[len(word):]
	if number, err := strconv.ParseFloat(strings.ReplaceAll(word, "_", ""), 64); err == nil && !unicode.IsLetter(rune(word[0])) {
		return constant(number)
	}
	word = strings.ReplaceAll(word, "?.", ".")
	switch {
	case word == "process.env" && p.accept("["):
		name := p.conditional()
		p.expect("]")
		return func() any { return p.variable(toString(name())) }
	case p.accept("("):
		return p.call(word, p.arguments())
	}
	return constant(p.name(word))
}

func (p *parser) arguments() (list []expr) {
	for p.err == nil && !p.accept(")") {
		list = append(list, p.conditional())
		if !p.accept(",") {
			p.expect(")")
			break
		}
	}
	return list
}

// quoted parses a string or a template.
func (p *parser) quoted() expr {
	quote := p.rest[0]
	p.rest = p.rest[1:]
	joined := constant("")
	var literal strings.Builder
	flush := func() {
		joined = combine("+", joined, constant(literal.String()))
		literal.Reset()
	}
	for p.rest != "" && p.rest[0] != quote {
		switch {
		case quote == '`' && strings.HasPrefix(p.rest, "${"):
			flush()
			p.rest = p.rest[len("${"):]
			joined = combine("+", joined, p.conditional())
			p.expect("}")
		case len(p.rest) > 1 && p.rest[0] == '\\' && !unicode.IsLetter(rune(p.rest[1])):
			literal.WriteByte(p.rest[1])
			p.rest = p.rest[2:]
		default:
			r, _, rest, err := strconv.UnquoteChar(p.rest, 0)
			if err != nil {
				return p.unexpected()
			}
			literal.WriteRune(r)
			p.rest = rest
		}
	}
	p.expect(string(quote))
	flush()
	return joined
}
