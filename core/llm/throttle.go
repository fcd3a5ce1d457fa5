package llm

import (
	"context"
	"sync"
	"time"
)

const (
	// A limit is held for minHold at first. Each time that the server refuses
	// a higher one it is held twice as long, up to maxHold.
	minHold, maxHold = 250 * time.Millisecond, 10 * time.Second
	// Once the hold ends, the room above the limit doubles at each step.
	raiseStep = 100 * time.Millisecond
	// After maxRaises steps there is no limit.
	maxRaises = 12
)

// A throttle keeps to the number of requests at once that a server has shown it
// will take, and soon tries more, since most refusals come in a passing burst.
// The zero value lets all through.
type throttle struct {
	mu      sync.Mutex
	running int
	limit   int
	hold    time.Duration
	until   time.Time     // when the hold ends
	freed   chan struct{} // closed when a request ends, if any waits
}

// enter waits for room. Unless it fails, leave must follow.
func (t *throttle) enter(ctx context.Context) error {
	t.mu.Lock()
	for t.full() {
		if t.freed == nil {
			t.freed = make(chan struct{})
		}
		freed := t.freed
		raised := time.After(max(time.Until(t.until), raiseStep))
		t.mu.Unlock()
		select {
		case <-freed:
		case <-raised:
		case <-ctx.Done():
			return ctx.Err()
		}
		t.mu.Lock()
	}
	t.running++
	t.mu.Unlock()
	return nil
}

func (t *throttle) full() bool {
	sinceHold := time.Since(t.until)
	if sinceHold < 0 {
		return t.running >= t.limit
	}
	raises := sinceHold / raiseStep
	return raises < maxRaises && t.running >= t.limit+1<<raises
}

// leave is told whether the server refused the request as one too many.
func (t *throttle) leave(refused bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running--
	if refused {
		t.lower()
	}
	if t.freed != nil {
		close(t.freed)
		t.freed = nil
	}
}

// lower makes the requests that are still running the limit.
func (t *throttle) lower() {
	if t.running == 0 { // The refusal was not about how many run at once.
		t.until = time.Time{}
		return
	}
	switch sinceHold := time.Since(t.until); {
	case sinceHold > maxHold:
		t.hold = minHold
	case sinceHold >= 0:
		t.hold = min(2*t.hold, maxHold)
	}
	t.limit = t.running
	t.until = time.Now().Add(t.hold)
}
