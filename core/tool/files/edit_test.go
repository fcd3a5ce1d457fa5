package files

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/deepseek/deepseek/core/event"
)

// replacements returns the edits that replace old throughout content.
func replacements(content, old, with string) (edits []udiff.Edit) {
	for _, place := range occurrences(withEnding(content, "\n"), replacement{old: old, new: with, everywhere: true}) {
		edits = append(edits, udiff.Edit{Start: place.Start, End: place.End, New: place.New})
	}
	return withEndings(content, edits)
}

// The matches are those of a regular expression that lets a CR come before each LF.
func TestReplacementsMatchAcrossLineEndings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	generate := func(most int, pieces ...string) (s string) {
		for range 1 + random.IntN(most) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 3000 {
		content, old := generate(20, "a", "b", "\n", "\r\n", "界"), generate(3, "a", "b", "\n")
		want := regexp.MustCompile(strings.ReplaceAll(old, "\n", "\r?\n")).FindAllStringIndex(content, -1)
		var got [][]int
		for _, edit := range replacements(content, old, "x") {
			got = append(got, []int{edit.Start, edit.End})
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%q in %q: got %v, want %v", old, content, got, want)
		}
	}
}

func TestDiffsAreThoseOfTheWholeFile(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		var old string
		for range random.IntN(80) {
			old += []string{"a", "b\n", "c\n", "\n", "\n", "d\n", "e\n", "f", "g", "Z"}[random.IntN(10)]
		}
		edits := replacements(old, []string{"Z", "Z\n", "\nZ"}[random.IntN(3)], []string{"", "x", "x\ny\n"}[random.IntN(3)])
		whole, err := udiff.ToUnifiedDiff("", "", old, edits, 3)
		got := diffs("f", old, edits)
		if err != nil || !slices.EqualFunc(got, whole.Hunks, func(d event.Diff, h *udiff.Hunk) bool {
			removed := slices.DeleteFunc(slices.Clone(h.Lines), func(l udiff.Line) bool { return l.Kind == udiff.Insert })
			return d.Line == h.ToLine && len(slices.Collect(strings.Lines(d.OldText))) == len(removed) && strings.Contains(old, d.OldText)
		}) {
			t.Fatalf("%v in %q: got %+v, want %v (%v)", edits, old, got, whole, err)
		}
	}
}

func TestRewritingVeryManyLines(t *testing.T) {
	many := strings.Repeat("a\r\n", 300_000)
	for _, want := range []string{many + "界\r\n" + many + "z\n", "界", many + many + many + "畍\r\n"} {
		old := many + "畍\r\n" + many + "z\n"
		edits := rewrite(old, withEnding(want, "\n"))
		if got, err := udiff.Apply(old, edits); got != want || err != nil || len(edits) != 1 || len(diffs("f", old, edits)) != 1 {
			t.Errorf("%d edits made %d bytes, want %d (%v)", len(edits), len(got), len(want), err)
		}
	}
}
