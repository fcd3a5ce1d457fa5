package text_test

import (
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/deepseek/deepseek/core/base/text"
)

// Text reads the same in every encoding and with every line ending.
func FuzzRead(f *testing.F) {
	f.Add("one\n\n界😀\n")
	f.Add(strings.Repeat("a", 4095) + "\nb\nc")
	f.Fuzz(func(t *testing.T, clean string) {
		if !utf8.ValidString(clean) || strings.ContainsAny(clean, "\r\x00\uFEFF") {
			t.Skip("it is not clean")
		}
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			saved := strings.ReplaceAll(clean, "\n", ending)
			wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(saved)
			for _, file := range []string{saved, "\uFEFF" + saved, wide} {
				for _, read := range []func(io.Reader, int) (string, error){text.Read, text.ReadKeepingMixed} {
					if got, err := read(strings.NewReader(file), len(saved)); got != clean || err != nil {
						t.Errorf("%q reads as %q, %v", file, got, err)
					}
				}
				if got, _ := io.ReadAll(text.Lines(strings.NewReader(file))); ending != "\r" && string(got) != saved {
					t.Errorf("the lines of %q are %q", file, got)
				}
			}
		}
	})
}

func TestStrayCarriageReturns(t *testing.T) {
	for source, want := range map[string][3]string{
		"a\rb\r":      {"a\nb\n", "a\nb\n", "a\nb\n"},
		"a\r\nb\n":    {"a\nb\n", "a\r\nb\n", "a\r\nb\n"},
		"1%\r2%\r\nb": {"1%\n2%\nb", "1%\r2%\r\nb", "1%\r2%\r\nb"},
	} {
		all, _ := text.Read(strings.NewReader(source), 99)
		kept, _ := text.ReadKeepingMixed(strings.NewReader(source), 99)
		lines, _ := io.ReadAll(text.Lines(strings.NewReader(source)))
		if got := [3]string{all, kept, string(lines)}; got != want {
			t.Errorf("%q gave %q", source, got)
		}
	}
}
