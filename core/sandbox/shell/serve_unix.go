//go:build unix

package shell

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
)

// Serve is the supervisor's main function; it returns once the owner has gone
// and every process is dead. It first calls confine with the setup that
// [Start] was given. Commands are started from that same thread, so they
// inherit whatever confine does to it. Before each, renew is called on another
// thread with the setup that [Supervisor.Run] was given. The loopback is used only after confine.
func Serve[Setup any](confine, renew func(Setup) error, loopback Loopback) error {
	runtime.LockOSThread()
	// Caught, not ignored, since commands would inherit that: a command's
	// "kill" must not end its siblings.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)

	socket, err := unixConn(syscall.Stdin)
	if err != nil {
		return err
	}
	var setup Setup
	if err = receive(socket, &setup); err == nil {
		err = errors.Join(adoptOrphans(), confine(setup))
	}
	if err != nil {
		return errors.Join(err, send(socket, report{Failure: err.Error()}))
	}
	if err := send(socket, report{}); err != nil {
		return err
	}

	s := &server{loopback: loopback, waiting: map[int]*child{}, born: make(chan struct{}, 1)}
	s.renew = func(encoded []byte) error {
		var setup Setup
		if err := json.Unmarshal(encoded, &setup); err != nil {
			return err
		}
		done := make(chan error)
		go func() { done <- renew(setup) }()
		return <-done
	}
	go s.reap()
	for s.accept(socket) {
	}
	s.hangUp()
	stop(everything(s.groups()), closeGrace)
	return nil
}

type server struct {
	renew    func(setup []byte) error
	loopback Loopback
	born     chan struct{}

	mu      sync.Mutex
	waiting map[int]*child // by pid
	started []int          // commands whose group may still have members
}

// accept starts the next command, and reports whether the owner is still there.
func (s *server) accept(socket *net.UnixConn) bool {
	fds, err := receiveDescriptors(socket)
	if err != nil || len(fds) == 0 {
		return false
	}
	var streams []uintptr
	for _, fd := range fds[1:] {
		defer syscall.Close(fd)
		streams = append(streams, uintptr(fd))
	}
	control, err := unixConn(fds[0])
	if err != nil {
		return false
	}
	if len(streams) == 0 {
		go runErrand(control, s.loopback)
		return true
	}

	_, _ = control.Write([]byte{0}) // The receipt. An owner that has gone needs none.

	var o order
	if err = receive(control, &o); err == nil {
		err = s.renew(o.Setup)
	}
	switch {
	case err != nil:
	case len(streams) == 1: // a renewal, which has no outputs
		_, _ = send(control, report{}), control.Close()
	default:
		err = s.start(o, control, streams)
	}
	if err != nil {
		_ = send(control, report{Failure: err.Error()})
		_ = control.Close()
	}
	return true
}

func (s *server) start(o order, control *net.UnixConn, streams []uintptr) error {
	attributes := &syscall.ProcAttr{Dir: string(o.Dir), Env: split(o.Env), Files: streams, Sys: &syscall.SysProcAttr{Setsid: true}}
	attributes.Sys.Setctty = o.Console
	if o.Terminal {
		slave, err := openTerminal(streams[1])
		if err != nil {
			return err
		}
		defer slave.Close()
		attributes.Files = []uintptr{streams[0], slave.Fd(), slave.Fd(), channelFD: streams[1]}
		attributes.Env = append(attributes.Env, fmt.Sprint(ChannelEnv, "=", channelFD))
		attributes.Sys.Setctty, attributes.Sys.Ctty = true, syscall.Stdout
	}

	s.mu.Lock() // held so that the reaper cannot meet the child before we note it
	defer s.mu.Unlock()
	pid, err := syscall.ForkExec(string(o.Path), split(o.Args), attributes)
	if err != nil {
		return err
	}
	c := &child{pid, o.Terminal, o.Linger, time.Duration(o.GraceMs) * time.Millisecond, make(chan syscall.WaitStatus, 1)}
	s.waiting[pid], s.started = c, append(liveGroups(s.started), pid)
	select {
	case s.born <- struct{}{}:
	default:
	}
	go c.watch(control)
	return nil
}

func (s *server) hangUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.waiting {
		if c.terminal {
			c.hangUp()
		}
	}
}

func (s *server) groups() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return liveGroups(s.started)
}

// reap collects every child, adopted orphans included.
func (s *server) reap() {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WUNTRACED, nil)
		if errors.Is(err, syscall.ECHILD) {
			<-s.born
		}
		s.mu.Lock()
		switch c := s.waiting[pid]; {
		case c == nil:
		case !status.Stopped():
			c.ended <- status
			delete(s.waiting, pid)
		case c.terminal: // Nobody is there to wake a shell that suspends itself.
			_ = syscall.Kill(-pid, syscall.SIGCONT)
		}
		s.mu.Unlock()
	}
}
