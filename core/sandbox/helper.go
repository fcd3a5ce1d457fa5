package sandbox

import (
	"os"

	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// helperArg makes the program a supervisor.
const helperArg = "--supervise-commands"

// A confinement is what a supervisor does to itself before it serves.
type confinement struct {
	Rung      Rung
	Network   bool
	Rules     rules
	Sockets   rules // of the host
	Redirects redirects
}

// ServeIfHelper must be the first thing that main, and TestMain, calls. In a
// process that the sandbox started for its own ends, it does not return.
func ServeIfHelper() {
	var err error
	switch args := os.Args; {
	case len(args) == 2 && args[1] == helperArg:
		err = serve()
	case len(args) == 3 && args[1] == relayArg:
		err = relay(args[2], os.Stdin, os.Stdout)
	default:
		return
	}
	if err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

func serve() error {
	var first confinement
	defer func() { first.Redirects.remove() }()
	return shell.Serve(func(c confinement) error {
		if first = c; c.Rung == Unconfined {
			return nil
		}
		return c.apply()
	}, func(c confinement) error { return first.renew(c.Rules) })
}
