//go:build unix

package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/sandbox"
)

type bench struct {
	testing.TB
	workspace
	dir string
}

func newBench(tb testing.TB) *bench {
	tb.Helper()
	top, err := filepath.EvalSymlinks(tb.TempDir())
	b := &bench{TB: tb, dir: top + "/project"}
	b.check(err, os.Mkdir(b.dir, 0o755))
	b.Config, b.store, b.roots = DefaultConfig(top+"/home"), store(top+"/home/v1/one"), []string{b.dir}
	b.scope = sandbox.New(sandbox.Config{}).Scope(sandbox.Policy{Mode: sandbox.WorkspaceWrite, Roots: b.roots})
	return b
}

func (b *bench) check(errs ...error) {
	b.Helper()
	if err := errors.Join(errs...); err != nil {
		b.Fatal(err)
	}
}

func (b *bench) equal(got, want any) {
	b.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		b.Fatalf("(-want +got):\n%s", diff)
	}
}

func (b *bench) create(name, content string) {
	b.Helper()
	path := filepath.Join(b.dir, name)
	b.check(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

// snap goes by way of the stored record, as a later process would.
func (b *bench) snap(name string) *snapshot {
	b.Helper()
	b.check(b.snapshotAs(b.Context(), name, record{}))
	return b.open(name)
}

func (b *bench) open(name string) *snapshot {
	b.Helper()
	r, loadErr := b.store.load(name)
	s, err := b.store.open(r)
	b.check(loadErr, err)
	return s
}

// prepare plans a restore as [Checkpoints.prepare] does.
func (b *bench) prepare(target *snapshot) (present *snapshot, p plan) {
	b.Helper()
	var r restore
	r.target = target.record
	work := []span{{start: target.record}}
	b.check(r.planFiles(b.Context(), b.workspace, map[string]state{}, work), b.store.save("present", r.present))
	return b.open("present"), r.plan
}

func (b *bench) restore(target *snapshot) (present *snapshot, p plan) {
	b.Helper()
	present, p = b.prepare(target)
	b.check(b.verify(b.Context(), p))
	changed, err := b.apply(p)
	b.check(err)
	b.equal(changed, map[string]bool{})
	return present, p
}

// tree describes everything below dir.
func (b *bench) tree(dir string) map[string]string {
	b.Helper()
	tree := map[string]string{}
	b.check(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		tree[path[len(dir)+1:]] = info.Mode().String() + " " + content
		return nil
	}))
	return tree
}

// scramble makes random changes, which follow no link. Some of the links lead to outside.
func (b *bench) scramble(random *rand.Rand, names []string, outside string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 1 + random.IntN(20) {
		path := b.dir
		for range 1 + random.IntN(3) {
			if info, err := os.Lstat(path); err != nil || !info.IsDir() {
				b.check(os.RemoveAll(path), os.Mkdir(path, 0o755))
			}
			path = filepath.Join(path, pick(names...))
		}
		b.check(os.RemoveAll(path))
		switch random.IntN(11) {
		case 0:
		case 8, 9, 10:
			if source := filepath.Join(b.dir, pick(names...)); !fspath.Within(path, source) {
				_ = os.Rename(source, path) // It may not exist.
			}
		case 1:
			b.check(os.Symlink(pick(outside, outside+"/a", "a", "nowhere"), path))
		case 2:
			b.check(os.Mkdir(path, []fs.FileMode{0o700, 0o755}[random.IntN(2)]))
		case 3:
			b.check(os.Link(outside+"/a", path))
		default:
			content := pick("", "a\n", "b/\n", "*.log\n", "/a/b\n", "*\n!*/\n", "too big for the smaller limit")
			b.check(os.WriteFile(path, []byte(content), []fs.FileMode{0o644, 0o755, 0o400}[random.IntN(3)]))
		}
	}
}

// movedTo returns where a plan leaves what has a name now.
func (b *bench) movedTo(p plan, name string) string {
	path, from, to := filepath.Join(b.dir, name), b.dir, b.dir
	for _, s := range p.steps {
		if s.to.kind == moving && fspath.Within(path, s.to.content) && len(s.to.content) > len(from) {
			from, to = s.to.content, s.path
		}
	}
	return fspath.Relative(b.dir, to+path[len(from):])
}

func TestRestoreAndUndoOnRandomTrees(t *testing.T) {
	for seed := range uint64(120) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			b, random := newBench(t), rand.New(rand.NewPCG(seed, 1))
			outside := b.dir + "/../outside"
			b.create("../outside/a", "theirs")
			untouched, names, keepsAll := b.tree(filepath.Clean(outside)), []string{"a", "b", "a b\n", ".c"}, seed%2 == 0
			if !keepsAll {
				names, b.FileBytes = []string{"a", "b", "x.log", ".gitignore", ".git"}, 20
			}
			b.scramble(random, names, outside)
			first, target := b.tree(b.dir), b.snap("target")
			b.scramble(random, names, outside)
			second := b.tree(b.dir)

			present, p := b.restore(target)
			restored := b.tree(b.dir)
			for name, was := range second {
				if e, seen := present.entries[filepath.Join(b.dir, name)]; !seen || e.skipped() {
					b.equal(restored[b.movedTo(p, name)], was) // What was not saved is at most moved.
				}
			}
			b.restore(present)
			if keepsAll {
				b.equal(restored, first)
			}
			b.equal(b.tree(b.dir), second)
			b.equal(b.tree(filepath.Clean(outside)), untouched)
		})
	}
}

func TestRestoreLeavesWhatItCouldNotHaveHeld(t *testing.T) {
	b := newBench(t)
	b.FileBytes = 10
	for name, content := range map[string]string{".gitignore": "*.env", "shrinks": "far too big to keep", "grows": "small", "file": "", "later": "old"} {
		b.create(name, content)
	}
	target := b.snap("target")
	b.check(os.Remove(b.dir + "/file"))
	for name, content := range map[string]string{".gitignore": "later\n*.o", "new.env": "", "shrinks": "small", "grows": "far too big to keep", "file/x.o": "", "later": "new"} {
		b.create(name, content)
	}
	want := b.tree(b.dir)
	want[".gitignore"] = strings.Replace(want[".gitignore"], "later\n*.o", "*.env", 1)
	want["later"] = strings.Replace(want["later"], "new", "old", 1)
	_, p := b.restore(target)
	b.equal(b.tree(b.dir), want)
	var left []string
	for _, change := range p.left {
		left = append(left, fspath.Relative(b.dir, change.Path))
	}
	b.equal(left, []string{"file/x.o", "grows", "new.env", "shrinks", "file"})
}

func TestRestoreCopesWithPermissions(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("nothing is closed to root")
	}
	b := newBench(t)
	b.create("closed/a", "")
	b.create("secret", "")
	b.check(os.Chmod(b.dir+"/closed", 0), os.Chmod(b.dir+"/secret", 0))
	target := b.snap("target")
	b.check(os.Chmod(b.dir+"/closed", 0o755), os.Chmod(b.dir+"/secret", 0o644))
	want := b.tree(b.dir)
	b.create("fixed/a", "")
	b.check(os.Chmod(b.dir+"/fixed", 0o555))
	b.restore(target)
	b.equal(b.tree(b.dir), want)
}

func TestStampsSpareReadsButMissNoChange(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	path, long := b.dir+"/a", time.Unix(1e9, 0)
	write := func(content string) {
		b.create("a", content)
		b.check(os.Chtimes(path, long, long))
	}
	write("one")
	b.equal(b.snap("s").entries[path].stamp.settled(), false)
	time.Sleep(settling)
	b.snap("s")
	b.check(os.Remove(b.store.object(hash([]byte("one")))))
	b.snap("s")
	if _, err := os.Stat(b.store.object(hash([]byte("one")))); err == nil {
		t.Error("an unchanged file was read again")
	}
	write("two")
	time.Sleep(settling)
	b.equal(b.snap("s").entries[path].content, hash([]byte("two")))
}

func TestDamageIsFoundBeforeAnythingIsWritten(t *testing.T) {
	b := newBench(t)
	b.create("a", "one")
	target := b.snap("target")
	b.create("a", "two")
	p := planRestore(b.snap("present"), target)
	b.check(os.WriteFile(b.store.object(hash([]byte("two"))), []byte("\x00\x00\x00"), 0o600))
	b.equal(errors.Is(b.verify(t.Context(), p), errDamaged), true)
	b.restore(target) // The next snapshot mends it.
}

func TestPruneKeepsOnlyWhatRecentRecordsNeed(t *testing.T) {
	b := newBench(t)
	abandoned, long := store(filepath.Dir(string(b.store))+"/two"), time.Now().Add(-31*day)
	b.create("a", "old")
	b.create("b", "both")
	b.snap("old")
	b.create("a", "new")
	b.snap("new")
	b.check(abandoned.save(latest, record{}), os.Chtimes(abandoned.record(latest), long, long), os.Chtimes(b.store.record("old"), long, long))
	b.check(b.store.use(t.Context(), func() error { b.store.pruneAll(t.Context(), 30); return nil }))
	b.equal(b.store.has("old"), true) // It was in use.

	b.store.pruneAll(t.Context(), 30)
	kept := func(content string) bool { _, err := b.store.get(hash([]byte(content))); return err == nil }
	b.equal([]bool{b.store.has("old"), abandoned.has(latest), kept("old"), kept("both"), kept("new")}, []bool{false, false, false, true, true})
}

func BenchmarkSnapshot(tb *testing.B) {
	b := newBench(tb)
	for i := range 20_000 {
		b.create(fmt.Sprintf("p%d/d%d/f%d.go", i/400, i/20, i), strings.Repeat(fmt.Sprintf("%07d\n", i), 512))
	}
	time.Sleep(settling)
	run := func(name string, prepare func(), wantErr bool) {
		tb.Run(name, func(tb *testing.B) {
			for tb.Loop() {
				prepare()
				if err := b.snapshotAs(tb.Context(), "s", record{}); (err != nil) != wantErr {
					tb.Fatal(err)
				}
			}
		})
	}
	run("first", func() { b.store += "x" }, false)
	run("unchanged", func() {}, false)
	run("refused", func() { b.Files = 10_000 }, true)
}

func TestAnotherHardLinkIsNotMovedBack(t *testing.T) {
	b := newBench(t)
	b.create(".gitignore", "cache/\n*.bin\n")
	for _, name := range []string{"deleted", "renamed", "gone"} {
		b.create("cache/"+name, name)
		b.check(os.Link(b.dir+"/cache/"+name, b.dir+"/"+name+".bin"))
	}
	want := b.tree(b.dir)
	target := b.snap("target")
	b.check(os.Remove(b.dir+"/deleted.bin"), os.Rename(b.dir+"/renamed.bin", b.dir+"/new.bin"))
	b.check(os.Rename(b.dir+"/gone.bin", t.TempDir()+"/gone.bin"))
	delete(want, "deleted.bin")
	delete(want, "gone.bin")
	b.create("cache/new", "")
	b.check(os.Remove(b.dir + "/cache/new"))
	b.restore(target)
	b.equal(b.tree(b.dir), want)
}

func TestMoveBetweenMountsLosesNothing(t *testing.T) {
	b := newBench(t)
	b.create(".gitignore", "data/\n")
	b.create("data/rows", "rows")
	b.create("kept", "kept")
	target := b.snap("target")
	copyOld := func(name, content string) {
		b.create(name, content)
		b.check(os.Chtimes(filepath.Join(b.dir, name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	want := b.tree(b.dir)
	copyOld("unpacked", "from an archive")
	b.restore(target)
	b.equal(b.tree(b.dir), want)

	copyOld("dataset/rows", "rows")
	b.check(os.RemoveAll(b.dir + "/data"))
	want = b.tree(b.dir)
	copyOld("dataset/kept", "kept")
	b.restore(target)
	b.equal(b.tree(b.dir), want)
}
