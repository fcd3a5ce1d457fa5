// Package instructions tells an agent what AGENTS.md and CLAUDE.md files say,
// and keeps it told as they change and as it works in deeper directories.
package instructions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// Config says where instructions are, and how much of them to send.
type Config struct {
	Global              string   // the user's own file
	Names               []string // looked for in each directory
	MaxBytes, FileBytes int      // in all, and before a file is skipped
}

// notePrefix, with a file's path, names its note.
const notePrefix = "instructions:"

// A Loader is one agent's instructions.
type Loader struct {
	Config
	agent *core.Agent
	root  string

	mu    sync.Mutex
	dirs  map[string]bool // in which it has worked, with all above them
	told  map[string]bool // paths
	stale bool
	notes []core.Note
}

// Feature returns the instructions as a feature, whose handle is a [*Loader].
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		l := &Loader{Config: config, agent: a, root: fspath.ProjectRoot(a.Dir()), dirs: map[string]bool{}, told: map[string]bool{}, stale: true}
		l.enter(a.Dir())
		return core.Parts{Handle: l, Notes: l.current, Call: l.watch, Fold: l.fold}
	}
}

// Loaded lists the files that the model has been given.
func (l *Loader) Loaded() []string {
	var paths []string
	for _, note := range l.current() {
		if !note.Retraction {
			paths = append(paths, strings.TrimPrefix(note.Name, notePrefix))
		}
	}
	return paths
}

func (l *Loader) enter(dir string) {
	for l.stale = true; fspath.Within(dir, l.root) && !l.dirs[dir]; dir = filepath.Dir(dir) {
		l.dirs[dir] = true
	}
}

func (l *Loader) fold(ev event.Event) {
	switch d := ev.Data.(type) {
	case event.TurnStart:
		l.mu.Lock()
		defer l.mu.Unlock()
		l.stale = true
	case event.UserMessage:
		if path, ok := strings.CutPrefix(d.Source.Plugin, notePrefix); ok {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.told[path] = true
			l.enter(filepath.Dir(path))
		}
	}
}

func (l *Loader) watch(next tool.Runner) tool.Runner {
	return func(ctx context.Context, call *tool.Call) (tool.Result, error) {
		result, err := next(ctx, call)
		if err == nil {
			for _, path := range call.View.Paths {
				l.mu.Lock()
				l.enter(filepath.Dir(path))
				l.mu.Unlock()
			}
		}
		return result, err
	}
}

func (l *Loader) current() []core.Note {
	l.mu.Lock()
	stale, notes := l.stale, l.notes
	dirs, told := slices.Collect(maps.Keys(l.dirs)), maps.Clone(l.told)
	l.stale = false
	l.mu.Unlock()
	if !stale {
		return notes
	}

	slices.SortFunc(dirs, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	files := l.read(nil, l.Global)
	for _, dir := range dirs {
		var siblings []file
		for _, name := range l.Names {
			siblings = l.read(siblings, filepath.Join(dir, name))
		}
		files = append(files, siblings...)
	}
	for _, f := range files {
		delete(told, f.path)
	}
	notes = l.withinBudget(files)
	for _, path := range slices.Sorted(maps.Keys(told)) {
		notes = append(notes, core.Note{Name: notePrefix + path, Text: core.Reminder("The instructions from " + path + " no longer apply."), Retraction: true})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.notes = notes
	return notes
}

type file struct{ path, content string }

// read adds a file to those beside it, unless it is absent or says the same as one.
func (l *Loader) read(siblings []file, path string) []file {
	var content string
	var err error
	if path == l.Global {
		content, err = text.ReadRegular(path, l.FileBytes)
	} else {
		content, err = l.agent.ReadProjectFile(path, l.FileBytes)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.agent.Warn(fmt.Sprintf("the instructions in %s are left out: %v", path, err))
	} else if err := text.Intact(content); err != nil {
		l.agent.Warn(fmt.Sprintf("the model cannot read all of the instructions in %s, as %v", path, err))
	}
	content = strings.TrimSpace(content)
	if err != nil || content == "" || slices.ContainsFunc(siblings, func(f file) bool { return f.content == content }) {
		return siblings
	}
	return append(siblings, file{path, content})
}

// withinBudget keeps the most specific files, which come last.
func (l *Loader) withinBudget(files []file) (notes []core.Note) {
	_, model := l.agent.Model()
	budget := min(l.MaxBytes, model.ContextWindow) // A byte for each token is about a quarter of the window.
	room := budget
	for _, f := range slices.Backward(files) {
		if len(f.content) > room {
			l.agent.Warn(fmt.Sprintf("the instructions in %s do not all fit in the budget of %s, which maxBytes and the model's window set; shorten them", f.path, text.Size(budget)))
			if len(notes) > 0 {
				continue
			}
			f.content = text.Head(f.content, room) + "\n[The rest is left out; read the file for it.]"
		}
		room = max(room-len(f.content), 0)
		said := "Instructions from: " + f.path + "\nFollow them for the files that they cover. Deeper ones, and the user's own words, come first.\n\n" + f.content
		notes = append(notes, core.Note{Name: notePrefix + f.path, Text: core.Reminder(said)})
	}
	slices.Reverse(notes)
	return notes
}
