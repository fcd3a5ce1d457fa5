// Package cli is the launcher. It reads the command line, loads a profile,
// mounts the front-end that the profile names, and alone decides about signals
// and the exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/exec"
	"github.com/deepseek/deepseek/tui"
)

const (
	exitFailure     = 1
	exitInterrupted = 130
	// shutdownTime is what a front-end gets to finish in after a signal.
	shutdownTime = 5 * time.Second
	// echoTime is how soon after a signal another is taken for the same one. A launcher such as
	// npm's passes on what the terminal has already sent to the whole group.
	echoTime = 250 * time.Millisecond
)

// The causes with which a signal ends the program's context.
var (
	errInterrupted = errors.New("interrupted")
	errTerminated  = errors.New("terminated")
)

// Main runs the program under the given name, and returns its exit status.
// Started as dsh, through a link or a launcher, it takes that name.
func Main(program string) int {
	sandbox.ServeIfHelper()
	if filepath.Base(os.Args[0]) == "dsh" {
		program = "dsh"
	}
	ctx, stop := watchSignals()
	err := launch(ctx, stop, program, os.Args[1:])
	if err != nil && !errors.Is(err, exec.ErrReported) {
		report(program, err)
	}
	return exitStatus(ctx, err)
}

func exitStatus(ctx context.Context, err error) int {
	switch {
	case errors.Is(context.Cause(ctx), errInterrupted):
		return exitInterrupted
	case err != nil:
		return exitFailure
	}
	return 0
}

// report keeps to JSON Lines if they were asked for, however early the failure.
func report(program string, err error) {
	flags, _ := splitAtDashes(os.Args[1:])
	wantsJSON := slices.Contains(flags, "--json") || slices.Contains(flags, "--json=true")
	if !wantsJSON || exec.WriteError(os.Stdout, err) != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", program, text.Printable(err.Error()))
	}
}

// watchSignals returns a context that the first signal ends, as does stop. A
// signal after that, or a shutdown that takes too long, ends the process;
// supervisors notice, and end its commands.
func watchSignals() (ctx context.Context, stop func()) {
	// Caught, a broken pipe is an error to handle rather than sudden death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if sig != syscall.SIGHUP || !signal.Ignored(sig) { // as under nohup
			signal.Notify(signals, sig)
		}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		for ctx.Err() == nil {
			select {
			case sig := <-signals:
				if sig != os.Interrupt {
					cancel(errTerminated)
				} else if !tui.Lent() { // Otherwise it was meant for the user's editor.
					cancel(errInterrupted)
				}
			case <-ctx.Done():
			}
		}
		time.Sleep(echoTime)
		for len(signals) > 0 {
			<-signals
		}
		select {
		case <-signals:
		case <-time.After(shutdownTime - echoTime):
		}
		os.Exit(exitStatus(ctx, ctx.Err()))
	}()
	return ctx, func() { cancel(core.ErrClosed) }
}
