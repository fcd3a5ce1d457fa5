//go:build !linux

package sandbox

import (
	"os"
	"runtime"
)

const requirement = "it needs Linux, which WSL 2 provides on Windows, or macOS with sandbox-exec"

func ladder() []rung {
	if runtime.GOOS != "darwin" {
		return nil
	}
	return []rung{seatbelt()}
}

func executable() (string, error) { return os.Executable() }

// company cannot tell, so it names the supervisor, which then is never idle.
func company(pid int, _ Rung) func() []int { return func() []int { return []int{pid} } }

// Seatbelt confines a supervisor before it starts, and by name, so it has nothing to do itself.

func (confinement) apply(*loopback) error { return nil }

func (confinement) renew(rules) error { return nil }
