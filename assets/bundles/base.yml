# What every full profile is made of. docs/rows.md lists each row's keys.
- insert:
    - id: settings
      name: '@deepseek-ai/dsh-settings-file'
    - id: credentials
      name: '@deepseek-ai/dsh-credentials-local'
    - id: llm-deepseek
      name: '@deepseek-ai/dsh-llm-deepseek'
    - id: llm-retry
      name: '@deepseek-ai/dsh-llm-retry'
    - id: llm-pi-ai
      name: '@deepseek-ai/dsh-llm-pi-ai'
    - id: prices
      name: '@deepseek-ai/dsh-prices'
    - id: agent-default-model
      name: '@deepseek-ai/dsh-agent-default-model'
      config:
        provider: deepseek-official
        model: deepseek-flash
    - id: agent-loop
      name: '@deepseek-ai/dsh-agent-loop'
    - id: system-prompt
      name: '@deepseek-ai/dsh-system-prompt'
      config:
        persona: You are a coding agent powered by the {{model}} model. Your working directory is {{cwd}}.

    - id: session-persistence-jsonl
      name: '@deepseek-ai/dsh-session-persistence-jsonl'
      config:
        root: !!js dshHomePath('sessions')
    - id: session-telemetry-otel # does nothing until it is given an address
      name: '@deepseek-ai/dsh-session-telemetry-otel'
    - id: attachment-local
      name: '@deepseek-ai/dsh-attachment-local'
    - id: spill-local
      name: '@deepseek-ai/dsh-spill-local'
    - id: spill-policy
      name: '@deepseek-ai/dsh-spill-policy'

    - id: subprocess
      name: '@deepseek-ai/dsh-subprocess-local'
    - id: sandbox
      name: '@deepseek-ai/dsh-sandbox-local'
    - id: secrets
      name: '@deepseek-ai/dsh-secrets'
    - id: sandbox-policy
      name: '@deepseek-ai/dsh-sandbox-policy'
      config:
        mode: workspace-write
    - id: approval
      name: '@deepseek-ai/dsh-user-approval'
      config:
        policy: ask
    - id: permission
      name: '@deepseek-ai/dsh-permission-presets'
    - id: project-files
      name: '@deepseek-ai/dsh-project-files'
    - id: imported-settings
      name: '@deepseek-ai/dsh-imported-settings'

    - id: bash-sandbox
      name: '@deepseek-ai/dsh-bash-sandbox'
      disabled: !!js process.platform === 'win32'
    - id: tool-bash
      name: '@deepseek-ai/dsh-tool-bash'
      disabled: !!js process.platform === 'win32'
    - id: pwsh-sandbox
      name: '@deepseek-ai/dsh-pwsh-sandbox'
      disabled: !!js process.platform !== 'win32'
    - id: tool-pwsh
      name: '@deepseek-ai/dsh-tool-pwsh'
      disabled: !!js process.platform !== 'win32'
    - id: fs-sandbox
      name: '@deepseek-ai/dsh-fs-sandbox'
    - id: fs-observation-policy
      name: '@deepseek-ai/dsh-fs-observation-policy'
    - id: tool-fs
      name: '@deepseek-ai/dsh-tool-fs'
    - id: tool-str-replace-editor
      name: '@deepseek-ai/dsh-tool-str-replace-editor'
      disabled: true
    - id: tool-fs-search
      name: '@deepseek-ai/dsh-tool-fs-search'
    - id: tool-todo
      name: '@deepseek-ai/dsh-tool-todo'
    - id: user-questions
      name: '@deepseek-ai/dsh-user-questions'

    - id: web
      name: '@deepseek-ai/dsh-web'
    - id: web-search-deepseek
      name: '@deepseek-ai/dsh-web-search-deepseek'
    - id: tool-web
      name: '@deepseek-ai/dsh-tool-web'
    - id: mcp-servers
      name: '@deepseek-ai/dsh-mcp-servers'
    - id: mcp-resources
      name: '@deepseek-ai/dsh-mcp-resources'
    - id: web-fetch-http
      name: '@deepseek-ai/dsh-web-fetch-http'

    - id: agent-instructions
      name: '@deepseek-ai/dsh-agent-instructions'
    - id: skill
      name: '@deepseek-ai/dsh-skill'
    - id: skill-filesystem
      name: '@deepseek-ai/dsh-skill-filesystem'
    - id: tool-skill
      name: '@deepseek-ai/dsh-tool-skill'
    - id: command-files
      name: '@deepseek-ai/dsh-command-files'
    - id: compaction-basic
      name: '@deepseek-ai/dsh-compaction-basic'
    - id: tool-result-pruner
      name: '@deepseek-ai/dsh-compaction-tool-result-pruner'
    - id: command-compact
      name: '@deepseek-ai/dsh-command-compact'
    - id: commands
      name: '@deepseek-ai/dsh-commands'

    - id: jobs
      name: '@deepseek-ai/dsh-jobs-local'
    - id: tool-jobs
      name: '@deepseek-ai/dsh-tool-jobs'
    - id: subagent
      name: '@deepseek-ai/dsh-subagent'
    - id: subagent-spawn-in-process
      name: '@deepseek-ai/dsh-subagent-spawn-in-process'
    - id: subagent-fork-in-process
      name: '@deepseek-ai/dsh-subagent-fork-in-process'
    - id: agent-files
      name: '@deepseek-ai/dsh-agent-files'
    - id: tool-subagent
      name: '@deepseek-ai/dsh-tool-subagent'
      config: {provider: spawn, toolName: subagent}
    - id: tool-subagent-fork
      name: '@deepseek-ai/dsh-tool-subagent'
      config: {provider: fork, toolName: subagent_fork}
    - id: tool-subagent-control
      name: '@deepseek-ai/dsh-tool-subagent-control'
    - id: tool-subagent-list-agents
      name: '@deepseek-ai/dsh-tool-subagent-control/list-agents'
    - id: tool-subagent-report
      name: '@deepseek-ai/dsh-tool-subagent-report'

    - id: plan-mode
      name: '@deepseek-ai/dsh-plan-mode'
    - id: goal
      name: '@deepseek-ai/dsh-goal'
    - id: tool-goal
      name: '@deepseek-ai/dsh-tool-goal'
    - id: command-goal
      name: '@deepseek-ai/dsh-command-goal'
    - id: goal-round-driver
      name: '@deepseek-ai/dsh-goal-round-driver'
    - id: repeat-tool-reminder
      name: '@deepseek-ai/dsh-repeat-tool-reminder'
