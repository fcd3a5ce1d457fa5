# Runs one task without a terminal: deepseek exec.
- insert:
    - id: headless-runner
      name: '@deepseek-ai/dsh-headless'
