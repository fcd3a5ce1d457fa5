// Package promptfile finds and reads the Markdown files that people write for an agent:
// rules, commands, skills and named agents. They need no trust, so nothing that
// a project's file says or links to leads out of the project.
package promptfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
)

// Limits on the search of one folder.
const (
	maxDepth   = 6
	maxEntries = 50_000
)

// A Folder is a place to look in.
type Folder struct {
	Path string
	Own  bool // it is the user's, and not the project's
}

// ProjectFolders returns those with these slashed names in a directory of the project. In the user's home,
// .claude and .codex are left out: what they hold was written for another provider.
func ProjectFolders(a *core.Agent, dir string, names ...string) (folders []Folder) {
	atHome := a.IsUserHome(dir)
	for _, name := range names {
		top, _, _ := strings.Cut(name, "/")
		if !atHome || top != ".claude" && top != ".codex" {
			folders = append(folders, Folder{Path: filepath.Join(dir, name)})
		}
	}
	return folders
}

func (f Folder) holds(path string) bool { return f.Path != "" && fspath.Within(path, f.Path) }

func isMarkdown(path string) bool { return strings.EqualFold(filepath.Ext(path), ".md") }

// A File is one that was found in a folder, or that another file names.
type File struct {
	Folder Folder
	Path   string
	// Err, if set, is why the search could not go on at Path.
	Err error
}

// BesideKeys reports whether it is Markdown in one of the user's own folders.
// Tools cannot read there, as the API keys are close by, but [File.Read] can.
func (f File) BesideKeys() bool { return f.Folder.Own && f.Folder.holds(f.Path) && isMarkdown(f.Path) }

// Read returns the file's text.
func (f File) Read(a *core.Agent, limit int) (string, error) {
	switch {
	case f.Err != nil:
		return "", f.Err
	case !f.Folder.Own:
		return a.ReadProjectFile(f.Path, limit)
	case f.BesideKeys():
		return text.ReadRegular(f.Path, limit)
	}
	return a.ReadNamedFile(f.Path, limit)
}

// ReadEach returns what read makes of each file. A project may have hundreds, so they are read side by side.
func ReadEach[T any](files []File, read func(File) (T, error)) ([]T, []error) {
	const share = 8 // Fewer are not worth a goroutine.
	values, errs := make([]T, len(files)), make([]error, len(files))
	workers := min(runtime.GOMAXPROCS(0), len(files)/share+1)
	work := func(first int) {
		defer crash.Guard()
		for i := first; i < len(files); i += workers {
			values[i], errs[i] = read(files[i])
		}
	}
	var others sync.WaitGroup
	for first := 1; first < workers; first++ {
		others.Go(func() { work(first) })
	}
	work(0)
	others.Wait()
	return values, errs
}

// Open reads and parses the file.
func (f File) Open(a *core.Agent) (*Document, error) {
	const maxSize = 1 << 20
	content, err := f.Read(a, maxSize)
	if err != nil {
		return nil, err
	}
	if f.Folder.holdsCodexAgent(f.Path) {
		return parseCodexAgent(content)
	}
	return Parse(content)
}

// Stem returns the file's slashed path in its folder, without the extension.
func (f File) Stem() string {
	return strings.TrimSuffix(fspath.Relative(f.Folder.Path, f.Path), filepath.Ext(f.Path))
}

// Files returns the Markdown files at any depth. If bundle is not empty, a directory that holds
// a file of that name stands for that file alone, and other files count only at the top.
// Case does not count in names, as it does not on macOS and Windows.
func (f Folder) Files(a *core.Agent, bundle string) []File {
	if _, err := os.Lstat(f.Path); err != nil { // Most do not exist.
		return nil
	}
	s := search{folder: f, bundle: bundle, root: fspath.ProjectRoot(a.Dir())}
	s.follow(f.Path, 0)
	return s.found
}

type search struct {
	folder       Folder
	bundle, root string
	followed     []string // the targets of the links that lead to where it is
	entries      int
	found        []File
}

func (s *search) add(path string, err error) { s.found = append(s.found, File{s.folder, path, err}) }

// follow enters a directory that may be a link.
func (s *search) follow(dir string, depth int) {
	target, err := filepath.EvalSymlinks(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		s.add(dir, errors.New("it is a link to nothing"))
	case err != nil:
		s.add(dir, text.Cause(err))
	case !s.folder.Own && !fspath.Within(target, s.root):
		s.add(dir, core.ErrOutsideProject)
	case !slices.Contains(s.followed, target):
		s.followed = append(s.followed, target)
		s.enter(dir, depth)
		s.followed = s.followed[:len(s.followed)-1]
	}
}

func (s *search) enter(dir string, depth int) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrPermission) {
		s.add(dir, text.Cause(err))
	}
	isBundle := func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), s.bundle) }
	if i := slices.IndexFunc(entries, isBundle); i >= 0 && depth > 0 {
		s.add(filepath.Join(dir, entries[i].Name()), nil)
		return
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		s.entries++
		if s.entries == maxEntries+1 {
			s.add(path, fmt.Errorf("the search of a folder ends after %d entries", maxEntries))
		}
		isLink := entry.Type()&fs.ModeSymlink != 0
		switch {
		case s.entries > maxEntries:
			return
		case strings.HasPrefix(entry.Name(), "._"): // That is macOS's data about a file.
		case entry.Name() == ".git" || entry.Name() == "node_modules":
		case !entry.IsDir() && (isMarkdown(path) || s.folder.holdsCodexAgent(path)):
			if s.bundle == "" || depth == 0 {
				s.add(path, nil)
			}
		case !entry.IsDir() && !isLink:
		case depth == maxDepth:
			s.add(path, fmt.Errorf("it is more than %d folders deep", maxDepth))
		case isLink:
			s.follow(path, depth+1)
		default:
			s.enter(path, depth+1)
		}
	}
}
