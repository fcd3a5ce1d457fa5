package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/deepseek/deepseek/core/session"
)

// List returns the top-level sessions begun in dir, or at the same place in another working tree of its
// repository, newest first. If dir is empty, it returns all.
func (e *Engine) List(dir string) ([]session.Header, error) {
	return e.list(dir, e.Sandbox.Worktrees.Siblings)
}

// Latest returns the id of the newest top-level session begun in dir or in a worktree that was made from it,
// or anywhere if dir is empty. The user's own worktrees stay apart, as each may have a script at work in it.
func (e *Engine) Latest(dir string) (string, error) {
	headers, err := e.list(dir, e.Sandbox.Worktrees.Offshoots)
	switch {
	case err != nil:
		return "", err
	case len(headers) == 0:
		return "", fmt.Errorf("no session has been started in %s", cmp.Or(dir, "any directory"))
	}
	return headers[0].ID, nil
}

func (e *Engine) list(dir string, related func(dir string) []string) (all []session.Header, _ error) {
	if e.Store == nil {
		return nil, errNoSessions
	}
	dirs := []string{""}
	if dir != "" {
		dirs = related(dir)
	}
	for _, dir := range dirs {
		headers, err := e.Store.List(dir)
		if err != nil {
			return nil, err
		}
		all = append(all, headers...)
	}
	slices.SortFunc(all, session.NewestFirst)
	return slices.DeleteFunc(all, func(h session.Header) bool { return !h.TopLevel() }), nil
}
