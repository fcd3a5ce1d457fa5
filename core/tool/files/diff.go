package files

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
)

// diffs returns the first regions that edits change, within a bound on their size.
func diffs(path, old string, edits []udiff.Edit) []event.Diff {
	const contextLines, maxEdits, maxBytes = 3, 200, 64 << 10
	if len(edits) == 0 {
		return nil
	}
	// The library splits all that it is given into lines.
	edits = slices.Clone(edits[:min(len(edits), maxEdits)])
	from, to := edits[0].Start, edits[len(edits)-1].End
	for range contextLines + 2 {
		from = max(strings.LastIndexByte(old[:from], '\n'), 0)
		line, _, _ := strings.Cut(old[to:], "\n")
		to = min(to+len(line)+1, len(old))
	}
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start-from, edits[i].End-from
	}
	skipped := strings.Count(old[:from], "\n")
	unified, err := udiff.ToUnifiedDiff("", "", old[from:to], edits, contextLines)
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
			regions = append(regions, event.Diff{Path: path, Line: skipped + hunk.ToLine, OldText: text.Valid(before.String()), NewText: text.Valid(after.String())})
		}
	}
	return regions
}
