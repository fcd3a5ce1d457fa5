// Package instructions tells an agent what AGENTS.md, CLAUDE.md, rules and their imports say,
// and keeps it told as they change and as it works in deeper directories.
package instructions

import (
	"cmp"
	"context"
	"fmt"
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

// One of these, with a file's path, names its note.
const (
	notePrefix   = "instructions:"
	importPrefix = "import:"
)

// A loader is one agent's instructions.
type loader struct {
	Config
	agent *core.Agent
	root  string

	mu      sync.Mutex
	dirs    map[string]bool // in which it has worked, with all above them
	touched map[string]bool // the paths that it has read or changed
	told    map[string]bool // the names of notes
	stale   bool
	notes   []core.Note
	files   []core.PromptFile
}

// Feature returns the instructions as a feature.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		l := &loader{
			Config: config, agent: a, root: fspath.ProjectRoot(a.Dir()),
			dirs: map[string]bool{}, touched: map[string]bool{}, told: map[string]bool{},
		}
		l.enter(a.Dir())
		return core.Parts{Handle: l, Notes: l.current, Call: l.watch, Fold: l.fold}
	}
}

// PromptFiles makes the loader a [core.PromptSource].
func (l *loader) PromptFiles() []core.PromptFile {
	l.current()
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.files
}

func (l *loader) enter(dir string) {
	l.stale = true
	for ; fspath.Within(dir, l.root) && !l.dirs[dir]; dir = filepath.Dir(dir) {
		l.dirs[dir] = true
	}
}

func (l *loader) fold(ev event.Event) {
	switch d := ev.Data.(type) {
	case event.TurnStart:
		l.mu.Lock()
		defer l.mu.Unlock()
		l.stale = true
	case event.UserMessage:
		l.mu.Lock()
		defer l.mu.Unlock()
		name := d.Source.Plugin
		if path, ok := strings.CutPrefix(name, notePrefix); ok {
			l.told[name] = true
			l.enter(filepath.Dir(path))
		} else if strings.HasPrefix(name, importPrefix) {
			l.told[name] = true
		}
	}
}

func (l *loader) watch(next tool.Runner) tool.Runner {
	return func(ctx context.Context, call *tool.Call) (tool.Result, error) {
		result, err := next(ctx, call)
		if err == nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			for _, path := range call.View.Paths {
				l.touched[path] = true
				l.enter(filepath.Dir(path))
			}
		}
		return result, err
	}
}

func (l *loader) current() []core.Note {
	l.mu.Lock()
	if !l.stale {
		defer l.mu.Unlock()
		return l.notes
	}
	l.stale = false
	dirs := slices.Collect(maps.Keys(l.dirs))
	r := reading{
		Config: l.Config, agent: l.agent, seen: map[string]bool{},
		touched: slices.Collect(maps.Keys(l.touched)), told: maps.Clone(l.told),
	}
	l.mu.Unlock()

	slices.SortFunc(dirs, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	r.readOwn()
	for _, dir := range dirs {
		r.readDirectory(dir)
	}
	r.fitBudget()
	var notes []core.Note
	var files []core.PromptFile
	for _, f := range r.files {
		files = append(files, f.PromptFile)
		if f.content != "" {
			notes = append(notes, f.note())
			delete(r.told, f.noteName)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.told)) {
		_, path, _ := strings.Cut(name, ":")
		said := core.Reminder("The instructions from " + path + " no longer apply.")
		notes = append(notes, core.Note{Name: name, Text: said, Retraction: true})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.notes, l.files = notes, files
	return notes
}

func (f file) note() core.Note {
	source := strings.Join(append([]string{f.Path}, f.Remarks...), ", ")
	const lead = "Follow them for the files that they cover. Deeper ones, and the user's own words, come first."
	said := "Instructions from: " + source + "\n" + lead + "\n\n" + f.content
	return core.Note{Name: f.noteName, Text: core.Reminder(said)}
}

// fitBudget keeps the most specific files, which come last. An import gets only what the others leave.
func (r *reading) fitBudget() {
	_, model := r.agent.Model()
	budget := min(r.MaxBytes, model.ContextWindow) // A byte for each token is about a quarter of the window.
	room := budget
	for _, prefix := range []string{notePrefix, importPrefix} {
		for _, f := range slices.Backward(r.files) {
			if !strings.HasPrefix(f.noteName, prefix) {
				continue
			}
			if len(f.content) > room {
				r.shorten(f, budget, room)
			}
			room = max(room-len(f.content), 0)
		}
	}
}

// shorten cuts a file that has the whole budget to itself, and leaves out any other.
func (r *reading) shorten(f *file, budget, room int) {
	const advice = "the instructions in %s do not all fit in the budget of %s, " +
		"which maxBytes and the model's window set; shorten them"
	r.agent.Warn(fmt.Sprintf(advice, f.Path, text.Size(budget)))
	if room == budget {
		f.content = text.Head(f.content, room) + "\n[The rest is left out; read the file for it.]"
		f.Remarks = append(f.Remarks, "cut short")
		return
	}
	f.content = ""
	f.LeftOut = "it does not fit in the budget of " + text.Size(budget)
	f.Faulty = true
}
