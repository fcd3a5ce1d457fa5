package hook

import "slices"

// The points at which hooks run.
const (
	sessionStart      = "SessionStart"
	sessionEnd        = "SessionEnd"
	promptSubmit      = "UserPromptSubmit"
	preToolUse        = "PreToolUse"
	permissionRequest = "PermissionRequest"
	postToolUse       = "PostToolUse"
	postToolFailure   = "PostToolUseFailure"
	notification      = "Notification"
	stop              = "Stop"
	stopFailure       = "StopFailure"
	subagentStart     = "SubagentStart"
	subagentStop      = "SubagentStop"
	preCompact        = "PreCompact"
	postCompact       = "PostCompact"
)

// plainAgent is Claude Code's name for a subagent that is not a named one.
const plainAgent = "general-purpose"

// A point says how the hooks at one place are chosen and understood.
type point struct {
	name string
	// A matcher is tried on a tool's name, on an agent's, or on one of subjects. With none of these, it is ignored.
	tools, agents bool
	subjects      []string
	// blocks is set if exit code 2 means something, and guards if a hook that never decides is taken to refuse.
	blocks, guards bool
	// hearsText is set if whatever a hook prints is context for the model.
	hearsText bool
}

func points() []point {
	triggers := []string{"manual", "auto"}
	return []point{
		{name: sessionStart, subjects: []string{"startup", "resume", "compact"}, hearsText: true},
		{name: promptSubmit, blocks: true, guards: true, hearsText: true},
		{name: preToolUse, tools: true, blocks: true, guards: true},
		{name: permissionRequest, tools: true},
		{name: postToolUse, tools: true, blocks: true},
		{name: postToolFailure, tools: true, blocks: true},
		{name: notification, subjects: []string{"permission_prompt", "idle_prompt"}},
		{name: subagentStart, agents: true},
		{name: subagentStop, agents: true, blocks: true},
		{name: stop, blocks: true},
		{name: stopFailure, subjects: []string{
			"rate_limit", "authentication_failed", "billing_error", "invalid_request", "server_error", "unknown",
		}},
		{name: preCompact, subjects: triggers, blocks: true},
		{name: postCompact, subjects: triggers},
		{name: sessionEnd, subjects: []string{"other"}},
	}
}

func isPoint(name string) bool {
	return slices.ContainsFunc(points(), func(p point) bool { return p.name == name })
}
