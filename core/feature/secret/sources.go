package secret

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/walk"
)

const (
	// How many folders of the roots a survey covers, nearest first.
	nearFolders, farFolders = 16, 2000
	maxFileBytes            = 4 << 20
	mostMatches             = 200 // of one pattern
)

// isSource reports whether files of this name are where secrets are kept.
func isSource(name string) bool {
	switch name {
	case ".flaskenv", ".secrets", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pypirc", "pip.conf", ".netrc", "_netrc",
		"env.local", "env.development", "env.staging", "env.production",
		".pgpass", ".my.cnf", ".git-credentials", ".sentryclirc", ".mcp.json", "mcp.json", "local.settings.json",
		"secrets.toml", "secrets.json", "secrets.yaml", "secrets.yml", "credentials.json", "auth.json",
		"gradle.properties", "local.properties", "keystore.properties", "key.properties":
		return true
	}
	hasExtension := hasAnySuffix(name, ".env", ".tfvars", ".tfvars.json", ".key", ".pem")
	// A start-up file's copies and additions, as .zshrc.local, hold what it does.
	hasStem := hasAnyPrefix(name, ".env", ".dev.vars", ".bashrc", ".bash_profile", ".zshrc", ".zshenv", ".zprofile")
	if !hasExtension && !hasStem {
		return false
	}
	return !slices.ContainsFunc(wordsOf(name), func(word string) bool {
		switch word {
		case "example", "sample", "template", "tpl", "dist", "defaults", "schema", "js", "mjs", "ts", "py":
			return true
		}
		return false
	})
}

// configuresAgent reports whether a file is one in which another agent keeps variables and servers, and so their keys.
func configuresAgent(dir, name string) bool {
	switch filepath.Base(dir) + "/" + name {
	case ".claude/settings.json", ".claude/settings.local.json", ".codex/config.toml", ".gemini/settings.json":
		return true
	}
	return false
}

// holdsFixtures reports whether a folder's files only look like sources, as translations in a secrets.json do.
func holdsFixtures(folder string) bool {
	return slices.Contains([]string{"testdata", "fixtures", "__fixtures__", "locales", "i18n"}, folder)
}

// sources are the files that a session's secrets come from. They are not safe for concurrent use.
type sources struct {
	home    string
	files   []*file
	watched map[string]*file // the same, by path
	folders map[string]*folder
}

type file struct {
	path string
	// own marks a file that the user chose, as a start-up file is. Any other may be a link
	// that a command has made, to learn of a file that it cannot read by testing guesses.
	own     bool
	stamp   stamp
	content string
}

// A folder is what a listing found, as paths.
type folder struct {
	stamp          stamp
	sources, below []string
}

// A stamp is a file or folder as it was last read, or nothing if it may have changed unseen.
type stamp struct{ fs.FileInfo }

// outdated reports whether there is something at path that must be read again, and returns its stamp.
func (s stamp) outdated(path string) (stamp, bool) {
	now, err := os.Stat(path)
	if err != nil {
		return s, false
	}
	if s.FileInfo != nil && now.ModTime().Equal(s.ModTime()) && now.Size() == s.Size() && os.SameFile(now, s.FileInfo) {
		return s, false
	}
	tick := 20 * time.Millisecond // A second change within one tick of the disk's clock leaves the same time.
	if now.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if time.Since(now.ModTime()).Abs() < tick {
		return stamp{}, true
	}
	return stamp{now}, true
}

// watch adds files, which need not exist yet.
func (s *sources) watch(paths []string) {
	for _, path := range paths {
		if s.watched[path] == nil {
			s.watched[path] = &file{path: path}
			s.files = append(s.files, s.watched[path])
		}
	}
}

// watchOwn adds files that are read wherever they lead.
func (s *sources) watchOwn(paths []string) {
	s.watch(paths)
	for _, path := range paths {
		s.watched[path].own = true
	}
}

// list returns what is in a folder, which it reads only if that has changed.
func (s *sources) list(dir string) *folder {
	f := s.folders[dir]
	if f == nil {
		f = new(folder)
	}
	now, outdated := f.stamp.outdated(dir)
	if !outdated {
		return f
	}
	f = &folder{stamp: now}
	s.folders[dir] = f
	entries, _ := os.ReadDir(dir) // What we cannot list, a tool cannot.
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case name == ".git":
			f.sources = append(f.sources, filepath.Join(dir, name, "config")) // A remote's URL may hold a token.
		case entry.IsDir():
			e := walk.Entry{DirEntry: entry, Path: filepath.Join(dir, name)}
			if !e.VersionControl() && !e.Generated("") && !holdsFixtures(name) {
				f.below = append(f.below, e.Path)
			}
		case isSource(name), configuresAgent(dir, name),
			name[0] == '.' && filepath.Base(filepath.Dir(dir)) == ".envs": // As .envs/.local/.django.
			f.sources = append(f.sources, filepath.Join(dir, name))
		}
	}
	return f
}

// survey watches the sources in so many folders of the roots.
func (s *sources) survey(roots []string, folders int) {
	queue := slices.Compact(slices.Clone(roots))
	for i := 0; i < len(queue) && i < len(roots)+folders; i++ {
		f := s.list(queue[i])
		s.watch(f.sources)
		queue = append(queue, f.below...)
	}
}

// surveyAbove watches the sources between a directory and the top of its repository.
func (s *sources) surveyAbove(dir, top string) {
	for dir != top {
		dir = filepath.Dir(dir)
		s.watch(s.list(dir).sources)
	}
}

// A change is a file that must be read again.
type change struct {
	file   *file
	stamp  stamp
	target string // where it leads
	own    bool
}

// changes returns the files that are new, or have changed since they were read.
func (s *sources) changes() (changes []change) {
	for _, f := range s.files {
		if now, outdated := f.stamp.outdated(f.path); outdated {
			if target, err := fspath.Resolve(f.path); err == nil {
				changes = append(changes, change{f, now, target, f.own})
			}
		}
	}
	return changes
}

// read returns the secrets in a file that has changed, and watches the files that it includes.
func (s *sources) read(c change) findings {
	c.file.stamp = c.stamp
	content := readText(c.target)
	if content == c.file.content {
		return nil
	}
	c.file.content = content
	if c.own {
		s.watchOwn(s.included(content))
	} else {
		s.watch(s.included(content))
	}
	dir, name := filepath.Split(c.file.path)
	return withoutExamples(inFile(name, content), dir)
}

func readText(path string) string {
	content, _ := text.ReadRegular(path, maxFileBytes) // What we cannot read, a tool cannot.
	return withoutNULs(content)
}

// withoutExamples drops what was copied from the example in a folder, unless it looks like a real key.
func withoutExamples(found findings, dir string) findings {
	if found == nil {
		return nil
	}
	var examples findings
	for _, name := range []string{".env.example", ".env.sample", ".env.template", ".env.dist"} {
		examples = append(examples, inFile(name, readText(filepath.Join(dir, name)))...)
	}
	return slices.DeleteFunc(found, func(v value) bool {
		copied := slices.ContainsFunc(examples, func(example value) bool { return example.text == v.text })
		return copied && !isRandom(v.text)
	})
}

// included returns the small files in the home that a shell's script reads, as in "source ~/.tokens".
func (s *sources) included(script string) (paths []string) {
	const maxBytes = 16 << 10 // A longer one is a program.
	previous := ""
	for word := range strings.FieldsSeq(script) {
		loops := previous == "in" && strings.Count(word, "*") == 1 // As in "for f in ~/.bashrc.d/*".
		if previous == "source" || previous == "." || loops {
			matches, _ := filepath.Glob(s.expand(strings.NewReplacer(`"`, "", "'", "", ";", "").Replace(word)))
			for _, path := range matches[:min(len(matches), mostMatches)] {
				if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && info.Size() <= maxBytes {
					paths = append(paths, path)
				}
			}
		}
		previous = word
	}
	return paths
}

// expand returns a path as a shell would, given ~, $HOME or ${XDG_CONFIG_HOME:-$HOME/.config}.
func (s *sources) expand(path string) string {
	return fspath.ExpandHome(os.Expand(path, func(reference string) string {
		name, fallback, _ := strings.Cut(reference, ":-")
		if name == "HOME" {
			return s.home
		}
		return cmp.Or(os.Getenv(name), s.expand(fallback), "$"+name)
	}), s.home)
}
