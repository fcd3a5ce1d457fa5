# The browser app.
- insert:
    - id: web-app
      name: '@deepseek-ai/dsh-web-app'
    - id: checkpoints
      name: '@deepseek-ai/dsh-checkpoints'
