package profiles

func checkpoints(_ *builder, configure config) error { return configure(keys{}) }
