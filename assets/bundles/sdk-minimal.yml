# The whole of the minimal profile: it is not laid over the base bundle.
- insert:
    - id: sdk-app-startup
      name: '@deepseek-ai/dsh-sdk-app'
    - id: sdk-jsonrpc-server
      name: '@deepseek-ai/dsh-sdk-jsonrpc-server'
      config:
        maxTokensAsSuccess: false

    - id: llm-deepseek
      name: '@deepseek-ai/dsh-llm-deepseek'
      config:
        defaultContextWindow: !!js Number(process.env.DSH_CONTEXT_WINDOW || 1000000)
        streamIdleTimeoutMs: 172800000
    - id: llm-retry
      name: '@deepseek-ai/dsh-llm-retry'
    - id: agent-spine
      name: '@deepseek-ai/dsh-agent-spine-demo'
      config:
        persona: !!js process.env.DSH_SYSTEM_PROMPT ?? 'You are a software engineer. Use your tools to do what the user asks.'
    - id: sessions
      name: '@deepseek-ai/dsh-session-persistence-jsonl'
      config:
        root: !!js dshHomePath('sessions')
        compression: none

    - id: subprocess
      name: '@deepseek-ai/dsh-subprocess-local'
    - id: sandbox
      name: '@deepseek-ai/dsh-sandbox-local'
    - id: sandbox-policy
      name: '@deepseek-ai/dsh-sandbox-policy'
      config:
        mode: danger-full-access

    - id: pty
      name: '@deepseek-ai/dsh-terminal'
    - id: terminal-bash
      name: '@deepseek-ai/dsh-terminal-bash'
      disabled: !!js process.platform === 'win32'
      config: {timeoutMs: 300000}
    - id: terminal-pwsh
      name: '@deepseek-ai/dsh-terminal-bash'
      disabled: !!js process.platform !== 'win32'
      config: {shellDialect: pwsh, timeoutMs: 300000}
    - id: persistent-bash
      name: '@deepseek-ai/dsh-tool-bash-persistent'
      disabled: !!js process.platform === 'win32'
      config: {timeoutMs: 300000}
    - id: persistent-pwsh
      name: '@deepseek-ai/dsh-tool-pwsh-persistent'
      disabled: !!js process.platform !== 'win32'
      config: {timeoutMs: 300000}
    - id: fs-local
      name: '@deepseek-ai/dsh-fs-local'
    - id: str-replace-editor
      name: '@deepseek-ai/dsh-tool-str-replace-editor'
      config: {maxOutputChars: 16000}
