package profiles

func namedRoutes(_ *builder, configure config) error { return configure(keys{}) }
