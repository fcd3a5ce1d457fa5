package diff

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A Review is a document for the pager: a list of the changed files, and then each with its lines.
type Review struct {
	changes core.Changes
	parts   []part // after the list
}

// A part is a file's heading, or some of its lines. It is short enough to draw in a frame.
type part struct {
	file  *view.FileDiff
	lines view.Hunk // nil for the heading
	gap   bool      // lines are left out above it
}

// NewReview returns the review of some changes. Their remarks come first, so those can say why there are none.
func NewReview(changes core.Changes) *Review {
	const partLines = 100
	r := &Review{changes: changes}
	for i := range changes.Files {
		file := &changes.Files[i]
		r.parts = append(r.parts, part{file: file})
		for j, hunk := range file.Hunks {
			gap := j > 0
			for lines := range slices.Chunk(hunk, partLines) {
				r.parts = append(r.parts, part{file, lines, gap})
				gap = false
			}
		}
	}
	return r
}

// Len counts the blocks.
func (r *Review) Len() int { return 1 + len(r.parts) }

// Heads reports whether a block begins a file.
func (r *Review) Heads(block int) bool { return block > 0 && r.parts[block-1].lines == nil }

// Text returns a file's name, or some of its lines.
func (r *Review) Text(block int) string {
	if block == 0 {
		return ""
	}
	if r.Heads(block) {
		return r.parts[block-1].file.Path
	}
	var all strings.Builder
	for _, line := range r.parts[block-1].lines {
		all.WriteString(line.Text + "\n")
	}
	return all.String()
}

// Draw returns a block's lines. Nothing in a review is folded.
func (r *Review) Draw(block, width int, _ bool) (rows []string) {
	const margin = " "
	if block == 0 {
		return r.list(width)
	}
	part := r.parts[block-1]
	if part.lines == nil {
		title := theme.Strong.Render(part.file.Path) + "  " + summary(*part.file)
		for _, line := range theme.Hang(margin, title, width) {
			rows = append(rows, theme.Band.Row(line))
		}
		return append([]string{""}, rows...)
	}
	p := newPen(*part.file, margin, width)
	if part.gap {
		rows = []string{p.gap()}
	}
	return append(rows, slices.Concat(p.hunk(part.lines)...)...)
}

func (r *Review) list(width int) []string {
	const margin = " "
	lines := []string{""}
	for _, remark := range r.changes.Remarks {
		lines = append(lines, theme.Hang(margin, theme.Warning.Render(remark), width)...)
	}
	files := r.changes.Files
	if len(files) == 0 {
		return lines
	}
	column := 0
	for _, file := range files {
		column = min(max(column, ansi.StringWidth(file.Path)), width/2)
	}
	count := locale.Say("%d files changed", len(files))
	if len(files) == 1 {
		count = locale.Say("1 file changed")
	}
	lines = append(lines, margin+theme.Strong.Render(count)+"  "+Stat(files...))
	for _, file := range files {
		name := theme.Plain.Render(file.Path)
		name += strings.Repeat(" ", max(column-ansi.StringWidth(name), 0))
		lines = append(lines, margin+"  "+name+"  "+summary(file))
	}
	return lines
}

// summary counts a file's changed lines, and says what else has happened to it.
func summary(file view.FileDiff) string {
	var what, opaque string
	switch {
	case file.From != "":
		what = locale.Say("was %s", file.From)
	case file.Kind == event.FileAdded:
		what = locale.Say("new")
	case file.Kind == event.FileDeleted:
		what = locale.Say("deleted")
	case len(file.Hunks) == 0 && !file.Opaque:
		what = locale.Say("no line has changed")
	}
	if file.Opaque {
		opaque = locale.Say("binary, or too large")
	}
	return theme.Dotted(Stat(file), theme.Muted.Render(what), theme.Muted.Render(opaque))
}
