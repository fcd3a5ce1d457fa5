package shell

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// descendants returns names in /proc, among them those of a process and all
// below it. Where the kernel lists children, it returns no others: with
// hundreds of supervisors closing at once, each reading every process is slow.
func descendants(of int) (names []string) {
	root := strconv.Itoa(of)
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		return list("/proc")
	}
	seen := map[string]bool{}
	var visit func(pid string)
	visit = func(pid string) {
		tasks := filepath.Join("/proc", pid, "task")
		for _, task := range list(tasks) {
			children, _ := os.ReadFile(filepath.Join(tasks, task, "children")) // It may have just ended.
			for child := range strings.FieldsSeq(string(children)) {
				if !seen[child] {
					seen[child], names = true, append(names, child)
					visit(child)
				}
			}
		}
	}
	visit(root)
	visit(root) // for any that were orphaned meanwhile
	return append(names, root)
}

func list(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
