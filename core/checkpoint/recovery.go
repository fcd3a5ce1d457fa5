package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/fspath"
	"github.com/deepseek/deepseek/core/git"
	"github.com/deepseek/deepseek/core/text"
)

// A recovery is ready to bring back the history that has been lost since a snapshot.
type recovery struct {
	plan
	present record
	changes []Change // one for each repository
}

// planRecovery saves the repositories of a record as they are now, but for those that are moving back whole.
func (w workspace) planRecovery(ctx context.Context, to record, files plan) (r recovery, err error) {
	var dirs []string
	for _, root := range to.Roots {
		dir := string(root)
		movesBack := func(s step) bool { return s.to.kind == moving && fspath.Within(dir, s.path) }
		if w.scope.OwnsGitDir(dir) && !slices.ContainsFunc(files.steps, movesBack) {
			dirs = append(dirs, dir)
		}
	}
	if len(dirs) == 0 {
		return r, nil
	}
	if r.present, err = w.captureHistory(ctx, dirs); err != nil {
		return r, err
	}
	present, presentErr := w.store.open(r.present)
	target, targetErr := w.store.open(to)
	if err := cmp.Or(presentErr, targetErr); err != nil {
		return r, err
	}
	for _, root := range r.present.Roots {
		now, then := w.store.repository(present, string(root)), w.store.repository(target, string(root))
		if err := r.add(now, then, slices.Contains(to.Rewritten, root)); err != nil {
			return r, err
		}
	}
	return r, w.verify(ctx, r.plan)
}

// add plans for one repository. Objects are only ever added. All else goes back only if
// the repository has been destroyed, or whole is set, so that commits made since then stay.
func (r *recovery) add(now, then repository, whole bool) (err error) {
	commit, valid := then.head()
	if !valid {
		return nil
	}
	want := repository{now.store, now.dir, maps.Clone(now.files)}
	held := git.ObjectsIn(now.dir)
	objects := want.regainObjects(then, held)
	_, valid = now.head()
	destroyed := !valid || objects > 0 && commit != "" && !held.Has(commit)

	var regained []string
	if destroyed || whole {
		r.present.Rewritten = append(r.present.Rewritten, rawPath(now.dir))
		regained, err = want.regainAll(then)
	} else if regained, err = want.regainRefs(then); objects > 0 {
		regained = append(regained, text.Count(objects, "object file", "object files"))
	}
	p := planRestore(now.snapshot(), want.snapshot())
	if len(p.steps) > 0 {
		r.steps = append(r.steps, p.steps...)
		why := "brings back " + strings.Join(regained, ", ")
		r.changes = append(r.changes, Change{Path: now.dir, Action: Write, Why: why})
	}
	return err
}

// regainObjects adds the objects that are missing or spoilt, and returns how many files that is.
// It leaves out those that Git has only packed anew.
func (r repository) regainObjects(then repository, held git.Objects) (count int) {
	repacked := map[string]bool{} // by the name of a pack, less its extension
	for name, was := range then.files {
		pack, isIndex := strings.CutSuffix(name, ".idx")
		if isIndex && isObject("/"+name) && r.files[pack+".pack"].kind == absent {
			index, _ := os.ReadFile(r.store.object(was.content)) // Without it, the pack is taken to be lost.
			repacked[pack] = held.HasAll(index, len(pack[strings.LastIndex(pack, "-")+1:])/2)
		}
	}
	for name, was := range then.files {
		if was.skipped() || !isObject("/"+name) {
			continue
		}
		is := r.files[name]
		spoilt := is.kind == was.kind && is.content != was.content
		lost := is.kind == absent && !repacked[strings.TrimSuffix(name, path.Ext(name))] &&
			!held.Has(path.Base(path.Dir(name))+path.Base(name))
		if spoilt || lost {
			r.put(name, was)
			count++
		}
	}
	return count
}

// regainRefs adds the branches, tags, stash and index that are missing, and returns their names.
func (r repository) regainRefs(then repository) (names []string, err error) {
	const mostNamed = 5
	now, packedSince := r.refs(), r.files["packed-refs"] != then.files["packed-refs"]
	for name, id := range then.refs() {
		kept := name == "refs/stash" || strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/tags/")
		stale := now[name] != id && r.files[name].kind == absent && !packedSince // An older, packed value shows.
		if !kept || now[name] != "" && !stale || !r.hasPlaceForRef(name, now) {
			continue
		}
		if err := r.write(name, id+"\n"); err != nil {
			return nil, err
		}
		r.regain(then, "logs/"+name)
		names = append(names, name)
	}
	if slices.Sort(names); len(names) > mostNamed {
		names = append(names[:mostNamed], fmt.Sprintf("%d more refs", len(names)-mostNamed))
	}
	for _, name := range []string{"index", "objects", "refs"} {
		if r.regain(then, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// hasPlaceForRef reports whether a name stays in refs, and is not above or below that of another ref.
func (r repository) hasPlaceForRef(name string, refs map[string]string) bool {
	if strings.Contains(name, "..") || r.files[name].kind == directory {
		return false
	}
	for above := path.Dir(name); above != "."; above = path.Dir(above) {
		if refs[above] != "" {
			return false
		}
	}
	return true
}

// regain adds a file or directory if it is missing, and reports whether it was.
func (r repository) regain(then repository, name string) bool {
	was := then.files[name]
	missing := r.files[name].kind == absent && (was.kind == regular || was.kind == directory)
	if missing {
		r.put(name, was)
	}
	return missing
}
