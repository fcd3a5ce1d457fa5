# What every full profile is made of. docs/configuration.md lists each row's keys.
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
        model: deepseek-v4-flash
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

    - id: bash-sandbox
      name: '@deepseek-ai/dsh-bash-sandbox'
    - id: tool-bash
      name: '@deepseek-ai/dsh-tool-bash'
      disabled: !!js process.platform === 'win32'
    - id: fs-sandbox
      name: '@deepseek-ai/dsh-fs-sandbox'
    - id: fs-observation-policy
      name: '@deepseek-ai/dsh-fs-observation-policy'
    - id: tool-fs
      name: '@deepseek-ai/dsh-tool-fs'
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
