package e2e

import (
	"errors"
	"os"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/deepseek/deepseek/core/sandbox"
)

var rungs = []sandbox.Rung{sandbox.Namespaces, sandbox.Bubblewrap, sandbox.Landlock}

// limitTo takes away what the stronger rungs need, as a container does, from
// whatever the calling goroutine starts. Its thread ends with it.
func (w *world) limitTo(rung sandbox.Rung) {
	var program []unix.SockFilter
	deny := func(call uint32, errno unix.Errno, flags uint32) {
		const load, equal, hasAny = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JSET
		clause := []unix.SockFilter{{Code: load}, {Code: equal, K: call, Jf: 1}}
		if flags != 0 {
			clause[1].Jf = 3
			clause = append(clause, unix.SockFilter{Code: load, K: 16}, unix.SockFilter{Code: hasAny, K: flags, Jf: 1})
		}
		program = append(append(program, clause...), unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(errno)})
	}
	switch rung {
	case sandbox.Namespaces:
		return
	case sandbox.Bubblewrap:
		if !w.exists("/usr/bin/bwrap") && os.Getenv("DEEPSEEK_TEST_REQUIRE_SANDBOX") == "" {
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
	w.check(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	filter := &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(filter))); errno != 0 {
		w.check(errors.New("seccomp"), errno)
	}
}

func TestNoRungFailsClosed(t *testing.T) {
	w := confinedWorld(t)
	w.limitTo(sandbox.Unconfined)
	w.has(w.calls(bash("touch ran"))[0], "Error: commands cannot be confined here", "namespaces: ", "bubblewrap: ", "landlock: ")
	w.equal(w.exists("ran"), false)
	w.equal(w.doctor(1)["sandbox"].Status, "fail")
}
