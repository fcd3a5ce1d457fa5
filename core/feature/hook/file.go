// Package hook runs the user's own commands at points in an agent's work. It reads Claude Code's
// format, and Codex's, which is a subset. What it cannot honour it names, since any of it may be a guard.
package hook

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/permit/rule"
)

// A File is what a hooks file, or a settings file with hooks in it, comes to. It never changes.
type File struct {
	// Rules are its deny and ask rules, for the caller to put in force. They only narrow.
	Rules []*rule.Rule
	// Warnings name all that it says which has no effect here.
	Warnings []string

	name  string
	hooks map[string][]*handler // by point
	env   []string              // for its hooks, as NAME=value
}

// members are those of an object that no field of its struct takes.
type members = map[string]jsontext.Value

type fileJSON struct {
	Hooks       map[string]groupsJSON `json:"hooks"`
	Disabled    bool                  `json:"disableAllHooks"`
	Env         members               `json:"env"`
	Permissions struct {
		Deny []located `json:"deny"`
		Ask  []located `json:"ask"`
		Rest members   `json:",embed"`
	} `json:"permissions"`
	Rest map[string]groupsJSON `json:",embed"` // Without "hooks", the points may stand at the top.
}

// keepToHooks drops all that has no bearing on the hooks.
func (f *fileJSON) keepToHooks(withheld func(variable string) bool) {
	f.Permissions = fileJSON{}.Permissions
	maps.DeleteFunc(f.Env, func(name string, _ jsontext.Value) bool { return withheld(name) })
	if f.Hooks != nil {
		maps.DeleteFunc(f.Rest, func(key string, _ groupsJSON) bool { return !slices.Contains(requestLimits(), key) })
	}
}

type groupJSON struct {
	Matcher located       `json:"matcher"`
	Hooks   []handlerJSON `json:"hooks"`
	Rest    members       `json:",embed"`
}

// groupsJSON is the value of a point. That of any other member may have any shape, and is skipped.
type groupsJSON []groupJSON

func (g *groupsJSON) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if !isPoint(dec.StackPointer().LastToken()) {
		return dec.SkipValue()
	}
	return json.UnmarshalDecode(dec, (*[]groupJSON)(g))
}

// A located is a string that knows where it ends in its file.
type located struct {
	text   string
	offset int64
}

func (l *located) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	err := json.UnmarshalDecode(dec, &l.text)
	l.offset = dec.InputOffset()
	return err
}

type parser struct {
	*File
	origin   rule.Origin
	lineEnds []int64
	unused   map[string]bool // keys
	// withheld is set if only the hooks are read. It tells which variables they are not given.
	withheld func(variable string) bool
}

// Parse reads a file, and runs nothing. The origin names it, and the project that its rules' paths may start at.
// What cannot be understood is an error.
func Parse(source string, origin rule.Origin) (*File, error) { return parse(source, origin, nil) }

// ParseHooks is [Parse] for a caller that reads the file's rules and other settings by itself.
// The hooks do not get those variables of its "env" that are withheld.
func ParseHooks(source string, origin rule.Origin, withheld func(variable string) bool) (*File, error) {
	return parse(source, origin, withheld)
}

func parse(source string, origin rule.Origin, withheld func(string) bool) (*File, error) {
	var written fileJSON
	if err := cmp.Or(text.Intact(source), json.Unmarshal([]byte(source), &written)); err != nil {
		return nil, text.Locate(source, err)
	}
	p := parser{
		File:   &File{name: origin.File, hooks: map[string][]*handler{}},
		origin: origin, unused: map[string]bool{}, withheld: withheld,
	}
	if withheld != nil {
		written.keepToHooks(withheld)
	}
	for i := range len(source) {
		if source[i] == '\n' {
			p.lineEnds = append(p.lineEnds, int64(i))
		}
	}
	for _, step := range []func(*fileJSON) error{p.readEnv, p.readPoints, p.readRules} {
		if err := step(&written); err != nil {
			return nil, err
		}
	}
	if len(p.unused) > 0 {
		p.warn("these keys have no effect here: %s", strings.Join(slices.Sorted(maps.Keys(p.unused)), ", "))
	}
	return p.File, nil
}

func (p parser) readEnv(written *fileJSON) error {
	for _, name := range slices.Sorted(maps.Keys(written.Env)) {
		p.env = append(p.env, name+"="+unquote(written.Env[name]))
		if p.withheld == nil {
			p.unused["env (except for hooks)"] = true
		}
	}
	return nil
}

func (p parser) readPoints(written *fileJSON) error {
	byPoint, others := written.Hooks, written.Rest
	if byPoint == nil {
		byPoint = maps.Clone(others)
		maps.DeleteFunc(byPoint, func(name string, _ groupsJSON) bool { return pointLike(name) == "" })
		maps.DeleteFunc(others, func(name string, _ groupsJSON) bool { return pointLike(name) != "" })
	}
	if err := noteUnused(p, "", others, "hooks permissions disableAllHooks"); err != nil {
		return err
	}
	var absent []string
	for _, name := range slices.Sorted(maps.Keys(byPoint)) {
		switch meant := pointLike(name); {
		case meant != "" && meant != name:
			return fmt.Errorf("there is no point %q, though there is %q", name, meant)
		case meant == "" && !IsRemark(name):
			absent = append(absent, fmt.Sprintf("%q", name))
		}
	}
	if written.Disabled {
		p.warn("none of its hooks runs, as it sets disableAllHooks")
		return nil
	}
	if absent != nil {
		p.warn("the hooks for %s never run, as there is no such point here", strings.Join(absent, ", "))
	}
	for _, at := range points() {
		for _, group := range byPoint[at.name] {
			if err := p.readGroup(at, group); err != nil {
				return fmt.Errorf("a hook for %s: %w", at.name, err)
			}
		}
	}
	return nil
}

// pointLike returns the point that a name is, or is a slip for.
func pointLike(name string) string {
	for _, p := range points() {
		if text.Resembles(name, p.name) {
			return p.name
		}
	}
	return ""
}

func (p parser) readGroup(at point, group groupJSON) error {
	if group.Hooks == nil {
		return errors.New(`it needs a "hooks" list of commands`)
	}
	if err := noteUnused(p, "hooks.*.", group.Rest, "matcher hooks"); err != nil {
		return err
	}
	chosen, err := p.readMatcher(at, group.Matcher)
	if err != nil {
		return fmt.Errorf("line %d: %w; correct its matcher", p.line(group.Matcher), err)
	}
	for _, written := range group.Hooks {
		if err := p.readHandler(at, chosen, written); err != nil {
			return err
		}
	}
	return nil
}

func (p parser) readRules(written *fileJSON) error {
	lists := map[rule.Effect][]located{rule.Deny: written.Permissions.Deny, rule.Ask: written.Permissions.Ask}
	for _, effect := range rule.Effects() {
		for _, one := range lists[effect] {
			r, err := p.readRule(effect, one)
			if err != nil {
				return err
			}
			p.Rules = append(p.Rules, r)
		}
	}
	return noteUnused(p, "permissions.", written.Permissions.Rest, "deny ask")
}

func (p parser) readRule(effect rule.Effect, written located) (*rule.Rule, error) {
	origin := p.origin
	origin.Line = p.line(written)
	r, err := rule.Parse(effect, written.text, origin)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", origin.Line, err)
	}
	return r, nil
}

// noteUnused notes the keys that an object has besides the known ones. A slip for one of those is an error.
func noteUnused[V any](p parser, prefix string, rest map[string]V, known string) error {
	for _, key := range slices.Sorted(maps.Keys(rest)) {
		if IsRemark(key) {
			continue
		}
		for meant := range strings.FieldsSeq(known) {
			if text.Resembles(key, meant) {
				return fmt.Errorf("there is no key %q, though there is %q", key, meant)
			}
		}
		p.unused[prefix+key] = true
	}
	return nil
}

// IsRemark reports whether a key is one of those in which people write comments.
func IsRemark(key string) bool {
	return strings.HasPrefix(key, "//") ||
		slices.Contains([]string{"schema", "comment", "description", "name"}, strings.TrimLeft(key, "$_"))
}

func (p parser) line(of located) int {
	before, _ := slices.BinarySearch(p.lineEnds, of.offset)
	return before + 1
}

func (p parser) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}

// unquote returns the text of a JSON string, and any other value as it is written.
func unquote(value jsontext.Value) string {
	if unquoted, err := jsontext.AppendUnquote(nil, value); err == nil {
		return string(unquoted)
	}
	return string(value)
}
