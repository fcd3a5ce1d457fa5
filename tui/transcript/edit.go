package transcript

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/diff"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// An edit is a call that has changed files.
type edit struct{ call }

func (e edit) text() string {
	var all strings.Builder
	for _, region := range slices.Concat(e.View().Diffs, e.End.Meta.Diffs) {
		all.WriteString(region.OldText + "\n" + region.NewText + "\n")
	}
	return e.View().Subject + "\n" + all.String()
}

func (e edit) draw(c canvas) (lines []string) {
	const foldedRows = 60 // Past these, a patch's further files get only their headings.
	files := e.Files()
	if len(files) == 0 {
		return c.row(doneMark(), e.title(c, e.verb()), theme.Muted.Render(locale.Say("no change")))
	}
	for _, file := range files {
		name := c.path(file.Path)
		if len(files) == 1 {
			name = e.View().Subject // as the model named it, where that is through a link
		}
		lines = append(lines, c.row(doneMark(), fileTitle(file, name), diff.Stat(file))...)
		switch {
		case c.whole:
			lines = append(lines, diff.Lines(file, detailMargin, c.width)...)
		case file.Kind != event.FileDeleted && len(lines) < foldedRows:
			rows, hidden := diff.Folded(file, detailMargin, c.width)
			lines = append(lines, rows...)
			if hidden > 0 {
				lines = append(lines, theme.Hang(detailMargin, theme.Faint.Render(c.folded(hidden)), c.width)...)
			}
		}
	}
	return lines
}

// fileTitle says what was done to a file.
func fileTitle(file view.FileDiff, name string) string {
	verb := locale.Say("Edited")
	switch file.Kind {
	case event.FileAdded:
		verb = locale.Say("Created")
	case event.FileDeleted:
		verb = locale.Say("Deleted")
	}
	return theme.Strong.Render(verb) + " " + theme.Plain.Render(name)
}
