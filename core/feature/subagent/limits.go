package subagent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/promptfile"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/tool"
)

// toolLimits are a named agent's tools and disallowedTools, which are written as rules are.
type toolLimits struct {
	listed          bool // only what is allowed may be used
	allowed, denied []*rule.Rule
}

func (l *toolLimits) read(document *promptfile.Document) (remarks []string, _ error) {
	for _, written := range document.List("disallowedTools") {
		r, err := rule.Parse(rule.Deny, written, rule.Origin{})
		if err != nil {
			return nil, fmt.Errorf("in disallowedTools, %w", err)
		}
		l.denied = append(l.denied, r)
	}

	key := "tools"
	if !document.Has(key) {
		key = "allowed-tools" // That is a command's key, but here it is plainly meant as a limit.
	}
	names := document.List(key)
	everything := []string{"*", "all", "all tools", "inherit"}
	l.listed = document.Has(key) && !slices.Contains(everything, strings.ToLower(strings.Join(names, " ")))
	if !l.listed {
		return nil, nil
	}
	for _, written := range names {
		if name, _, _ := strings.Cut(written, "("); name == "Agent" || name == "Task" {
			written = name // Claude Code ignores the brackets too.
		}
		effect := rule.Deny // Only such a rule may have any wildcard in its name.
		if strings.Contains(written, "(") {
			effect = rule.Allow
		}
		r, err := rule.Parse(effect, written, rule.Origin{})
		if err != nil || r.HasPattern() && !isAboutCommands(r) && !r.Concerns("skill") {
			remarks = append(remarks, fmt.Sprintf("%q gives no tool", text.Brief(written, 60)))
			continue
		}
		l.allowed = append(l.allowed, r)
	}
	return remarks, nil
}

func isAboutCommands(r *rule.Rule) bool { return r.Concerns("pwsh") }

func isAboutMCP(r *rule.Rule) bool { return strings.HasPrefix(r.Text, "mcp__") }

// describe tells the agent its limits, so that it spends no step on finding them.
func (l toolLimits) describe() string {
	join := func(rules []*rule.Rule) string {
		var written []string
		for _, r := range rules {
			written = append(written, r.Text)
		}
		return "[" + strings.Join(written, ", ") + "]"
	}
	var said []string
	if l.listed {
		said = append(said, "Of your tools, you may use only these: "+join(l.allowed)+".")
	}
	if len(l.denied) > 0 {
		said = append(said, "You may not use these tools: "+join(l.denied)+".")
	}
	return strings.Join(said, " ")
}

// check refuses a call that is not within the limits, and says whether another of its tool might be.
func (l toolLimits) check(call *tool.Call) error {
	isPattern := func(r *rule.Rule) bool { return r.Concerns(call.Name) && r.HasPattern() }
	switch {
	case l.allow(call):
		return nil
	case slices.ContainsFunc(slices.Concat(l.allowed, l.denied), isPattern):
		return fmt.Errorf("%w for this; do without, and say so in your answer", errBarred(call.Name))
	}
	return errBarred(call.Name)
}

// allow reports whether a call is within the limits.
func (l toolLimits) allow(call *tool.Call) bool {
	if call.View.Kind != tool.KindExecute && call.Name != "skill" { // Only these are judged by a pattern.
		return l.allowTool(call.Name)
	}
	judged := rule.Call{Tool: call.Name, Arguments: call.Arguments, Dir: call.Dir}
	if call.View.Kind == tool.KindExecute {
		judged.Command = call.View.Subject
	}
	judge := func(rules []*rule.Rule) rule.Judgement {
		return rule.NewSet(rule.Place{Dir: call.Dir}, rules...).Judge(judged)
	}
	if denied := judge(l.denied); denied.Narrowed != nil || denied.Suspected != nil {
		return false
	}
	isWhole := func(r *rule.Rule) bool { return r.Concerns(call.Name) && !r.HasPattern() }
	patterns := slices.DeleteFunc(slices.Clone(l.allowed), func(r *rule.Rule) bool { return !r.HasPattern() })
	return !l.listed || slices.ContainsFunc(l.allowed, isWhole) || judge(patterns).Allowed
}

func (l toolLimits) allowTool(name string) bool {
	isNamed := func(r *rule.Rule) bool { return names(r, name) }
	if slices.ContainsFunc(l.denied, isNamed) {
		return false
	}
	if slices.ContainsFunc(l.allowed, isNamed) {
		return true
	}
	switch name { // These do the work of other tools, or go with one.
	case "apply_patch":
		return l.allowTool("edit") && l.allowTool("write")
	case "str_replace_editor":
		return l.allowTool("read") && l.allowTool("apply_patch")
	case "job_output", "job_kill", "job_list":
		return !l.listed || slices.ContainsFunc(l.allowed, isAboutCommands)
	case "send_message", "interrupt_agent", "wait_agent", "list_agents":
		return l.allowTool("subagent")
	case "find_mcp_tools", "call_mcp_tool": // A call through the second is judged as the tool that it names.
		return !l.listed || slices.ContainsFunc(l.allowed, isAboutMCP)
	case "list_mcp_resources", "read_mcp_resource": // They could reach a server that is denied.
		return !l.listed && !slices.ContainsFunc(l.denied, isAboutMCP)
	case "report":
		return true
	}
	return !l.listed
}

// names reports whether an entry in a list of tools stands for one. As a rule,
// Read is also about searches and Edit about writing, but in such a list they are not.
func names(r *rule.Rule, name string) bool {
	if r.HasPattern() || strings.Contains(r.Text, "*") { // Only a denial has a pattern here, and it errs towards matching.
		return r.Concerns(name)
	}
	switch name {
	case "grep", "glob":
		return r.Concerns(name) && !r.Concerns("read")
	case "write":
		return r.Concerns(name) && !r.Concerns("edit")
	case "apply_patch":
		return r.Concerns(name) && !r.Concerns("write")
	}
	return r.Concerns(name)
}
