// Package dialect knows how to give commands to each kind of shell. A dialect
// is a plain value, and runs on any platform that has its program.
package dialect

import (
	"fmt"
	"io"
	"os/exec"
)

// A Dialect is a shell's language, and the ways to start it.
type Dialect struct {
	// Name is that of its tools, and of its usual program.
	Name string
	// Programs are tried in order.
	Programs []string
	// Env holds the variables that it needs.
	Env []string
	// Version is a command that prints the shell's version.
	Version string

	// Once returns the arguments and input with which the program runs one command.
	Once func(command string) (args []string, stdin io.Reader)
	// Resident returns the arguments with which the program takes orders at a
	// terminal, and what to send before the first.
	Resident func(program string) (args []string, preamble string)
	// Order returns what to send to have a command run. Among whatever else the
	// shell then replies is id, the exit status and [EndOfReply]. Anything else
	// in place of the status means that it can run no more commands.
	Order func(id, command string) string
}

// EndOfReply follows the status in a reply, and not in a trace of the order.
const EndOfReply = ".: "

// Find returns the path of the dialect's program.
func (d Dialect) Find() (path string, err error) {
	for _, program := range d.Programs {
		if path, err = exec.LookPath(program); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed, or not on the PATH: %w", d.Programs[0], err)
}
