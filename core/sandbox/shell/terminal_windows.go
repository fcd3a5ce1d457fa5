package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/UserExistsError/conpty"
	"github.com/go-json-experiment/json"
	"golang.org/x/sys/windows"
)

// A pseudoconsole repaints a screen instead of passing bytes on: it breaks long
// lines, and turns blanks into cursor movements. So the program has it as its
// console, but prints to a pipe. As conpty can hand a process neither pipes nor
// jobs, it starts a helper, which borrows them from us and starts the program.
type handover struct {
	Owner  uint32 // the process whose handles these are
	Launch launch
}

const handoverEnv = "DSH_HANDOVER"

func (s *Supervisor) runAtTerminal(ctx context.Context, cmd Command, l launch, tree windows.Handle) (Exit, error) {
	ours, theirs, err := pipe()
	if err != nil {
		return Exit{}, err
	}
	printed := collect(ours, cmd.Stdout)
	defer drain([]*output{printed})
	defer release(theirs)
	channel, farEnd, err := pipe()
	if err != nil {
		return Exit{}, err
	}
	defer release(farEnd)
	defer cmd.Terminal.converse(channel, printed.flush)()

	l.Streams = append(l.Streams, theirs, theirs, farEnd)
	encoded, err := json.Marshal(handover{windows.GetCurrentProcessId(), l})
	if err != nil {
		return Exit{}, err
	}
	console, err := conpty.Start(windows.ComposeCommandLine(append([]string{s.helper.Path}, s.helper.Args[1:]...)),
		conpty.ConPtyDimensions(cmd.Terminal.Columns, cmd.Terminal.Rows), conpty.ConPtyEnv(append(complete(cmd.Env), handoverEnv+"="+string(encoded))))
	if err != nil {
		return Exit{}, err
	}
	defer discardScreen(console)()
	helper, err := windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_QUERY_LIMITED_INFORMATION|windows.PROCESS_TERMINATE, false, uint32(console.Pid()))
	if err != nil {
		return Exit{}, os.NewSyscallError("OpenProcess", err)
	}
	defer release(helper)
	exit, err := await(ctx, helper, tree)
	return exit, errors.Join(err, os.NewSyscallError("TerminateJobObject", windows.TerminateJobObject(tree, 1)))
}

// discardScreen reads a console until the function that it returns has closed
// it. One that is not read blocks its programs, and its own closing.
func discardScreen(console *conpty.ConPty) (closeConsole func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.Copy(io.Discard, console)
	}()
	return func() {
		_ = console.Close()
		<-done
	}
}

// Serve is the helper's main function. It starts one program in its console,
// and exits as that does. There is no confinement for it to apply.
func Serve[Setup any](_, _ func(Setup) error, _ Loopback) error {
	var h handover
	if err := errors.Join(json.Unmarshal([]byte(os.Getenv(handoverEnv)), &h), os.Unsetenv(handoverEnv)); err != nil {
		return err
	}
	owner, err := windows.OpenProcess(windows.PROCESS_DUP_HANDLE, false, h.Owner)
	if err != nil {
		return err
	}
	process, err := h.Launch.start(owner, os.Environ(), 0)
	if err != nil {
		if stderr, lost := borrow(owner, h.Launch.Streams[2], false); lost == nil {
			fmt.Fprintln(os.NewFile(uintptr(stderr), "stderr"), err)
		}
		return err
	}
	var code uint32
	if err := wait(process, &code); err != nil {
		return err
	}
	os.Exit(int(code))
	return nil
}
