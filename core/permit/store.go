package permit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

const (
	storeVersion = 1
	maxStoreSize = 1 << 20
)

// A store is the file that holds what the user has saved for one project.
type store struct{ path, project string }

func storeIn(dir, project string) store {
	sum := sha256.Sum256([]byte(project))
	return store{filepath.Join(dir, fmt.Sprintf("%x.json", sum[:12])), project}
}

// saved is the content of a [store].
type saved struct {
	Version int      `json:"version"`
	Project string   `json:"project"` // for whoever opens the file
	Allow   []string `json:"allow,omitempty"`
	Ask     []string `json:"ask,omitempty"`
	Deny    []string `json:"deny,omitempty"`
	Hosts   []string `json:"hosts,omitempty"`
}

func (s *saved) list(effect rule.Effect) *[]string {
	return map[rule.Effect]*[]string{rule.Allow: &s.Allow, rule.Ask: &s.Ask, rule.Deny: &s.Deny}[effect]
}

// A stamp is how the file looks from outside, which is cheaper to learn than what it holds.
type stamp struct {
	info fs.FileInfo // nil if there is no file
	// settled is set if any later change will show. One within the same tick of the file system's clock may not.
	settled bool
}

func (s store) stamp() stamp {
	const coarsestTick = 2 * time.Second
	info, err := os.Stat(s.path)
	if err != nil {
		return stamp{settled: errors.Is(err, fs.ErrNotExist)}
	}
	return stamp{info, time.Since(info.ModTime()) > coarsestTick}
}

// vouchesFor reports whether the file is surely as it was at an earlier stamp.
func (s stamp) vouchesFor(then stamp) bool {
	switch {
	case !s.settled || !then.settled:
		return false
	case s.info == nil || then.info == nil:
		return s.info == then.info
	}
	return os.SameFile(s.info, then.info) && s.info.Size() == then.info.Size() &&
		s.info.ModTime().Equal(then.info.ModTime()) && s.info.Mode() == then.info.Mode()
}

// read returns the file's text, which is empty if there is none.
func (s store) read() (string, error) {
	if s.path == "" {
		return "", nil
	}
	source, err := text.ReadRegular(s.path, maxStoreSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return "", fmt.Errorf("cannot read %s, which holds this project's permissions: %w", s.path, text.Cause(err))
	}
	return source, nil
}

func (s store) decode(source string) (content saved, err error) {
	if strings.TrimSpace(source) == "" {
		return content, nil
	}
	err = json.Unmarshal([]byte(source), &content, json.RejectUnknownMembers(true))
	var versioned struct {
		Version int `json:"version"`
	}
	if json.Unmarshal([]byte(source), &versioned) == nil && versioned.Version > storeVersion {
		return content, fmt.Errorf("%s was written by a later release; upgrade, or move the file away", s.path)
	}
	if err != nil {
		return content, fmt.Errorf("%s: %w", s.path, text.Locate(source, err))
	}
	return content, nil
}

// parse returns the rules and hosts in the file's text.
func (s store) parse(source string) (rules []*rule.Rule, hosts []proxy.Host, err error) {
	content, err := s.decode(source)
	if err != nil {
		return nil, nil, err
	}
	for _, effect := range rule.Effects() {
		for i, written := range *content.list(effect) {
			r, err := rule.Parse(effect, written, s.origin())
			if err != nil {
				return nil, nil, fmt.Errorf("%s:%d: %w", s.path, lineOf(source, string(effect), i), err)
			}
			rules = append(rules, r)
		}
	}
	for i, written := range content.Hosts {
		host, err := proxy.Parse(written)
		if err != nil {
			return nil, nil, fmt.Errorf("%s:%d: %w", s.path, lineOf(source, "hosts", i), err)
		}
		hosts = append(hosts, host)
	}
	return rules, hosts, nil
}

func (s store) origin() rule.Origin { return rule.Origin{File: s.path, Project: s.project} }

// lineOf returns the line of an item in one of the lists.
func lineOf(source, list string, index int) int {
	pointer := jsontext.Pointer(fmt.Sprintf("/%s/%d", list, index))
	decoder := jsontext.NewDecoder(strings.NewReader(source))
	for decoder.StackPointer() != pointer {
		if _, err := decoder.ReadToken(); err != nil {
			break
		}
	}
	return 1 + strings.Count(source[:decoder.InputOffset()], "\n")
}

// change rewrites the file, one process at a time.
func (s store) change(ctx context.Context, edit func(*saved) error) error {
	if s.path == "" {
		return errors.New("this profile keeps no permissions")
	}
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	unlock, err := atomicfile.Lock(ctx, filepath.Join(filepath.Dir(s.path), ".lock"), func() {})
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", s.path, text.Cause(err))
	}
	defer unlock()

	source, err := s.read()
	if err != nil {
		return err
	}
	if _, _, err := s.parse(source); err != nil { // The user's mistake is for the user to mend, by its line.
		return err
	}
	content, _ := s.decode(source) // It has just been parsed.
	if err := edit(&content); err != nil {
		return err
	}
	content.Version, content.Project = storeVersion, text.Valid(s.project)
	data, err := json.Marshal(content, jsontext.WithIndent("  "))
	if err == nil && len(data) >= maxStoreSize {
		err = fmt.Errorf("it would be larger than %s; remove some rules", text.Size(maxStoreSize))
	}
	if err == nil {
		err = atomicfile.Save(s.path, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", s.path, text.Cause(err))
	}
	return nil
}

// include adds an item to a list that lacks it.
func include[T comparable](list *[]T, item T) {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}
