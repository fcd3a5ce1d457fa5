package e2e

import (
	"errors"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/deepseek/deepseek/core/sandbox"
)

// Rungs are the ways in which this system can confine, strongest first.
var Rungs = []sandbox.Rung{sandbox.Namespaces, sandbox.Bubblewrap, sandbox.Landlock}

// LimitTo takes away what the stronger rungs need, as a container does, from
// whatever the calling goroutine starts. Its thread ends with it.
func (w *World) LimitTo(rung sandbox.Rung) {
	var program []unix.SockFilter
	deny := func(call uint32, errno unix.Errno, flags uint32) {
		const (
			load   = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
			equal  = unix.BPF_JMP | unix.BPF_JEQ
			hasAny = unix.BPF_JMP | unix.BPF_JSET
		)
		clause := []unix.SockFilter{{Code: load}, {Code: equal, K: call, Jf: 1}}
		if flags != 0 {
			clause[1].Jf = 3
			clause = append(clause, unix.SockFilter{Code: load, K: 16}, unix.SockFilter{Code: hasAny, K: flags, Jf: 1})
		}
		program = append(program, clause...)
		program = append(program, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(errno)})
	}
	switch rung {
	case sandbox.Namespaces:
		return
	case sandbox.Bubblewrap:
		if !w.Exists("/usr/bin/bwrap") && os.Getenv("DEEPSEEK_TEST_REQUIRE_SANDBOX") == "" {
			w.Skip("bubblewrap is not installed")
		}
		deny(unix.SYS_MOVE_MOUNT, unix.ENOSYS, 0)
	case sandbox.Unconfined:
		deny(unix.SYS_LANDLOCK_CREATE_RULESET, unix.ENOSYS, 0)
		fallthrough
	default:
		deny(unix.SYS_CLONE, unix.EPERM, unix.CLONE_NEWUSER|unix.CLONE_NEWNS)
		deny(unix.SYS_CLONE3, unix.ENOSYS, 0)
		deny(unix.SYS_UNSHARE, unix.EPERM, 0)
		deny(unix.SYS_PIDFD_GETFD, unix.EPERM, 0)
	}
	program = append(program, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	runtime.LockOSThread()
	w.Check(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	filter := &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(filter)))
	if errno != 0 {
		w.Check(errors.New("seccomp"), errno)
	}
}
