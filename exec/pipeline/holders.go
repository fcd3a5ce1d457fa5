//go:build linux || darwin

package pipeline

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A process is what one has to do with our standard input.
type process struct {
	parent int
	name   string
	// Which ends of it the process holds, and whether it is the process's standard output.
	reads, writes, prints bool
}

// feeds goes by who holds the pipe. An ancestor that holds the write end is
// waiting for us, and so may never close it. Otherwise it is a pipeline if an
// ancestor has connected us to something else, or some process prints into it.
func feeds(stdin *os.File) bool {
	in, err := identify(stdin)
	info, statErr := stdin.Stat()
	if err != nil || statErr != nil {
		return false
	}
	// The other end of a socket cannot be seen, so its maker may well hold it.
	socket := info.Mode()&os.ModeSocket != 0

	connected, inherited := false, true
	for pid := os.Getpid(); pid > 0; {
		p, err := in.inspect(pid)
		if err != nil { // It is another user's, as sshd is.
			break
		}
		if inherited && !p.reads { // This one made the pipe; those below were only handed it.
			if relays(p.name) {
				return true
			}
			// A server, such as systemd, starts us in a new session with a pipe that may be anyone's.
			connected, inherited = !socket && sameSession(pid), false
		}
		if p.writes {
			return false
		}
		pid = p.parent
	}
	return connected || slices.ContainsFunc(processes(), func(pid int) bool {
		p, err := in.inspect(pid)
		return err == nil && p.prints
	})
}

// relays reports whether a program is a shell whose pipelines look like a parent's
// open pipe: it writes to them itself, or makes them of sockets.
func relays(name string) bool {
	return slices.Contains([]string{"pwsh", "nu", "fish"}, name) || strings.HasPrefix(name, "ksh")
}

func sameSession(pid int) bool {
	ours, _ := unix.Getsid(0) // It cannot fail for this process.
	theirs, err := unix.Getsid(pid)
	return err == nil && theirs == ours
}
