# __dirname is the folder of this file, wherever the plugin is installed.
- insert:
    - id: tidy-history-skills
      name: '@deepseek-ai/dsh-skill-filesystem'
      config:
        includeDefaultRoots: false
        customSkillDirs:
          - !!js __dirname + '/skills'
    - id: tidy-history-hooks
      name: '@deepseek-ai/dsh-hooks-claude-code'
      config:
        configPath: !!js __dirname + '/hooks.json'
        pluginRoot: !!js __dirname

# Commit hooks can be slow, so give each command five minutes.
- id: bash-sandbox
  config:
    timeoutMs: 300000
