package text

import "sync"

// Recent is a writer that keeps the last Limit bytes, at a cost that does not
// depend on how many it is given. It can be read meanwhile.
type Recent struct {
	Limit int

	mu   sync.Mutex
	kept []byte
}

// Write never fails.
func (r *Recent) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	room := r.Limit + 1 // The extra byte tells String that a character may be cut.
	r.kept = append(r.kept, p[max(len(p)-room, 0):]...)
	r.kept = append(r.kept[:0], r.kept[max(len(r.kept)-room, 0):]...)
	return len(p), nil
}

// String returns what is kept, as valid text.
func (r *Recent) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Valid(Tail(string(r.kept), r.Limit))
}
