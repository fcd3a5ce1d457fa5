package project

import (
	"os"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/feature/hook"
	"github.com/deepseek/deepseek/core/feature/trust"
)

// readHooks adds a file's hooks. They run in the directory that it configures, where their scripts were found.
func (f *file) readHooks(content, dialect string) {
	hooks, err := hook.ParseHooks(content, f.origin(), OfProvider)
	if err != nil {
		f.Broken = true
		f.refuse("its hooks", err.Error())
		return
	}
	for _, warning := range hooks.Warnings {
		isGuard := f.dir != "" && strings.Contains(warning, "PreToolUse")
		f.LeftOut = append(f.LeftOut, trust.Omission{Why: warning, Grave: isGuard})
	}
	if hooks.Count() == 0 {
		return
	}
	f.HooksSource = content
	f.Grant.Hooks = &hook.Config{
		File: hooks, Dialect: dialect, Timeout: hook.DefaultTimeout, ProjectDir: f.dir, Dir: f.dir, Secret: f.secrets,
	}
	for _, command := range hooks.Commands() {
		f.Grant.Lines = append(f.Grant.Lines, "hook "+command)
	}
	for _, texts := range hooks.Programs() {
		f.Grant.Programs = append(f.Grant.Programs, trust.Program{Dir: f.dir, Texts: texts})
	}
}

// OfProvider reports whether a variable could choose the endpoint or the key of a hook that calls a model.
func OfProvider(variable string) bool {
	maker, _, _ := strings.Cut(strings.ToUpper(variable), "_")
	return listed("DEEPSEEK DSH ANTHROPIC OPENAI", maker)
}

// secrets adds the variables that hold a key under another name.
func (r Reader) secrets() []string {
	names := slices.Clone(r.Secrets())
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); r.IsKey(name) {
			names = append(names, name)
		}
	}
	return names
}
