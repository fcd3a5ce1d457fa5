package rule

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
)

// A subject is what the pattern in a rule's brackets is about.
type subject int

const (
	nothing subject = iota
	commands
	paths
	domains
	names // of skills or subagents
)

// tools are those that a rule names.
type tools struct {
	names   []wildcard
	subject subject
	// unsandboxed narrows the rule to commands that run outside the sandbox.
	unsandboxed bool
	// changes is set for the tools that change files.
	changes       bool
	nameParameter string
}

// A family is what some names stand for.
type family struct {
	spellings string // Claude Code's, and ours
	ours      string
	tools
}

// families gives the names that rules may use. In a [Call], str_replace_editor also goes by read, write or edit.
func families() []family {
	reads, changes := tools{subject: paths}, tools{subject: paths, changes: true}
	return []family{
		{"Bash bash", "bash pwsh", tools{subject: commands}},
		{"PowerShell pwsh", "pwsh", tools{subject: commands}},
		{"Unsandboxed", "bash pwsh", tools{subject: commands, unsandboxed: true}},
		{"Read read", "read read_image grep glob", reads},
		{"Grep grep", "grep", reads},
		{"Glob glob LS", "glob", reads},
		{"read_image", "read_image", reads},
		{"Edit edit MultiEdit", "edit write apply_patch", changes},
		{"Write write", "write apply_patch", changes},
		{"apply_patch", "apply_patch", changes},
		{"str_replace_editor", "str_replace_editor", changes},
		{"WebFetch web_fetch", "web_fetch", tools{subject: domains}},
		{"WebSearch web_search", "web_search", tools{}},
		{"Agent Task subagent", "subagent subagent_fork", tools{subject: names, nameParameter: "subagent_type"}},
		{"Skill skill", "skill", tools{subject: names, nameParameter: "name"}},
		{"TodoWrite todo_write", "todo_write", tools{}},
		{"AskUserQuestion", "ask_user_question", tools{}},
		{"ExitPlanMode", "exit_plan_mode", tools{}},
		{"SendMessage", "send_message", tools{}},
		{"BashOutput TaskOutput", "job_output", tools{}},
		{"KillShell KillBash TaskStop", "job_kill", tools{}},
		{"ListMcpResourcesTool", "list_mcp_resources", tools{}},
		{"ReadMcpResourceTool", "read_mcp_resource", tools{}},
		{"report", "report", tools{}},
		// Claude Code has these, and we have nothing like them.
		{"NotebookRead", "", reads},
		{"NotebookEdit", "", changes},
		{"TodoRead SlashCommand EnterPlanMode EnterWorktree ExitWorktree LSP Monitor ToolSearch Cd TaskCreate TaskGet " +
			"TaskList TaskUpdate CronCreate CronDelete CronList", "", tools{subject: names}},
	}
}

// ToolNames returns every name that rules know a built-in tool by, ours and Claude Code's.
func ToolNames() (names []string) {
	for _, f := range families() {
		names = append(names, strings.Fields(f.spellings+" "+f.ours)...)
	}
	return names
}

// ClaudeNames returns what Claude Code calls the tool that is most like one of ours, its present name first.
func ClaudeNames(ours string) (names []string) {
	fewest := math.MaxInt
	for _, f := range families() {
		members := strings.Fields(f.ours)
		theirs := slices.DeleteFunc(strings.Fields(f.spellings), func(name string) bool {
			return name == strings.ToLower(name)
		})
		if slices.Contains(members, ours) && len(theirs) > 0 && len(members) < fewest {
			names, fewest = theirs, len(members)
		}
	}
	return names
}

func toolsNamed(name string, effect Effect) (tools, error) {
	var near string
	for _, f := range families() {
		for spelling := range strings.FieldsSeq(f.spellings) {
			if spelling == name {
				return f.named(strings.Fields(f.ours)...), nil
			}
			if near == "" && text.Resembles(name, spelling) {
				near = spelling
			}
		}
	}
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	server, _, namesTool := strings.Cut(rest, "__")
	switch {
	case strings.Contains(name, "*") && effect == Allow && (!isMCP || strings.Contains(server, "*")):
		return tools{}, errors.New("an allow rule may have * in a name only after a server's, as in mcp__github__get_*")
	case isMCP && server != "" && !namesTool:
		return tools{}.named(safeName(name) + "__*"), nil
	case isMCP && server != "":
		return tools{}.named(safeName(name)), nil
	case near != "" && !strings.Contains(name, "*"):
		return tools{}, fmt.Errorf("no tool is called %q; write %s", name, near)
	case strings.ContainsAny(name, "_*") && name == safeName(name) && !strings.HasPrefix(strings.ToLower(name), "mcp_"):
		return tools{}.named(name), nil // Profiles can give tools further names.
	}
	return tools{}, errors.New("it must start with a tool's name, as in Bash(git push *), Read(./private/**), " +
		"Edit(*.lock), WebFetch(domain:go.dev) or mcp__server__tool")
}

func (t tools) named(names ...string) tools {
	for _, name := range names {
		t.names = append(t.names, newWildcard(name))
	}
	return t
}

// safeName spells the name of an MCP tool as a model is given it.
func safeName(name string) string {
	return strings.Map(func(c rune) rune {
		if c == '-' || c == '*' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
			return c
		}
		return '_'
	}, name)
}

func (t tools) include(c *call) bool {
	return (c.Unsandboxed || !t.unsandboxed) && slices.ContainsFunc(t.names, func(name wildcard) bool {
		return name.matches(c.Tool) || c.Alias != "" && name.matches(c.Alias)
	})
}

// A parameterPattern matches the calls in which one argument has some value, as in Bash(run_in_background:true).
type parameterPattern struct {
	name  string
	value wildcard
}

// takes reports whether "name:value" in brackets is about a parameter.
func (t tools) takes(name, value string) bool {
	var parameters string
	switch t.subject {
	case commands:
		if name == "command" {
			return value != "*" // That is the older way to write "command *".
		}
		parameters = "run_in_background sandbox_permissions dangerouslyDisableSandbox"
	case paths:
		parameters = "file_path path"
	case names:
		parameters = "subagent_type run_in_background model isolation"
	case nothing:
		return name != "" && name == safeName(name)
	case domains:
	}
	return slices.Contains(strings.Fields(parameters), name)
}

func (r *Rule) parseParameter(name, value string) (any, error) {
	switch {
	case r.tools.subject == paths || r.tools.subject == commands && name == "command":
		return nil, fmt.Errorf("leave out %q", name+":")
	case r.Effect == Allow:
		return nil, errors.New("only ask and deny rules can name a parameter")
	case name == "dangerouslyDisableSandbox" && value == "true":
		r.tools.unsandboxed = true
		return nil, nil
	}
	return parameterPattern{name, newWildcard(value)}, nil
}

func (p parameterPattern) matches(arguments map[string]jsontext.Value) bool {
	value, given := arguments[p.name]
	var unquoted string
	if json.Unmarshal(value, &unquoted) != nil {
		unquoted = string(value)
	}
	return given && p.value.matches(unquoted)
}
