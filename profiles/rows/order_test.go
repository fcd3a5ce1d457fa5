package rows

import (
	"slices"
	"testing"
)

// This is all that depends on the order of the table of kinds. Each list must stand there as it does here.
func TestOrderOfKinds(t *testing.T) {
	for why, names := range map[string][]string{
		// Building: a row reads what earlier ones have left in the builder.
		"every later row reads the settings, and a route its keys": {"settings-file", "credentials-local", "llm-deepseek"},
		"the last choice of a model wins":                          {"agent-default-model", "acp"},
		"the settings' permissions override the row's":             {"sandbox-policy", "permission-presets"},
		"a script replaces each real endpoint before it is used":   {"llm-pi-ai", "web-search-deepseek", "llm-scripted", "tool-web"},
		"compaction takes the pruner's limits":                     {"compaction-tool-result-pruner", "compaction-basic"},
		"the job tools take the jobs' limits":                      {"jobs-local", "tool-jobs"},
		"the goal takes its tools' settings":                       {"tool-goal", "goal"},
		"a persistent shell takes its terminal's settings":         {"terminal-bash", "tool-bash-persistent", "tool-pwsh-persistent"},
		"telemetry takes the prices":                               {"prices", "session-telemetry-otel"},
		"one feature connects all the servers":                     {"mcp-client", "mcp-servers"},

		// Mounting: a feature finds the handles of earlier ones.
		"telemetry finds the secrets":                    {"secrets", "session-telemetry-otel"},
		"a shell finds the table of jobs":                {"tool-jobs", "tool-bash", "tool-pwsh"},
		"the editor finds what the file tools have seen": {"tool-fs", "tool-str-replace-editor"},
		"the subagent tools find the team":               {"subagent", "agent-files", "tool-subagent", "tool-subagent-control", "tool-subagent-control/list-agents"},

		// The request: its sections, notes and tools, but for those that Engine.ToolOrder puts first.
		"the model reads the general before the particular": {"system-prompt", "agent-instructions", "skill-filesystem"},
		"a resumed session keeps its cache":                 {"plan-mode", "tool-jobs", "tool-todo", "user-questions", "tool-subagent", "goal", "tool-web", "skill-filesystem"},

		// Wrapping a call: the earlier is further out.
		"secrets are hidden before a long result is cut": {"spill-policy", "secrets"},
		"a request's span holds no compaction":           {"compaction-basic", "session-telemetry-otel"},
		"a snapshot is taken just before the tool runs":  {"hooks-codex", "tool-fs", "checkpoints"},

		// Commands: of two with one name, the earlier counts.
		"/hooks lists the hooks, unless there are none": {"hooks-claude-code", "hooks-codex", "commands"},
		"a skill cannot take a command's name":          {"commands", "mcp-servers", "checkpoints", "skill-filesystem", "command-files"},
	} {
		var places []int
		for _, name := range names {
			places = append(places, slices.Index(KindNames(), name))
		}
		if slices.Contains(places, -1) || !slices.IsSorted(places) {
			t.Errorf("%q are at %v, but must be in that order so that %s", names, places, why)
		}
	}
}
