package digest

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

// dribble writes s in pieces of up to n bytes.
func dribble(w io.Writer, s string, n int, random *rand.Rand) {
	for s != "" {
		size := 1 + random.IntN(min(n, len(s)))
		_, _ = w.Write([]byte(s[:size]))
		s = s[size:]
	}
}

func shown(raw string, n int, random *rand.Rand) string {
	var out strings.Builder
	terminal := NewTerminal(&out)
	dribble(terminal, raw, n, random)
	terminal.Flush()
	return out.String()
}

// numbered repeats a format, which takes one number, from 1 to n.
func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i+1)
	}
	return out.String()
}

func TestTerminal(t *testing.T) {
	const same = "(the same)"
	macFile := numbered("line %d\r", 9000)
	long := strings.Repeat("界x", 30_000)
	cases := []struct{ name, raw, want string }{
		{"CRLF", "a\r\nb\r\r\n\r\n", "a\nb\n\n"},
		{"percentages", "10%\r50%\r100%\n", "100%\n"},
		{"a bar that has not ended", "get 1/3\rget 2/3\r", "get 2/3"},
		{"a long bar", numbered("\r\x1b[32mFetching\x1b[0m [###  ] %d/9000", 9000) + "\nok\n", "Fetching [###  ] 9000/9000\nok\n"},
		{"a long counter", numbered("\ritem %d", 20_000) + "\n", "item 20000\n"},
		{"a shorter last frame", "Downloading 5%\rDownloading 99%\rDone\n", "Done\n"},
		{"a bar that is blanked", "\rstep 1/2\rstep 2/2\r        \rbuilt\n", "built\n"},
		{"a spinner", "\r|\r/\r-\r\\\rready\n", "ready\n"},
		{"a message among frames", "\r1%\r2%\rdisk is full\r3%\r4%\n", "disk is full\n4%\n"},
		{"an erased status", "  Building [=>  ] a\r\x1b[K  Compiling b\n", "  Compiling b\n"},
		{"erasing after each frame", "\rone\x1b[K\rtwo\x1b[K\n", "two\n"},
		{"the first column", "⠙\x1b[1G\x1b[0K⠹\x1b[1G\x1b[0Kadded 3\n", "added 3\n"},
		{"backspace", "at 10%\b\b\b99%\nN\bNa\ba\nab\b\n", "at 99%\nNa\nab\n"},
		{"layers", "a: wait\nb: wait\n\x1b[2A\x1b[2K\ra: done\r\x1b[2B\x1b[1A\x1b[2K\rb: 好\r\x1b[1Bend\n", "a: done\nb: 好\nend\n"},
		{"a block that is redrawn", "top\na 0\nb 0\n" + numbered("\x1b[2F\x1b[Ja %[1]d\nb %[1]d\n", 9000), "top\na 9000\nb 9000\n"},
		{"lines erased upwards", "x\ny\n\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[Gz\n", "z\n\n"},
		{"part of a line", "<--> 0% RUN\n\x1b[1A<==> 9\x1b[6D\x1b[1B", "<==> 9% RUN\n"},
		{"clearing the screen", "first\n\x1b[2J\x1b[3J\x1b[Hsecond\n", "first\nsecond\n"},
		{"grep's colours", "a \x1b[01;31m\x1b[Kb\x1b[m\x1b[K c\n", "a b c\n"},

		{"an old Mac's file", "one\rtwo\r\rthree\r", "one\ntwo\n\nthree"},
		{"a long one", macFile, strings.ReplaceAll(strings.TrimSuffix(macFile, "\r"), "\r", "\n")},
		{"one before other output", "row 1\rrow 2\rrow 3\rEOF\n", "row 1\nrow 2\nrow 3\nEOF\n"},
		{"one of figures", "1/2/2020,5%\r1/3/2020,6%\r", "1/2/2020,5%\n1/3/2020,6%"},
		{"one of styles", "a {\r width: 10%;\r width: 20%;\r}", "a {\n width: 10%;\n width: 20%;\n}"},
		{"a long line after a CR", "a\r" + long + "\n", "a\n" + long + "\n"},
		{"a few equal lines", strings.Repeat(strings.Repeat("0, ", 99)+"\n", 8), same},
		{"many short ones", strings.Repeat("}\n", 200), same},
		{"equal long lines", strings.Repeat(long+"\n", 12), same},
		{"other encodings", "caf\xe9\n\x9b1m\n", same},
		{"a run", "a\n" + strings.Repeat("old option\n", 900) + "old", "a\nold option\n[... the line above repeats 899 more times ...]\nold"},
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range cases {
		if c.want == same {
			c.want = c.raw
		}
		for _, n := range []int{1, 7, 64 << 10} {
			if got := shown(c.raw, n, random); got != c.want {
				t.Errorf("%s, in writes of %d: got %d bytes, %.200q, want %.200q", c.name, n, len(got), got, c.want)
			}
		}
	}
}

// Text survives and sequences go, wherever the writes divide them.
func TestSequencesAreDropped(t *testing.T) {
	pieces := [][2]string{
		{"a", "a"},
		{"界", "界"},
		{"[1m", "[1m"},
		{"\t\x03\n", "\t\x03\n"},
		{"\r\n", "\n"},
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
		if got := shown(raw, 20, random); got != want {
			t.Fatalf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func TestAnyDrawingIsBounded(t *testing.T) {
	pieces := []string{
		"a", "界", "\xff", "5%", "\n", "\r", "\b", "\x1b", "\x1b[9A", "\x1b[B", "\x1b[999C", "\x1b[3D", "\x1b[E", "\x1b[F",
		"\x1b[4G", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[J", strings.Repeat("x", 9000),
	}
	random := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		s, some := screen{to: io.Discard}, random.Perm(len(pieces))[:2+random.IntN(6)]
		for range 300 {
			_, _ = s.Write([]byte(pieces[some[random.IntN(len(some))]]))
			if len(s.text) > 2*screenBytes {
				t.Fatalf("the screen holds %d bytes", len(s.text))
			}
		}
		s.flush()
	}
}
