//go:build unix && !linux && !darwin

package shell

// jobGroups finds none here; a shell hangs up on its jobs itself.
func jobGroups([]int) []int { return nil }
