package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/gitdir"
	"github.com/deepseek/deepseek/core/base/text"
)

// A restore is ready to be carried out. The zero value changes no file.
type restore struct {
	plan
	target   record
	present  record
	named    record // the present of the files that only their naming brought in
	recovery recovery
	Result
}

// prepare saves the present, and plans the way from it to a record.
func (c *Checkpoints) prepare(ctx context.Context, w workspace, to record) (r restore, err error) {
	if to.Roots == nil {
		return r, nil
	}
	r.target = to
	r.target.Keys = append(c.keys(), to.Keys...)
	records := w.store.since(to.Time.Add(-day)) // Another session's turn may have been running for long.
	originals, err := w.store.originals(records, r.target.Keys, to.Time)
	if err != nil {
		return r, err
	}
	if err := r.planFiles(ctx, w, originals, spans(records, r.target.Keys, to.Time, to.Time)); err != nil {
		return r, err
	}
	r.planHistory(ctx, w, records)

	began := time.UnixMilli(c.agent.Session().Header().CreatedAt)
	authors, err := w.store.authors(spans(records, r.target.Keys, to.Time, began), to, r.present)
	r.explain(authors)
	r.Warnings = c.branchWarnings(&r)
	return r, cmp.Or(err, ctx.Err())
}

// planFiles plans for all but the repositories, given the originals of the files that edits
// have named, and the turns and restores that have been at work since the target.
func (r *restore) planFiles(ctx context.Context, w workspace, originals map[string]state, work []span) error {
	const notSaved = "nothing was restored, as the files could not be saved first: %w"
	target, err := w.store.open(r.target)
	if err != nil {
		return err
	}
	displaced, err := w.store.displaced(work)
	if err != nil {
		return err
	}
	moves, staying := w.findMoves(ctx, target, displaced)
	moves = reconcile(moves, originals)
	aim := aim{wanted: target.entries, renamed: map[string]bool{}}
	for _, m := range moves {
		aim.renamed[m.from] = true
	}
	for _, path := range staying {
		aim.renamed[path] = true
	}
	if r.present, err = w.capture(ctx, aim); err != nil {
		return fmt.Errorf(notSaved, err)
	}
	present, err := w.store.open(r.present)
	if err != nil {
		return err
	}
	spareStrangers(present, target, moves)
	if r.named, err = w.widen(present, target, originals); err != nil {
		return fmt.Errorf(notSaved, err)
	}
	r.plan = planMoves(present, target, moves)
	for _, path := range w.changedUnkept(ctx, present, target, r.plan) {
		r.leave(path, "ignored, so changes to it stay")
	}
	return nil
}

// planHistory plans to bring back lost history, from the first that any session saved after the target.
func (r *restore) planHistory(ctx context.Context, w workspace, records map[string]record) {
	var first record
	for name, saved := range records {
		eligible := strings.HasSuffix(name, history) && name != latest+history && saved.Roots != nil
		if eligible && !saved.Time.Before(r.target.Time) && (first.Roots == nil || saved.Time.Before(first.Time)) {
			first = saved
		}
	}
	if !first.Time.Equal(r.target.Time) {
		first.Rewritten = nil // Only the undoing of a restore takes back what it rewrote.
	}
	recovery, err := w.planRecovery(ctx, first, r.plan)
	if err != nil {
		for _, dir := range first.Roots {
			r.leave(string(dir), "lost history cannot be brought back: "+err.Error())
		}
		return
	}
	r.recovery = recovery
	r.recovery.present.Time = r.present.Time
	r.left = slices.DeleteFunc(r.left, func(left Change) bool {
		return slices.ContainsFunc(recovery.changes, func(made Change) bool { return made.Path == left.Path })
	})
}

// explain lists the changes, each with what might surprise about it.
func (r *restore) explain(authors map[string]string) {
	changes := r.changes()
	for i, change := range changes {
		changes[i].Why = authors[change.Path]
		if changes[i].Why == "" && slices.Contains(r.named.Roots, rawPath(change.Path)) {
			changes[i].Why = "ignored, but the agent edited it"
		}
	}
	r.Changes = slices.Concat(r.recovery.changes, changes, r.left)
}

// branchWarnings names each branch that is not the one whose files are to be restored.
func (c *Checkpoints) branchWarnings(r *restore) (warnings []string) {
	for _, top := range slices.Sorted(maps.Keys(r.present.Branches)) {
		then, now := r.target.Branches[top], r.present.Branches[top]
		goesBack := slices.ContainsFunc(r.recovery.present.Rewritten, func(dir rawPath) bool {
			return fspath.Within(gitdir.Private(string(top)), string(dir))
		})
		if then == "" || then == now || goesBack {
			continue
		}
		tree := "The repository"
		if !fspath.Within(c.agent.Dir(), string(top)) {
			tree = c.display(string(top))
		}
		const warning = "%s was on %s then, and is on %s now. Only files go back, and not the branch."
		warnings = append(warnings, text.Printable(fmt.Sprintf(warning, tree, then, now)))
	}
	return warnings
}
