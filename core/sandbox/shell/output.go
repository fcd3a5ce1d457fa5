package shell

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deepseek/deepseek/core/base/crash"
)

// drainTime is how long a finished command's children may go on writing to its output.
const drainTime = 50 * time.Millisecond

type buffer [64 << 10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// An output copies from one of a command's pipes, or from its terminal.
type output struct {
	pipe     *os.File
	flushing atomic.Bool   // the coming deadline is a flush, not the end
	flushed  chan struct{} // answers a flush
	done     chan struct{} // closed when its writer is no longer used
}

// collect copies pipe to w until [drain]. After that it discards until the last
// process with the pipe ends, so that a server in the background can go on logging.
func collect(pipe *os.File, w io.Writer) *output {
	o := &output{pipe: pipe, flushed: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer crash.Guard()
		defer pipe.Close()
		open := o.copy(w)
		for ; open && o.flushing.Swap(false); open = o.copy(w) {
			o.flushed <- struct{}{}
		}
		close(o.done)
		if open {
			_, _ = io.Copy(io.Discard, pipe)
		}
	}()
	return o
}

// copy runs until a deadline, and reports whether some process still has the pipe open.
func (o *output) copy(w io.Writer) (open bool) {
	buf, _ := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	for {
		n, err := o.pipe.Read(buf[:])
		if n > 0 {
			_, _ = w.Write(buf[:n]) // The command must never block on a writer that has failed.
		}
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			o.copyBuffered(w, buf)
			return true
		case err != nil:
			return false
		}
	}
}

// copyBuffered takes what the pipe already holds, so that a slow reader loses
// nothing that was written before the deadline.
func (o *output) copyBuffered(w io.Writer, buf *buffer) {
	const largestPipe = 1 << 20 // A process that is still writing must not keep us here.
	_ = o.pipe.SetReadDeadline(time.Time{})
	for left := largestPipe; left > 0; {
		n := readReady(o.pipe, buf[:])
		if n <= 0 {
			return
		}
		_, _ = w.Write(buf[:n])
		left -= n
	}
}

// flush returns once all that has been printed so far is copied. It may not overlap [drain].
func (o *output) flush() {
	o.flushing.Store(true)
	_ = o.pipe.SetReadDeadline(time.Unix(1, 0)) // It fails only if the pipe has ended.
	select {
	case <-o.flushed:
	case <-o.done:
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

// control calls f with a file's descriptor, unless the file is closed.
func control(file *os.File, f func(fd uintptr)) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(f)
	}
}

// feed returns the file from which a command reads r.
func feed(r io.Reader) (*os.File, error) {
	if r == nil {
		return os.Open(os.DevNull)
	}
	input, pipe, err := os.Pipe()
	if err == nil {
		go func() {
			defer pipe.Close()
			_, _ = io.Copy(pipe, r) // A command need not read it all.
		}()
	}
	return input, err
}

// A Writer is a function that takes a command's output, and never fails.
type Writer func([]byte)

func (w Writer) Write(p []byte) (int, error) {
	w(p)
	return len(p), nil
}
