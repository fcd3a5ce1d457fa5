// Package worktree keeps track of the Git worktrees that this program makes. It does not run Git.
//
// They lie outside their checkouts, in a folder for each repository:
//
//	<store>/<repository>-<hash>/<name>/             the worktree
//	<store>/<repository>-<hash>/.meta/<name>.json   its record
//
// An agent can change all that is in a worktree, so only the record is believed. It outlasts the worktree,
// which can then be made again for a session that is resumed.
package worktree

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
)

// BranchFolder holds the branch of each worktree.
const BranchFolder = "dsh"

const (
	metaName      = ".meta" // No worktree's name has a dot.
	recordVersion = 1
	maxName       = 60 // characters
)

// A Store is the directory that holds the worktrees, with its links resolved. The empty one holds none.
type Store string

// A Tree is one worktree, which need not exist now.
type Tree struct {
	Top, Name string
	// GitDir is the repository's own, and Checkout the top of the user's tree that this one was made from.
	GitDir, Checkout string
	Base             string // the commit that it began at
}

// A record is a [Tree] on disk. Its paths are bytes, since they need not be UTF-8.
type record struct {
	Version  int    `json:"version"`
	GitDir   []byte `json:"gitDir"`
	Checkout []byte `json:"checkout"`
	Base     string `json:"base"`
}

// Name makes a worktree's name of any words. It is safe as a folder, a branch and an argument.
func Name(words string) (string, error) {
	name := slug(words)
	switch {
	case len([]rune(name)) > maxName:
		return "", phrase.Errorf("a worktree's name can have at most %d characters", maxName)
	case !filepath.IsLocal(name): // It is empty, or one of Windows's devices.
		return "", phrase.Errorf("%q cannot name a worktree; use letters or digits", text.Brief(words, maxName))
	}
	return name, nil
}

// UniqueName returns a name that begins with some words, if there are any, and that no worktree is likely to have.
func UniqueName(words string) string {
	const stemBytes, randomLetters = 30, 6
	stem := text.Head(slug(words), stemBytes)
	if stem == "" {
		stem = "task"
	}
	return slug(stem + "-" + rand.Text()[:randomLetters])
}

func slug(words string) string {
	separates := func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(words), separates), "-")
}

// folder returns where a repository's worktrees lie.
func (s Store) folder(gitDir string) string {
	project := filepath.Base(strings.TrimSuffix(gitDir, ".git"))
	return filepath.Join(string(s), fmt.Sprintf("%s-%.4x", text.Head(slug(project), 40), sha256.Sum256([]byte(gitDir))))
}

// Place returns a repository's worktree with a name, without reading any record of it.
func (s Store) Place(gitDir, name string) *Tree {
	return &Tree{Top: filepath.Join(s.folder(gitDir), name), Name: name, GitDir: gitDir}
}

// At returns the worktree that a resolved path lies in, or nil.
func (s Store) At(path string) *Tree {
	if s == "" || !fspath.Within(path, string(s)) {
		return nil
	}
	names := strings.Split(fspath.Relative(string(s), path), "/")
	if len(names) < 2 {
		return nil
	}
	t := &Tree{Top: filepath.Join(string(s), names[0], names[1]), Name: names[1]}
	var saved record
	if json.Unmarshal([]byte(smallFile(t.meta(".json"))), &saved) != nil || saved.Version != recordVersion {
		return nil
	}
	t.GitDir = string(saved.GitDir)
	t.Checkout = string(saved.Checkout)
	t.Base = saved.Base
	return t
}

// of returns a repository's worktrees, those that have been removed included.
func (s Store) of(gitDir string) (trees []*Tree) {
	if s == "" {
		return nil
	}
	folder := s.folder(gitDir)
	entries, _ := os.ReadDir(filepath.Join(folder, metaName)) // Most repositories have none.
	for _, entry := range entries {
		if name, isRecord := strings.CutSuffix(entry.Name(), ".json"); isRecord {
			trees = append(trees, s.At(filepath.Join(folder, name)))
		}
	}
	return slices.DeleteFunc(trees, func(t *Tree) bool { return t == nil })
}

// Save writes the tree's record.
func (t *Tree) Save() error {
	data, err := json.Marshal(record{recordVersion, []byte(t.GitDir), []byte(t.Checkout), t.Base})
	if err != nil {
		return err
	}
	return atomicfile.Save(t.meta(".json"), data)
}

// Branch returns the name of the branch that was made for the tree.
func (t *Tree) Branch() string { return BranchFolder + "/" + t.Name }

// Exists reports whether the tree is on disk, and whole.
func (t *Tree) Exists() bool { return exists(t.Top) && !exists(t.meta(".partial")) }

// Holds reports whether a resolved path lies in the tree.
func (t *Tree) Holds(path string) bool { return fspath.Within(path, t.Top) }

// Original returns the place in the checkout that matches one in the tree.
func (t *Tree) Original(path string) string { return filepath.Join(t.Checkout, path[len(t.Top):]) }

// Private returns the folder in which Git keeps the tree's HEAD and index, or "" if there is none.
func (t *Tree) Private() string {
	for private, top := range linked(t.GitDir) {
		if top == t.Top {
			return private
		}
	}
	return ""
}

// linked returns the tops of all a repository's linked worktrees, by their folders in its Git directory.
func linked(gitDir string) map[string]string {
	tops := map[string]string{}
	entries, _ := os.ReadDir(filepath.Join(gitDir, "worktrees")) // Most repositories have none.
	for _, entry := range entries {
		private := filepath.Join(gitDir, "worktrees", entry.Name())
		if dotGit := strings.TrimSpace(smallFile(filepath.Join(private, "gitdir"))); dotGit != "" {
			tops[private] = filepath.Dir(fspath.Abs(private, dotGit))
		}
	}
	return tops
}

func (t *Tree) meta(ending string) string {
	return filepath.Join(filepath.Dir(t.Top), metaName, t.Name+ending)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// smallFile returns a regular file's text, or nothing.
func smallFile(path string) string {
	const maxSize = 64 << 10
	content, _ := text.ReadRegular(path, maxSize)
	return content
}
