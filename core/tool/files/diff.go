package files

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// diffs returns the first regions that edits change, within a bound on their size.
func diffs(path, old string, edits []udiff.Edit) []event.Diff {
	const contextLines, maxBytes = 3, 64 << 10
	if len(edits) == 0 {
		return nil
	}
	// The library splits all that it is given into lines.
	edits = leading(edits, maxBytes)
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

// leading returns a copy of the first edits, which ends once they have changed
// more bytes than can be shown, or have spread too far.
func leading(edits []udiff.Edit, shown int) (first []udiff.Edit) {
	const maxEdits, maxSpread = 200, 8 << 20
	for _, edit := range edits[:min(len(edits), maxEdits)] {
		if shown < 0 || edit.Start-edits[0].Start > maxSpread {
			break
		}
		edit.End, edit.New = min(edit.End, edit.Start+shown+1), edit.New[:min(len(edit.New), shown+1)]
		first, shown = append(first, edit), shown-(edit.End-edit.Start)-len(edit.New)
	}
	return first
}
