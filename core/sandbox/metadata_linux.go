package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock does not govern a file's mode, owner, times or attributes, and a filter cannot see paths. So in
// read-only mode no command may change them itself, and the supervisor sets modes and times in its own folders.

// chmodCall has no name in the unix package on processors that lack it.
const chmodCall = 90

func metadataCalls() []uint32 {
	const fileSetattr = 469
	calls := []uint32{
		unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT,
		unix.SYS_UTIMENSAT, fileSetattr,
	}
	if runtime.GOARCH == "amd64" {
		const chown, lchown, utime, utimes, futimesat = 92, 94, 132, 235, 261
		calls = append(calls, chmodCall, chown, lchown, utime, utimes, futimesat)
	}
	return calls
}

// served reports whether the supervisor can make a call for a command.
func served(number uint32) bool {
	return slices.Contains([]uint32{unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_UTIMENSAT}, number) ||
		number == chmodCall && runtime.GOARCH == "amd64"
}

func filterMetadata(f *filter, mediated bool) {
	for _, number := range metadataCalls() {
		if mediated && served(number) {
			f.add(mediate, call(number))
		} else {
			f.add(refuse(unix.EACCES), call(number))
		}
	}
	for _, number := range []uint32{
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT,
	} {
		f.add(refuse(unix.EOPNOTSUPP), call(number)) // At that, a program that copies a file carries on.
	}
}

// servingMetadata returns a server for those calls, which passes the rest on.
func (rs rules) servingMetadata(rest func(mediated)) func(mediated) {
	return func(m mediated) {
		if served(m.call) {
			m.answer(rs.changeMetadata(m))
		} else {
			rest(m)
		}
	}
}

// changeMetadata judges and changes a file through one descriptor, so that the caller cannot swap it meanwhile.
func (rs rules) changeMetadata(m mediated) error {
	fd, value, err := m.openTarget()
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	file := fmt.Sprint("/proc/self/fd/", fd)
	if path, err := os.Readlink(file); err != nil || rs.governing(path).Access != writable {
		return unix.EACCES
	}
	if m.call != unix.SYS_UTIMENSAT {
		return unix.Chmod(file, uint32(value)&^(unix.S_ISUID|unix.S_ISGID))
	}
	if value == 0 {
		return unix.UtimesNano(file, nil)
	}
	var times [2]unix.Timespec
	raw := unsafe.Slice((*byte)(unsafe.Pointer(&times)), unsafe.Sizeof(times))
	if copy(raw, m.read(value, len(raw))) < len(raw) {
		return unix.EFAULT
	}
	return unix.UtimesNano(file, times[:])
}

// openTarget opens the file that a call names, and returns the argument that says what to set.
func (m mediated) openTarget() (fd int, value uint64, err error) {
	dir, address, value := int32(m.args[0]), m.args[1], m.args[2]
	switch m.call {
	case unix.SYS_FCHMOD:
		address, value = 0, m.args[1]
	case chmodCall:
		dir, address, value = unix.AT_FDCWD, m.args[0], m.args[1]
	}
	path := fmt.Sprintf("/proc/%d/fd/%d", m.pid, dir)
	if dir == unix.AT_FDCWD {
		path = fmt.Sprintf("/proc/%d/cwd", m.pid)
	}
	flags := unix.O_PATH | unix.O_CLOEXEC
	if address != 0 {
		name, _, ended := bytes.Cut(m.read(address, unix.PathMax), []byte{0})
		if !ended {
			return 0, 0, unix.EFAULT
		}
		if bytes.HasPrefix(name, []byte("/")) {
			path = ""
		}
		path += "/" + string(name)
		if m.call == unix.SYS_UTIMENSAT && m.args[3]&unix.AT_SYMLINK_NOFOLLOW != 0 {
			flags |= unix.O_NOFOLLOW
		}
	}
	fd, err = unix.Open(path, flags, 0)
	return fd, value, err
}
