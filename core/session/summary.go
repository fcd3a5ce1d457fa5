package session

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/base/git"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

const (
	summaryName    = "deepseek-summary.json"
	summaryVersion = 1
)

// An Outline is what tells a session from others in a list.
type Outline struct {
	Title     string   `json:"title"`
	Branch    string   `json:"branch,omitzero"` // of Git, when the session was last used
	Prompts   []string `json:"prompts"`         // the start of each
	LastReply string   `json:"lastReply"`       // the start of it
}

// A summary lies beside a log. It spares a listing the reading of the log, and
// tells what a damaged log once held.
type summary struct {
	Version int    `json:"version"`
	Header  Header `json:"header"`
	Size    int64  `json:"size"`   // of the log that it describes, with any that this continues
	Events  int    `json:"events"` // in that log
	Outline
}

func (s *summary) add(ev event.Event) {
	const kept = 500
	s.Events = max(s.Events, ev.Seq+1)
	switch d := ev.Data.(type) {
	case event.Title:
		s.Title = d.Title
	case event.UserMessage:
		if d.Source.Kind == event.FromUser {
			s.Prompts = append(s.Prompts, text.Brief(d.Content.Text(), kept))
		}
	case event.AssistantMessage:
		s.LastReply = cmp.Or(text.Brief(d.Message.Content.Text(), kept), s.LastReply)
	case event.GoalChange:
		if d.Goal != nil {
			s.Title = cmp.Or(s.Title, text.Brief(d.Goal.Objective, kept))
		}
	}
}

func summaryPath(log string) string { return filepath.Join(filepath.Dir(log), summaryName) }

// readSummary returns the zero summary with any error.
func readSummary(log string) (s summary, err error) {
	data, err := os.ReadFile(summaryPath(log))
	if err == nil {
		err = json.Unmarshal(data, &s, event.Lenient())
	}
	if err != nil || s.Version != summaryVersion {
		return summary{}, cmp.Or(err, errors.ErrUnsupported)
	}
	return s, nil
}

// store neither syncs nor fails, as readers do without a summary that is missing or torn.
func (s summary) store(log string) {
	s.Version = summaryVersion
	_ = os.WriteFile(summaryPath(log), must(json.Marshal(s, event.Lenient())), 0o600)
}

// summarise needs l.mu, and a log that is all on disk.
func (l *Log) summarise() {
	l.summary.Header, l.summary.Size, l.summary.Branch = l.Header, l.size+l.Header.Source.Size, git.Branch(l.Header.Cwd)
	l.summary.store(l.Path)
}

// Outline reads the log only if it has changed since it was last summed up.
func (s *Stored) Outline() Outline {
	saved, err := readSummary(s.Path)
	if err == nil && saved.Size == s.size {
		return saved.Outline
	}
	// One that cannot be read may be half written, or a later release's.
	replaceable := err == nil || errors.Is(err, fs.ErrNotExist)
	fresh := summary{Outline: Outline{Branch: saved.Branch}}
	fresh.Header, err = s.Events(func(ev event.Event) bool {
		fresh.add(ev)
		return true
	})
	if fresh.Size = s.size; replaceable && err == nil && s.Damage == "" {
		fresh.store(s.Path)
	}
	return fresh.Outline
}

// headerOf returns a log's header, or its summary's copy, or the zero Header.
func headerOf(log string) Header {
	header, err := readHeader(log)
	if header.ID == "" || err != nil {
		saved, _ := readSummary(log)
		return saved.Header
	}
	return header
}
