package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox"
)

// enterWorkspace joins that of the agent's directory. A subagent is given one. A session has the one that it
// last moved to, or else began in; if those are gone, it takes that of the options.
func (a *Agent) enterWorkspace() error {
	launched := a.options.Dir
	known := []string{a.state.Dir, a.log.Header.Cwd, launched}
	if a.parent != nil {
		known = []string{launched}
	}
	wanted := cmp.Or(known...)
	release, err := a.restoreWorktree(wanted)
	if err != nil {
		return err
	}
	defer release()
	for _, dir := range known {
		if a.workspace, err = a.engine.Workspace(dir); err == nil || !isGone(dir) {
			break
		}
	}
	if err != nil || a.parent != nil {
		return err
	}

	if isGone(wanted) {
		a.Signal(event.Noticef("the session's directory %s is gone, so it continues in %s", wanted, a.Dir()))
	} else if here, _ := Directory(launched); here != "" && here != a.Dir() {
		a.Signal(event.Noticef("the session continues in its own directory, %s", a.Dir()))
	}
	for _, notice := range a.workspace.takeNotices() {
		a.Signal(notice)
	}
	return nil
}

func isGone(dir string) bool {
	_, err := Directory(dir)
	return err != nil
}

// childDir returns where a subagent is to work, and a way to let go of it once the subagent has it.
func (a *Agent) childDir(ctx context.Context, child Child) (dir string, release func(), err error) {
	_, policy := a.Permissions()
	if child.Worktree != "" && child.Resume != "" { // It was checked when the worktree was made.
		return child.Dir, func() {}, nil
	}
	dir = a.Dir()
	if child.Dir != "" {
		if dir, err = Directory(fspath.Abs(dir, fspath.ExpandHome(child.Dir, a.UserHome()))); err != nil {
			return "", nil, err
		}
	}
	holds := func(root string) bool { return fspath.Within(dir, root) }
	switch {
	case policy.Confined() && !holds(a.Dir()) && !slices.ContainsFunc(policy.Roots, holds):
		return "", nil, fmt.Errorf("%s is outside the session's directories; choose one inside them", dir)
	case child.Dir != "":
		if err := a.Scope(policy).CheckRead(dir); err != nil {
			return "", nil, err
		}
	}
	if child.Worktree == "" {
		return dir, func() {}, nil
	}
	if !policy.Mode.Covers(sandbox.WorkspaceWrite) {
		return "", nil, fmt.Errorf("a subagent can have a worktree only in %s mode", sandbox.WorkspaceWrite)
	}
	made, err := a.engine.OpenWorktree(ctx, dir, child.Worktree)
	if err != nil {
		return "", nil, err
	}
	return made.dir, made.Close, nil
}

// writable returns the agent's own writable directory. A subagent has its parent's, wherever it works,
// unless it was given a worktree.
func (a *Agent) writable() string {
	if a.parent != nil && !a.isolated {
		return a.parent.writable()
	}
	return a.workspace.writable
}

// place returns where rules apply for the sessions in a directory.
func (e *Engine) place(dir string) rule.Place {
	place := rule.Place{Dir: dir, Home: e.Sandbox.UserHome}
	if tree := e.Sandbox.Worktrees.At(dir); tree != nil {
		place.Copies = []rule.Copy{{Of: tree.Checkout, At: tree.Top}}
	}
	return place
}

// systemPrompt returns the prompt for a model. A history that was begun in another directory keeps
// its own, and with it the cache; a note then names the directory. It needs a.mu.
func (a *Agent) systemPrompt(model string) (prompt string, elsewhere bool) {
	const mark = "{{cwd}}"
	template := strings.ReplaceAll(a.prompt, "{{model}}", model)
	prompt = strings.ReplaceAll(template, mark, a.Dir())
	before, after, names := strings.Cut(template, mark)
	last := a.state.Header.System
	rest, begins := strings.CutPrefix(last, before)
	dir, ends := strings.CutSuffix(rest, after)
	if names && begins && ends && last != prompt && filepath.IsAbs(dir) && !strings.Contains(dir, "\n") {
		return last, true
	}
	return prompt, false
}

// dirNote corrects a system prompt that names another directory.
func (a *Agent) dirNote() Note {
	a.mu.Lock()
	defer a.mu.Unlock()
	_, elsewhere := a.systemPrompt(a.model().ID)
	said := "Your working directory is now " + a.Dir() + ". Relative paths start there."
	return Note{Name: "working-directory", Text: Reminder(said), Retraction: !elsewhere}
}

// Move has the session work in another directory, which must be resolved. A session's tools, rules and
// sandbox are made for its directory, so this ends its work: the caller closes it, and opens it again with
// the options that are returned. Move fails, and changes nothing, while anything is running.
func (s *Session) Move(dir string) (Options, error) {
	a := s.agent
	now := s.Snapshot()
	opts := Options{Dir: dir, Resume: a.ID(), Model: now.Settings.Model, Permissions: now.Settings.Permissions}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch err := a.requireIdle(a.ctx); {
	case err != nil:
		return Options{}, err
	case len(now.Background) > 0:
		return Options{}, fmt.Errorf("the session cannot move while these run: %s; stop them first", now.Background)
	case now.Ephemeral && a.state.At.Turn > 0:
		return Options{}, errors.New("a session that is not stored cannot move once it has begun; start another")
	case now.Ephemeral:
		opts.ID, opts.Resume = a.ID(), ""
	}
	a.log.Keep()
	a.record(event.WorkingDirectory{Dir: dir})
	a.Dispose(ErrClosed)
	return opts, a.logErr
}

// addedDir returns the directory that the user names from a session's own. A path that
// leads out of a worktree is meant from the checkout, which is where the user stands.
func (e *Engine) addedDir(from, path string) (string, error) {
	if tree := e.Sandbox.Worktrees.At(from); tree != nil && !tree.Holds(fspath.Abs(from, path)) {
		from = tree.Original(from)
	}
	return Directory(fspath.Abs(from, path))
}
