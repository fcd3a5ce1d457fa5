//go:build unix

package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// closeGrace is what commands get to end in when their supervisor closes.
const closeGrace = time.Second

// A Supervisor is the owner's handle on a supervising process. It is safe for
// concurrent use.
type Supervisor struct {
	socket  *net.UnixConn
	process *os.Process
	exited  chan struct{}
}

// Start runs cmd, which must call [Serve], and waits until it is ready.
// The value setup reaches it as JSON.
func Start(cmd *exec.Cmd, setup any) (*Supervisor, error) {
	socket, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Dir, cmd.Env = theirs, "/", []string{}
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.Setsid = true // away from the terminal and its signals
	err = errors.Join(cmd.Start(), theirs.Close())
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	s := &Supervisor{socket, cmd.Process, make(chan struct{})}
	go func() {
		defer close(s.exited)
		_ = cmd.Wait() // Its status says nothing that its silence does not.
	}()

	var ready report
	if err = send(socket, setup); err == nil {
		err = receive(socket, &ready)
	}
	if ready.Failure != "" {
		err = errors.New(ready.Failure)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Alive reports whether the supervisor can still run commands.
func (s *Supervisor) Alive() bool {
	select {
	case <-s.exited:
		return false
	default:
		return true
	}
}

// Close ends the supervisor and every process that its commands left behind.
func (s *Supervisor) Close() {
	_ = s.socket.Close()
	select {
	case <-s.exited:
	case <-time.After(2 * closeGrace):
		_ = s.process.Kill()
		<-s.exited
	}
}

// Run waits for the command's own process, not for any that it leaves in the
// background. When ctx ends, the command's whole tree is stopped first.
// A non-zero exit is no error: an error means that it could not be run.
func (s *Supervisor) Run(ctx context.Context, cmd Command, setup any) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}
	control, outputs, err := s.connect(cmd.Stdin, cmd.Stdout, cmd.Stderr)
	defer drain(outputs)
	if err != nil {
		return Exit{}, fmt.Errorf("cannot start the command: %w", err)
	}
	defer control.Close()

	grace := cmp.Or(cmd.Grace, DefaultGrace)
	var result report
	if err = sendOrder(control, cmd, grace, setup); err == nil {
		defer context.AfterFunc(ctx, func() {
			_ = control.CloseWrite()
			_ = control.SetReadDeadline(time.Now().Add(grace + closeGrace))
		})()
		err = receive(control, &result)
	}
	if err != nil {
		s.Close()
		return Exit{}, fmt.Errorf("the process that ran the command has gone, and with it any background work: %w", err)
	}
	if result.Failure != "" {
		return Exit{}, fmt.Errorf("cannot start %s in %s: %s", cmd.Path, cmd.Dir, result.Failure)
	}
	return result.Exit, nil
}

// connect gives the supervisor the descriptors of one command.
func (s *Supervisor) connect(stdin io.Reader, writers ...io.Writer) (control *net.UnixConn, outputs []*output, err error) {
	control, theirs, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	defer theirs.Close()
	input, err := feed(stdin)
	if err != nil {
		return nil, nil, errors.Join(err, control.Close())
	}
	defer input.Close()
	descriptors := []int{int(theirs.Fd()), int(input.Fd())}
	for _, w := range writers {
		pipe, end, err := os.Pipe()
		if err != nil {
			return nil, outputs, errors.Join(err, control.Close())
		}
		defer end.Close()
		descriptors, outputs = append(descriptors, int(end.Fd())), append(outputs, collect(pipe, w))
	}
	if _, _, err := s.socket.WriteMsgUnix([]byte{0}, syscall.UnixRights(descriptors...), nil); err != nil {
		return nil, outputs, errors.Join(err, control.Close())
	}
	return control, outputs, nil
}

// feed returns the file from which a command reads r.
func feed(r io.Reader) (*os.File, error) {
	if r == nil {
		return os.Open(os.DevNull)
	}
	input, pipe, err := os.Pipe()
	if err == nil {
		go func() {
			defer pipe.Close()
			_, _ = io.Copy(pipe, r) // A command need not read it all.
		}()
	}
	return input, err
}
