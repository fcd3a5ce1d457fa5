package markdown_test

import (
	"regexp"
	"testing"

	"github.com/deepseek/deepseek/core/base/text"
)

// A reply looks the same however it arrives, and no Markdown turns into a terminal's controls.
func FuzzStream(f *testing.F) {
	f.Add("# a\n1. **b** [c](d)\n   - `e`\n\n> 界 &#27;[2J\n\n| f | g |\n|-|:-|\n| &#x9b; |\n```go\n\th := 1\n```\n<i>&#x202e;", uint8(0), uint8(20))
	styles := regexp.MustCompile("\x1b\\[([0-9;:]*m|0;[1-5]K)")
	f.Fuzz(func(t *testing.T, source string, piece, width uint8) {
		source = text.Printable(source)
		whole := render(source, len(source)+1, int(width)+1)
		if streamed := render(source, int(piece)+1, int(width)+1); streamed != whole {
			t.Errorf("%q streams as %q, but is %q whole", source, streamed, whole)
		}
		if shown := styles.ReplaceAllString(whole, ""); text.Printable(shown) != shown {
			t.Errorf("%q is shown as %q", source, shown)
		}
	})
}
