package search

import (
	"bytes"
	"regexp"
	"testing"
	"unicode/utf8"
)

// Needles skip no match, and on plain ASCII a pattern means what it does to regexp.
func FuzzPattern(f *testing.F) {
	f.Add(`(?i)\bk[\w-]+(ab|c)\s?[]a][[:alpha:]]\d`, []byte("K-ab ]a1"))
	f.Add(`^[^\d\s]*\.\Qa.\E$`, []byte("x.a."))
	f.Add(`\Q\w[\E`, []byte(`\w[`))
	f.Add(`(?i).{0,9}a?k$.*`, []byte("xK"))
	f.Fuzz(func(t *testing.T, source string, line []byte) {
		p, err := compilePattern(source)
		if len(line) == 0 || bytes.Contains(line, []byte("\n")) || err != nil {
			t.Skip("there is nothing to match")
		}
		_, matched := p.find(t.Context(), line, 0)
		if matched && p.candidates(line, new([]byte))(0) >= len(line) {
			t.Errorf("%s matches %q, but its needles %q do not", source, line, p.needles)
		}
		plain, err := regexp.Compile(source)
		ordinary := !bytes.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf || r == '\v' })
		if err == nil && ordinary && !regexp.MustCompile(`\\[<>]`).MatchString(source) && plain.Match(line) != matched {
			t.Errorf("%s on %q gives %t", source, line, matched)
		}
	})
}
