package trust

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/git/gitdir"
	"github.com/deepseek/deepseek/core/base/text"
)

const (
	storeVersion = 1
	maxStoreSize = 1 << 20
	// maxAnswers is how many are kept for a project, so that going back to a branch does not ask again.
	maxAnswers = 200
)

// A Store is the directory that keeps the user's answers, in a file for each project.
type Store string

// Answers are those that the user has given for one project.
type Answers struct {
	Version int      `json:"version"`
	Project string   `json:"project"` // for whoever opens the file
	Given   []answer `json:"answers"` // the oldest first
}

type answer struct {
	File    string `json:"file"`
	Digest  string `json:"digest"`
	Trusted bool   `json:"trusted"`
}

// A Standing is what the user has said of a file's content.
type Standing string

// The standings, in the words that the user is told.
const (
	Trusted  Standing = "trusted"
	Declined Standing = "declined"
	Unasked  Standing = "not trusted yet"
	Changed  Standing = "changed since it was trusted"
)

// Of returns the standing of a file that needs trust.
func (a Answers) Of(f *File) Standing {
	standing := Unasked
	for _, given := range a.Given {
		switch {
		case given.Digest == f.digest && given.Trusted:
			return Trusted
		case given.Digest == f.digest:
			return Declined
		case given.File == f.Name() && given.Trusted:
			standing = Changed
		}
	}
	return standing
}

// path is the same for all the working trees of a repository.
func (s Store) path(root string) (path, project string) {
	project = mainTree(root)
	return filepath.Join(string(s), fmt.Sprintf("%.12x.json", sha256.Sum256([]byte(project)))), project
}

// mainTree returns the checkout that a linked worktree belongs to, and any other root as it is.
// The repository must name the worktree in turn, so that a forged .git file borrows no trust.
func mainTree(root string) string {
	private := gitdir.Private(root)
	named, _ := text.ReadRegular(filepath.Join(private, "gitdir"), maxStoreSize) // Only a worktree has one.
	named, _ = fspath.Resolve(fspath.Abs(private, strings.TrimSpace(named)))
	worktrees := filepath.Dir(private)
	if filepath.Base(worktrees) != "worktrees" || named != filepath.Join(root, ".git") || fspath.Within(private, root) {
		return root
	}
	return strings.TrimSuffix(filepath.Dir(worktrees), string(filepath.Separator)+".git")
}

// Read returns the answers for the project at root. With an error there are none.
func (s Store) Read(root string) (Answers, error) {
	path, _ := s.path(root)
	content, err := text.ReadRegular(path, maxStoreSize)
	absent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	if absent || err == nil && strings.TrimSpace(content) == "" {
		return Answers{}, nil
	}
	var answers Answers
	if err == nil {
		err = text.Locate(content, json.Unmarshal([]byte(content), &answers))
	}
	switch {
	case answers.Version > storeVersion:
		return Answers{}, fmt.Errorf("%s was written by a later release; upgrade, or move the file away", path)
	case err != nil:
		return Answers{}, fmt.Errorf("cannot read what you have trusted from %s: %w; remove that file", path, err)
	}
	return answers, nil
}

// Record keeps an answer for the content of some files.
func (s Store) Record(ctx context.Context, root string, files []*File, trusted bool) error {
	return s.change(ctx, root, func(given []answer) []answer {
		for _, f := range files {
			given = slices.DeleteFunc(given, func(old answer) bool { return old.Digest == f.digest })
			given = append(given, answer{text.Valid(f.Name()), f.digest, trusted})
		}
		return given[max(len(given)-maxAnswers, 0):]
	})
}

// Forget drops every answer for a project.
func (s Store) Forget(ctx context.Context, root string) error {
	return s.change(ctx, root, func([]answer) []answer { return nil })
}

// change rewrites a project's file, one process at a time.
func (s Store) change(ctx context.Context, root string, edit func([]answer) []answer) error {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	path, project := s.path(root)
	unlock, err := atomicfile.Lock(ctx, filepath.Join(string(s), ".lock"), func() {})
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, text.Cause(err))
	}
	defer unlock()

	old, err := s.Read(root)
	if err != nil {
		return err
	}
	data, err := json.Marshal(Answers{storeVersion, text.Valid(project), edit(old.Given)}, jsontext.WithIndent("  "))
	if err == nil {
		err = atomicfile.Save(path, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, text.Cause(err))
	}
	return nil
}
