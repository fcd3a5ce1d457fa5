package profiles

func webEndpoint(_ *builder, configure config) error { return configure(keys{}) }

func webTools(_ *builder, configure config) error { return configure(keys{}) }
