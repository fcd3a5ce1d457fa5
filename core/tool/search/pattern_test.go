package search

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Looking for needles first must never skip a line that the expression matches.
func TestNeedlesMissNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	generate := func(pieces string) (s string) {
		choices := strings.Fields(pieces)
		for range 1 + random.IntN(5) {
			s += choices[random.IntN(len(choices))]
		}
		return s
	}
	matched := 0
	for range 3000 {
		source := generate(`a B k s é ab | (?i) (a|kB) a? (ab)+ (?:B)* . [aB] (?i:É) ^ $ a{0,2}`)
		p, err := compilePattern(source)
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			line := []byte(generate("a A b B k \u212A S \u017F é É \xff"))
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
