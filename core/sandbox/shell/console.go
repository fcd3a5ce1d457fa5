package shell

import (
	"bytes"
	"io"
	"os"
	"sync"
)

// A Console is a terminal for one command that a person attends: they see what it prints, and type to it.
// It is safe for concurrent use.
type Console struct {
	screen        io.Writer
	master, slave *os.File

	mu     sync.Mutex
	over   bool   // the command has ended
	unread []byte // keys that it did not take
}

// Write types keys. It never fails: those that cannot reach the command are kept for [Console.Close].
func (c *Console) Write(keys []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken := 0
	if !c.over {
		taken, _ = c.master.Write(keys)
	}
	c.unread = append(c.unread, keys[taken:]...)
	return len(keys), nil
}

// Close returns the keys that the command never read. It must not be running.
func (c *Console) Close() (unread []byte) {
	c.end()
	_ = c.master.Close() // It may have ended with its output.
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.unread
}

// record returns the writer for all that the command prints. The person sees it as it is,
// and w gets it without what a program such as an editor draws on a screen of its own.
func (c *Console) record(w io.Writer) io.Writer {
	marks := [2][]byte{[]byte("\x1b[?1049h"), []byte("\x1b[?1049l")} // to the other screen, and back
	var held []byte                                                  // what may be the start of a mark
	screen := 0
	keep := func(printed []byte) {
		if screen == 0 {
			_, _ = w.Write(printed)
		}
	}
	return Writer(func(p []byte) {
		_, _ = c.screen.Write(p) // The command must go on if the person has gone.
		rest := append(held, p...)
		for bytes.Contains(rest, marks[screen]) {
			before, after, _ := bytes.Cut(rest, marks[screen])
			keep(before)
			rest, screen = after, 1-screen
		}
		end := bytes.LastIndexByte(rest, marks[screen][0])
		if end < 0 || !bytes.HasPrefix(marks[screen], rest[end:]) {
			end = len(rest)
		}
		keep(rest[:end])
		held = bytes.Clone(rest[end:])
	})
}
