package composer

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/mention"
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
		return indexed{j, mention.Index(ctx, dir)}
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
	j, index, query := &job{cancel}, c.files.index, c.menu.word[1:]
	c.files.matching, c.files.accept = j, false
	return func() tea.Msg {
		defer cancel()
		return matched{j, mention.Best(ctx, index, query)}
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
		m.choices = append(m.choices, choice{label: path, completion: mention.Of(path), exact: "@"+path == m.word})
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
