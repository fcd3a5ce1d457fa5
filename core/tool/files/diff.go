package files

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
)

// diffs returns the first regions that edits change, within a bound on their size.
func diffs(path, old string, edits []udiff.Edit) []event.Diff {
	const contextLines, maxEdits, maxBytes = 3, 200, 64 << 10
	unified, err := udiff.ToUnifiedDiff("", "", old, edits[:min(len(edits), maxEdits)], contextLines)
	if err != nil {
		return nil
	}
	var regions []event.Diff
	room := maxBytes
	for _, hunk := range unified.Hunks {
		var before, after strings.Builder
		for _, line := range hunk.Lines {
			if room -= len(line.Content); room < 0 {
				break
			}
			if line.Kind != udiff.Insert {
				before.WriteString(line.Content)
			}
			if line.Kind != udiff.Delete {
				after.WriteString(line.Content)
			}
		}
		if before.Len()+after.Len() > 0 {
			regions = append(regions, event.Diff{Path: path, Line: hunk.ToLine, OldText: text.Valid(before.String()), NewText: text.Valid(after.String())})
		}
	}
	return regions
}
