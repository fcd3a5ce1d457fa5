package digest

import (
	"bytes"
	"fmt"
	"io"
)

// A run is counted only if it has this many repeats and bytes. A shorter one
// costs little, and may be part of a file that the model is about to edit.
const fewestRepeats, fewestRepeatedBytes = 10, 1 << 10

// longestRepeat bounds the line that is remembered.
const longestRepeat = 4 << 10

// A repeats is a writer that passes text on, with a count in place of each long run of one line.
type repeats struct {
	to      io.Writer
	line    []byte // the last whole line, which has been passed on
	count   int    // its repeats, which have not
	partial []byte // the start of the next line, which has not either
	midLine bool   // the start of the next line has been passed on, so it repeats nothing
}

func (r *repeats) Write(p []byte) (int, error) {
	rest := p
	if len(r.partial) > 0 || r.midLine {
		end := bytes.IndexByte(p, '\n') + 1
		if end == 0 {
			r.hold(p)
			return len(p), nil
		}
		r.lines(append(r.partial, p[:end]...))
		if r.midLine {
			r.line = r.line[:0]
		}
		rest, r.partial, r.midLine = p[end:], r.partial[:0], false
	}
	r.hold(r.lines(rest))
	return len(p), nil
}

// lines takes the whole lines of p, and returns the rest.
func (r *repeats) lines(p []byte) (rest []byte) {
	line, passed, at := r.line, 0, 0
	for {
		size := bytes.IndexByte(p[at:], '\n') + 1
		if size == 0 {
			break
		}
		if next := p[at : at+size]; size > longestRepeat || !bytes.Equal(next, line) {
			r.endRun(line)
			line = next
			at += size
			continue
		}
		r.pass(p[passed:at])
		n := 1
		for at+2*n*size <= len(p) && bytes.Equal(p[at:at+n*size], p[at+n*size:at+2*n*size]) {
			n *= 2
		}
		r.count += n
		at += n * size
		passed = at
	}
	r.pass(p[passed:at])
	r.line = append(r.line[:0], line[:min(len(line), longestRepeat)]...)
	return p[at:]
}

func (r *repeats) hold(p []byte) {
	r.partial = append(r.partial, p...)
	if len(r.partial) > longestRepeat {
		r.flush()
	}
}

func (r *repeats) endRun(line []byte) {
	switch {
	case r.count == 0:
		return
	case r.count < fewestRepeats || r.count*len(line) < fewestRepeatedBytes:
		r.pass(bytes.Repeat(line, r.count))
	default:
		fmt.Fprintf(r.to, "[... the line above repeats %d more times ...]\n", r.count)
	}
	r.count = 0
}

func (r *repeats) pass(p []byte) {
	if len(p) > 0 {
		_, _ = r.to.Write(p)
	}
}

func (r *repeats) flush() {
	r.endRun(r.line)
	r.pass(r.partial)
	r.midLine = r.midLine || len(r.partial) > 0
	r.line, r.partial = r.line[:0], r.partial[:0]
}
