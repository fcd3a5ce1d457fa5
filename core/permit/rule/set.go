package rule

import (
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// A Set is the rules of one session. It never changes, so it is safe for concurrent use.
type Set struct {
	place Place
	rules []*Rule
	areas map[Effect][]area
}

// NewSet returns the set of some rules, in the order in which they were written.
func NewSet(place Place, rules ...*Rule) *Set {
	s := &Set{place: place, rules: rules, areas: map[Effect][]area{}}
	for _, r := range rules {
		pattern, ok := r.pattern.(pathPattern)
		if !ok {
			continue
		}
		areas, earlier := pattern.areas(r, place), s.areas[r.Effect]
		if !pattern.exception {
			s.areas[r.Effect] = append(earlier, areas...)
			continue
		}
		for i, a := range earlier {
			sameList := a.rule.Origin.File == r.Origin.File && a.rule.tools.changes == r.tools.changes
			if sameList && a.rule.pattern.(pathPattern).anchor == atSession {
				earlier[i].exceptions = append(a.exceptions, areas...)
			}
		}
	}
	return s
}

// Rules returns those in the set. The caller must not change them.
func (s *Set) Rules() []*Rule { return s.rules }

// A Call is what rules are matched against.
type Call struct {
	// Tool is the tool's name, and Alias another that rules may know it by.
	Tool, Alias string
	Arguments   string // as JSON
	// Command is a script that starts in Dir, outside the sandbox if Unsandboxed is set.
	Command, Dir string
	Unsandboxed  bool
	// Reads and Changes are absolute paths, both as written and with links resolved.
	Reads, Changes []string
	Host           string // without a port
}

// A call adds to a [Call] what is worked out only if a rule needs it.
type call struct {
	Call
	script    func() *reading
	arguments func() map[string]jsontext.Value
	labels    func() []string
}

func prepare(c Call) *call {
	c.Alias = safeName(c.Alias)
	return &call{
		Call:   c,
		script: sync.OnceValue(func() *reading { return read(c) }),
		labels: sync.OnceValue(func() []string { return strings.Split(hostname(c.Host), ".") }),
		arguments: sync.OnceValue(func() (arguments map[string]jsontext.Value) {
			_ = json.Unmarshal([]byte(c.Arguments), &arguments) // Its tool refuses any that are not an object.
			return arguments
		}),
	}
}

// A Judgement is what the rules say of a call. At most one of its fields is set.
type Judgement struct {
	// Narrowed is the strongest deny or ask rule that matches.
	Narrowed *Rule
	// Suspected is one that may match a command, which cannot be told without running it.
	Suspected *Rule
	// Allowed is set if allow rules cover all of the call, and Unsandboxed if those alone
	// cover it that let commands out of the sandbox.
	Allowed, Unsandboxed bool
}

// Judge returns what the rules say of a call.
func (s *Set) Judge(given Call) Judgement {
	if len(s.rules) == 0 {
		return Judgement{}
	}
	c := prepare(given)
	var suspected *Rule
	for _, effect := range []Effect{Deny, Ask} {
		switch r, certainty := s.narrowing(effect, c); {
		case certainty == yes:
			return Judgement{Narrowed: r}
		case certainty == maybe && suspected == nil:
			suspected = r
		}
	}
	if suspected != nil {
		return Judgement{Suspected: suspected}
	}
	if s.coversCommand(c, true) {
		return Judgement{Unsandboxed: true}
	}
	return Judgement{Allowed: s.allows(c)}
}

// Fits reports whether a call is to one of the tools that an ask or deny rule names, and matches it or may.
func (r *Rule) Fits(place Place, c Call) bool {
	return r.tools.include(prepare(c)) && NewSet(place, r).Judge(c) != Judgement{}
}

// narrowing returns a rule with some effect that matches a call or, failing that, may match it.
func (s *Set) narrowing(effect Effect, c *call) (found *Rule, sure certainty) {
	for _, r := range s.rules {
		if r.Effect != effect {
			continue
		}
		switch r.narrows(c) {
		case yes:
			return r, yes
		case maybe:
			found, sure = r, maybe
		case no:
		}
	}
	if r := s.onFiles(effect, c); r != nil {
		return r, yes
	}
	return found, sure
}

// narrows leaves paths aside, which are matched by [area].
func (r *Rule) narrows(c *call) certainty {
	matches := r.tools.include(c)
	switch pattern := r.pattern.(type) {
	case pathPattern:
		matches = false
	case commandPattern:
		if matches && c.Command != "" {
			return pattern.finds(c.script())
		}
		matches = false
	case domainPattern: // A denied host is denied to a command's connections too.
		matches = (matches || r.Effect == Deny) && c.Host != "" && pattern.matches(c.labels())
	case parameterPattern:
		matches = matches && pattern.matches(c.arguments())
	}
	if matches {
		return yes
	}
	return no
}

// onFiles returns a rule with some effect about a file that a call, or its command, names.
func (s *Set) onFiles(effect Effect, c *call) *Rule {
	for i, path := range slices.Concat(c.Reads, c.Changes) {
		if r := s.covering(effect, path, i >= len(c.Reads)); r != nil {
			return r
		}
	}
	if c.Command == "" || len(s.areas[effect]) == 0 {
		return nil
	}
	for _, file := range c.script().Files {
		if r := s.covering(effect, fspath.Abs(c.Dir, fspath.ExpandHome(file.Path, s.place.Home)), file.Changed); r != nil {
			return r
		}
	}
	return nil
}

func (s *Set) allows(c *call) bool {
	for _, r := range s.rules {
		if r.Effect != Allow || !r.tools.include(c) {
			continue
		}
		switch pattern := r.pattern.(type) {
		case nil:
			return true
		case domainPattern:
			if c.Host != "" && pattern.matches(c.labels()) {
				return true
			}
		case parameterPattern:
			if pattern.matches(c.arguments()) {
				return true
			}
		}
	}
	uncovered := func(path string) bool { return s.covering(Allow, path, true) == nil }
	return len(c.Changes) > 0 && !slices.ContainsFunc(c.Changes, uncovered) || s.coversCommand(c, false)
}

// coversCommand reports whether allow rules cover every part of a command; if so asked, outside the sandbox.
func (s *Set) coversCommand(c *call, unsandboxed bool) bool {
	patterns := s.allowedCommands(unsandboxed)
	if c.Command == "" || len(patterns) == 0 {
		return false
	}
	left, ok := c.script().uncovered(c.Call, s.place.Dir, patterns)
	return ok && len(left) == 0
}

func (s *Set) allowedCommands(unsandboxed bool) (patterns []commandPattern) {
	for _, r := range s.rules {
		pattern, ok := r.pattern.(commandPattern)
		// A rule for PowerShell alone allows nothing, as its scripts cannot be judged.
		forBash := ok && r.tools.names[0].matches("bash")
		if forBash && r.Effect == Allow && (r.tools.unsandboxed || !unsandboxed) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}
