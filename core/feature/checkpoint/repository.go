package checkpoint

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// A repository is one Git directory in a snapshot of history.
type repository struct {
	store store
	dir   string
	files map[string]state // by slashed path in dir, which is itself "."
}

func (s store) repository(history *snapshot, dir string) repository {
	r := repository{s, dir, map[string]state{}}
	for path, e := range history.entries {
		if fspath.Within(path, dir) {
			r.files[fspath.Relative(dir, path)] = e.state
		}
	}
	return r
}

// read returns a file's text, or nothing.
func (r repository) read(name string) string {
	if r.files[name].kind != regular {
		return ""
	}
	data, _ := r.store.get(r.files[name].content)
	return strings.TrimSpace(string(data))
}

// refs returns what each ref holds.
func (r repository) refs() map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(r.read("packed-refs")) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, "refs/") {
			refs[name] = id
		}
	}
	for name, file := range r.files {
		if strings.HasPrefix(name, "refs/") && file.kind == regular && !strings.HasSuffix(name, ".lock") {
			refs[name] = r.read(name)
		}
	}
	return refs
}

// head returns the commit that is checked out, if that is known, and whether Git could make sense of HEAD.
func (r repository) head() (commit string, valid bool) {
	commit = r.read("HEAD")
	if name, attached := strings.CutPrefix(commit, "ref: refs/"); attached {
		return r.refs()["refs/"+name], true
	}
	return commit, commit != "" && strings.Trim(commit, "0123456789abcdef") == ""
}

// holds reports whether an object is in the repository itself, rather than borrowed from another.
func (r repository) holds(id string) bool {
	sum, err := hex.DecodeString(id)
	if err != nil || len(sum) == 0 {
		return false
	}
	for name, file := range r.files {
		if strings.HasPrefix(name, "objects/pack/") && path.Ext(name) == ".idx" {
			if index, _ := os.ReadFile(r.store.object(file.content)); bytes.Contains(index, sum) {
				return true
			}
		}
	}
	return r.files[path.Join("objects", id[:2], id[2:])].kind != absent
}

// submodules returns the Git directories that lie in this one, in order. A linked worktree has its own.
func (r repository) submodules() (dirs []string) {
	for name := range r.files {
		dir, isHead := strings.CutSuffix(name, "/HEAD")
		if isHead && r.files[dir+"/objects"].kind == directory {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs
}

// put adds a file, and the directories above it.
func (r repository) put(name string, file state) {
	r.files[name] = file
	for name != "." {
		if name = path.Dir(name); r.files[name].kind == absent {
			r.files[name] = state{kind: directory, mode: cmp.Or(r.files["."].mode, 0o755)}
		}
	}
}

func (r repository) write(name, content string) error {
	id, err := r.store.put([]byte(content))
	r.put(name, state{regular, 0o644, id})
	return err
}

func (r repository) snapshot() *snapshot {
	s := &snapshot{record: record{Roots: []rawPath{rawPath(r.dir)}}, entries: map[string]entry{}}
	for name, file := range r.files {
		path := filepath.Join(r.dir, name)
		s.entries[path] = entry{path: path, state: file}
	}
	return s
}
