//go:build unix && !linux

package shell

import "slices"

// Without /proc and subreapers, a command's tree is the process groups of its session.

func adoptOrphans() error { return nil }

func family(leader int) func() []int { return everything([]int{leader}) }

func everything(leaders []int) func() []int {
	return func() []int {
		groups := liveGroups(slices.Concat(leaders, jobGroups(leaders)))
		for i := range groups {
			groups[i] = -groups[i]
		}
		return groups
	}
}
