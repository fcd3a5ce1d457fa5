//go:build unix

package shell

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// OpenConsole returns a console that draws on screen. The caller must close it.
func OpenConsole(screen io.Writer) (*Console, error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("opening a terminal: %w", err)
	}
	defer blocking.Close()
	master, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, errors.Join(err, slave.Close())
	}
	_ = syscall.SetNonblock(master, true) // for deadlines; the descriptor is known to be open
	return &Console{screen: screen, master: os.NewFile(uintptr(master), "console"), slave: slave}, nil
}

// Resize gives the command the size of the person's window.
func (c *Console) Resize(columns, rows int) {
	control(c.master, func(fd uintptr) {
		size := unix.Winsize{Row: uint16(rows), Col: uint16(columns)} //nolint:gosec // No window is that large.
		_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &size)
	})
}

// end takes back the keys that wait for a command that is over.
func (c *Console) end() {
	_ = c.master.SetWriteDeadline(time.Unix(1, 0)) // A write that waits for room holds the lock.
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.over {
		return
	}
	c.over = true
	defer c.slave.Close()
	slave := int(c.slave.Fd())
	modes, err := unix.IoctlGetTermios(slave, getModes)
	if err != nil {
		return // macOS revokes a terminal when its command ends.
	}
	modes.Lflag &^= unix.ICANON // Half a line can then be read, and a read does not wait.
	modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 0, 0
	if unix.IoctlSetTermios(slave, setModes, modes) == nil {
		waiting, _ := io.ReadAll(c.slave)
		c.unread = append(waiting, c.unread...)
	}
}
