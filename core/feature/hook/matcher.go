package hook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/permit/rule"
)

// A matcher chooses the occasions on which a hook runs. The zero value chooses all.
type matcher struct {
	written string
	words   []string // if it is a list of names
	// exact heeds case, and loose does not.
	exact, loose *regexp.Regexp
	// conditions must all fit a call.
	conditions []*rule.Rule
}

var (
	listOfNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w\s,|-]+$`) })
	// joinedRules finds where one rule is followed by another.
	joinedRules = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\)\s*(\|\|?|&&|,)\s*\w+\(`) })
)

// readMatcher takes plain words joined by | or commas as exact names, and anything else as a pattern.
func (p parser) readMatcher(at point, written located) (matcher, error) {
	plain := plainly(written.text)
	if plain == "" || plain == "*" || !at.tools && !at.agents && at.subjects == nil {
		return matcher{}, nil
	}
	m, err := compileMatcher(plain)
	if !at.tools {
		if err == nil && !at.agents && !slices.ContainsFunc(at.subjects, m.matches) {
			p.warn("the %s hooks for %q never run, as it can only be %s", at.name, plain, strings.Join(at.subjects, ", "))
		}
		return m, err
	}

	known := rule.ToolNames()
	if strings.HasSuffix(plain, ")") && (err != nil || !slices.ContainsFunc(known, m.matches)) {
		if asRule, notRule := p.narrow(matcher{written: plain}, written); notRule == nil {
			p.warn("the matcher %q is a rule, so it is taken as an \"if\"", plain)
			return asRule, nil
		}
	}
	for _, word := range m.words {
		meant := slices.IndexFunc(known, func(name string) bool { return text.Resembles(word, name) })
		if meant >= 0 && !isToolName(word) {
			return m, fmt.Errorf("no tool is called %q, though there is %q", word, known[meant])
		}
	}
	return m, err
}

// plainly undoes what an input method or a web page does to a name: full-width forms, and invisible characters.
func plainly(written string) string {
	return strings.TrimSpace(strings.Map(func(c rune) rune {
		if unicode.Is(unicode.Cf, c) {
			return -1
		}
		return c
	}, norm.NFKC.String(written)))
}

func isToolName(word string) bool {
	return slices.ContainsFunc(rule.ToolNames(), func(name string) bool { return text.Alike(word, name) })
}

func compileMatcher(written string) (m matcher, err error) {
	m.written = written
	pattern := written
	if listOfNames().MatchString(written) {
		m.words = strings.FieldsFunc(written, func(c rune) bool { return c == '|' || c == ',' || unicode.IsSpace(c) })
		names := slices.Clone(m.words)
		for i, name := range names {
			if server, isMCP := strings.CutPrefix(name, "mcp__"); isMCP && !strings.Contains(server, "__") {
				names[i] += "__.*" // A server stands for its tools, as in a rule.
			}
		}
		pattern = "^(?:" + strings.Join(names, "|") + ")$"
	}
	if m.exact, err = regexp.Compile(pattern); err != nil {
		return m, err
	}
	m.loose, err = regexp.Compile("(?i)" + pattern)
	return m, err
}

// narrow returns a matcher with one more condition.
func (p parser) narrow(m matcher, condition located) (matcher, error) {
	if joinedRules().MatchString(condition.text) {
		return m, fmt.Errorf("line %d: an \"if\" holds one rule; write a hook for each", p.line(condition))
	}
	r, err := p.readRule(rule.Ask, condition) // Such a rule errs towards matching.
	m.conditions = append(slices.Clip(m.conditions), r)
	return m, err
}

func (m matcher) matches(name string) bool { return m.loose == nil || m.loose.MatchString(name) }

// toolNames are the names that one call goes by.
type toolNames struct{ claude, ours []string }

// choose returns the name by which the matcher knows a call, or "" if it does not.
// That is Claude Code's, unless the matcher is written in ours.
func (m matcher) choose(names toolNames) (name string, inClaudes bool) {
	exactly := func(name string) bool { return m.exact == nil || m.exact.MatchString(name) }
	for _, fits := range []func(string) bool{exactly, m.loosely} {
		if i := slices.IndexFunc(names.claude, fits); i >= 0 {
			return names.claude[i], true
		}
		if i := slices.IndexFunc(names.ours, fits); i >= 0 {
			return names.ours[i], false
		}
	}
	return "", false
}

// loosely ignores case, and takes ReadImage for read_image unless Claude Code has a tool of that name.
func (m matcher) loosely(name string) bool {
	if m.matches(name) {
		return true
	}
	joined := strings.ReplaceAll(name, "_", "")
	return m.matches(joined) &&
		!slices.ContainsFunc(rule.ClaudeNames(name), func(theirs string) bool { return strings.EqualFold(theirs, joined) })
}

// idle returns the parts of the matcher that fit none of some tools. Beside a name
// that does fit, that of a tool which is merely absent, such as NotebookEdit, is no fault.
func (m matcher) idle(tools []toolNames) (parts []string) {
	fitsOne := func(m matcher) bool {
		return slices.ContainsFunc(tools, func(names toolNames) bool {
			name, _ := m.choose(names)
			return name != ""
		})
	}
	if m.exact != nil && !fitsOne(m) {
		return []string{m.written}
	}
	for _, word := range m.words {
		if alone, err := compileMatcher(word); err == nil && !fitsOne(alone) && !isToolName(word) {
			parts = append(parts, word)
		}
	}
	return parts
}
