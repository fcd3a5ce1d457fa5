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
	// Its environment must hold no secret, and needs only the race detector's options.
	cmd.Stdin, cmd.Dir, cmd.Env = theirs, "/", []string{"GORACE=" + os.Getenv("GORACE")}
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
	_ = s.process.Signal(syscall.SIGCONT) // If a command has stopped it, killing it would leave the others running.
	select {
	case <-s.exited:
	case <-time.After(2 * closeGrace):
		_ = s.process.Kill()
		<-s.exited
	}
}

// Run waits for the command's own process, not for any that it leaves in the
// background, unless it is to linger. When ctx ends, the command's whole tree is
// stopped first. A non-zero exit is no error: an error means that it could not be run.
func (s *Supervisor) Run(ctx context.Context, cmd Command, setup any) (Exit, error) {
	if err := s.admit(ctx, cmd); err != nil {
		return Exit{}, err
	}
	var c connection
	defer c.close()
	if err := c.open(s.socket, cmd); err != nil {
		closeAll(c.sent)
		return Exit{}, fmt.Errorf("cannot start the command: %w", err)
	}

	grace := cmp.Or(cmd.Grace, DefaultGrace)
	var result report
	delivered := s.hold(c.sent)
	defer delivered()
	err := sendOrder(c.control, cmd, grace, setup)
	if err == nil {
		defer context.AfterFunc(ctx, func() {
			_ = c.control.CloseWrite()
			c.each(func(socket *net.UnixConn) error { return socket.SetReadDeadline(time.Now().Add(grace + closeGrace)) })
		})()
		_, _ = c.control.Read(make([]byte, 1)) // The receipt. If there is none, reading the report fails too.
		delivered()
		if cmd.Terminal != nil {
			defer cmd.Terminal.attend(c.channel, cmd.Stdout)()
		}
		err = receive(c.control, &result)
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

// hold keeps sockets that are on their way to the supervisor open until release
// is called, since macOS may flush one that only a message refers to. It closes
// them sooner if the supervisor ends, so that whoever waits for it learns of that.
func (s *Supervisor) hold(sockets []*os.File) (release func()) {
	ctx, release := context.WithCancel(context.Background())
	go func() {
		select {
		case <-s.exited:
		case <-ctx.Done():
		}
		closeAll(sockets)
	}()
	return release
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // Nothing was written through it.
	}
}

// A connection is the owner's ends of one command's descriptors.
type connection struct {
	control, channel *net.UnixConn
	console          *Console
	outputs          []*output
	sent             []*os.File // the supervisor's ends of the sockets
}

// open gives the other ends to the supervisor.
func (c *connection) open(supervisor *net.UnixConn, cmd Command) (err error) {
	var theirs *os.File
	if c.control, theirs, err = socketPair(); err != nil {
		return err
	}
	c.sent = append(c.sent, theirs)
	if cmd.Console != nil {
		c.console = cmd.Console
		c.outputs = []*output{collect(c.console.master, c.console.record(cmd.Stdout))}
		terminal := int(c.console.slave.Fd())
		return hand(supervisor, int(theirs.Fd()), terminal, terminal, terminal)
	}
	input, err := feed(cmd.Stdin)
	if err != nil {
		return err
	}
	defer input.Close()
	descriptors, writers := []int{int(theirs.Fd()), int(input.Fd())}, []io.Writer{cmd.Stdout, cmd.Stderr}
	if cmd.Terminal != nil {
		var end *os.File
		if c.channel, end, err = socketPair(); err != nil {
			return err
		}
		c.sent = append(c.sent, end)
		descriptors = append(descriptors, int(end.Fd()))
	}
	if cmd.Terminal != nil || cmd.renews != nil {
		writers = nil
	}
	for _, w := range writers {
		pipe, end, err := os.Pipe()
		if err != nil {
			return err
		}
		defer end.Close()
		descriptors, c.outputs = append(descriptors, int(end.Fd())), append(c.outputs, collect(pipe, w))
	}
	return hand(supervisor, descriptors...)
}

func hand(supervisor *net.UnixConn, descriptors ...int) error {
	_, _, err := supervisor.WriteMsgUnix([]byte{0}, syscall.UnixRights(descriptors...), nil)
	return err
}

func (c *connection) close() {
	c.each((*net.UnixConn).Close)
	if c.console != nil {
		c.console.end()
	}
	drain(c.outputs)
}

// each acts on the sockets that were opened. One that is closed needs nothing more.
func (c *connection) each(act func(*net.UnixConn) error) {
	for _, socket := range []*net.UnixConn{c.control, c.channel} {
		if socket != nil {
			_ = act(socket)
		}
	}
}
