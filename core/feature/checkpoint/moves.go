package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/walk"
)

// A move takes something that a snapshot did not keep, such as an ignored
// directory, from where it has been renamed to, back to where it was.
type move struct{ from, to string }

// A search looks through the workspace for what a snapshot saw but did not keep.
type search struct {
	target   *snapshot
	byNumber map[stamp][]entry // those things, and the directories that held them

	mu      sync.Mutex
	moves   []move
	renamed []move          // directories that were kept
	inPlace map[string]bool // where the snapshot saw them

	unlisted sync.Map // the paths of directories whose contents the snapshot does not know
}

// findMoves returns the moves that would put back what the target did not keep, and the paths of
// such things that stay: one that is not among the displaced was renamed by the user, and moves
// only with its directory.
func (w workspace) findMoves(ctx context.Context, target *snapshot, displaced map[stamp]bool) ([]move, []string) {
	s := &search{target: target, byNumber: map[stamp][]entry{}, inPlace: map[string]bool{}}
	sought, held := map[string]entry{}, map[string][]string{}
	for path, e := range target.entries {
		if dir := filepath.Dir(path); e.skipped() && e.stamp.number() != "" {
			sought[path], sought[dir] = e, target.entries[dir]
			held[dir] = append(held[dir], filepath.Base(path))
		}
	}
	if len(sought) == 0 {
		return nil, nil
	}
	for _, e := range sought {
		s.byNumber[e.stamp.number()] = append(s.byNumber[e.stamp.number()], e)
	}
	for _, root := range w.roots {
		walk.Walker{Visit: s.visit}.Walk(ctx, root)
	}
	goesBack := map[string]bool{}
	for _, dir := range s.renamed {
		goesBack[dir.to] = true
	}
	var staying []string
	s.moves = slices.DeleteFunc(s.moves, func(m move) bool {
		parked := strings.HasPrefix(filepath.Base(m.from), parkedPrefix)
		stays := !displaced[target.entries[m.to].stamp.number()] && !goesBack[filepath.Dir(m.to)] && !parked
		if stays {
			staying = append(staying, m.from)
		}
		return stays
	})
	// What has been saved anew in a renamed directory is another file, but has the same name there.
	for _, dir := range s.renamed {
		for _, name := range held[dir.to] {
			if _, err := os.Lstat(filepath.Join(dir.from, name)); err == nil {
				s.moves = append(s.moves, move{filepath.Join(dir.from, name), filepath.Join(dir.to, name)})
			}
		}
	}
	left, reached := maps.Clone(s.inPlace), s.inPlace
	return slices.DeleteFunc(s.moves, func(m move) bool {
		if left[m.from] || reached[m.to] || !w.mayMove(m) {
			return true
		}
		left[m.from], reached[m.to] = true, true
		return false
	}), staying
}

func (s *search) visit(found walk.Entry) bool {
	info, err := found.Info()
	if err != nil {
		return false
	}
	_, inUnlisted := s.unlisted.Load(filepath.Dir(found.Path))
	if _, _, names := inode(info); inUnlisted && names > 1 && !info.IsDir() {
		return false // This name may always have been here, as a package cache's is.
	}
	unkept := s.target.entries[found.Path].skipped()
	for _, e := range s.byNumber[newStamp(info).number()] {
		same := e.stamp == identityOf(found.Path, info)
		if e.kind == directory {
			same = info.IsDir() && born(found.Path, info).Before(s.target.began())
		}
		if same {
			unkept = e.skipped()
			s.note(e, found.Path)
		}
	}
	if info.IsDir() && (unkept || inUnlisted) {
		s.unlisted.Store(found.Path, true)
	}
	// A directory that is not kept may be huge, and is searched only if something was put in it.
	return !found.VersionControl() && (!unkept || !info.ModTime().Before(s.target.began()))
}

func (s *search) note(e entry, at string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case at == e.path:
		s.inPlace[at] = true
	case e.kind == directory:
		s.renamed = append(s.renamed, move{at, e.path})
	default:
		s.moves = append(s.moves, move{at, e.path})
	}
}

// mayMove refuses to put in a protected place what commands could write, or to bring anything out of one.
func (w workspace) mayMove(m move) bool {
	if name := filepath.Base(m.to); walk.VersionControl(name) && name == filepath.Base(m.from) {
		m = move{filepath.Dir(m.from), filepath.Dir(m.to)} // A nested repository, in a directory that was renamed.
		if slices.Contains(w.roots, m.to) {
			return false
		}
	}
	allowed := func(path string) bool { return w.reaches(path) && w.mayRead(path) && w.scope.CheckWrite(path) == nil }
	return allowed(m.from) && allowed(m.to)
}

// reconcile drops the moves of files that an edit has named. Those have an original, which
// is restored to the old place instead, while the new place is left empty.
func reconcile(moves []move, originals map[string]state) []move {
	return slices.DeleteFunc(moves, func(m move) bool {
		for _, original := range []state{originals[m.to], originals[m.from]} {
			if original.kind == regular {
				originals[m.to], originals[m.from] = original, state{}
				return true
			}
		}
		maps.DeleteFunc(originals, func(path string, _ state) bool {
			return fspath.Within(path, m.from) || fspath.Within(path, m.to)
		})
		return false
	})
}

// planMoves is [planRestore] with each move of which both halves can be taken.
func planMoves(present, target *snapshot, moves []move) plan {
	blocked := map[string]string{} // where each would have gone, by where it is
	for {
		from, to := *present, *target
		from.entries, to.entries = maps.Clone(present.entries), maps.Clone(target.entries)
		for _, m := range moves {
			end := state{kind: moving, content: m.from}
			from.entries[m.from], to.entries[m.to] = entry{path: m.from, state: end}, entry{path: m.to, state: end}
		}
		p := planRestore(&from, &to)
		halves := map[state]int{}
		for _, s := range p.steps {
			halves[s.from]++
			halves[s.to]++
		}
		count := len(moves)
		moves = slices.DeleteFunc(moves, func(m move) bool {
			if halves[state{kind: moving, content: m.from}] < 2 {
				blocked[m.from] = m.to
			}
			return blocked[m.from] != ""
		})
		if len(moves) < count {
			continue
		}
		for i, left := range p.left {
			if was := blocked[left.Path]; was != "" {
				p.left[i].Why = "it was " + filepath.Base(was) + ", whose place is taken"
			}
		}
		return p
	}
}

const parkedPrefix = ".deepseek-moving-"

// park moves something to the top of its root, so that neither of its places is in the other's
// way. If the process dies now, the next restore finds it there as it would anywhere.
func (a *application) park(_ *os.Root, _ string, s step) error {
	root := a.roots[slices.IndexFunc(a.roots, func(root string) bool { return fspath.Within(s.path, root) })]
	spot := filepath.Join(root, parkedPrefix+rand.Text())
	if err := a.rename(s.path, spot); err != nil {
		return err
	}
	a.parked[s.path] = spot
	return nil
}

func (a *application) unpark(dir *os.Root, name string, s step) error {
	spot, parked := a.parked[s.to.content]
	if !parked {
		return nil // That failure is reported.
	}
	err := errChanged
	if _, missing := dir.Lstat(name); missing != nil {
		err = a.rename(spot, s.path)
	}
	if err != nil {
		return errors.New(text.Cause(err).Error() + ", so it waits at " + spot) // A failure, whatever the cause.
	}
	return nil
}

// rename refuses a path that has come to lead through a link.
func (w workspace) rename(from, to string) error {
	for _, dir := range []string{filepath.Dir(from), filepath.Dir(to)} {
		if resolved, err := fspath.Resolve(dir); err != nil || resolved != dir {
			return errChanged
		}
	}
	return os.Rename(from, to)
}
