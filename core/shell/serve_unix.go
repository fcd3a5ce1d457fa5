//go:build unix

package shell

import (
	"errors"
	"io"
	"net"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"
)

// Serve is the supervisor's main function; it returns once the owner has gone
// and every process is dead. It first calls confine with the setup that
// [Start] was given. Commands are started from that same thread, so they
// inherit whatever confine does to it. Before each, renew is called on another
// thread with the setup that [Supervisor.Run] was given.
func Serve[Setup any](confine, renew func(Setup) error) error {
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

	s := &server{waiting: map[int]chan syscall.WaitStatus{}, born: make(chan struct{}, 1)}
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
	stop(everything(s.groups()), closeGrace)
	return nil
}

type server struct {
	renew func(setup []byte) error
	born  chan struct{}

	mu      sync.Mutex
	waiting map[int]chan syscall.WaitStatus // by pid
	started []int                           // commands whose group may still have members
}

// accept starts the next command, and reports whether the owner is still there.
func (s *server) accept(socket *net.UnixConn) bool {
	const descriptors = 4
	rights := make([]byte, syscall.CmsgSpace(descriptors*4))
	_, n, _, _, err := socket.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return false
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:n])
	if err != nil || len(messages) != 1 {
		return false
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != descriptors {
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

	var o order
	if err = receive(control, &o); err == nil {
		err = s.renew(o.Setup)
	}
	if err == nil {
		err = s.start(o, control, streams)
	}
	if err != nil {
		_ = send(control, report{Failure: err.Error()})
		_ = control.Close()
	}
	return true
}

func (s *server) start(o order, control *net.UnixConn, streams []uintptr) error {
	s.mu.Lock() // held so that the reaper cannot meet the child before we note it
	defer s.mu.Unlock()
	pid, err := syscall.ForkExec(string(o.Path), split(o.Args), &syscall.ProcAttr{
		Dir: string(o.Dir), Env: split(o.Env), Files: streams,
		Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return err
	}
	ended := make(chan syscall.WaitStatus, 1)
	s.waiting[pid], s.started = ended, append(liveGroups(s.started), pid)
	select {
	case s.born <- struct{}{}:
	default:
	}
	go watch(pid, ended, control, time.Duration(o.GraceMs)*time.Millisecond)
	return nil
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
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			<-s.born
		}
		s.mu.Lock()
		if ended, ok := s.waiting[pid]; ok {
			ended <- status
			delete(s.waiting, pid)
		}
		s.mu.Unlock()
	}
}

// watch reports how a command ends, and stops it if the owner asks.
func watch(pid int, ended <-chan syscall.WaitStatus, control *net.UnixConn, grace time.Duration) {
	defer control.Close()
	unwanted := make(chan struct{})
	go func() {
		defer close(unwanted)
		_, _ = io.Copy(io.Discard, control)
	}()
	var status syscall.WaitStatus
	var exit Exit
	select {
	case status = <-ended:
	case <-unwanted:
		stop(family(pid), grace)
		status, exit.Stopped = <-ended, true
	}
	if exit.Code = status.ExitStatus(); status.Signaled() {
		exit.Code, exit.Signal = 128+int(status.Signal()), unix.SignalName(status.Signal())
	}
	_ = send(control, report{Exit: exit}) // An owner that has gone needs no report.
}

// stop sends SIGTERM to the targets, given as kill(2) takes them, and after
// grace SIGKILL until none is left.
func stop(targets func() []int, grace time.Duration) {
	const longestPoll, killTime = 50 * time.Millisecond, 500 * time.Millisecond
	began := time.Now()
	for round, pause := 0, time.Millisecond; time.Since(began) < grace+killTime; round, pause = round+1, min(2*pause, longestPoll) {
		alive := targets()
		if len(alive) == 0 {
			return
		}
		for _, target := range alive {
			if round == 0 {
				_ = syscall.Kill(target, syscall.SIGTERM)
			} else if time.Since(began) >= grace {
				_ = syscall.Kill(target, syscall.SIGKILL)
			}
		}
		time.Sleep(pause)
	}
}

// liveGroups keeps the leaders whose process group has a member.
func liveGroups(leaders []int) []int {
	var live []int
	for _, leader := range leaders {
		if syscall.Kill(-leader, 0) == nil {
			live = append(live, leader)
		}
	}
	return live
}
