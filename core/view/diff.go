package view

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/deepseek/deepseek/core/event"
)

// A FileDiff is what has changed in one file.
type FileDiff struct {
	event.Change
	From           string // its earlier path, if it has moved
	Added, Removed int    // lines
	// Hunks is empty if the file's lines cannot be compared, or have not changed.
	Hunks []Hunk
	// Opaque is set if they cannot be compared: it is binary, too large or unreadable.
	Opaque bool
}

// A Hunk is neighbouring lines of a file, of which some have changed.
type Hunk []DiffLine

// A DiffLine is a line of a [Hunk], without its ending.
type DiffLine struct {
	Sign Sign
	// Number is its place in the old file if it was removed, and otherwise in the new. It is zero if that is unknown.
	Number int
	Text   string
	// Words is the part of Text that differs from the line which it replaces, or which replaces it.
	Words Span
}

// A Sign says what became of a line. It is the character that marks it in a patch.
type Sign byte

// The signs.
const (
	Kept    Sign = ' '
	Added   Sign = '+'
	Removed Sign = '-'
)

// A Span is a range of bytes.
type Span struct{ Start, End int }

// Compare finds the lines that differ in each region, and gathers them by file.
// It gives them as many unchanged lines of context as it can, up to a number.
func Compare(regions []event.Diff, context int) (files []FileDiff) {
	for _, region := range regions {
		if len(files) == 0 || files[len(files)-1].Path != region.Path {
			files = append(files, FileDiff{Change: event.Change{Path: region.Path, Kind: event.FileUpdated}})
		}
		files[len(files)-1].compare(region, context)
	}
	return files
}

func (f *FileDiff) compare(region event.Diff, context int) {
	unified, err := udiff.ToUnifiedDiff("", "", region.OldText, udiff.Lines(region.OldText, region.NewText), context)
	if err != nil {
		f.Opaque = true
		return
	}
	signs := map[udiff.OpKind]Sign{udiff.Equal: Kept, udiff.Insert: Added, udiff.Delete: Removed}
	oldLine := region.Line - f.Added + f.Removed // The regions above have moved this one.
	for _, found := range unified.Hunks {
		hunk := make(Hunk, len(found.Lines))
		for i, line := range found.Lines {
			hunk[i] = DiffLine{Sign: signs[line.Kind], Text: strings.TrimRight(line.Content, "\r\n")}
		}
		if region.Line > 0 {
			hunk.number(max(oldLine, 1)+found.FromLine-1, region.Line+found.ToLine-1)
		}
		f.add(hunk)
	}
}

// add counts a hunk's lines, and finds its changed words.
func (f *FileDiff) add(hunk Hunk) {
	for _, line := range hunk {
		switch line.Sign {
		case Added:
			f.Added++
		case Removed:
			f.Removed++
		case Kept:
		}
	}
	hunk.markWords()
	f.Hunks = append(f.Hunks, hunk)
}

// number numbers the lines, given where the hunk begins in the old file and in the new.
func (h Hunk) number(before, after int) {
	for i, line := range h {
		h[i].Number = after
		if line.Sign == Removed {
			h[i].Number = before
		} else {
			after++
		}
		if line.Sign != Added {
			before++
		}
	}
}

// total adds up what several calls did to files, in the order of the paths. It leaves out the hunks.
func total(calls []*Call) (files []FileDiff) {
	kinds, counts := changeSet{}, map[string]FileDiff{}
	for _, call := range calls {
		for _, file := range call.Files() {
			kinds.add(file.Change)
			sum := counts[file.Path]
			sum.Added += file.Added
			sum.Removed += file.Removed
			counts[file.Path] = sum
		}
	}
	for _, change := range kinds.list() {
		file := counts[change.Path]
		file.Change = change
		files = append(files, file)
	}
	return files
}
