package rows

import (
	"github.com/deepseek/deepseek/core/feature/trust"
	"github.com/deepseek/deepseek/profiles/project"
)

// trustName is the directory, in the home, of the user's answers about projects.
const trustName = "trust"

// projectFiles lets each session's project configure it, behind trust.
func projectFiles(b *builder, configure reader) error {
	isKey := func(variable string) bool { return b.isModelKey(variable) } // Later rows add keys.
	reader := project.Reader{Home: b.Home, IsKey: isKey, Secrets: b.credentials.Variables}
	b.Trust = &trust.Config{Read: reader.Read, Store: trust.Store(b.Home.Path(trustName))}
	b.add(trust.Feature(*b.Trust))
	b.addHooks()
	return configure(keys{})
}
