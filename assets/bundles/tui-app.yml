# The terminal chat.
- insert:
    - id: tui-app
      name: '@deepseek-ai/dsh-tui-app'
