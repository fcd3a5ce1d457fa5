package shell

import (
	"slices"

	"golang.org/x/sys/unix"
)

// jobGroups returns the further process groups in the leaders' sessions, such as job control makes.
func jobGroups(leaders []int) (groups []int) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // A shell also hangs up on its jobs itself.
	for i := range processes {
		group := int(processes[i].Eproc.Pgid)
		session, err := unix.Getsid(int(processes[i].Proc.P_pid))
		if err == nil && slices.Contains(leaders, session) && group != session && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	return groups
}
