package theme_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/theme"
)

func TestColumnsNeitherTouchNorOverflow(t *testing.T) {
	pairs := slices.Repeat([][2]string{{"ctrl+b ctrl+b", "write, plan, read or ask."}}, 6)
	for width := 40; width < 200; width++ {
		for _, line := range theme.Columns(pairs, width) {
			if line = ansi.Strip(line); strings.Contains(line, ".ctrl") || ansi.StringWidth(line) > width {
				t.Fatalf("at %d columns: %q", width, line)
			}
		}
	}
}

func TestPathsInTheHomeAreShortened(t *testing.T) {
	t.Setenv("HOME", "/ada")
	t.Setenv("USERPROFILE", "/ada")
	if got := theme.Paths("in /ada/src, /adam/src and /mnt/ada/src"); got != "in ~/src, /adam/src and /mnt/ada/src" {
		t.Error(got)
	}
}
