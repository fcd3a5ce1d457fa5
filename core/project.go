package core

import (
	"errors"
	"os"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/sandbox"
)

// Inspect gives f a scope in which to run what nobody asked for. Whatever the
// session's mode, it is confined, read-only and offline. Its processes end with f.
func (a *Agent) Inspect(f func(*sandbox.Scope)) {
	config := a.engine.Sandbox
	config.Brief = true
	config.Denials = a.book.Denials
	box := sandbox.New(config)
	defer box.Close()
	_, own := a.Permissions()
	f(box.Scope(sandbox.Policy{Mode: sandbox.ReadOnly, Roots: append(own.Roots, a.Dir())}))
}

// ReadProjectFile reads a text file that a repository offers the model unasked.
// Whatever the session's mode, no link may lead out of the project, or to a credential.
func (a *Agent) ReadProjectFile(path string, limit int) (string, error) {
	if _, err := os.Lstat(path); err != nil {
		return "", os.ErrNotExist
	}
	resolved, err := fspath.Resolve(path)
	if err != nil {
		return "", text.Cause(err)
	}
	if !fspath.Within(resolved, fspath.ProjectRoot(a.Dir())) {
		return "", errors.New("it is a link that leads out of the project")
	}
	file, _, err := a.Scope(sandbox.Policy{Mode: sandbox.ReadOnly, Roots: []string{a.Dir()}}).Open(resolved)
	if err != nil {
		return "", text.Cause(err)
	}
	defer file.Close()
	return text.Read(file, limit)
}
