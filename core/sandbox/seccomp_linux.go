package sandbox

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// nativeArch names the system call table that the filter is written for, or is 0.
func nativeArch() uint32 {
	return map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64}[runtime.GOARCH]
}

// A test holds if a word of a system call's description, under a mask, has a value.
type test struct{ offset, mask, value uint32 }

func call(number uint32) test { return test{0, math.MaxUint32, number} }

// argument tests the low half of an argument, which is all that an int has.
func argument(index, value uint32) test { return test{16 + 8*index, math.MaxUint32, value} }

func flag(index, bit uint32) test { return test{16 + 8*index, bit, bit} }

// socketType leaves out the flags that share its argument.
func socketType(value uint32) test { return test{16 + 8, 0xf, value} }

const (
	allow   = unix.SECCOMP_RET_ALLOW
	mediate = unix.SECCOMP_RET_USER_NOTIF
)

func refuse(errno unix.Errno) uint32 { return unix.SECCOMP_RET_ERRNO | uint32(errno) }

// A filter decides about a system call by the first clause whose tests all hold.
type filter []bpf.Instruction

func (f *filter) add(verdict uint32, tests ...test) {
	const perTest = 3
	for i, t := range tests {
		*f = append(*f, bpf.LoadAbsolute{Off: t.offset, Size: 4}, bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: t.mask},
			bpf.JumpIf{Cond: bpf.JumpEqual, Val: t.value, SkipFalse: uint8(perTest*(len(tests)-1-i) + 1)})
	}
	*f = append(*f, bpf.RetConstant{Val: verdict})
}

// filter closes what Landlock leaves open. With mediated, the supervisor
// provides a loopback; without, an offline command has none.
func (c confinement) filter(abi int, mediated bool) filter {
	// Other tables give the same numbers other meanings.
	const x32 = 1 << 30
	f := filter{
		bpf.LoadAbsolute{Off: 4, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: nativeArch(), SkipTrue: 1},
		bpf.RetConstant{Val: unix.SECCOMP_RET_KILL_PROCESS},
	}
	f.add(refuse(unix.ENOSYS), test{0, x32, x32})
	// A ring opens sockets unseen; the kernel's keyrings hold credentials.
	for _, number := range []uint32{unix.SYS_IO_URING_SETUP, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY} {
		f.add(refuse(unix.ENOSYS), call(number))
	}
	for _, typing := range []uint32{unix.TIOCSTI, unix.TIOCLINUX} {
		f.add(refuse(unix.EPERM), call(unix.SYS_IOCTL), argument(1, typing))
	}
	if c.Rules.readOnly() {
		filterMetadata(&f, mediated)
	}
	c.filterSockets(&f, abi, mediated && !c.Network)
	f.add(allow)
	return f
}

func (c confinement) filterSockets(f *filter, abi int, mediated bool) {
	socket, pair, local := call(unix.SYS_SOCKET), call(unix.SYS_SOCKETPAIR), argument(0, unix.AF_UNIX)
	if abi >= abiUnixSockets {
		f.add(allow, socket, local)
		f.add(allow, pair, local)
	}
	// These can never be aimed elsewhere, as one of a pair for datagrams can.
	f.add(allow, pair, local, socketType(unix.SOCK_STREAM))
	f.add(allow, pair, local, socketType(unix.SOCK_SEQPACKET))
	f.add(allow, socket, argument(0, unix.AF_NETLINK), argument(2, unix.NETLINK_ROUTE))
	for _, internet := range []test{argument(0, unix.AF_INET), argument(0, unix.AF_INET6)} {
		if c.Network {
			f.add(allow, socket, internet)
		} else if mediated {
			f.add(mediate, socket, internet, socketType(unix.SOCK_STREAM), argument(2, 0))
			f.add(mediate, socket, internet, socketType(unix.SOCK_STREAM), argument(2, unix.IPPROTO_TCP))
		}
		f.add(refuse(unix.ENETUNREACH), socket, internet)
	}
	f.add(refuse(unix.EAFNOSUPPORT), socket)
	f.add(refuse(unix.EAFNOSUPPORT), pair)
	if mediated {
		for _, number := range []uint32{unix.SYS_BIND, unix.SYS_LISTEN, unix.SYS_CONNECT} {
			f.add(mediate, call(number))
		}
		// Sending with this flag connects.
		for number, flags := range map[uint32]uint32{unix.SYS_SENDTO: 3, unix.SYS_SENDMSG: 2, unix.SYS_SENDMMSG: 3} {
			f.add(refuse(unix.EOPNOTSUPP), call(number), flag(flags, unix.MSG_FASTOPEN))
		}
	}
}

// filterCalls puts the filter on this thread, and serves the calls that it mediates.
func (c confinement) filterCalls(abi int, l *loopback) error {
	if !c.Network {
		l.Loopback = noLoopback{}
	}
	if !c.Network || c.Rules.readOnly() {
		listener, err := c.filter(abi, true).install(listening)
		if err == nil {
			mediator := newMediator(abi)
			if !c.Network {
				l.Loopback = mediator
			}
			go mediateCalls(listener, c.Rules.servingMetadata(mediator.serve))
		}
		if !errors.Is(err, unix.EBUSY) { // A process can have only one mediator.
			return err
		}
	}
	_, err := c.filter(abi, false).install(0)
	return err
}

const listening = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV

// canMediate tries on a thread that then ends.
func canMediate() bool {
	worked := make(chan bool)
	go func() {
		runtime.LockOSThread()
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) // Without it the next step fails.
		listener, err := filter{bpf.RetConstant{Val: allow}}.install(listening)
		if err == nil {
			unix.Close(listener)
		}
		worked <- err == nil
	}()
	return <-worked
}

func (f filter) install(flags uintptr) (listener int, err error) {
	code, err := bpf.Assemble(f)
	if err != nil {
		return 0, err
	}
	program := &unix.SockFprog{Len: uint16(len(code)), Filter: (*unix.SockFilter)(unsafe.Pointer(&code[0]))}
	// Otherwise older kernels slow every command down against speculation attacks.
	flags |= unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(program)))
	if errno != 0 {
		return 0, fmt.Errorf("seccomp: %w", errno)
	}
	return int(fd), nil
}
