//go:build unix

package shell

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// channelFD is where a program with a terminal finds its channel.
const channelFD = 3

// openTerminal is the supervisor's part. It opens the terminal itself, so that
// it is one that its confinement allows, and sends both ends down the channel.
func openTerminal(channel uintptr) (*os.File, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("opening a terminal: %w", err)
	}
	defer master.Close()
	if err := syscall.Sendmsg(int(channel), []byte{0}, syscall.UnixRights(int(master.Fd()), int(slave.Fd())), nil, 0); err != nil {
		return nil, errors.Join(err, slave.Close())
	}
	return slave, nil
}

// attend is the owner's part: it copies the terminal to w and serves the
// channel, until done is called. Without a terminal the program did not start,
// and the supervisor's report says why.
func (t *Terminal) attend(channel *net.UnixConn, w io.Writer) (done func()) {
	fds, err := receiveDescriptors(channel)
	if err != nil || len(fds) != 2 {
		return func() {}
	}
	_ = syscall.SetNonblock(fds[0], true) // for deadlines; the descriptor is known to be open
	master, slave := os.NewFile(uintptr(fds[0]), "terminal"), fds[1]
	t.restore(slave)
	printed := collect(master, w)
	hangUp := t.converse(channel, func() {
		printed.flush()
		t.restore(slave)
	})
	return func() {
		hangUp()
		_ = syscall.Close(slave)
		drain([]*output{printed})
		_ = master.Close()
	}
}

// restore undoes what a command, such as stty, has done to the terminal. Output
// passes unchanged, a write may wait, and a read finds the end of input at once.
func (t *Terminal) restore(slave int) {
	modes, err := unix.IoctlGetTermios(slave, getModes)
	if err != nil {
		return // The program has gone.
	}
	modes.Oflag, modes.Lflag, modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 0, 0, 0, 0
	_ = unix.IoctlSetTermios(slave, setModes, modes)
	_ = unix.IoctlSetWinsize(slave, unix.TIOCSWINSZ, &unix.Winsize{Row: uint16(t.Rows), Col: uint16(t.Columns)})
	_ = syscall.SetNonblock(slave, false)
}

// readReady reads what needs no waiting for.
func readReady(pipe *os.File, p []byte) (n int) {
	control(pipe, func(fd uintptr) { n, _ = syscall.Read(int(fd), p) })
	return n
}
