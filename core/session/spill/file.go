package spill

import (
	"bufio"
	"io"
	"math"
	"os"
)

// A File holds all of a text or none of it: once it outgrows its limit, or
// cannot be written, it is removed.
type File struct {
	file   *os.File // nil if there is none
	buffer *bufio.Writer
	room   int
}

// Create returns a file of up to maxBytes.
func (s *Store) Create(maxBytes int) *File {
	file, _ := s.create() // Close reports it.
	return &File{file, bufio.NewWriterSize(file, 16<<10), maxBytes}
}

// Add appends to the file.
func (f *File) Add(p []byte) {
	if f.file == nil {
		return
	}
	f.room -= len(p)
	if f.room < 0 {
		f.remove()
	} else if _, err := f.buffer.Write(p); err != nil {
		f.remove()
	}
}

// Absorb moves the content of another file to the end of this one. Each had its own limit.
func (f *File) Absorb(other *File) {
	defer other.remove()
	if f.file == nil || other.file == nil {
		f.remove()
		return
	}
	if other.buffer.Flush() != nil {
		f.remove()
	} else if _, err := io.Copy(f.buffer, io.NewSectionReader(other.file, 0, math.MaxInt64)); err != nil {
		f.remove()
	}
}

func (f *File) remove() {
	if f.file != nil {
		_ = f.file.Close()
		_ = os.Remove(f.file.Name())
		f.file = nil
	}
}

// Close returns the file's path, or [Unavailable].
func (f *File) Close() string {
	if f.file == nil || f.buffer.Flush() != nil || f.file.Close() != nil {
		f.remove()
		return Unavailable
	}
	return f.file.Name()
}
