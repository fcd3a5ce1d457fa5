package instructions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/walk"
	"github.com/deepseek/deepseek/core/feature/promptfile"
)

// Limits on imports.
const (
	maxHops    = 4 // as in Claude Code
	maxImports = 100
)

// override takes the place of the AGENTS.md beside it, as in Codex.
const override = "AGENTS.override.md"

// A file has no content if it is left out, or waits for a path that it covers.
type file struct {
	core.PromptFile
	noteName, content string
}

// A reading is one pass over the instructions, from the broadest to the most specific.
type reading struct {
	Config
	agent   *core.Agent
	touched []string
	told    map[string]bool

	files   []*file
	seen    map[string]bool // paths
	imports int
}

func (r *reading) readOwn() {
	if r.Global == "" {
		return
	}
	home := promptfile.Folder{Path: filepath.Dir(r.Global), Own: true}
	rules := promptfile.Folder{Path: filepath.Join(home.Path, "rules"), Own: true}
	r.readAll(fspath.ProjectRoot(r.agent.Dir()), []promptfile.Folder{rules}, home, []string{filepath.Base(r.Global)})
}

func (r *reading) readDirectory(dir string) {
	names := r.Names
	rules := []string{".dsh/rules", ".agents/rules"}
	if at := slices.Index(names, "CLAUDE.md"); at >= 0 && !r.agent.IsUserHome(dir) {
		names = slices.Insert(slices.Clone(names), at+1, filepath.Join(".claude", "CLAUDE.md"))
		rules = append(rules, ".claude/rules")
	}
	r.readAll(dir, promptfile.ProjectFolders(r.agent, dir, rules...), promptfile.Folder{Path: dir}, names)
}

// readAll reads rules whose patterns start at base, then the named files in a folder, then what all those import.
func (r *reading) readAll(base string, rules []promptfile.Folder, folder promptfile.Folder, names []string) {
	first := len(r.files)
	var importers []importer
	keep := func(source promptfile.File, f *file) {
		if f == nil {
			return
		}
		if f.content != "" && slices.ContainsFunc(r.files[first:], f.saysTheSame) {
			f.content = ""
			f.LeftOut = "another file there says the same"
		}
		r.files = append(r.files, f)
		importers = append(importers, importer{source, f.content, 0})
	}
	for _, rules := range rules {
		sources := rules.Files(r.agent, "")
		contents, errs := promptfile.ReadEach(sources, r.content)
		for i, source := range sources {
			keep(source, r.scope(r.accept(source, notePrefix, contents[i], errs[i]), base))
		}
	}
	for _, name := range names {
		source := promptfile.File{Folder: folder, Path: filepath.Join(folder.Path, name)}
		if name == "AGENTS.md" {
			overriding := promptfile.File{Folder: folder, Path: filepath.Join(folder.Path, override)}
			f := r.readNamed(overriding)
			keep(overriding, f)
			if f != nil && f.content != "" {
				r.passOver(source.Path, override+" takes its place")
			}
		}
		keep(source, r.readNamed(source))
	}
	r.readImports(importers)
}

func (f *file) saysTheSame(other *file) bool { return f.content == other.content }

// passOver leaves out a file, if there is one.
func (r *reading) passOver(path, why string) {
	if _, err := os.Lstat(path); err == nil && !r.seen[path] {
		r.seen[path] = true
		r.files = append(r.files, &file{PromptFile: core.PromptFile{Kind: core.InstructionFile, Path: path, LeftOut: why}})
	}
}

// readNamed reads one of a directory's own files. A worktree has only what was committed,
// so the checkout's file stands in for one that it lacks.
func (r *reading) readNamed(source promptfile.File) *file {
	tree := r.agent.Workspace().Worktree()
	if tree == nil || !tree.Holds(source.Path) {
		return r.read(source, notePrefix)
	}
	if _, err := os.Lstat(source.Path); err == nil {
		return r.read(source, notePrefix)
	}
	source.Path = tree.Original(source.Path)
	f := r.read(source, notePrefix)
	if f != nil {
		f.Remarks = []string{"for this worktree too"}
	}
	return f
}

// read returns nil for a file that is absent, empty or already read.
func (r *reading) read(source promptfile.File, prefix string) *file {
	content, err := r.content(source)
	return r.accept(source, prefix, content, err)
}

func (r *reading) content(source promptfile.File) (string, error) {
	return source.Read(r.agent, r.FileBytes)
}

// accept is [reading.read] for a file whose content has been asked for.
func (r *reading) accept(source promptfile.File, prefix, content string, err error) *file {
	if r.seen[source.Path] {
		return nil
	}
	r.seen[source.Path] = true
	f := &file{
		PromptFile: core.PromptFile{Kind: core.InstructionFile, Path: source.Path},
		noteName:   prefix + source.Path,
		content:    strings.TrimSpace(content),
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && f.content == "" {
		return nil
	}
	if err != nil {
		r.refuse(f, err)
	} else if err := text.Intact(content); err != nil {
		r.agent.Warn(fmt.Sprintf("the model cannot read all of the instructions in %s, as %v", f.Path, err))
	}
	return f
}

func (r *reading) refuse(f *file, why error) {
	f.content = ""
	f.LeftOut = why.Error()
	f.Faulty = true
	r.agent.Warn(fmt.Sprintf("the instructions in %s are left out: %v", f.Path, why))
}

// scope takes off a rule's front matter. If that names paths, the rule waits until the agent has touched one.
func (r *reading) scope(rule *file, base string) *file {
	if rule == nil {
		return nil
	}
	document, err := promptfile.Parse(rule.content)
	if err != nil { // Then the model is given all of it, and can see for itself what it covers.
		return rule
	}
	rule.content = document.Body
	patterns := document.List("paths")
	if len(patterns) == 0 {
		return rule
	}
	rule.Remarks = []string{"for " + strings.Join(patterns, " ")}
	if !r.told[rule.noteName] && !slices.ContainsFunc(patterns, func(p string) bool { return r.hasTouched(base, p) }) {
		rule.content = ""
	}
	return rule
}

// hasTouched reports whether a pattern matches a path that the agent has touched, or a directory above one.
func (r *reading) hasTouched(base, pattern string) bool {
	pattern = strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
	if !walk.ValidGlob(pattern) {
		return false
	}
	itself, below := walk.NewGlob(pattern), walk.NewGlob(pattern+"/**")
	return slices.ContainsFunc(r.touched, func(path string) bool {
		relative := fspath.Relative(base, path)
		return fspath.Within(path, base) && (itself.Match(relative) || below.Match(relative))
	})
}

type importer struct {
	promptfile.File
	content string
	hops    int
}

// readImports goes breadth first, so that each file is reached by its shortest way.
func (r *reading) readImports(queue []importer) {
	for ; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, written := range promptfile.Mentions(from.content) {
			source, found := from.Mentioned(r.agent, written, filepath.Dir(from.Path))
			if !found || r.seen[source.Path] {
				continue
			}
			r.imports++
			if from.hops == maxHops || r.imports > maxImports {
				source.Err = fmt.Errorf("imports go %d deep, and number %d, at most", maxHops, maxImports)
			}
			f := r.read(source, importPrefix)
			if f == nil || f.content != "" && slices.ContainsFunc(r.files, f.saysTheSame) {
				continue
			}
			f.Remarks = []string{"imported by " + filepath.Base(from.Path)}
			r.files = append(r.files, f)
			queue = append(queue, importer{source, f.content, from.hops + 1})
		}
	}
}
