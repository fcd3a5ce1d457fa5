package composer

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/walk"
)

const (
	maxIndexed = 500_000
	maxMatches = 50
)

// files is the work behind the @ menu, all of it done in commands.
type files struct {
	index              []string // never altered, as commands read it; folders end in a slash
	indexing, matching *job
	accept             bool // the best match completes the word as soon as it is known
}

// A job identifies a running command, whose result is dropped if another has replaced it.
type job struct{ cancel context.CancelFunc }

type (
	indexed struct {
		job   *job
		paths []string
	}
	matched indexed
)

func (j *job) stop() {
	if j != nil {
		j.cancel()
	}
}

func (f *files) stop() {
	f.indexing.stop()
	f.matching.stop()
	*f = files{index: f.index}
}

func (f *files) waiting() bool { return f.indexing != nil || f.matching != nil }

func (c *Composer) indexFiles() tea.Cmd {
	ctx, cancel := context.WithCancel(context.Background())
	j, dir := &job{cancel}, c.options.Dir
	c.files.indexing = j
	return func() tea.Msg {
		defer cancel()
		var mu sync.Mutex
		var paths []string
		walk.Walker{Rules: walk.ProjectRules([]string{dir}), Visit: func(e walk.Entry) bool {
			if e.Verdict == walk.Ignored || e.VersionControl() {
				return false
			}
			if e.IsDir() {
				e.Relative += "/"
			}
			mu.Lock()
			defer mu.Unlock()
			paths = append(paths, e.Relative)
			if len(paths) >= maxIndexed {
				cancel()
			}
			return true
		}}.Walk(ctx, dir)
		return indexed{j, paths}
	}
}

func (c *Composer) setIndex(msg indexed) tea.Cmd {
	if msg.job != c.files.indexing {
		return nil
	}
	accept := c.files.accept
	c.files.index, c.files.indexing = msg.paths, nil
	cmd := c.matchFiles()
	c.files.accept = accept
	return cmd
}

func (c *Composer) matchFiles() tea.Cmd {
	c.files.matching.stop()
	ctx, cancel := context.WithCancel(context.Background())
	j, index, query := &job{cancel}, c.files.index, strings.Trim(c.menu.word[1:], `"`)
	c.files.matching, c.files.accept = j, false
	return func() tea.Msg {
		defer cancel()
		return matched{j, bestPaths(ctx, index, query)}
	}
}

func (c *Composer) setMatches(msg matched) tea.Cmd {
	if msg.job != c.files.matching {
		return nil
	}
	c.files.matching = nil
	m, chosen := &c.menu, ""
	if m.selected > 0 {
		chosen = m.choices[m.selected].label
	}
	m.choices, m.selected = nil, max(slices.Index(msg.paths, chosen), 0)
	for _, path := range msg.paths {
		m.choices = append(m.choices, choice{label: path, completion: mention(path), exact: "@"+path == m.word})
	}
	if !c.files.accept || c.files.indexing != nil {
		return nil
	}
	c.files.accept = false
	if len(m.choices) > 0 {
		c.complete(m.choices[m.selected].completion)
	}
	return c.refresh()
}

// mention is how a path is written in a draft. A folder's stays open, to go on into it.
func mention(path string) string {
	switch quoted := strconv.Quote(path); {
	case quoted != `"`+path+`"` || strings.ContainsFunc(path, unicode.IsSpace):
		return "@" + quoted + " "
	case strings.HasSuffix(path, "/"):
		return "@" + path
	}
	return "@" + path + " "
}
