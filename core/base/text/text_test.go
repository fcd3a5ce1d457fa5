package text_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/text"
)

func FuzzPrintable(f *testing.F) {
	for _, seed := range []string{"plain\t界\r\n", "\x1b[2J", "\x9b2J\u009b", "a\rb\x7f", "\u202e\u2066", "\xc2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		got := text.Printable(s)
		harmful := func(r rune) bool {
			return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
		}
		if strings.ContainsFunc(got, harmful) || !utf8.ValidString(got) || text.Printable(got) != got {
			t.Errorf("%q became %q", s, got)
		}
	})
}

func TestCutsFallBetweenCharacters(t *testing.T) {
	const s = "a界😀é"
	for n := range len(s) + 2 {
		for _, cut := range []string{text.Head(s, n), text.Tail(s, n)} {
			if !utf8.ValidString(cut) || len(cut) > n || len(cut) <= min(n, len(s))-utf8.UTFMax {
				t.Errorf("%d bytes of %q gave %q", n, s, cut)
			}
		}
	}
}

func TestAFenceIsLongerThanAnyThatItHolds(t *testing.T) {
	for s, want := range map[string]string{
		"a `b`\n":       "```\na `b`\n```",
		"```\na\n````b": "`````\n```\na\n````b\n`````",
	} {
		if got := text.Fenced(s); got != want {
			t.Errorf("%q became %q, want %q", s, got, want)
		}
	}
}

func TestResembles(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"approvl", "approval"}: true, {"apporval", "approval"}: true, {"“Tool_Bash” ", "tool-bash"}: true, {"stp", "Stop"}: true,
		{"tool-pwsh", "tool-bash"}: false, {"pty", "ptx"}: false, {"", "acp"}: false, {"PostToolUseFailure", "PostToolUse"}: false,
	} {
		if got := text.Resembles(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %v", pair, got)
		}
	}
}
