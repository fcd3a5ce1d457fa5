package search

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func generate(random *rand.Rand, pieces string) string {
	var s strings.Builder
	choices := strings.Fields(pieces)
	for range 1 + random.IntN(5) {
		s.WriteString(choices[random.IntN(len(choices))])
	}
	return s.String()
}

// Looking for needles first must never skip a line that the expression matches.
func TestNeedlesMissNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	matched := 0
	for range 3000 {
		source := generate(random, `a B k s é ab | (?i) (a|kB) a? (ab)+ (?:B)* . [aB] (?i:É) ^ $ a{0,2}`)
		p, err := compilePattern(source)
		if err != nil {
			t.Fatal(err)
		}
		written := regexp.MustCompile(source)
		for range 20 {
			line := []byte(generate(random, "a A b B k \u212A S \u017F é É \xff"))
			if p.regexp.Match(line) != written.Match(line) {
				t.Fatalf("%s became %s, which differs on %q", source, p.regexp, line)
			}
			if p.regexp.Match(line) {
				if matched++; p.candidates(line, new([]byte))(0) >= len(line) {
					t.Fatalf("%s matches %q, but its needles %q do not", source, line, p.needles)
				}
			}
		}
	}
	if matched == 0 {
		t.Fatal("nothing was tested")
	}
}

// Where a line's letters are all ASCII, the two matchers must agree.
func TestUnicodeBoundariesChangeNothingElse(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		source := generate(random, `a B | (?i) (a|-B)* a? . [^a] \B ^ $ a{0,2} \w+ (?s:.) (|a)+`) + `\b` + generate(random, `a - .* () $ →`)
		p, err := compilePattern(source)
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			line := []byte(generate(random, "a A b B - _ → \xff"))
			if _, got := matchUnicode(t.Context(), p.program, line); got != p.regexp.Match(line) {
				t.Fatalf("%s on %q gives %t", source, line, got)
			}
		}
	}
}
