// Package rule is the user's lasting rules on calls, in Claude Code's syntax: "Bash(git push *)",
// "Read(./private/**)", "WebFetch(domain:go.dev)", "mcp__server__tool". [Parse] reads one, and a [Set] says
// which of them apply to a call. What follows from that is for package permit to decide.
//
// A rule that narrows, to ask or deny, errs towards matching. One that allows errs towards not matching.
package rule

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/text"
)

// An Effect is what a rule does to the calls that it matches.
type Effect string

// The effects, from the strongest.
const (
	Deny  Effect = "deny"
	Ask   Effect = "ask"
	Allow Effect = "allow"
)

// Effects lists them, from the strongest.
func Effects() []Effect { return []Effect{Deny, Ask, Allow} }

// An Origin is where a rule was written.
type Origin struct {
	File string
	Line int // 0 if it is not known
	// Project is the directory that a path with one leading slash starts at.
	// Without it, as in the user's own settings, such a path is an error.
	Project string
}

func (o Origin) String() string {
	if o.Line == 0 {
		return o.File
	}
	return fmt.Sprintf("%s:%d", o.File, o.Line)
}

// A Rule is one that has been parsed.
type Rule struct {
	Effect Effect
	Text   string
	Origin Origin

	tools   tools
	pattern any // nil for every call; or a commandPattern, pathPattern, domainPattern or parameterPattern
}

// String names a rule in a message.
func (r *Rule) String() string { return fmt.Sprintf("the %s rule %s", r.Effect, r.Text) }

// Concerns reports whether the rule is about a tool, whatever its pattern.
func (r *Rule) Concerns(tool string) bool { return r.tools.include(&call{Call: Call{Tool: tool}}) }

// HasPattern reports whether the rule is about only some calls of its tools.
func (r *Rule) HasPattern() bool { return r.pattern != nil }

// ReachesOut reports whether the rule is about web pages, MCP tools or commands that leave the sandbox.
func (r *Rule) ReachesOut() bool {
	return r.tools.unsandboxed || r.Concerns("web_fetch") || strings.HasPrefix(r.Text, "mcp__")
}

const maxLength = 4096

// Parse reads a rule. Its errors quote the rule, and leave it to the caller to say where that stands.
func Parse(effect Effect, written string, origin Origin) (*Rule, error) {
	r := &Rule{Effect: effect, Text: strings.TrimSpace(written), Origin: origin}
	if err := r.parse(); err != nil {
		return nil, fmt.Errorf("%q is not a rule: %w", text.Brief(r.Text, 200), err)
	}
	return r, nil
}

func (r *Rule) parse() (err error) {
	name, rest, hasPattern := strings.Cut(r.Text, "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	pattern = strings.TrimSpace(pattern)
	switch {
	case len(r.Text) > maxLength:
		return fmt.Errorf("it is longer than %d bytes", maxLength)
	case !utf8.ValidString(r.Text) || text.Intact(r.Text) != nil:
		return errors.New("it is not UTF-8; save the file in that encoding")
	case strings.ContainsFunc(r.Text, invisible):
		return errors.New("it holds an invisible character; type it again")
	case strings.Contains(name, "（") || strings.HasSuffix(rest, "）"):
		return errors.New("a full-width bracket is not a bracket; write ( and )")
	case hasPattern && !closed:
		return errors.New("it must end with ); in a list between [ and ], put quotes around each rule")
	case hasPattern && pattern == "":
		return fmt.Errorf("its brackets are empty; for every call, write %s alone", name)
	}
	if r.tools, err = toolsNamed(strings.TrimSpace(name), r.Effect); err != nil {
		return err
	}
	if pattern == "" || pattern == "*" && r.tools.subject != paths {
		if r.tools.unsandboxed && r.Effect == Allow {
			return errors.New("name the commands, as in Unsandboxed(git push *), or use the mode danger-full-access")
		}
		return nil
	}
	r.pattern, err = r.parsePattern(pattern)
	return err
}

// invisible reports whether a character could make a rule differ from what its reader sees.
func invisible(c rune) bool { return c != '\n' && c != '\t' && unicode.In(c, unicode.Cc, unicode.Cf) }

func (r *Rule) parsePattern(pattern string) (any, error) {
	if name, value, ok := strings.Cut(pattern, ":"); ok && r.tools.takes(strings.TrimSpace(name), value) {
		return r.parseParameter(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	switch r.tools.subject {
	case commands:
		return parseCommand(pattern)
	case paths:
		return parsePath(pattern, r.Effect, r.Origin.Project)
	case domains:
		return parseDomain(pattern)
	case names:
		return parameterPattern{r.tools.nameParameter, newWildcard(pattern)}, nil
	}
	return nil, errors.New("this tool takes no pattern; write its name alone")
}
