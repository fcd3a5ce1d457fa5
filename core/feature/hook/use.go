package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/tool"
)

// A use is a call as hooks are shown it: whole, or one file of a patch, or one query of a search.
type use struct {
	event.ToolCall
	names toolNames
	path  string // absolute, for a call on one file
	// part names the file or query, if it is not the whole call.
	part string
	// forRules returns it as an "if" sees it.
	forRules func() (rule.Call, error)
}

// namesOf returns the names that a tool goes by. An alias is what rules know one of its calls as.
func namesOf(name, alias string) toolNames {
	names := toolNames{rule.ClaudeNames(name), []string{name}}
	switch {
	case strings.HasPrefix(name, "mcp__"): // Its own name may have been cut short.
		names.claude = slices.DeleteFunc([]string{alias, name}, func(name string) bool { return name == "" })
	case name == "pwsh":
		names.claude = append(names.claude, rule.ClaudeNames("bash")...)
	case name == "apply_patch" || name == "web_search": // Claude Code's names are for their parts.
		names.claude = nil
	case alias == "edit" || alias == "write":
		names.claude = slices.Concat(rule.ClaudeNames(alias), rule.ClaudeNames("edit"), rule.ClaudeNames("write"))
	case names.claude == nil:
		names.claude = rule.ClaudeNames(alias)
	}
	return names
}

func (r *runner) useOf(ctx context.Context, call event.ToolCall) *use {
	u := &use{ToolCall: call}
	u.forRules = sync.OnceValues(func() (rule.Call, error) { return r.agent.Preview(ctx, call) })
	var alias string
	if rule.ClaudeNames(call.Name) == nil {
		seen, _ := u.forRules() // If that fails, so will the call.
		alias = seen.Alias
	}
	u.names = namesOf(call.Name, alias)
	if view := r.agent.Describe(call.Name, call.Arguments); len(view.Paths) == 1 && call.Name != "apply_patch" {
		u.path = view.Paths[0]
	}
	return u
}

// partsOf takes apart a call that does what would be several of Claude Code's.
// Guards look for one file_path or query, and such a call must not slip past them.
func (r *runner) partsOf(call event.ToolCall) []*use {
	switch call.Name {
	case "apply_patch":
		return filesOf(call.ID, r.agent.Describe(call.Name, call.Arguments))
	case "web_search":
		return queriesOf(call)
	}
	return nil
}

func filesOf(id string, patch tool.View) (files []*use) {
	diffs := map[string][]event.Diff{}
	for _, diff := range patch.Diffs {
		diffs[diff.Path] = append(diffs[diff.Path], diff)
	}
	for _, path := range patch.Paths {
		var before, after strings.Builder
		for _, diff := range diffs[path] {
			before.WriteString(diff.OldText)
			after.WriteString(diff.NewText)
		}
		name, other := "edit", "write"
		if before.Len() == 0 {
			name, other = other, name
		}
		arguments := encode(fields{
			"file_path": path, "old_string": before.String(), "new_string": after.String(), "content": after.String(),
		})
		files = append(files, &use{
			ToolCall: event.ToolCall{ID: id, Name: name, Arguments: string(arguments)},
			names:    toolNames{namesOf("", name).claude, []string{name, other}},
			path:     path,
			part:     path,
			forRules: func() (rule.Call, error) {
				resolved, err := fspath.Resolve(path)
				return rule.Call{Tool: name, Alias: "apply_patch", Changes: []string{path, resolved}}, err
			},
		})
	}
	return files
}

func queriesOf(search event.ToolCall) (queries []*use) {
	var written []string
	decode(objectOf(search.Arguments)["queries"], &written)
	for _, query := range written {
		one := event.ToolCall{ID: search.ID, Name: search.Name, Arguments: string(encode(fields{"query": query}))}
		queries = append(queries, &use{
			ToolCall: one,
			names:    toolNames{claude: rule.ClaudeNames(search.Name)},
			part:     "the query " + query,
			forRules: func() (rule.Call, error) { return rule.Call{Tool: one.Name, Arguments: one.Arguments}, nil },
		})
	}
	return queries
}

// meets reports whether the use fits every condition, or that cannot be told.
func (u *use) meets(conditions []*rule.Rule, place rule.Place) bool {
	return !slices.ContainsFunc(conditions, func(condition *rule.Rule) bool {
		call, err := u.forRules()
		return err == nil && !condition.Fits(place, call)
	})
}

// allNames returns every name that a call of one of the agent's tools, or a part of one, could go by.
func (r *runner) allNames() (all []toolNames) {
	for _, name := range r.agent.ToolNames() {
		all = append(all, namesOf(name, ""))
		switch {
		case name == "str_replace_editor":
			all = append(all, namesOf(name, "read"), namesOf(name, "edit"))
		case name == "apply_patch":
			all = append(all, namesOf("", "edit"))
		case name == "web_search":
			all = append(all, namesOf("", name))
		case r.agent.Describe(name, "").Kind == tool.KindDelegate:
			all = append(all, namesOf(name, "subagent"))
		}
	}
	return all
}

// warnOfIdleMatchers names the matchers that fit none of the agent's tools, which are known only once it is at work.
func (r *runner) warnOfIdleMatchers() {
	tools := r.allNames()
	for _, at := range slices.DeleteFunc(points(), func(p point) bool { return !p.tools }) {
		for _, h := range r.hooksAt(at.name) {
			for _, part := range h.matcher.idle(tools) {
				if r.agent.Tool(part+"__").Run != nil { // It names a server whose tools are not known yet.
					continue
				}
				r.agent.Warn(fmt.Sprintf("%s: no %s hook runs for %q, as that fits none of this session's tools",
					h.File.name, at.name, part))
			}
		}
	}
}
