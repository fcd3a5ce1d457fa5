# Over acp-app, for a person at an editor.
- insert:
    - id: acp-editor
      name: '@deepseek-ai/dsh-acp-editor'
      config:
        liveText: true
        buffers: true
