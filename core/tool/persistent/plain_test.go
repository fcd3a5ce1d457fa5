package persistent

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Text survives and sequences go, wherever the writes divide them.
func TestPlainText(t *testing.T) {
	pieces := [][2]string{
		{"a", "a"},
		{"界", "界"},
		{"[1m", "[1m"},
		{"\t\x03\n", "\t\x03\n"},
		{"\r\n", "\n"},
		{"\r%", "\r%"},
		{"\x1b[0;31m", ""},
		{"\x1b[?25l", ""},
		{"\x1b[2 q", ""},
		{"\x1b(B", ""},
		{"\x1b7", ""},
		{"\x1b]0;界\a", ""},
		{"\x1b]8;;x\x1b\\", ""},
		{"\x1bPq\x1b\\", ""},
		{"\x1b]open\n", "\n"},
		{"\x1b[1\n", "\n"},
		{"\x1b界", "界"},
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var raw, want string
		for range random.IntN(8) {
			piece := pieces[random.IntN(len(pieces))]
			raw, want = raw+piece[0], want+piece[1]
		}
		var got strings.Builder
		plain := plainText{to: &got}
		for rest := []byte(raw); len(rest) > 0; {
			n, _ := plain.Write(rest[:1+random.IntN(len(rest))])
			rest = rest[n:]
		}
		if got.String() != want {
			t.Fatalf("%q: got %q, want %q", raw, got.String(), want)
		}
	}
}
