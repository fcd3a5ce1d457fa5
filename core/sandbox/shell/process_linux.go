package shell

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// adoptOrphans keeps daemons within the supervisor's tree.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// everything tracks all that the supervisor has started.
func everything([]int) func() []int { return family(os.Getpid()) }

// family tracks the processes in a leader's session, and their descendants. A
// process group is not enough: timeout(1) and job control each make their own.
func family(leader int) func() []int { return familyBelow(os.Getpid(), leader) }

func familyBelow(reaper, leader int) func() []int {
	known := map[int]bool{}
	return func() []int {
		processes, members := liveProcesses(reaper), map[int]bool{}
		for grew := true; grew; {
			grew = false
			for _, p := range processes {
				if !members[p.pid] && (p.session == leader || known[p.pid] || members[p.parent]) {
					members[p.pid], grew = true, true
				}
			}
		}
		known = members // They stay ours even when their parent dies.
		return slices.DeleteFunc(slices.Sorted(maps.Keys(members)), func(pid int) bool { return pid == os.Getpid() })
	}
}

type process struct{ pid, parent, session int }

func liveProcesses(below int) []process {
	var live []process
	for _, name := range descendants(below) {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + name + "/stat") // It may have just ended.
		p, state, group := process{pid: pid}, "", 0
		afterName := string(stat[bytes.LastIndexByte(stat, ')')+1:])
		if _, err := fmt.Sscan(afterName, &state, &p.parent, &group, &p.session); err == nil && state != "Z" {
			live = append(live, p)
		}
	}
	return live
}

// Family returns the live processes of a supervisor, its own included.
func Family(supervisor int) []int { return familyBelow(supervisor, supervisor)() }
