// Package hook runs the user's own commands at points in an agent's work. It
// reads Claude Code's file format, and Codex's, which is a subset.
package hook

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
)

// The points at which hooks run.
const (
	sessionStart, promptSubmit  = "SessionStart", "UserPromptSubmit"
	preToolUse, postToolUse     = "PreToolUse", "PostToolUse"
	stop                        = "Stop"
	subagentStart, subagentStop = "SubagentStart", "SubagentStop"
)

// A Set is the hooks of one file, by point.
type Set map[string][]handler

type handler struct {
	id, command, matcher string
	pattern              *regexp.Regexp // nil matches all
	timeout              time.Duration  // 0 leaves it to the config
}

type group struct {
	Matcher string `json:"matcher"`
	Hooks   []struct {
		Type    string  `json:"type"`
		Command string  `json:"command"`
		Timeout float64 `json:"timeout"` // seconds
	} `json:"hooks"`
}

// Parse reads a hooks file. What it cannot run it reports to warn; what it
// cannot understand is an error, since the hook may be a guard.
func Parse(source string, warn func(string)) (Set, error) {
	var file struct {
		Hooks map[string][]group        `json:"hooks"`
		Rest  map[string]jsontext.Value `json:",embed"`
	}
	err := cmp.Or(text.Intact(source), json.Unmarshal([]byte(source), &file))
	if err == nil && file.Hooks == nil { // The points may stand at the top.
		err = json.Unmarshal([]byte(source), &file.Hooks)
	}
	if err != nil {
		return nil, text.Locate(source, err)
	}
	set := Set{}
	for _, point := range slices.Sorted(maps.Keys(file.Hooks)) {
		points := []string{sessionStart, promptSubmit, preToolUse, postToolUse, stop, subagentStart, subagentStop}
		meant := slices.IndexFunc(points, func(known string) bool { return text.Resembles(point, known) })
		if meant < 0 {
			warn(fmt.Sprintf("the hooks for %q never run, as there is no such point here", point))
			continue
		}
		if point != points[meant] {
			return nil, fmt.Errorf("there is no point %q, though there is %q", point, points[meant])
		}
		for _, g := range file.Hooks[point] {
			if err := set.add(point, g, warn); err != nil {
				return nil, fmt.Errorf("a hook for %s: %w", point, err)
			}
		}
	}
	return set, nil
}

func (s Set) add(point string, g group, warn func(string)) error {
	pattern, err := compileMatcher(g.Matcher)
	if err != nil {
		return fmt.Errorf("%w; correct its matcher", err)
	}
	if g.Hooks == nil {
		return errors.New(`it needs a "hooks" list of commands`)
	}
	for _, h := range g.Hooks {
		switch {
		case !text.Resembles(cmp.Or(h.Type, "command"), "command"):
			warn(fmt.Sprintf("a %s hook of type %q never runs; only commands do", point, h.Type))
		case strings.TrimSpace(h.Command) == "":
			return errors.New(`it needs a "command"`)
		default:
			const day = 24 * 60 * 60
			timeout := time.Duration(min(max(h.Timeout, 0), day) * float64(time.Second))
			s[point] = append(s[point], handler{fmt.Sprintf("%s:%d", point, len(s[point])+1), h.Command, g.Matcher, pattern, timeout})
		}
	}
	return nil
}

// compileMatcher takes plain words joined by | or commas as exact names, and anything else as a pattern.
func compileMatcher(matcher string) (*regexp.Regexp, error) {
	matcher = strings.TrimSpace(matcher)
	if matcher == "" || matcher == "*" {
		return nil, nil
	}
	if regexp.MustCompile(`^[\w\s,|-]+$`).MatchString(matcher) {
		matcher = "^(?:" + regexp.MustCompile(`[\s,|]+`).ReplaceAllString(matcher, "|") + ")$"
	}
	return regexp.Compile("(?i)" + matcher)
}

// namesOf returns a tool's name and Claude Code's for the same call, so that a
// guard written for that is not silently idle here.
func namesOf(call *tool.Call) []string {
	names := []string{call.Name, strings.ReplaceAll(call.Name, "_", "")}
	switch call.Name {
	case "subagent", "subagent_fork":
		return append(names, "Task", "Agent")
	case "read_image":
		return append(names, "Read")
	case "pwsh":
		return append(names, "Bash")
	case "str_replace_editor":
		if call.View.Kind == tool.KindRead {
			return append(names, "Read")
		}
		return append(names, "Edit", "Write")
	}
	return names
}

// matches reports whether the hook is for any of some names. Without names, all hooks are.
func (h handler) matches(names []string) bool {
	return h.pattern == nil || len(names) == 0 || slices.ContainsFunc(names, h.pattern.MatchString)
}

// Commands lists what the set runs, and when, for a person to review.
func (s Set) Commands() []string {
	var lines []string
	for _, point := range slices.Sorted(maps.Keys(s)) {
		for _, h := range s[point] {
			lines = append(lines, strings.TrimSpace(point+" "+h.matcher)+": "+h.command)
		}
	}
	return lines
}
