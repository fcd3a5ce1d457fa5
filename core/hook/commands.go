package hook

import (
	"maps"
	"slices"
	"strings"
)

// Commands lists what the set runs, and when, for a person to review.
func (s Set) Commands() []string {
	var lines []string
	for _, point := range slices.Sorted(maps.Keys(s)) {
		for _, h := range s[point] {
			lines = append(lines, strings.TrimSpace(point+" "+h.matcher)+": "+h.command)
		}
	}
	return lines
}
