package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/files/patch"
)

type patchParams struct {
	Input string `json:"input"`
	tool.Escalation
}

func (p patchParams) View(dir string) tool.View {
	sections, _ := patch.Parse(p.Input) // Show as much as there is.
	whole := tool.View{Kind: tool.KindEdit, Verb: "Edit"}
	var subjects []string
	listed := map[string]bool{}
	name := func(path string) string {
		one := view(tool.KindEdit, "", dir, path)
		if !listed[one.Paths[0]] {
			listed[one.Paths[0]] = true
			whole.Paths = append(whole.Paths, one.Paths[0])
			subjects = append(subjects, one.Subject)
		}
		return one.Paths[0]
	}
	for _, section := range sections {
		path := name(section.Path)
		if section.MoveTo != "" {
			path = name(section.MoveTo)
		}
		if section.Action == patch.Add {
			whole.Diffs = append(whole.Diffs, event.Diff{Path: path, Line: 1, NewText: section.Content})
		}
		for _, hunk := range section.Hunks {
			whole.Diffs = append(whole.Diffs, event.Diff{Path: path, OldText: hunk.Old, NewText: hunk.New})
		}
	}
	whole.Subject = strings.Join(subjects, ", ")
	return whole
}

func requestPatch(call *tool.Call, p patchParams) (request, error) {
	sections, err := patch.Parse(p.Input)
	if err != nil {
		return request{}, tool.Invalid("%v", err)
	}
	// Each section has two paths: the file's, and the one that it ends up at.
	var paths []string
	for _, section := range sections {
		paths = append(paths, section.Path, cmp.Or(section.MoveTo, section.Path))
	}
	return request{
		verb: "patch", paths: paths, escalation: &p.Escalation,
		plan: func(changes []*change) (string, error) { return planPatch(call.Dir, sections, changes) },
	}, nil
}

// planPatch goes on past a section that fails, so that the model learns of every fault at once.
func planPatch(dir string, sections []patch.File, changes []*change) (string, error) {
	const mostFaults = 5
	said := []string{"Success. Updated the following files:"}
	var notes []string
	var faults []error
	for i, section := range sections {
		source, destination := changes[2*i], changes[2*i+1]
		note, err := source.patch(section, destination)
		if err != nil {
			if faults = append(faults, err); len(faults) == mostFaults {
				break
			}
		}
		notes = append(notes, note)
		letter := map[patch.Action]string{patch.Add: "A ", patch.Update: "M ", patch.Delete: "D "}[section.Action]
		line := letter + fspath.Relative(dir, destination.path)
		if destination != source {
			line += ", moved from " + fspath.Relative(dir, source.path)
		}
		said = append(said, line)
	}
	if faults != nil {
		return "", fmt.Errorf("%w\nNo file was changed; send the whole patch again", errors.Join(faults...))
	}
	return strings.Join(slices.Compact(said), "\n") + strings.Join(notes, ""), nil
}

// patch carries out one section in memory.
func (c *change) patch(section patch.File, destination *change) (note string, err error) {
	switch {
	case section.Action == patch.Add:
		return "", c.overwrite(section.Content)
	case section.Action == patch.Delete:
		return "", c.remove()
	case len(section.Hunks) == 0 && destination == c:
		return "", tool.Invalid("the section for %s has no lines to change", section.Path)
	case len(section.Hunks) > 0:
		note, err = c.applyHunks(section.Hunks, destination != c)
	}
	if err == nil && destination != c {
		err = c.moveTo(destination)
	}
	return note, err
}

func (c *change) applyHunks(hunks []patch.Hunk, moves bool) (note string, err error) {
	if err := c.needText(); err != nil {
		return "", err
	}
	// Hunks are whole lines, so a last line that has no ending borrows one.
	borrowed := ""
	if content := c.after.content; content != "" && !strings.HasSuffix(content, "\n") {
		_, borrowed = endOfLine(content, len(content))
	}
	c.after.content += borrowed
	defer func() { c.after.content = strings.TrimSuffix(c.after.content, borrowed) }()

	plain := plainText{withEnding(c.after.content, "\n"), c.path}
	places, misses := patch.Place(plain.content, hunks)
	if misses != nil {
		return "", plain.missed(hunks, misses)
	}
	switch err = c.editAt(plain.content, places); {
	case errors.Is(err, errOverlap):
		err = fsError("FS_AMBIGUOUS_EDIT", "two hunks change the same lines of %q; join them into one", c.path)
	case errors.Is(err, errUnchanged) && moves:
		err = nil
	case errors.Is(err, errUnchanged):
		err = plain.unchanged(places[0])
	}
	return plain.slips("A hunk for "+c.name(), places), err
}

func (t plainText) missed(hunks []patch.Hunk, misses []patch.Miss) error {
	const most = 3
	var faults []error
	for _, miss := range misses[:min(len(misses), most)] {
		hunk, subject := hunks[miss.Index], fmt.Sprint("hunk ", miss.Index+1)
		switch {
		case miss.Anchor != "":
			faults = append(faults, t.notFound(fmt.Sprintf("the line %q after @@ in %s", miss.Anchor, subject), miss.Anchor, ""))
		case miss.Places != nil:
			remedy := "add context, or name a line above it after @@"
			faults = append(faults, t.ambiguous(subject, miss.Places, remedy))
		case hunk.AtEnd:
			faults = append(faults, t.notFound(subject+", which is to end the file,", hunk.Old, ""))
		case hunk.Anchors != nil:
			faults = append(faults, t.notFound(subject+", which is to be under its @@ line,", hunk.Old, hunk.New))
		default:
			faults = append(faults, t.notFound(subject, hunk.Old, hunk.New))
		}
	}
	if rest := len(misses) - most; rest > 0 {
		faults = append(faults, fmt.Errorf("%d more of that file's hunks have no one place", rest))
	}
	return errors.Join(faults...)
}

// remove deletes the file in memory. That needs no read, but is refused if the file has changed since one.
func (c *change) remove() error {
	if err := c.needRemovable(); err != nil {
		return err
	}
	if c.sight == outdated {
		return c.stale()
	}
	if !c.after.binary {
		c.diffs = append(c.diffs, diffs(c.path, c.after.content, lineEdits(c.after.content, ""))...)
	}
	c.after = state{}
	return nil
}

func (c *change) moveTo(destination *change) error {
	if err := c.needRemovable(); err != nil {
		return err
	}
	if destination.after.exists {
		return fsError("FS_ALREADY_EXISTS", "cannot move %q to %q, which exists; delete that first, in the same patch",
			c.path, destination.path)
	}
	destination.after, destination.sight = c.after, c.sight
	for _, diff := range c.diffs {
		diff.Path = destination.path
		destination.diffs = append(destination.diffs, diff)
	}
	c.after, c.diffs = state{}, nil
	c.sight = current // Its content is safe, so its name may be used again.
	return nil
}

// needRemovable refuses a link, since a change is to the file that it leads to.
func (c *change) needRemovable() error {
	if c.linked {
		return fsError("FS_NOT_REGULAR_FILE", "cannot delete or move %q, as it is named through a symbolic link; "+
			"use a command", c.path)
	}
	return c.needFile()
}
