package digest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
)

// Reasons chooses at most n of a failed command's lines, to tell a person why it failed, and returns their
// indexes in order. The first complaint is usually the cause, and the last line the verdict.
func Reasons(lines []string, n int) (chosen []int) {
	const judgedBytes = 1 << 10
	type candidate struct {
		index int
		rank  rank
	}
	var candidates []candidate
	var filled []int // the lines that are not blank
	seen := map[string]bool{}
	previous := ordinary
	for i, line := range lines {
		line = strings.TrimSpace(text.Head(line, judgedBytes))
		if line == "" {
			continue
		}
		filled = append(filled, i)
		r := judge([]byte(line))
		switch {
		case seen[line] || r == failure && saysNothing(line):
			r = ordinary
		case r == ordinary && previous == failure && line != lines[i]: // What is set in under a failure explains it.
			r = mention
		}
		seen[line], previous = true, r
		if r >= mention {
			candidates = append(candidates, candidate{i, r})
		}
	}
	if len(candidates) == 0 || len(filled) <= n {
		return filled[max(len(filled)-n, 0):]
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.rank, a.rank) })
	for _, c := range candidates[:min(len(candidates), n-1)] {
		chosen = append(chosen, c.index)
	}
	for _, i := range slices.Backward(filled) {
		if !saysNothing(strings.TrimSpace(lines[i])) {
			chosen = append(chosen, i)
			break
		}
	}
	slices.Sort(chosen)
	return slices.Compact(chosen)
}

// saysNothing reports whether a line only announces what others tell, as a bare "FAIL" does.
func saysNothing(line string) bool {
	return !strings.ContainsAny(line, " \t") || strings.HasPrefix(line, "Traceback (")
}
