package markdown_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/markdown"
)

func render(source string, piece, width int) string {
	var stream markdown.Stream
	var lines []string
	for delta := range slices.Chunk([]rune(source), piece) {
		lines = append(lines, stream.Write(string(delta), width)...)
	}
	return strings.Join(append(lines, stream.Close(width)...), "\n")
}

func TestRendering(t *testing.T) {
	code := strings.Repeat("\tx := \"a very long line that must not be wrapped\" // 界\n\n", 30)
	for source, want := range map[string]string{
		"# Title\r\n\r\n\r\nSome **bold** words that wrap.": "Title\n\nSome bold words that\nwrap.",
		"1. a\n1. b\n\nText\n\n1. c":                        "1. a\n2. b\n\nText\n\n1. c",
		"Vec<T> &amp; `a && b`":                             "Vec<T> &amp; a && b",
		"1. one\n2. two\n\n    more\n\n- [x] done":          "1. one\n2. two\n\n    more\n\n[x] done",
		"解析器只保留一个前瞻记号。":                                     "解析器只保留一个前瞻\n记号。",
		"Code:\n```go\n" + code + "```\nAfter":              "Code:\n\n" + code + "\nAfter",
		"- item\n  ````\n  ```\n  ````":                     "• item\n\n```",
		"```\nnever closed":                                 "never closed",
		"[unused]: reference":                               "[unused]: reference",
	} {
		whole := render(source, len(source), 20)
		if got := ansi.Strip(whole); got != want {
			t.Errorf("%.60q:\ngot  %q\nwant %q", source, got, want)
		}
		if streamed := render(source, 1, 20); streamed != whole {
			t.Errorf("%.60q streams as %q, but is %q whole", source, streamed, whole)
		}
	}
}
