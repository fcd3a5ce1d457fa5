//go:build unix

package shell

import (
	"io"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A child is a command that the supervisor has started.
type child struct {
	pid      int
	terminal bool
	linger   bool
	grace    time.Duration
	ended    chan syscall.WaitStatus
}

// watch reports how the command ends, and stops it if the owner asks.
func (c *child) watch(control *net.UnixConn) {
	defer control.Close()
	unwanted := make(chan struct{})
	go func() {
		defer close(unwanted)
		_, _ = io.Copy(io.Discard, control)
	}()
	var status syscall.WaitStatus
	var exit Exit
	select {
	case status = <-c.ended:
		if c.terminal {
			stop(family(c.pid), c.grace)
		} else if c.linger {
			exit.Stopped = c.outlast(unwanted)
		}
	case <-unwanted:
		targets := family(c.pid)
		if c.terminal {
			targets() // Note its children while they are still its own.
			c.hangUp()
		}
		stop(targets, c.grace)
		status, exit.Stopped = <-c.ended, true
	}
	if exit.Code = status.ExitStatus(); status.Signaled() {
		exit.Code, exit.Signal = 128+int(status.Signal()), unix.SignalName(status.Signal())
	}
	exit.Survivors = len(liveGroups([]int{c.pid})) > 0
	_ = send(control, report{Exit: exit}) // An owner that has gone needs no report.
}

// outlast waits for what the command left running, and reports whether it had to stop it.
func (c *child) outlast(unwanted <-chan struct{}) (stopped bool) {
	const longestPoll = 250 * time.Millisecond
	targets := family(c.pid)
	for pause := time.Millisecond; len(targets()) > 0; pause = min(2*pause, longestPoll) {
		select {
		case <-unwanted:
			stop(targets, c.grace)
			return true
		case <-time.After(pause):
		}
	}
	return false
}

// hangUp ends a shell at a terminal, which would ignore SIGTERM and go on to its next command.
func (c *child) hangUp() { _ = syscall.Kill(c.pid, syscall.SIGHUP) }

// stop sends SIGTERM to the targets, given as kill(2) takes them, and after
// grace SIGKILL until none is left.
func stop(targets func() []int, grace time.Duration) {
	const longestPoll, killTime = 50 * time.Millisecond, 500 * time.Millisecond
	began := time.Now()
	for round, pause := 0, time.Millisecond; time.Since(began) < grace+killTime; round, pause = round+1, min(2*pause, longestPoll) {
		alive := targets()
		if len(alive) == 0 {
			alive = targets() // A look takes time, and misses a process whose parent dies meanwhile.
		}
		if len(alive) == 0 {
			return
		}
		for _, target := range alive {
			if round == 0 {
				_ = syscall.Kill(target, syscall.SIGTERM)
			} else if time.Since(began) >= grace {
				_ = syscall.Kill(target, syscall.SIGKILL)
			}
		}
		time.Sleep(pause)
	}
}

// liveGroups keeps the leaders whose process group has a member.
func liveGroups(leaders []int) []int {
	var live []int
	for _, leader := range leaders {
		if syscall.Kill(-leader, 0) == nil {
			live = append(live, leader)
		}
	}
	return live
}
