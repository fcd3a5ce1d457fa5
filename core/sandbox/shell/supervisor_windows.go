package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A Supervisor is, on Windows, no process but a job object. The system ends all
// that is in it when its handle closes, which it does however the owner ends.
// It is safe for concurrent use.
type Supervisor struct {
	job    windows.Handle
	helper *exec.Cmd
	closed atomic.Bool
}

// Start returns a supervisor. It runs cmd, which must call [Serve], only for a
// command with a terminal. It can confine nothing, and so refuses any setup.
func Start(cmd *exec.Cmd, setup any) (*Supervisor, error) {
	if cmd.SysProcAttr != nil || setup != nil && !reflect.ValueOf(setup).IsZero() {
		return nil, errors.New("a job object cannot confine commands")
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, os.NewSyscallError("CreateJobObject", err)
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		release(job)
		return nil, os.NewSyscallError("SetInformationJobObject", err)
	}
	return &Supervisor{job: job, helper: cmd}, nil
}

// Alive reports whether the supervisor can still run commands.
func (s *Supervisor) Alive() bool { return !s.closed.Load() }

// Close ends every process that its commands left behind.
func (s *Supervisor) Close() {
	if !s.closed.Swap(true) {
		release(s.job)
	}
}

// Run waits for the command's own process, not for any that it leaves in the
// background. When ctx ends, the command's whole tree is ended first, at once:
// Windows has no signal that asks. A non-zero exit is no error: an error means
// that it could not be run.
func (s *Supervisor) Run(ctx context.Context, cmd Command, _ any) (Exit, error) {
	if err := s.admit(ctx, cmd); err != nil || cmd.renews != nil {
		return Exit{}, err
	}
	exit, err := s.run(ctx, cmd)
	if err != nil {
		return Exit{}, fmt.Errorf("cannot start %s in %s: %w", cmd.Path, cmd.Dir, err)
	}
	return exit, nil
}

func (s *Supervisor) run(ctx context.Context, cmd Command) (Exit, error) {
	if !s.Alive() {
		return Exit{}, os.ErrClosed
	}
	// Nested in the supervisor's, this job holds the command's tree, and lasts as long as that does.
	tree, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return Exit{}, os.NewSyscallError("CreateJobObject", err)
	}
	defer release(tree)
	input, err := feed(cmd.Stdin)
	if err != nil {
		return Exit{}, err
	}
	defer input.Close()
	l := launch{Path: cmd.Path, Args: cmd.Args, Dir: cmd.Dir, Jobs: []windows.Handle{s.job, tree}, Streams: []windows.Handle{windows.Handle(input.Fd())}}
	if cmd.Terminal != nil {
		return s.runAtTerminal(ctx, cmd, l, tree)
	}

	var outputs []*output
	defer func() { drain(outputs) }()
	for _, w := range []io.Writer{cmd.Stdout, cmd.Stderr} {
		ours, theirs, err := pipe()
		if err != nil {
			return Exit{}, err
		}
		defer release(theirs)
		outputs, l.Streams = append(outputs, collect(ours, w)), append(l.Streams, theirs)
	}
	// A console of its own keeps it from the user's, and from Ctrl+C there.
	process, err := l.start(windows.CurrentProcess(), cmd.Env, windows.CREATE_NO_WINDOW)
	if err != nil {
		return Exit{}, err
	}
	defer release(process)
	_ = input.Close() // Feeding it must fail once the command has gone.
	return await(ctx, process, tree)
}

// await waits for a process, and ends it and its tree if ctx ends first.
func await(ctx context.Context, process, tree windows.Handle) (exit Exit, err error) {
	ended := make(chan error)
	var code uint32
	go func() { ended <- wait(process, &code) }()
	select {
	case err = <-ended:
	case <-ctx.Done():
		_, _ = windows.TerminateJobObject(tree, 1), windows.TerminateProcess(process, 1) // Either may have ended.
		exit.Stopped, err = true, <-ended
	}
	exit.Code = int(code)
	return exit, err
}

func wait(process windows.Handle, code *uint32) error {
	if _, err := windows.WaitForSingleObject(process, windows.INFINITE); err != nil {
		return os.NewSyscallError("WaitForSingleObject", err)
	}
	return os.NewSyscallError("GetExitCodeProcess", windows.GetExitCodeProcess(process, code))
}

// release closes a handle that is known to be open.
func release(handle windows.Handle) { _ = windows.CloseHandle(handle) }
