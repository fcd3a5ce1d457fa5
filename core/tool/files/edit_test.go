package files

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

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
		edits, _ := replacements(content, old, "x")
		for _, edit := range edits {
			got = append(got, []int{edit.Start, edit.End})
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%q in %q: got %v, want %v", old, content, got, want)
		}
	}
}
