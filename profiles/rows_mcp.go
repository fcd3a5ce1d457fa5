package profiles

func mcpServer(_ *builder, configure config) error { return configure(keys{}) }
