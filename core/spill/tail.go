package spill

import (
	"os"
	"strings"

	"github.com/deepseek/deepseek/core/text"
)

// A Tail is a writer that keeps the end of a stream in memory and, once the
// stream outgrows that, all of it in a file. Both are bounded.
type Tail struct {
	store          *Store
	keep, maxBytes int

	recent []byte
	total  int
	file   *os.File
}

// Tail returns a writer that keeps the last keep bytes, and spills a stream
// of up to maxBytes.
func (s *Store) Tail(keep, maxBytes int) *Tail {
	return &Tail{store: s, keep: keep, maxBytes: maxBytes}
}

// Write never fails: without a file, the end of the stream is still of use.
func (t *Tail) Write(p []byte) (int, error) {
	if t.total <= t.keep && t.total+len(p) > t.keep {
		t.file, _ = t.store.create()
		t.spill(t.recent)
	}
	t.total += len(p)
	t.spill(p)

	// One byte more than is kept lets Close tell where a character starts.
	if kept := t.keep + 1; len(p) >= kept {
		t.recent = append(t.recent[:0], p[len(p)-kept:]...)
	} else {
		if len(t.recent)+len(p) > 4*kept {
			t.recent = append(t.recent[:0], t.recent[len(t.recent)-kept:]...)
		}
		t.recent = append(t.recent, p...)
	}
	return len(p), nil
}

func (t *Tail) spill(p []byte) {
	if t.file == nil {
		return
	}
	if t.total <= t.maxBytes {
		if _, err := t.file.Write(p); err == nil {
			return
		}
	}
	_ = t.file.Close()
	_ = os.Remove(t.file.Name())
	t.file = nil
}

// Close returns the end of the stream as valid text. If that is not all of it,
// a last line says where all of it is.
func (t *Tail) Close() string { return t.CloseWith(func(end string) string { return end }) }

// CloseWith is [Tail.Close], but passes an end that was cut from the rest through mend.
func (t *Tail) CloseWith(mend func(string) string) string {
	end, path := t.close()
	if path == "" {
		return end
	}
	return mend(strings.TrimSuffix(end, "\n")) + "\n[output truncated; full output: " + path + "]"
}

func (t *Tail) close() (end, path string) {
	end = text.Valid(text.Tail(string(t.recent), t.keep))
	switch {
	case t.total <= t.keep:
		return end, ""
	case t.file == nil || t.file.Close() != nil:
		return end, Unavailable
	}
	return end, t.file.Name()
}
