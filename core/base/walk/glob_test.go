package walk

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestAGlobsEndsTurnAwayNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	join := func(pieces, separator string) string {
		choices, picked := strings.Fields(pieces), make([]string, 1+random.IntN(4))
		for i := range picked {
			picked[i] = choices[random.IntN(len(choices))]
		}
		return strings.Join(picked, separator)
	}
	for range 50_000 {
		source, path := join(`a b / / * ** ? [a/] {a,b/} {,a} \a \*`, ""), join("a b ab ba *", "/")
		if want := doublestar.MatchUnvalidated(source, path); NewGlob(source).Match(path) != want {
			t.Fatalf("%s on %s should give %t", source, path, want)
		}
	}
}
