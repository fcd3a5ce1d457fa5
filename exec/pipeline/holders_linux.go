package pipeline

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// An input is what /proc calls our standard input, such as "pipe:[1234]".
type input string

func identify(stdin *os.File) (input, error) {
	name, err := os.Readlink(fmt.Sprint("/proc/self/fd/", stdin.Fd()))
	return input(name), err
}

func processes() (pids []int) {
	entries, _ := os.ReadDir("/proc") // Without it, identify has failed.
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (in input) inspect(pid int) (p process, err error) {
	dir := fmt.Sprint("/proc/", pid)
	status, err := os.ReadFile(dir + "/status")
	if err != nil {
		return p, err
	}
	for line := range strings.Lines(string(status)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ":\t"); key {
		case "Name":
			p.name = value
		case "PPid":
			p.parent, _ = strconv.Atoi(value) // 0 is no parent.
		}
	}
	descriptors, err := os.ReadDir(dir + "/fd")
	for _, descriptor := range descriptors {
		target, err := os.Readlink(dir + "/fd/" + descriptor.Name())
		if os.IsPermission(err) {
			return p, err
		}
		if target != string(in) {
			continue
		}
		// The link has the permissions with which the file was opened.
		if info, err := descriptor.Info(); err == nil {
			writable := info.Mode()&0o200 != 0 && !strings.HasPrefix(target, "socket:")
			p.reads = p.reads || info.Mode()&0o400 != 0
			p.writes = p.writes || writable
			p.prints = p.prints || writable && descriptor.Name() == "1"
		}
	}
	return p, err
}
