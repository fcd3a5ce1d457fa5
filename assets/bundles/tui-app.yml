# The terminal chat.
- insert:
    - id: tui-app
      name: '@deepseek-ai/dsh-tui-app'
    - id: checkpoints
      name: '@deepseek-ai/dsh-checkpoints'
