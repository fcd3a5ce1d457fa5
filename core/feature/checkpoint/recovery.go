package checkpoint

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git"
	"github.com/deepseek/deepseek/core/base/text"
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
	objects := 0
	for _, dir := range append(then.submodules(), ".") {
		objects += want.regainObjects(then, dir)
	}
	_, valid = now.head()
	destroyed := !valid || objects > 0 && !git.ObjectsIn(now.dir).Has(commit) && then.holds(commit)

	var regained []string
	if destroyed || whole {
		r.present.Rewritten = append(r.present.Rewritten, rawPath(now.dir))
		regained, err = want.regainAll(then, ".")
	} else {
		regained, err = want.regainParts(then, objects)
	}
	p := planRestore(now.snapshot(), want.snapshot())
	if len(p.steps) > 0 {
		r.steps = append(r.steps, p.steps...)
		why := "brings back " + strings.Join(regained, ", ")
		r.changes = append(r.changes, Change{Path: now.dir, Action: Write, Why: why})
	}
	return err
}

// regainObjects adds the objects that are missing or spoilt in dir, which is "." or a submodule's,
// and returns how many files that is. It leaves out those that Git has only packed anew.
func (r repository) regainObjects(then repository, dir string) (count int) {
	held := git.ObjectsIn(filepath.Join(r.dir, dir))
	plain, large := path.Join(dir, "objects")+"/", path.Join(dir, "lfs")+"/"
	objects := maps.Clone(then.files)
	maps.DeleteFunc(objects, func(name string, was state) bool {
		inDir := strings.HasPrefix(name, plain) || strings.HasPrefix(name, large)
		return !inDir || was.skipped() || !isObject("/"+name)
	})
	repacked := map[string]bool{} // by the name of a pack, less its extension
	for name, was := range objects {
		pack, isIndex := strings.CutSuffix(name, ".idx")
		if isIndex && r.files[pack+".pack"].kind == absent {
			index, _ := os.ReadFile(r.store.object(was.content)) // Without it, the pack is taken to be lost.
			repacked[pack] = held.HasAll(index, len(pack[strings.LastIndex(pack, "-")+1:])/2)
		}
	}
	for name, was := range objects {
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

// regainShallow marks again the commits that come back without their parents. Git drops the mark with the commit.
func (r repository) regainShallow(then repository) error {
	marked, held := strings.Fields(r.read("shallow")), git.ObjectsIn(r.dir)
	lost := slices.DeleteFunc(without(strings.Fields(then.read("shallow")), marked), held.Has)
	if len(lost) == 0 {
		return nil
	}
	return r.write("shallow", strings.Join(append(marked, lost...), "\n")+"\n")
}

// regainParts adds what is missing from a repository that still works, given
// how many files of objects have been added, and says what that was.
func (r repository) regainParts(then repository, objects int) (said []string, err error) {
	if said, err = r.regainRefs(then); err != nil {
		return nil, err
	}
	for _, name := range []string{"index", "objects", "objects/info/alternates", "refs"} {
		if r.regain(then, name) {
			said = append(said, name)
		}
	}
	for _, dir := range then.submodules() {
		if r.read(dir+"/HEAD") == "" {
			module, err := r.regainAll(then, dir)
			if err != nil {
				return nil, err
			}
			said = append(said, module...)
		}
	}
	if objects == 0 {
		return said, nil
	}
	return append(said, text.Count(objects, "object file", "object files")), r.regainShallow(then)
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
