package profiles

import (
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/commands"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
)

// plugins is the table of what a row can name. Rows are built in this order,
// whatever their own, so it is also the order of the prompt and of the tools.
func plugins() []plugin { //nolint:funlen // One table.
	return []plugin{
		{name: "settings-file", build: settingsFile, concern: Permissions},
		{name: "credentials-local", build: storedCredentials, concern: Permissions},
		{name: "llm-retry"},
		{name: "llm-deepseek", section: "llm-deepseek", build: deepseekRoute, concern: Endpoints},
		{name: "llm-pi-ai", section: "llm-pi-ai", build: namedRoutes, concern: Endpoints},
		{name: "prices", section: "prices", build: prices},
		{name: "agent-default-model", section: "agent-default-model", build: defaultChoice, concern: Endpoints},
		{name: "acp", build: defaultChoice, app: AppACP, concern: Endpoints},
		{name: "agent-loop", section: "agent-loop", build: agentLoop},
		{name: "system-prompt", build: systemPrompt},
		{name: "agent-spine-demo", build: agentSpine},

		{name: "session-persistence-jsonl", build: sessionStore},
		{name: "attachment-local", build: attachmentStore},
		{name: "spill-local", build: spillStore},
		{name: "spill-policy", build: spillPolicy},

		{name: "subprocess-local"},
		{name: "sandbox-local", build: sandboxBackend, concern: Permissions},
		{name: "secrets", build: hiddenSecrets, concern: Permissions},
		{name: "sandbox-policy", build: sandboxPolicy, concern: Permissions},
		{name: "user-approval", build: approvalPolicy, concern: Permissions},
		{name: "permission-presets", section: "permission", build: permissionPresets, concern: Permissions},

		{name: "hooks-claude-code", build: hooks("claude-code"), concern: Commands},
		{name: "hooks-codex", build: hooks("codex"), concern: Commands},
		{name: "repeat-tool-reminder", build: repeatReminder},
		{name: "commands", build: adds(commands.Feature)},
		{name: "plan-mode", build: planMode},
		{name: "compaction-tool-result-pruner", build: resultPruner},
		{name: "command-compact"},
		{name: "compaction-basic", build: compaction},
		{name: "agent-instructions", build: agentInstructions},

		{name: "jobs-local", build: jobLimits},
		{name: "tool-jobs", needs: []string{"jobs-local"}, build: jobTools},
		{name: "bash-sandbox", needs: []string{"subprocess-local"}, section: "shell", build: shellLimits(dialect.Bash)},
		{name: "tool-bash", needs: []string{"bash-sandbox"}, build: shellTool("bash")},
		{name: "pwsh-sandbox", needs: []string{"subprocess-local"}, section: "shell", build: shellLimits(dialect.PowerShell)},
		{name: "tool-pwsh", needs: []string{"pwsh-sandbox"}, build: shellTool("pwsh")},
		{name: "terminal", needs: []string{"subprocess-local"}},
		{name: "terminal-bash", needs: []string{"terminal"}, build: terminalBackend},
		{name: "tool-bash-persistent", needs: []string{"terminal"}, build: persistentShell("bash")},
		{name: "tool-pwsh-persistent", needs: []string{"terminal"}, build: persistentShell("pwsh")},
		{name: "fs-local", build: accepts("cwd", "diffBasisMaxBytes")},
		{name: "fs-sandbox", build: accepts("cwd", "diffBasisMaxBytes")},
		{name: "fs-observation-policy", concern: Permissions},
		{name: "tool-fs", needs: []string{"fs-sandbox"}, build: fileTools},
		{name: "tool-str-replace-editor", build: editorTool},
		{name: "tool-fs-search", needs: []string{"subprocess-local"}, build: searchTools},
		{name: "tool-todo", build: todoTool},
		{name: "user-questions", build: adds(questionTool)},
		{name: "tool-ask-user"}, // user-questions brings the tool

		{name: "subagent", build: adds(subagent.Feature)},
		{name: "subagent-spawn-in-process", build: accepts("providerName")},
		{name: "subagent-fork-in-process", build: accepts("providerName")},
		{name: "tool-subagent-report", build: accepts("reportDelivery")},
		{name: "tool-subagent", needs: []string{"subagent"}, build: subagentTool},
		{name: "tool-subagent-control", needs: []string{"subagent"}, build: adds(subagent.Control)},
		{name: "tool-subagent-control/list-agents", needs: []string{"subagent"}, build: adds(subagent.List)},
		{name: "goal-round-driver"},
		{name: "command-goal"},
		{name: "tool-goal", build: goalTools},
		{name: "goal", build: goals},

		{name: "web-fetch-http", build: accepts("maxUrlLength", "maxResponseBytes", "maxBodyChars", "timeoutMs", "maxRedirects", "userAgent"), concern: Endpoints},
		{name: "web", build: accepts("searchProvider", "fetchProvider"), concern: Endpoints},
		{name: "web-search-deepseek", needs: []string{"web"}, section: "web-search-deepseek", build: webEndpoint, concern: Endpoints},
		{name: "llm-scripted", build: scriptedRoute, concern: Endpoints}, // after every real endpoint, and before their first use
		{name: "tool-web", needs: []string{"web-search-deepseek"}, build: webTools},
		{name: "mcp-client", build: mcpServer, concern: Commands},
		{name: "mcp-servers", build: mcpServers},
		{name: "checkpoints", build: checkpoints},

		// Last, so that a skill cannot take a command's name.
		{name: "skill", build: accepts("collectCacheMaxEntries")},
		{name: "tool-skill", build: skillTool},
		{name: "skill-filesystem", needs: []string{"skill"}, build: skillFolders},

		{name: "headless", app: AppExec, build: accepts("task")},
		{name: "tui-app", section: terminalSection, build: terminalApp, app: AppTerminal},
		{name: "sdk-app", build: accepts("profile")},
		{name: "sdk-jsonrpc-server", build: sdkServer, app: AppSDK},
		{name: "acp-app"},
		{name: "acp-editor", build: acpEditor},
	}
}

// needlessRows are the ids of Harness's rows that have no counterpart here. A
// patch aimed at one is accepted and does nothing.
const needlessRows = `timer hmr llm deepseek-llm-api-extensions plugin-package-inventory-deepseek session session-log-deepseek
	session-title session-title-llm session-query-sqlite session-projection session-projection-cache session-telemetry-otel
	session-checkpoint-policy typert typert-loader typert-gateway agent storage storage-json storage-domain
	shell-env skill-badge command-feedback token-meter workflow-worker-thread timeout-policy tools tool-workflow
	tool-ralph code-runtime headless-startup`

// adds builds a row that has no keys.
func adds(feature core.Feature) func(*builder, config) error {
	return func(b *builder, configure config) error {
		b.add(feature)
		return configure(keys{})
	}
}

// accepts builds a row that matters only by being there, and whose keys have no bearing.
func accepts(names ...string) func(*builder, config) error {
	return func(_ *builder, configure config) error { return configure(keys{}.ignoring(names...)) }
}

func (k keys) ignoring(names ...string) keys {
	for _, name := range names {
		k[name] = unused
	}
	return k
}
