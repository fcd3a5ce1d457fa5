# The bridge for Harness's Python and TypeScript clients.
- id: session-persistence-jsonl
  config:
    root: !!js process.env.DSH_SESSION_ROOT || dshHomePath('sessions')
- insert:
    - id: sdk-app-startup
      name: '@deepseek-ai/dsh-sdk-app'
    - id: sdk-jsonrpc-server
      name: '@deepseek-ai/dsh-sdk-jsonrpc-server'
      config:
        maxTokensAsSuccess: !!js JSON.parse(process.env.DSH_MAX_TOKENS_AS_SUCCESS || 'true')
