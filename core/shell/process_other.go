//go:build unix && !linux

package shell

// Without /proc and subreapers, a command's tree is its process group.

func adoptOrphans() error { return nil }

func widen(uintptr) {}

func family(leader int) func() []int { return everything([]int{leader}) }

func everything(leaders []int) func() []int {
	return func() []int {
		groups := liveGroups(leaders)
		for i := range groups {
			groups[i] = -groups[i]
		}
		return groups
	}
}
