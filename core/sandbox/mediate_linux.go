package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The messages of seccomp_unotify(2).
type (
	notification struct {
		id      uint64
		pid, _  uint32
		call, _ uint32
		_       uint64
		args    [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
	addition struct {
		id                            uint64
		flags, source, _, sourceFlags uint32
	}
)

// A mediated call is a command's system call, which waits for the supervisor's answer.
type mediated struct {
	notification
	listener int
}

// errProceed has the kernel carry out a call after all. The caller can change
// its arguments until then, so that must be safe whatever they are.
var errProceed = errors.New("proceed")

func control[T any](listener int, request uint, message *T) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), uintptr(request), uintptr(unsafe.Pointer(message))); errno != 0 {
		return errno
	}
	return nil
}

// mediateCalls hands each call to serve, for as long as the supervisor lives.
func mediateCalls(listener int, serve func(mediated)) {
	defer unix.Close(listener) // Calls then fail rather than wait.
	for {
		call := mediated{listener: listener}
		if err := control(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &call.notification); err == nil {
			serve(call)
		} else if !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ENOENT) {
			return
		}
	}
}

func (m mediated) answer(err error) {
	reply := response{id: m.id}
	if errno, failed := errors.AsType[unix.Errno](err); failed {
		reply.errno = -int32(errno)
	} else if errors.Is(err, errProceed) {
		reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	} else if err != nil {
		reply.errno = -int32(unix.EIO)
	}
	_ = control(m.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &reply) // The caller may have died.
}

// give ends the call with a copy of a descriptor as its result.
func (m mediated) give(fd, flags int) error {
	return control(m.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &addition{
		id: m.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(fd), sourceFlags: uint32(flags),
	})
}

// inode identifies the socket that is the call's first argument, or is 0.
func (m mediated) inode() (inode uint64) {
	link := make([]byte, 32)
	if n, err := unix.Readlink(fmt.Sprintf("/proc/%d/fd/%d", m.pid, int32(m.args[0])), link); err == nil {
		_, _ = fmt.Sscanf(string(link[:n]), "socket:[%d]", &inode) // It may be anything else.
	}
	return inode
}

// address copies the address given to bind or connect. It is invalid unless it is one of the internet's.
func (m mediated) address() netip.AddrPort {
	var raw [unix.SizeofSockaddrInet6]byte
	copy(raw[:], m.read(m.args[1], int(min(uint32(m.args[2]), uint32(len(raw)))))) // A failure leaves no family.
	var host netip.Addr
	switch binary.NativeEndian.Uint16(raw[:]) {
	case unix.AF_INET:
		host = netip.AddrFrom4([4]byte(raw[4:]))
	case unix.AF_INET6:
		host = netip.AddrFrom16([16]byte(raw[8:]))
	}
	return netip.AddrPortFrom(host, binary.BigEndian.Uint16(raw[2:]))
}

// read copies as much of some of the caller's memory as there is.
func (m mediated) read(address uint64, size int) []byte {
	content := make([]byte, size)
	local := unix.Iovec{Base: unsafe.SliceData(content)}
	local.SetLen(size)
	remote := unix.RemoteIovec{Base: uintptr(address), Len: size}
	n, _ := unix.ProcessVMReadv(int(m.pid), []unix.Iovec{local}, []unix.RemoteIovec{remote}, 0)
	return content[:max(0, n)]
}
