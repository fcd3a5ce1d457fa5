//go:build unix

package shell

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

// drainTime is how long a finished command's children may go on writing to its output.
const drainTime = 50 * time.Millisecond

type buffer [64 << 10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// An output copies from one of a command's pipes.
type output struct {
	pipe *os.File
	done chan struct{} // closed when its writer is no longer used
}

// collect copies pipe to w until [drain]. After that it discards until the last
// process with the pipe ends, so that a server in the background can go on logging.
func collect(pipe *os.File, w io.Writer) *output {
	o := &output{pipe, make(chan struct{})}
	go func() {
		defer pipe.Close()
		open := o.copy(w)
		close(o.done)
		if open {
			_, _ = io.Copy(io.Discard, pipe)
		}
	}()
	return o
}

// copy reports whether some process still has the pipe open.
func (o *output) copy(w io.Writer) (open bool) {
	buf, _ := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	for widened := false; ; {
		n, err := o.pipe.Read(buf[:])
		_, _ = w.Write(buf[:n]) // The command must never block on a writer that has failed.
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			o.copyBuffered(w, buf)
			return true
		case err != nil:
			return false
		case n > len(buf)/2 && !widened:
			o.control(widen)
			widened = true
		}
	}
}

// copyBuffered takes what the pipe already holds, so that a slow reader loses
// nothing that was written before the command ended.
func (o *output) copyBuffered(w io.Writer, buf *buffer) {
	_ = o.pipe.SetReadDeadline(time.Time{})
	o.control(func(fd uintptr) {
		for left := widePipe; left > 0; {
			n, err := syscall.Read(int(fd), buf[:])
			if n <= 0 || err != nil {
				return
			}
			_, _ = w.Write(buf[:n])
			left -= n
		}
	})
}

func (o *output) control(f func(fd uintptr)) {
	if raw, err := o.pipe.SyscallConn(); err == nil {
		_ = raw.Control(f)
	}
}

func drain(outputs []*output) {
	deadline := time.Now().Add(drainTime)
	for _, o := range outputs {
		_ = o.pipe.SetReadDeadline(deadline) // It fails only if the pipe has ended.
	}
	for _, o := range outputs {
		<-o.done
	}
}

// widePipe is the capacity given to the pipe of a command that floods it.
const widePipe = 1 << 20
