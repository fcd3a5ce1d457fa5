package rows

import (
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/commands"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
)

// kinds is the table of what a row can name. Rows are built, and their features mounted, in
// this order, whatever their own. TestOrderOfKinds lists what depends on that, and why.
func kinds() []Kind { //nolint:funlen // One table.
	return []Kind{
		{Name: "settings-file", build: settingsFile, Concern: Permissions},
		{Name: "credentials-local", build: storedCredentials, Concern: Permissions},
		{Name: "llm-retry"},
		{Name: "llm-deepseek", section: "llm-deepseek", build: deepseekRoute, Concern: Endpoints},
		{Name: "llm-pi-ai", section: "llm-pi-ai", build: namedRoutes, Concern: Endpoints},
		{Name: "prices", section: "prices", build: prices},
		{Name: "agent-default-model", section: "agent-default-model", build: defaultChoice, Concern: Endpoints},
		{Name: "acp", build: defaultChoice, app: AppACP, Concern: Endpoints},
		{Name: "agent-loop", section: "agent-loop", build: agentLoop},
		{Name: "system-prompt", build: systemPrompt},
		{Name: "agent-spine-demo", build: agentSpine},

		{Name: "session-persistence-jsonl", build: sessionStore},
		{Name: "attachment-local", build: attachmentStore},
		{Name: "spill-local", build: spillStore},
		{Name: "spill-policy", build: spillPolicy},

		{Name: "subprocess-local"},
		{Name: "sandbox-local", build: sandboxBackend, Concern: Permissions},
		{Name: "secrets", build: hiddenSecrets, Concern: Permissions},
		{Name: "sandbox-policy", build: sandboxPolicy, Concern: Permissions},
		{Name: "user-approval", build: approvalPolicy, Concern: Permissions},
		{Name: "permission-presets", section: "permission", build: permissionPresets, Concern: Permissions},

		{Name: "project-files", build: projectFiles, Concern: Permissions},
		{Name: "imported-settings", build: importedSettings, Concern: Permissions},
		{Name: "hooks-claude-code", build: hooks("claude-code"), Concern: Commands},
		{Name: "hooks-codex", build: hooks("codex"), Concern: Commands},
		{Name: "repeat-tool-reminder", build: repeatReminder},
		{Name: "commands", build: adds(commands.Feature)},
		{Name: "plan-mode", build: planMode},
		{Name: "compaction-tool-result-pruner", build: resultPruner},
		{Name: "command-compact"},
		{Name: "compaction-basic", build: compaction},
		{Name: "agent-instructions", build: agentInstructions},

		{Name: "jobs-local", build: jobLimits},
		{Name: "tool-jobs", Needs: []string{"jobs-local"}, build: jobTools},
		{Name: "bash-sandbox", Needs: []string{"subprocess-local"}, section: "shell", build: shellLimits(dialect.Bash)},
		{Name: "tool-bash", Needs: []string{"bash-sandbox"}, build: shellTool("bash")},
		{Name: "pwsh-sandbox", Needs: []string{"subprocess-local"}, section: "shell", build: shellLimits(dialect.PowerShell)},
		{Name: "tool-pwsh", Needs: []string{"pwsh-sandbox"}, build: shellTool("pwsh")},
		{Name: "terminal", Needs: []string{"subprocess-local"}},
		{Name: "terminal-bash", Needs: []string{"terminal"}, build: terminalBackend},
		{Name: "tool-bash-persistent", Needs: []string{"terminal"}, build: persistentShell("bash")},
		{Name: "tool-pwsh-persistent", Needs: []string{"terminal"}, build: persistentShell("pwsh")},
		{Name: "fs-local", build: accepts("cwd", "diffBasisMaxBytes")},
		{Name: "fs-sandbox", build: accepts("cwd", "diffBasisMaxBytes")},
		{Name: "fs-observation-policy", Concern: Permissions},
		{Name: "tool-fs", Needs: []string{"fs-sandbox"}, build: fileTools},
		{Name: "tool-str-replace-editor", build: editorTool},
		{Name: "tool-fs-search", Needs: []string{"subprocess-local"}, build: searchTools},
		{Name: "tool-todo", build: todoTool},
		{Name: "user-questions", build: adds(questionTool)},
		{Name: "tool-ask-user"}, // user-questions brings the tool

		{Name: "subagent", build: subagents},
		{Name: "subagent-spawn-in-process", build: accepts("providerName")},
		{Name: "subagent-fork-in-process", build: accepts("providerName")},
		{Name: "tool-subagent-report", build: accepts("reportDelivery")},
		{Name: "agent-files", Needs: []string{"subagent"}, build: agentFiles},
		{Name: "tool-subagent", Needs: []string{"subagent"}, build: subagentTool},
		{Name: "tool-subagent-control", Needs: []string{"subagent"}, build: subagentControl},
		{Name: "tool-subagent-control/list-agents", Needs: []string{"subagent"}, build: adds(subagent.List)},
		{Name: "goal-round-driver"},
		{Name: "command-goal"},
		{Name: "tool-goal", build: goalTools},
		{Name: "goal", build: goals},

		{Name: "web-fetch-http", build: accepts("maxUrlLength", "maxResponseBytes", "maxBodyChars", "timeoutMs", "maxRedirects", "userAgent"), Concern: Endpoints},
		{Name: "web", build: accepts("searchProvider", "fetchProvider"), Concern: Endpoints},
		{Name: "web-search-deepseek", Needs: []string{"web"}, section: "web-search-deepseek", build: webEndpoint, Concern: Endpoints},
		{Name: "llm-scripted", build: scriptedRoute, Concern: Endpoints}, // after every real endpoint, and before their first use
		{Name: "tool-web", Needs: []string{"web-search-deepseek"}, build: webTools},
		{Name: "mcp-client", build: mcpServer, Concern: Commands},
		{Name: "mcp-resources"},
		{Name: "mcp-servers", build: mcpServers},
		{Name: "checkpoints", build: checkpoints},

		// Last, so that no file can take a built-in command's name.
		{Name: "skill", build: accepts("collectCacheMaxEntries")},
		{Name: "tool-skill", build: skillTool},
		{Name: "skill-filesystem", Needs: []string{"skill"}, build: skillFolders},
		{Name: "command-files", build: commandFiles},

		{Name: "session-telemetry-otel", build: telemetryRow, Concern: Endpoints},

		{Name: "headless", app: AppExec, build: accepts("task")},
		{Name: "tui-app", section: terminalSection, build: terminalApp, app: AppTerminal},
		{Name: "web-app", build: browserApp, app: AppBrowser},
		{Name: "sdk-app", build: accepts("profile")},
		{Name: "sdk-jsonrpc-server", build: sdkServer, app: AppSDK},
		{Name: "acp-app"},
		{Name: "acp-editor", build: acpEditor},
	}
}

// adds builds a row that has no keys.
func adds(feature core.Feature) func(*builder, reader) error {
	return func(b *builder, configure reader) error {
		b.add(feature)
		return configure(keys{})
	}
}

// accepts builds a row that matters only by being there, and whose keys have no bearing.
func accepts(names ...string) func(*builder, reader) error {
	return func(_ *builder, configure reader) error { return configure(keys{}.Ignoring(names...)) }
}
