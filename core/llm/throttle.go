package llm

import (
	"context"
	"sync"
	"time"
)

// throttleTime is how long a server's limit is kept to, as a top-up may raise it.
const throttleTime = 5 * time.Minute

// A throttle keeps to the number of requests at once that a server has shown
// it will take. The zero value lets all through.
type throttle struct {
	mu      sync.Mutex
	running int
	limit   int
	until   time.Time
	freed   chan struct{} // closed when a request ends, if any waits
}

// enter waits for room. Unless it fails, leave must follow.
func (t *throttle) enter(ctx context.Context) error {
	t.mu.Lock()
	for t.running >= t.limit && time.Now().Before(t.until) {
		if t.freed == nil {
			t.freed = make(chan struct{})
		}
		freed := t.freed
		t.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
		t.mu.Lock()
	}
	t.running++
	t.mu.Unlock()
	return nil
}

// leave is told whether the server refused the request as one too many.
func (t *throttle) leave(refused bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running--; refused && t.running > 0 {
		t.limit, t.until = t.running, time.Now().Add(throttleTime)
	}
	if t.freed != nil {
		close(t.freed)
		t.freed = nil
	}
}
