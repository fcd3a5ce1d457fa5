package match

import (
	"strings"
)

// Nearest returns the start and end of the lines that have most in common with a text,
// and false if none has much. It is for showing the model, and never for placing an edit.
func (t *Text) Nearest(old string) (start, end int, ok bool) {
	wanted := map[string]int{} // how many more of each word the window could use
	total := 0
	for s := range symbols(old) {
		wanted[s.plain]++
		total += len(s.plain)
	}
	// The window is as many lines as old has, and scores the length of the symbols that they share.
	score := 0
	count := func(line string, entering bool) {
		for s := range symbols(line) {
			left, shared := wanted[s.plain]
			switch {
			case shared && entering:
				wanted[s.plain]--
				score += len(s.plain) * min(max(left, 0), 1)
			case shared:
				wanted[s.plain]++
				score -= len(s.plain) * min(max(left+1, 0), 1)
			}
		}
	}
	height := strings.Count(strings.TrimSpace(old), "\n") + 1
	best, top, bottom, lines := 0, 0, 0, 0
	for line := range strings.Lines(t.content) {
		count(line, true)
		bottom += len(line)
		if lines++; lines > height {
			leaving, _, _ := strings.Cut(t.content[top:], "\n")
			count(leaving, false)
			top += len(leaving) + 1
		}
		if score > best {
			best, start, end = score, top, bottom
		}
	}
	return start, end, best > 0 && 3*best >= total
}
