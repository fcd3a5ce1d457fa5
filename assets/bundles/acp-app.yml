# The bridge for the Agent Client Protocol.
- insert:
    - id: acp-app-startup
      name: '@deepseek-ai/dsh-acp-app'
    - id: acp
      name: '@deepseek-ai/dsh-acp'
      config:
        provider: deepseek-official
        model: deepseek-v4-flash
