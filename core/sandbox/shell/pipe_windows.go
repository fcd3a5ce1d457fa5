package shell

import (
	"crypto/rand"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// pipe returns the ends of a two-way pipe. It is a named one, since only then
// can our end be asynchronous, and so take deadlines.
func pipe() (ours *os.File, theirs windows.Handle, err error) {
	name, err := windows.UTF16PtrFromString(`\\.\pipe\deepseek-` + rand.Text())
	if err != nil {
		return nil, 0, err
	}
	const size = uint32(len(buffer{}))
	server, err := windows.CreateNamedPipe(name, windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED|windows.FILE_FLAG_FIRST_PIPE_INSTANCE,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, 1, size, size, 0, nil)
	if err != nil {
		return nil, 0, os.NewSyscallError("CreateNamedPipe", err)
	}
	// With one instance, this fails if anyone else has connected first.
	if theirs, err = windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, 0, 0); err != nil {
		release(server)
		return nil, 0, os.NewSyscallError("CreateFile", err)
	}
	return os.NewFile(uintptr(server), "pipe"), theirs, nil
}

var peekNamedPipe = windows.NewLazySystemDLL("kernel32.dll").NewProc("PeekNamedPipe")

// readReady reads what needs no waiting for.
func readReady(pipe *os.File, p []byte) (n int) {
	var ready uint32
	control(pipe, func(handle uintptr) {
		_, _, _ = peekNamedPipe.Call(handle, 0, 0, 0, uintptr(unsafe.Pointer(&ready)), 0) // A pipe that has ended has nothing.
	})
	if ready > 0 {
		n, _ = pipe.Read(p)
	}
	return n
}
