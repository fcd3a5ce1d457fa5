package session

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/event"
)

// Harness writes formats 1 to 4, and we never change such a log. To resume one, we convert it to a
// continuation: a log in format 0 in the same folder, under a name that Harness ignores. So the session
// keeps its id, its lock and its one place in a list. Whatever Harness later adds to its own log is
// added to the continuation when that is next read.
const continuedPrefix = "deepseek-"

// A Source says how much of Harness's log a continuation holds.
type Source struct {
	Format int   `json:"format"`
	Size   int64 `json:"size"`
	Events int   `json:"events"`
	Turns  int   `json:"turns"`
	// Converted counts the continuation's events when it was made, and is 0 once it has been added to from
	// both sides. One that has only these can be made anew.
	Converted int `json:"converted"`
}

func isContinuation(path string) bool { return strings.HasPrefix(filepath.Base(path), continuedPrefix) }

// A foreignLog is the newest that Harness has written in a folder, in a format after ours.
type foreignLog struct {
	path   string
	format int
	info   os.FileInfo
}

// foreignLogBeside returns the one that is at path, or that the log at path continues.
func foreignLogBeside(path string) (_ foreignLog, found bool) {
	if name := filepath.Base(path); name == plainName || name == zstdName {
		return foreignLog{}, false
	}
	dir := filepath.Dir(path)
	name, format, _ := logsIn(dir)
	info, err := os.Stat(filepath.Join(dir, name))
	return foreignLog{filepath.Join(dir, name), format, info}, err == nil && format > Format
}

// An update is a continuation as it stands with all that Harness has written.
type update struct {
	lines  []byte // nil if the log needs no update
	facts  []fact // to add to the session's
	notice string // for the user who resumes it
	loss   string // likewise, and for one who only reads it

	damaged []byte // the continuation that it replaces, if any of that is lost
}

// updateFor returns the update of the log at path, which may be ours or Harness's. It changes nothing.
func updateFor(path string) (update, error) {
	foreign, found := foreignLogBeside(path)
	if !found {
		return update{}, nil
	}
	if !isContinuation(path) {
		return newConverter().convert(foreign)
	}
	if held := headerOf(path).Source; held.Format == foreign.format && held.Size == foreign.info.Size() {
		return update{}, nil
	}

	c := newConverter()
	own, err := examine(path, func(ev event.Event) bool {
		c.follow(ev)
		return true
	})
	if err != nil {
		return update{}, err
	}
	if own.loss == "" && c.state.NextSeq == own.header.Source.Converted {
		c = newConverter()
	} else {
		c.appendTo(own.header, afterHeader(own.lines(path)))
	}
	u, err := c.convert(foreign)
	switch {
	case err != nil: // What is ours still opens.
		u.loss = "what Harness has added to this session is left out, as " + err.Error()
	case own.loss != "":
		u.loss, u.damaged = own.loss, own.data
	}
	return u, nil
}

// adopt makes or updates a continuation, if the session needs one, and returns what to tell the user.
// It needs the session's lock, and comes before the log's file is opened.
func (l *Log) adopt() (notices []string, err error) {
	u, err := updateFor(l.Path)
	if err != nil || u.lines == nil {
		return []string{u.loss}, err
	}
	if u.damaged != nil {
		aside := asidePath(l.Path)
		u.loss += keptAs + aside
		l.fail(atomicfile.Ensure(aside, u.damaged))
	}
	if !isContinuation(l.Path) {
		name := plainName
		if compressed(l.Path) {
			name = zstdName
		}
		l.Path = filepath.Join(filepath.Dir(l.Path), continuedPrefix+name)
	}
	if l.facts = append(l.facts, u.facts...); l.err == nil {
		l.fail(l.saveFacts())
	}
	if l.err == nil {
		_, err = save(l.Path, u.lines)
		l.fail(err)
	}
	return []string{u.loss, u.notice}, l.err
}

func laterFormat(version int) error {
	return fmt.Errorf("it is in format %d, and this release reads formats up to %d; "+
		"upgrade, or open it with the program that wrote it", version, NewestFormat)
}
