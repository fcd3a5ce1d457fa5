package composer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/base/mention"

	tea "charm.land/bubbletea/v2"
)

func BenchmarkMatch100000Paths(b *testing.B) {
	index := make([]string, 100_000)
	for i := range index {
		index[i] = fmt.Sprintf("packages/module%d/src/components/Widget%d.tsx", i%300, i)
	}
	for b.Loop() {
		mention.Best(b.Context(), index, "mod12wid")
	}
}

func BenchmarkKeyOnLargeDraft(b *testing.B) {
	for name, content := range map[string]string{
		"5000 lines":    strings.Repeat("some words, 一些文字 and then more\n", 5000),
		"one long line": strings.Repeat("some words, 一些文字 and then more ", 5000),
		"folded 10 MB":  strings.Repeat("some text\n", 1<<20),
	} {
		b.Run(name, func(b *testing.B) {
			c := New(Options{Dir: "."})
			c.Update(tea.PasteMsg{Content: content})
			c.Update(tea.PasteMsg{Content: content})
			keys := []tea.KeyPressMsg{{Code: 'a', Text: "a"}, {Code: tea.KeyBackspace}}
			for i := 0; b.Loop(); i++ {
				c.Update(keys[i%2])
				c.View()
			}
		})
	}
}
