package profiles

// plugins is the table of what a row can name. Rows are built in this order,
// whatever their own, so it is also the order of the prompt and of the tools.
func plugins() []plugin {
	return []plugin{
		{name: "settings-file", build: settingsFile},
		{name: "credentials-local", build: storedCredentials},
		{name: "llm-retry"},
		{name: "llm-deepseek", section: "llm-deepseek", build: deepseekRoute},
		{name: "llm-pi-ai", section: "llm-pi-ai", build: namedRoutes},
		{name: "prices", section: "prices", build: prices},
		{name: "agent-default-model", section: "agent-default-model", build: defaultChoice},
		{name: "agent-loop", section: "agent-loop", build: agentLoop},
		{name: "system-prompt", build: systemPrompt},

		{name: "session-persistence-jsonl", build: sessionStore},
		{name: "attachment-local", build: attachmentStore},
		{name: "spill-local", build: spillStore},
		{name: "spill-policy", build: spillPolicy},

		{name: "subprocess-local"},
		{name: "sandbox-local", build: sandboxBackend},
		{name: "sandbox-policy", build: sandboxPolicy},
		{name: "user-approval", build: approvalPolicy},
		{name: "permission-presets", section: "permission", build: permissionPresets},

		{name: "bash-sandbox", needs: []string{"subprocess-local"}, section: "shell", build: bashLimits},
		{name: "tool-bash", needs: []string{"bash-sandbox"}, build: bashTool},
		{name: "fs-sandbox", build: accepts("cwd", "diffBasisMaxBytes")},
		{name: "fs-observation-policy"},
		{name: "tool-fs", needs: []string{"fs-sandbox"}, build: fileTools},
		{name: "tool-fs-search", needs: []string{"subprocess-local"}, build: searchTools},
		{name: "tool-todo", build: todoTool},
		{name: "user-questions", build: questionTool},
		{name: "tool-ask-user"}, // user-questions brings the tool

		{name: "web", build: accepts("searchProvider", "fetchProvider")},
		{name: "web-search-deepseek", needs: []string{"web"}, section: "web-search-deepseek", build: webEndpoint},
		{name: "tool-web", needs: []string{"web-search-deepseek"}, build: webTools},
		{name: "mcp-client", build: mcpServer},
		{name: "checkpoints", build: checkpoints},

		{name: "headless", app: AppExec, build: accepts("task")},
		{name: "tui-app", app: AppTerminal},
	}
}

// needlessRows are the ids of Harness's rows that have no counterpart here. A
// patch aimed at one is accepted and does nothing.
const needlessRows = `timer hmr llm deepseek-llm-api-extensions plugin-package-inventory-deepseek
	session session-log-deepseek session-title session-title-llm session-query-sqlite session-projection
	session-projection-cache session-telemetry-otel session-checkpoint-policy typert typert-loader typert-gateway
	agent agent-instructions jobs storage storage-json storage-domain pwsh-sandbox shell-env skill skill-filesystem
	skill-badge commands command-feedback command-goal command-compact goal goal-round-driver plan-mode token-meter
	compaction-basic subagent subagent-spawn-in-process subagent-fork-in-process workflow-worker-thread timeout-policy
	repeat-tool-reminder web-fetch-http tools tool-pwsh tool-jobs tool-skill tool-subagent
	tool-subagent-control tool-subagent-list-agents tool-subagent-fork tool-subagent-report tool-workflow
	tool-result-pruner tool-goal tool-ralph tool-str-replace-editor code-runtime headless-startup`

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
