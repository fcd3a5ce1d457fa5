package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/sandbox"
)

func addDirCommand(a *core.Agent) core.Command {
	return core.Command{
		Name: "add-dir", Usage: "[remove] <directory>", Description: "Let the agent write in another directory",
		Run: func(_ context.Context, in core.CommandInput) (core.CommandResult, error) {
			if err := changeRoots(a, in.Args); err != nil {
				return core.CommandResult{}, err
			}
			_, policy := a.Permissions()
			if policy.Mode == sandbox.WorkspaceWrite {
				return core.Sayf("Writable: %s", strings.Join(policy.Roots, ", "))
			}
			return core.Sayf("Writable once the mode is workspace-write: %s", strings.Join(policy.Roots, ", "))
		},
	}
}

func changeRoots(a *core.Agent, args string) error {
	word, rest := core.CutWord(args)
	switch {
	case args == "":
		return phrase.Errorf("give the directory after /add-dir")
	case word == "remove" && rest != "":
		return removeRoot(a, typedPath(a, rest))
	}
	dir, err := core.Directory(typedPath(a, args))
	if err != nil {
		return err
	}
	if _, policy := a.Permissions(); !slices.Contains(policy.Roots, dir) {
		a.ChangePermissions(func(p *core.Permissions) { p.Roots = append(slices.Clip(p.Roots), dir) })
	}
	return nil
}

func removeRoot(a *core.Agent, path string) error {
	resolved, _ := fspath.Resolve(path) // It may be gone.
	isMeant := func(root string) bool { return root == path || root == resolved }
	if now, _ := a.Permissions(); !slices.ContainsFunc(now.Roots, isMeant) {
		return phrase.Errorf("%s was not added; /permissions lists what is writable", path)
	}
	a.ChangePermissions(func(p *core.Permissions) { p.Roots = slices.DeleteFunc(slices.Clone(p.Roots), isMeant) })
	return nil
}

// typedPath returns a path as people type or drop it: with a ~, in quotes, or with its spaces escaped.
func typedPath(a *core.Agent, typed string) string {
	if last := len(typed) - 1; last > 0 && typed[0] == typed[last] && strings.Contains(`"'`, typed[:1]) {
		typed = typed[1:last]
	} else {
		typed = strings.ReplaceAll(typed, `\ `, " ")
	}
	return fspath.Abs(a.Dir(), fspath.ExpandHome(typed, a.UserHome()))
}
