package files

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

// A request is what one call would change. Every tool that changes files makes one.
type request struct {
	verb       string
	paths      []string
	escalation *tool.Escalation // nil for a tool that cannot ask for more access
	// plan changes the files in memory, and returns what to tell the model. It is given a change
	// for each path; two paths that lead to one file share theirs. It may be called twice.
	plan func(changes []*change) (string, error)
}

// single returns the plan for a request with one path.
func single(plan func(*change) (string, error)) func([]*change) (string, error) {
	return func(changes []*change) (string, error) { return plan(changes[0]) }
}

// changingTool returns a tool whose calls each make a request.
func changingTool[P tool.Params](f *Files, name string, requestOf func(*tool.Call, P) (request, error)) tool.Tool {
	return tool.NewPrepared(name,
		func(ctx context.Context, call *tool.Call, p P) (tool.Intent, error) {
			r, err := requestOf(call, p)
			if err != nil {
				return tool.Intent{}, err
			}
			return f.intent(ctx, call, r)
		},
		func(ctx context.Context, call *tool.Call, p P) (tool.Result, error) {
			r, err := requestOf(call, p)
			if err != nil {
				return tool.Result{}, err
			}
			return f.apply(ctx, call, r)
		})
}

// intent says which files a request would change.
func (f *Files) intent(ctx context.Context, call *tool.Call, r request) (intent tool.Intent, err error) {
	targets, err := r.locate(call)
	if err != nil {
		return intent, err
	}
	if r.escalation != nil {
		intent.Request = r.escalation.Request()
	}
	intent.Paths = resolvedPaths(targets)
	for _, t := range targets {
		intent.Written = append(intent.Written, t.path)
	}
	intent.Foresee = func(scope *sandbox.Scope) error {
		if err := r.check(scope, targets); err != nil {
			return err
		}
		_, _, err := f.stage(ctx, call, r, targets)
		return err
	}
	intent.Show = func() tool.View { // The user must see where a link leads, and what would really happen there.
		view := call.View
		view.Subject = strings.Join(intent.Paths, ", ")
		view.Diffs = f.preview(ctx, call, r, targets)
		return view
	}
	return intent, nil
}

// apply carries out a request that has been permitted, and changes all of its files or none.
func (f *Files) apply(ctx context.Context, call *tool.Call, r request) (tool.Result, error) {
	targets, err := r.locate(call)
	if err != nil {
		return tool.Result{}, err
	}
	if !slices.Equal(resolvedPaths(targets), call.Permitted.Paths) {
		return tool.Result{}, fsError("FS_STALE_VERSION", "a link has changed since the call was allowed; try again")
	}
	if err := r.check(call.Scope, targets); err != nil {
		return tool.Result{}, err
	}
	unlock, err := lock(ctx, resolvedPaths(targets))
	if err != nil {
		return tool.Result{}, err
	}
	defer unlock()

	changes, said, err := f.stage(ctx, call, r, targets)
	if err == nil {
		err = commit(ctx, changes)
	}
	if err != nil {
		return tool.Result{}, err
	}
	return outcome(said, changes), nil
}

func (r request) locate(call *tool.Call) ([]target, error) {
	targets := make([]target, len(r.paths))
	for i, path := range r.paths {
		t, err := locate(call, path)
		if err != nil {
			return nil, err
		}
		t.escalable = r.escalation != nil
		targets[i] = t
	}
	return targets, nil
}

// check returns an error unless a scope lets all the targets be changed.
func (r request) check(scope *sandbox.Scope, targets []target) error {
	for _, t := range targets {
		if err := scope.CheckWrite(t.resolved); err != nil {
			return t.fail(r.verb, err)
		}
	}
	return nil
}

// resolvedPaths lists the files that targets lead to, sorted, each once.
func resolvedPaths(targets []target) []string {
	paths := make([]string, len(targets))
	for i, t := range targets {
		paths[i] = t.resolved
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// preview returns the whole of each file before and after, or else what the call itself shows.
func (f *Files) preview(ctx context.Context, call *tool.Call, r request, targets []target) (whole []event.Diff) {
	changes, _, err := f.stage(ctx, call, r, targets)
	if err != nil {
		return call.View.Diffs
	}
	for _, c := range changes {
		whole = append(whole, event.Diff{Path: c.resolved, Line: 1, OldText: c.before.text(), NewText: c.after.text()})
	}
	return whole
}

func (s state) text() string {
	if s.binary {
		return "(binary content)\n"
	}
	return s.content
}

// stage carries out a request in memory. It returns each file's change once, and the plan's words.
func (f *Files) stage(
	ctx context.Context, call *tool.Call, r request, targets []target,
) (changes []*change, said string, err error) {
	loaded := map[string]*change{}
	byTarget := make([]*change, len(targets))
	size := 0
	for i, t := range targets {
		if loaded[t.resolved] == nil {
			c := &change{target: t, verb: r.verb, files: f}
			if err := c.load(ctx, call.Buffers); err != nil {
				return nil, "", t.fail(r.verb, err)
			}
			if size += len(c.before.content); size > maxFileSize {
				return nil, "", c.tooLarge("and the files before it are together larger than")
			}
			loaded[t.resolved] = c
			changes = append(changes, c)
		}
		byTarget[i] = loaded[t.resolved]
		if info, err := os.Lstat(t.path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			byTarget[i].linked = true
		}
	}
	said, err = r.plan(byTarget)
	return changes, said, err
}

// commit stores changes, and takes back those that it has made if one fails.
// Deletions go last, so that not even a crash can lose a file that is being moved.
func commit(ctx context.Context, changes []*change) error {
	var writes, deletions []*change
	for _, c := range changes {
		switch c.kind() {
		case event.FileAdded, event.FileUpdated:
			writes = append(writes, c)
		case event.FileDeleted:
			deletions = append(deletions, c)
		}
	}
	var undos []func(context.Context) error
	for _, c := range slices.Concat(writes, deletions) {
		undo, err := c.commit(ctx)
		if err != nil {
			return rollBack(ctx, undos, c.fail(c.verb, err))
		}
		undos = append(undos, undo)
	}
	return nil
}

// rollBack runs undos in reverse, even after a cancel, and returns cause with any failure of theirs.
func rollBack(ctx context.Context, undos []func(context.Context) error, cause error) error {
	const patience = 10 * time.Second // for an editor
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	for _, undo := range slices.Backward(undos) {
		if err := undo(ctx); err != nil {
			cause = fmt.Errorf("%w\nOne change could not be taken back: %w", cause, err)
		}
	}
	return cause
}

func outcome(said string, changes []*change) tool.Result {
	var meta event.Meta
	for _, c := range changes {
		if kind := c.kind(); kind != "" {
			meta.Changes = append(meta.Changes, event.Change{Path: c.path, Kind: kind})
		}
		if c.before.exists || len(changes) > 1 { // A call that makes one file shows all of it already.
			meta.Diffs = append(meta.Diffs, c.diffs...)
		}
		if c.unlinked {
			said += fmt.Sprintf("\n%s had other hard links. They keep the old content.", c.path)
		}
	}
	result := tool.Text(said)
	result.Meta = meta
	return result
}
