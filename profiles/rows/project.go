package rows

import (
	"slices"

	"github.com/deepseek/deepseek/core/feature/trust"
	"github.com/deepseek/deepseek/profiles/imports"
	"github.com/deepseek/deepseek/profiles/project"
)

// trustName is the directory, in the home, of the user's answers about projects.
const trustName = "trust"

func (b *builder) projectReader() project.Reader {
	isKey := func(variable string) bool { return b.isModelKey(variable) } // It is known once all rows are built.
	return project.Reader{Home: b.Home, IsKey: isKey, Secrets: b.credentials.Variables}
}

// projectFiles lets each session's project configure it, behind trust.
func projectFiles(b *builder, configure reader) error {
	b.Trust = &trust.Config{Read: b.projectReader().Read, Store: trust.Store(b.Home.Path(trustName))}
	b.add(trust.Feature(*b.Trust))
	b.addHooks()
	return configure(keys{})
}

// importedSettings puts in force the hooks, rules and hosts that deepseek import has brought.
func importedSettings(b *builder, configure reader) error {
	files, err := imports.Load(b.projectReader())
	if err != nil {
		return err
	}
	rules := &b.Engine.Rules
	for _, f := range files {
		b.protect(f.Path)
		rules.Rules = slices.Concat(rules.Rules, f.Rules, f.Grant.Rules)
		rules.Hosts = append(rules.Hosts, f.Grant.Hosts...)
		for _, granted := range f.Grant.Hosts {
			b.Engine.Sandbox.Hosts = append(b.Engine.Sandbox.Hosts, granted.Host)
		}
		if f.Grant.Hooks != nil {
			b.addHooks(f.Grant.Hooks)
		}
	}
	return configure(keys{})
}
