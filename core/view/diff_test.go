package view_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// spelled writes files out, with brackets around the words that changed.
func spelled(files []view.FileDiff) (lines []string) {
	for _, f := range files {
		heading := fmt.Sprintf("%s %s +%d -%d", f.Kind, f.Path, f.Added, f.Removed)
		if f.From != "" {
			heading += " from " + f.From
		}
		if f.Opaque {
			heading += " opaque"
		}
		lines = append(lines, heading)
		for _, hunk := range f.Hunks {
			for _, l := range hunk {
				text := l.Text
				if w := l.Words; w.Start < w.End {
					text = text[:w.Start] + "[" + text[w.Start:w.End] + "]" + text[w.End:]
				}
				lines = append(lines, fmt.Sprintf("%d%c%s", l.Number, l.Sign, text))
			}
		}
	}
	return lines
}

func TestCompareNumbersLinesAndMarksWords(t *testing.T) {
	equal(t, spelled(view.Compare([]event.Diff{
		{Path: "a", Line: 10, OldText: "far\nnear\nif n >= max {\n", NewText: "far\nnear\n// Inclusive.\nif n > max {\n"},
		{Path: "a", Line: 31, OldText: "\treturn count(名字)\r\n", NewText: "\treturn counter(名字)\r\n"},
		{Path: "b", OldText: "\t\tone thing\n", NewText: "\t\tquite another\n"},
	}, 1)), []string{
		"update a +3 -2",
		"11 near", "12-if n >[=] max {", "12+// Inclusive.", "13+if n > max {",
		"30-\treturn [count](名字)", "31+\treturn [counter](名字)",
		"update b +1 -1",
		"0-\t\tone thing", "0+\t\tquite another",
	})
}

func TestOutsideTheMarkedWordsTwoLinesAgree(t *testing.T) {
	line := rapid.StringOfN(rapid.RuneFrom([]rune("ab (界畍")), 0, 12, -1)
	rapid.Check(t, func(t *rapid.T) {
		region := event.Diff{OldText: line.Draw(t, "old") + "\n", NewText: line.Draw(t, "new") + "\n"}
		for _, hunk := range view.Compare([]event.Diff{region}, 0)[0].Hunks {
			var rest []string
			for _, l := range hunk {
				if !utf8.ValidString(l.Text[l.Words.Start:l.Words.End]) {
					t.Fatalf("%+v divides a character", l)
				}
				rest = append(rest, l.Text[:l.Words.Start]+l.Text[l.Words.End:])
			}
			marked := hunk[0].Words != view.Span{} || hunk[1].Words != view.Span{}
			if marked && rest[0] != rest[1] {
				t.Fatalf("%+v leaves %q", hunk, rest)
			}
		}
	})
}

func TestParsePatch(t *testing.T) {
	files, remarks := view.ParsePatch(strings.Join([]string{
		"diff --git a/a b/c b/a b/c", "index 1..2 100644", "--- a/a b/c", "+++ b/a b/c",
		"@@ -3,3 +3,2 @@ func f() {", " same", "", "--- dashes", "@@ -20 +19 @@", "-x = 1", `\ No newline`, "+x = 2",
		`diff --git "a/\347\225\214" "b/\347\225\214"`, "new file mode 100644", "@@ -0,0 +1 @@", "+fresh",
		"diff --git a/old b/much longer", "similarity index 100%", "rename from old", "rename to much longer",
		"diff --git a/p.png b/p.png", "deleted file mode 100644", "Binary files a/p.png and /dev/null differ",
		"[further new files are left out]", "",
	}, "\n"))
	equal(t, spelled(files), []string{
		"update a b/c +1 -2", "3 same", "4 ", "5--- dashes", "20-x = [1]", "19+x = [2]",
		"add 界 +1 -0", "1+fresh",
		"update much longer +0 -0 from old",
		"delete p.png +0 -0 opaque",
	})
	equal(t, remarks, []string{"further new files are left out"})
}

func TestATurnAddsUpItsFilesAndASubagentItsOwnWork(t *testing.T) {
	f := newFeed()
	change := func(by view.Update, before, after string) {
		f.add(by, event.ToolStarted{CallID: "c", Name: "edit"}, finished(event.Meta{
			Changes: []event.Change{{Path: "f", Kind: event.FileUpdated}},
			Diffs:   []event.Diff{{Path: "f", OldText: before, NewText: after}},
		}))
	}
	f.add(live, event.TurnStart{})
	change(live, "a\n", "b\nc\n")
	f.add(subagent, event.TurnStart{})
	change(subagent, "d\n", "")
	for _, name := range []string{"read", "execute"} {
		f.add(subagent, event.ToolStarted{CallID: "c", Name: name}, finished(event.Meta{}))
	}

	theirs := f.add(subagent, event.TurnEnd{}).Turn
	equal(t, []int{theirs.Calls, len(theirs.Work)}, []int{3, 2})
	equal(t, spelled(theirs.Files()), []string{"update f +0 -1"})
	equal(t, spelled(f.add(live, event.TurnEnd{}).Turn.Files()), []string{"update f +2 -2"})
	equal(t, len(f.add(live, event.TurnStart{}, event.TurnEnd{}).Turn.Files()), 0)
}
