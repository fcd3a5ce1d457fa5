package trust

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/walk"
)

// Limits on the search for one file's scripts, which comes before any trust.
const (
	maxPaths       = 20_000
	maxScriptBytes = 256 << 20
)

// scriptEndings are those of files that are run, rather than read or written.
const scriptEndings = ".sh .bash .zsh .fish .py .js .mjs .cjs .ts .mts .cts .tsx .rb .pl .php .lua .go .rs .java " +
	".kts .jar .exs .swift .dart .r .awk .nu .ps1 .psm1 .bat .cmd .exe .dll .wasm"

// missing is the sum of a script that is named but not there, so that its coming is a change.
const missing = "missing"

// scripts are the files of a project that some programs name, and that are run.
type scripts struct {
	sums    map[string]string // by path in the project
	guarded []string          // the files and folders that confined tools may not change
}

func (s scripts) found() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.sums)), func(name string) bool { return s.sums[name] == missing })
}

// A search looks at each word of a command that could be a path, so it needs to know no shell's grammar.
type search struct {
	scripts
	root  string
	paths int   // looked at so far
	bytes int64 // read so far
}

func findScripts(root string, programs []Program) (scripts, error) {
	s := &search{scripts: scripts{sums: map[string]string{}}, root: root}
	for _, program := range programs {
		s.program(program)
	}
	if s.spent() {
		const tooMuch = "it names more than the limit of %d paths, or of %s of scripts"
		return scripts{}, fmt.Errorf(tooMuch, maxPaths, text.Size(maxScriptBytes))
	}
	return s.scripts, nil
}

func (s *search) spent() bool { return s.paths > maxPaths || s.bytes > maxScriptBytes }

var (
	variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{?(env:)?\w+(:-[^}/]*\}|\})?|%\w+%`) })
	bare     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(\\\\ |[^\\s;&|()<>{}=,'\"`])+") })
	quoted   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^']*'`) })
)

// wordsOf returns the pieces of a text that could be paths. A variable is taken
// out of each, since one that starts a path mostly stands for the project.
func wordsOf(written string) []string {
	plain := variable().ReplaceAllString(written, " ")
	words := slices.Concat(bare().FindAllString(plain, -1), quoted().FindAllString(plain, -1), []string{written})
	for i, word := range words {
		word = strings.ReplaceAll(strings.Trim(word, `"' `), `\ `, " ")
		words[i] = strings.TrimPrefix(strings.ReplaceAll(word, `\`, "/"), ":-")
	}
	return words
}

func (s *search) program(p Program) {
	dirs := slices.Compact([]string{p.Dir, s.root}) // A word may name another, as after cd.
	previous := ""
	for _, written := range p.Texts {
		for _, word := range wordsOf(written) {
			sourced := previous == "source" || previous == "." && strings.Contains(word, ".env")
			previous = word
			for _, dir := range dirs {
				path := fspath.Abs(dir, word)
				if !fspath.Within(path, s.root) && strings.HasPrefix(word, "/") {
					path = filepath.Join(dir, word) // It followed a variable.
				}
				if s.spent() {
					return
				}
				if isDir := s.named(path, sourced); isDir && !slices.Contains(dirs, path) {
					dirs = append(dirs, path)
				}
			}
		}
	}
}

// named notes a path if it is a script's, with those beside it in a folder that is kept for such scripts.
// They may import each other, and a new one can take the place of a library.
func (s *search) named(path string, sourced bool) (isDir bool) {
	s.paths++
	if !fspath.Within(path, s.root) {
		return false
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return true
	}
	if !sourced && !isScript(path, info) {
		return false
	}
	s.add(path)
	if folder := filepath.Dir(path); s.keptForScripts(folder) {
		s.folder(folder)
	} else if err == nil && !s.generated(path) { // A build must be able to replace its own output.
		s.guard(path)
	}
	return false
}

func (s *search) keptForScripts(folder string) bool {
	names := strings.Split(fspath.Relative(s.root, folder), "/")
	ours := func(name string) bool { return slices.Contains([]string{".claude", ".codex", ".agents", ".dsh"}, name) }
	return slices.ContainsFunc(names[:len(names)-1], ours) && !s.generated(folder)
}

func (s *search) folder(folder string) {
	if !s.guard(folder) {
		return
	}
	_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, _ error) error {
		s.paths++
		switch {
		case s.spent():
			return fs.SkipAll
		case entry == nil: // What we cannot list, a hook cannot.
		case walk.Entry{DirEntry: entry, Path: path}.Generated(s.root):
			return fs.SkipDir
		case !entry.IsDir():
			if info, _ := os.Stat(path); isScript(path, info) {
				s.add(path)
			}
		}
		return nil
	})
}

// guard reports whether the path is a new one.
func (s *search) guard(path string) bool {
	isNew := !slices.Contains(s.guarded, path)
	if isNew {
		s.guarded = append(s.guarded, path)
	}
	return isNew
}

// generated reports whether a path lies among dependencies or build output.
func (s *search) generated(path string) bool {
	for ; len(path) > len(s.root); path = filepath.Dir(path) {
		info, err := os.Lstat(path)
		if err == nil && (walk.Entry{DirEntry: fs.FileInfoToDirEntry(info), Path: path}).Generated(s.root) {
			return true
		}
	}
	return false
}

// isScript tells a script from the logs and data that hooks also name. The info is nil if there is no such file.
func isScript(path string, info fs.FileInfo) bool {
	ending := strings.ToLower(filepath.Ext(path))
	switch {
	case ending != "" && slices.Contains(strings.Fields(scriptEndings), ending):
		return true
	case info == nil || !info.Mode().IsRegular():
		return false
	case ending == "" && info.Mode()&0o111 != 0:
		return true
	}
	file, err := text.OpenRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2)) // What we cannot read, a shell cannot.
	return string(start) == "#!"
}

func (s *search) add(path string) {
	if name := fspath.Relative(s.root, path); s.sums[name] == "" {
		s.sums[name] = s.sum(path)
	}
}

// sum stands for what running a path would run. A large program outside
// the project, such as the interpreter that a virtual environment links to, is the user's own, and only named.
func (s *search) sum(path string) string {
	const large = 1 << 20
	target, _ := filepath.EvalSymlinks(path) // Failing that, it is missing.
	if info, err := os.Stat(target); err == nil && info.Size() > large && !fspath.Within(target, s.root) {
		return "a link to " + target
	}
	file, err := text.OpenRegular(path)
	if err != nil {
		return missing
	}
	defer file.Close()
	hash := sha256.New()
	read, err := io.Copy(hash, io.LimitReader(file, maxScriptBytes+1-s.bytes))
	s.bytes += read
	if err != nil {
		return missing
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
