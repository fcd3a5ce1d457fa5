// Package session owns the log: it stores, locks, repairs and lists sessions
// in format 0, converts Harness's later formats, and folds their events into
// the state that an agent works from.
package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/base/crash"
)

// The versions of the logs that this package writes, and of the newest that it reads.
const (
	Format       = 0
	NewestFormat = 4
)

// Errors that opening a session can wrap.
var (
	ErrNotFound = errors.New("no such session")
	ErrInUse    = errors.New("open in another process")
)

// A Header is the first line of a log.
type Header struct {
	Type      string `json:"type"`
	Version   int    `json:"version"`
	ID        string `json:"id"`
	CreatedAt int64  `json:"createdAt"` // epoch milliseconds
	Cwd       string `json:"cwd,omitzero"`
	Parent    string `json:"parentSession,omitzero"`
	Seeded    int    `json:"seedLength,omitzero"` // events inherited from the parent
	Origin    string `json:"origin,omitzero"`     // "subagent", or empty
	Depth     int    `json:"delegationDepth"`

	Source Source `json:"continues,omitzero"` // only in a continuation
}

// NewHeader describes a new top-level session in the directory cwd.
func NewHeader(cwd string) Header {
	return Header{Type: "session", Version: Format, ID: "session-" + uuid.NewString(), CreatedAt: time.Now().UnixMilli(), Cwd: cwd}
}

// TopLevel reports whether a person or program began the session, not another agent.
func (h Header) TopLevel() bool { return h.Origin == "" && h.Depth == 0 }

// A Store is a directory of sessions. Many processes may share one.
type Store struct {
	Root  string
	Plain bool // write new logs without compression
	// Unpacked writes every delta as an event of its own.
	Unpacked bool
}

// Create returns the log of a new session, which stays in memory until
// [Log.Keep]. That of a nil Store always does.
func (s *Store) Create(header Header) *Log {
	if s == nil {
		return new(Store).newLog("", header)
	}
	name := zstdName
	if s.Plain {
		name = plainName
	}
	return s.newLog(filepath.Join(s.Root, projectName(header.Cwd), escape(header.ID), name), header)
}

// find returns the path of a session's log.
func (s *Store) find(id string) (string, error) {
	projects, err := s.projects()
	if err != nil {
		return "", err
	}
	dirs := make([]string, len(projects))
	for i, project := range projects {
		dirs[i] = filepath.Join(s.Root, project, escape(id))
	}
	return s.logAmong(dirs)
}

// logAmong returns the path of the log in the first of some folders that has one.
func (s *Store) logAmong(dirs []string) (string, error) {
	for _, dir := range dirs {
		switch name, format := newestLog(dir); {
		case format > NewestFormat:
			return "", laterFormat(format)
		case name != "":
			return filepath.Join(dir, name), nil
		}
	}
	return "", fmt.Errorf("%w in %s", ErrNotFound, s.Root)
}

// readFolder lists a folder of the store. Nothing, or a stray file, in its place holds no
// sessions. A link that leads nowhere is an error, as its disk may only be unplugged.
func readFolder(path string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(path)
	if err == nil {
		return entries, nil
	}
	if errors.Is(err, fs.ErrNotExist) { // Another session may have made it since, so a second look proves nothing.
		if target, notLink := os.Readlink(path); notLink == nil {
			return nil, fmt.Errorf("%s is a link to %s, which is missing; bring that back, or remove the link",
				path, target)
		}
		return nil, nil
	}
	if info, statErr := os.Stat(path); statErr == nil && !info.IsDir() {
		return nil, nil
	}
	return nil, err
}

func (s *Store) projects() ([]string, error) {
	entries, err := readFolder(s.Root)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, nil
}

// folders returns those of the sessions that may have begun in cwd, or of all if cwd
// is empty. It fails if any project's cannot be listed, but returns the others'.
func (s *Store) folders(cwd string) (dirs []string, err error) {
	projects := []string{projectName(cwd)}
	if cwd == "" {
		if projects, err = s.projects(); err != nil {
			return nil, err
		}
	}
	for _, project := range projects {
		entries, failure := readFolder(filepath.Join(s.Root, project))
		if failure != nil {
			err = failure
		}
		for _, entry := range entries {
			dirs = append(dirs, filepath.Join(s.Root, project, entry.Name()))
		}
	}
	return dirs, err
}

// List returns the sessions begun in cwd, or all if cwd is empty, newest
// first. It reads headers only, and skips a log whose header is lost.
// Sessions in a format after [NewestFormat] are included; their Version says so.
func (s *Store) List(cwd string) ([]Header, error) {
	dirs, err := s.folders(cwd)
	if err != nil && len(dirs) == 0 {
		return nil, err
	}
	headers := make([]Header, len(dirs))
	var readers sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		readers.Go(func() {
			defer crash.Guard()
			for i := first; i < len(dirs); i += workers {
				if name, _ := newestLog(dirs[i]); name != "" {
					headers[i] = headerOf(filepath.Join(dirs[i], name))
				}
			}
		})
	}
	readers.Wait()
	headers = slices.DeleteFunc(headers, func(h Header) bool { return h.ID == "" || cwd != "" && h.Cwd != string([]rune(cwd)) }) // JSON holds only UTF-8.
	slices.SortFunc(headers, NewestFirst)
	return headers, nil
}
