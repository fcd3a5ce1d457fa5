package pipeline

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The calls of proc_info, and their structures, from sys/proc_info.h. Without
// cgo there is no libproc to make them.
const (
	callProcessInfo, listDescriptors = 2, 1
	callDescriptorInfo, describePipe = 3, 6
	typePipe                         = 6
)

type descriptor struct{ number, kind int32 }

type pipeInfo struct {
	_            [24 + 136]byte // proc_fileinfo and vinfo_stat
	handle, peer uint64
	_            [8]byte
}

// procInfo fills a buffer, and returns the part that was filled.
func procInfo[T any](call, pid, flavor, argument int, buffer []T) ([]T, error) {
	size := unsafe.Sizeof(buffer[0])
	filled, _, errno := unix.Syscall6(unix.SYS_PROC_INFO, //nolint:staticcheck // There is no wrapper for it.
		uintptr(call), uintptr(pid), uintptr(flavor), uintptr(argument),
		uintptr(unsafe.Pointer(&buffer[0])), size*uintptr(len(buffer)))
	if errno != 0 {
		return nil, errno
	}
	return buffer[:filled/size], nil
}

func pipeAt(pid, number int) (pipeInfo, error) {
	info := make([]pipeInfo, 1)
	_, err := procInfo(callDescriptorInfo, pid, describePipe, number, info)
	return info[0], err
}

// An input holds the kernel's names for the two ends of our standard input.
type input pipeInfo

func identify(stdin *os.File) (input, error) {
	info, err := pipeAt(os.Getpid(), int(stdin.Fd()))
	return input(info), err
}

func processes() (pids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid()) // If that is denied, none can be seen.
	for i := range all {
		pids = append(pids, int(all[i].Proc.P_pid))
	}
	return pids
}

func (in input) inspect(pid int) (p process, err error) {
	const maxDescriptors = 1 << 14
	about, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return p, err
	}
	p.parent, p.name = int(about.Eproc.Ppid), unix.ByteSliceToString(about.Proc.P_comm[:])
	descriptors, err := procInfo(callProcessInfo, pid, listDescriptors, 0, make([]descriptor, maxDescriptors))
	for _, d := range descriptors {
		if d.kind != typePipe {
			continue
		}
		if pipe, err := pipeAt(pid, int(d.number)); err == nil {
			p.reads = p.reads || pipe.handle == in.handle
			p.writes = p.writes || pipe.handle == in.peer
			p.prints = p.prints || pipe.handle == in.peer && d.number == 1
		}
	}
	return p, err
}
