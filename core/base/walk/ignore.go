package walk

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/git/gitdir"
	"github.com/deepseek/deepseek/core/base/text"
)

// The kinds of ignore file, in the order that ripgrep ranks them.
const (
	rgIgnore = iota
	plainIgnore
	gitIgnore
	gitExclude
	ignoreKinds
)

// Rules are one directory's ignore files. Checkpoints store them.
type Rules struct {
	// Repository marks the top of one. Git's files count only from there down,
	// or from the top of a project, which Loose marks.
	Repository bool                `json:"repository,omitzero"`
	Loose      bool                `json:"loose,omitzero"`
	Files      [ignoreKinds]string `json:"files"`
}

// A RuleSource gives the rules of a directory, whose entries may be nil if they are not known.
type RuleSource func(dir string, entries []fs.DirEntry) Rules

// ReadRules is the [RuleSource] that reads the disk.
func ReadRules(dir string, entries []fs.DirEntry) Rules {
	const maxSize = 1 << 20
	has := func(name string) bool {
		if entries == nil {
			_, err := os.Lstat(filepath.Join(dir, name))
			return err == nil
		}
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	read := func(path string) (content string) {
		if file, err := text.OpenRegular(path); err == nil { // Unreadable, it ignores nothing.
			defer file.Close()
			content, _ = text.ReadKeepingMixed(file, maxSize)
		}
		return content
	}
	rules := Rules{Repository: has(".git")}
	for kind, name := range [...]string{rgIgnore: ".rgignore", plainIgnore: ".ignore", gitIgnore: ".gitignore"} {
		if has(name) {
			rules.Files[kind] = read(filepath.Join(dir, name))
		}
	}
	if rules.Repository {
		rules.Files[gitExclude] = read(filepath.Join(gitdir.Common(dir), "info", "exclude"))
	}
	return rules
}

// ProjectRules is [ReadRules] for work in the given resolved directories, where
// a .gitignore means the same before "git init" as after.
func ProjectRules(projects []string) RuleSource {
	return func(dir string, entries []fs.DirEntry) Rules {
		rules := ReadRules(dir, entries)
		rules.Loose = slices.Contains(projects, dir)
		return rules
	}
}

// Ignores are the patterns in force in one directory, as ripgrep would apply them.
type Ignores struct {
	dir      string // slashed, with a final slash
	heedsGit bool
	patterns [ignoreKinds][]ignorePattern // the last to match decides
}

type ignorePattern struct {
	base    string // its file's directory, like Ignores.dir; empty if it matches names at any depth
	glob    Glob
	dirOnly bool
	negated bool
}

// Above returns the patterns that root inherits. Those that ignore root
// itself are dropped: whoever starts there wants what it holds.
func Above(root string, rules RuleSource) *Ignores {
	parent := filepath.Dir(root)
	if parent == root {
		return &Ignores{}
	}
	ig := Above(parent, rules).Enter(parent, rules(parent, nil))
	ig.dropIgnoring(filepath.Base(root), true)
	return ig
}

// dropIgnoring forgets the patterns by which a name in the directory is ignored, if it is.
func (ig *Ignores) dropIgnoring(name string, isDir bool) {
	ignore := func(patterns ...ignorePattern) bool { return verdict(patterns, ig.dir+name, name, isDir) == Ignored }
	for kind, patterns := range ig.patterns {
		if ignore(patterns...) {
			ig.patterns[kind] = slices.DeleteFunc(slices.Clone(patterns), func(p ignorePattern) bool { return ignore(p) })
		}
	}
}

// admitsFiles reports whether a pattern is part of an allow-list, as "!*.go" is.
func (p ignorePattern) admitsFiles() bool {
	return p.negated && !p.dirOnly && p.base == "" && strings.Contains(p.glob.source, "*")
}

// Enter returns the patterns in force in a subdirectory that has the given rules.
func (ig *Ignores) Enter(dir string, rules Rules) *Ignores {
	inner := *ig
	inner.dir = strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/"
	inner.heedsGit = ig.heedsGit || rules.Repository || rules.Loose
	if rules.Repository {
		inner.patterns[gitIgnore], inner.patterns[gitExclude] = nil, nil
	}
	if rules.Loose && !slices.ContainsFunc(slices.Concat(inner.patterns[:]...), ignorePattern.admitsFiles) { // Nor can a project be emptied from outside, as by "*" with "!*/".
		const anyFile = "\x00.\x00" // Only wildcards match it.
		inner.dropIgnoring(anyFile, false)
	}
	for kind, content := range rules.Files {
		if content != "" && (kind < gitIgnore || inner.heedsGit) {
			inner.patterns[kind] = slices.Concat(inner.patterns[kind], parseIgnores(inner.dir, content))
		}
	}
	return &inner
}

// A Verdict is what the ignore files say of an entry.
type Verdict int

// The verdicts.
const (
	Unmentioned Verdict = iota
	Ignored
	Excepted // by a pattern that starts with "!"
)

// Judge returns the verdict on a name in the directory.
func (ig *Ignores) Judge(name string, isDir bool) Verdict {
	path := ig.dir + name
	for _, patterns := range ig.patterns {
		if v := verdict(patterns, path, name, isDir); v != Unmentioned {
			return v
		}
	}
	return Unmentioned
}

func verdict(patterns []ignorePattern, path, name string, isDir bool) Verdict {
	for i := range slices.Backward(patterns) {
		p, subject := &patterns[i], name
		if p.base != "" {
			subject = path[len(p.base):]
		}
		switch {
		case p.dirOnly && !isDir || !p.glob.Match(subject):
		case p.negated:
			return Excepted
		default:
			return Ignored
		}
	}
	return Unmentioned
}

func parseIgnores(base, content string) []ignorePattern {
	var patterns []ignorePattern
	for line := range strings.Lines(content) {
		// A further CR is part of a name, as in the "Icon\r" of macOS.
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		end := len(strings.TrimRight(line, " \t"))
		if escapes := end - len(strings.TrimRight(line[:end], `\`)); escapes%2 == 1 && end < len(line) {
			end++ // An escaped space stays.
		}
		line = line[:end]
		if strings.HasPrefix(line, "#") {
			continue
		}
		var p ignorePattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirOnly = strings.CutSuffix(line, "/")
		if strings.Contains(line, "/") {
			p.base = base
		}
		line = strings.TrimPrefix(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // It matches what is inside, not the directory itself.
		}
		if line != "" && ValidGlob(line) {
			p.glob = NewGlob(line)
			patterns = append(patterns, p)
		}
	}
	return patterns
}
