package rows

// BrowserPort is where the browser app listens, unless it is told otherwise.
const BrowserPort = 3080

func browserApp(b *builder, configure reader) error {
	b.Engine.Sandbox.Ports = true
	return configure(keys{})
}
