package promptfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// ErrOtherFile is the error of a file that is plainly not of the kind sought, such as notes that are
// kept beside them. It is listed as left out, without a warning.
var ErrOtherFile = errors.New("it has no description in its front matter")

// An Entry is a file that has loaded.
type Entry[T any] struct {
	File
	Name, Description string
	Remarks           []string // on what in the file has no effect here
	Value             T
}

// A Catalog is the files of one kind that an agent has. Of two with one name, the first counts.
// It is safe for concurrent use.
type Catalog[T any] struct {
	Agent *core.Agent
	Kind  core.PromptKind
	// Project names folders to look for from the agent's directory up to the project's root. Own are searched last.
	Project, Own []string
	// Bundle is as for [Folder.Files].
	Bundle string
	// Load fills in an entry that has only its file. It is called concurrently.
	Load func(*Entry[T], *Document) error

	cached atomic.Pointer[contents[T]]
}

type contents[T any] struct {
	entries []Entry[T]
	leftOut []core.PromptFile
	read    time.Time
}

// Entries returns the files that have loaded, in the order of their names. The caller must not change them.
func (c *Catalog[T]) Entries() []Entry[T] { return c.current().entries }

// Find looks afresh for an entry, which may have been written in this very turn.
func (c *Catalog[T]) Find(name string) (Entry[T], bool) {
	c.cached.Store(nil)
	for _, entry := range c.Entries() {
		if entry.Name == name {
			return entry, true
		}
	}
	return Entry[T]{}, false
}

// Fold has the folders searched again for each turn, and after it.
func (c *Catalog[T]) Fold(ev event.Event) {
	switch ev.Data.(type) {
	case event.TurnStart, event.TurnEnd:
		c.cached.Store(nil)
	}
}

// PromptFiles makes the catalog a [core.PromptSource].
func (c *Catalog[T]) PromptFiles() (files []core.PromptFile) {
	now := c.current()
	for _, entry := range now.entries {
		files = append(files, core.PromptFile{
			Kind: c.Kind, Name: entry.Name, Path: entry.Path, Folder: entry.Folder.Path, Remarks: entry.Remarks,
		})
	}
	return append(files, now.leftOut...)
}

func (c *Catalog[T]) current() *contents[T] {
	const lifetime = 2 * time.Second // A menu asks at every key, and the user may save a file between turns.
	now := c.cached.Load()
	if now == nil || time.Since(now.read) > lifetime && !c.Agent.Busy() {
		now = c.discover()
		c.cached.Store(now)
	}
	return now
}

func (c *Catalog[T]) folders() (folders []Folder) {
	root := fspath.ProjectRoot(c.Agent.Dir())
	for dir := c.Agent.Dir(); ; dir = filepath.Dir(dir) {
		folders = append(folders, ProjectFolders(c.Agent, dir, c.Project...)...)
		if dir == root {
			break
		}
	}
	// The project may be the home.
	folders = slices.DeleteFunc(folders, func(f Folder) bool { return slices.Contains(c.Own, f.Path) })
	for _, path := range c.Own {
		folders = append(folders, Folder{Path: path, Own: true})
	}
	return folders
}

func (c *Catalog[T]) discover() *contents[T] {
	found := &contents[T]{read: time.Now()}
	taken := map[string]string{} // paths, by name
	for _, folder := range c.folders() {
		files := folder.Files(c.Agent, c.Bundle)
		entries, errs := ReadEach(files, c.load)
		for i, file := range files {
			entry, err := entries[i], errs[i]
			faulty := err != nil && !errors.Is(err, ErrOtherFile)
			switch first := taken[entry.Name]; {
			case err == nil && first == "":
				taken[entry.Name] = file.Path
				found.entries = append(found.entries, entry)
				continue
			case err == nil:
				err = fmt.Errorf("%s has the same name, and comes first", fspath.Relative(c.Agent.Dir(), first))
			case faulty:
				c.Agent.Warn(fmt.Sprintf("the %s %s is left out: %v", c.Kind, file.Path, err))
			}
			found.leftOut = append(found.leftOut, core.PromptFile{
				Kind: c.Kind, Path: file.Path, LeftOut: err.Error(), Faulty: faulty,
			})
		}
	}
	slices.SortFunc(found.entries, func(a, b Entry[T]) int { return cmp.Compare(a.Name, b.Name) })
	return found
}

func (c *Catalog[T]) load(file File) (Entry[T], error) {
	entry := Entry[T]{File: file}
	document, err := file.Open(c.Agent)
	if errors.Is(err, fs.ErrNotExist) {
		return entry, errors.New("it is a link to nothing")
	}
	if err != nil {
		return entry, err
	}
	err = c.Load(&entry, document)
	if err == nil && !ValidName(entry.Name) {
		err = fmt.Errorf("%q cannot be a name; use letters, digits and hyphens", text.Brief(entry.Name, 80))
	}
	return entry, cmp.Or(err, document.Err())
}

// Hyphenated returns a name with hyphens for its spaces.
func Hyphenated(name string) string { return strings.Join(strings.Fields(fspath.Plain(name)), "-") }

// ValidName reports whether a name can be typed after a slash, and shown anywhere.
func ValidName(name string) bool {
	const longest = 128
	return name != "" && len(name) <= longest && !strings.ContainsFunc(name, func(c rune) bool {
		return !unicode.In(c, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("-_.:+", c)
	})
}

// Listing returns a line for each entry, for the model. Descriptions are cut to
// longest characters, and further if there are so many that they would crowd the request.
func Listing[T any](entries []Entry[T], longest int) string {
	const budget, shortest = 16 << 10, 128
	for {
		var list strings.Builder
		for _, entry := range entries {
			description, cut := text.Characters(strings.Join(strings.Fields(entry.Description), " "), longest)
			if cut {
				description += "…"
			}
			fmt.Fprintf(&list, "- %s: %s\n", entry.Name, description)
		}
		if list.Len() <= budget || longest <= shortest {
			return list.String()
		}
		longest /= 2
	}
}
