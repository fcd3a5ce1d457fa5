package sandbox

import (
	"os"

	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/sandbox/shim"
)

// helperArg makes the program a supervisor.
const helperArg = "--supervise-commands"

// A confinement is what a supervisor does to itself before it serves.
type confinement struct {
	Rung      Rung
	Network   bool
	Hosts     bool // some have been granted
	Rules     rules
	Sockets   rules // of the host
	Redirects redirects
	Layers    *layers
}

// ServeIfHelper must be the first thing that main, and TestMain, calls. In a
// process that the sandbox started for its own ends, it does not return.
func ServeIfHelper() {
	if asked, err := shim.Serve(os.Args[1:]); asked {
		exitHelper(err)
	}
	if len(os.Args) != 2 || os.Args[1] != helperArg {
		return
	}
	if serve() != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// exitHelper ends a helper that was part of a command, and so has that command's standard error.
func exitHelper(err error) {
	if err != nil {
		_, _ = os.Stderr.WriteString("deepseek: " + err.Error() + "\n") // There is nobody else to tell.
		os.Exit(1)
	}
	os.Exit(0)
}

func serve() error {
	var first confinement
	defer func() { first.Redirects.remove() }()
	l := &loopback{plainLoopback{}}
	return shell.Serve(func(c confinement) error {
		if first = c; c.Rung == Unconfined {
			return nil
		}
		return c.apply(l)
	}, func(c confinement) error { return first.renew(c.Rules) }, l)
}
