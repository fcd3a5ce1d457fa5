package rpc

import (
	"context"
	"io"
	"sync"
	"time"
)

const (
	// maxBacklog is how much may wait for a client before it counts as behind.
	maxBacklog = 256 << 10
	// maxRelayed is the most that a relay gathers to write itself. Past that it is
	// quicker for another goroutine to write while the relay goes on encoding.
	maxRelayed = 8 << 10
)

// An outbox writes frames in order, as many at once as have gathered. Adding one never blocks,
// so a client that has stopped reading holds up only those who choose to wait for it.
type outbox struct {
	w    io.Writer
	gone func() // called when a write fails

	mu       sync.Mutex
	progress sync.Cond // signalled when the backlog is taken
	backlog  []byte
	idle     chan struct{} // nil unless somebody is the writer; closed when that is over
	relay    int           // the number of the relay that is the writer and has yet to write, or 0
	relays   int           // how many there have been
	failed   bool
}

func (o *outbox) Write(frame []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failed {
		return len(frame), nil
	}
	o.backlog = append(o.backlog, frame...)
	if o.claim() || len(o.backlog) > maxRelayed && o.relieveRelay() {
		go o.deliver()
	}
	return len(frame), nil
}

// claim makes the caller the writer, unless there is one. It needs o.mu.
func (o *outbox) claim() bool {
	if o.idle != nil {
		return false
	}
	o.idle = make(chan struct{})
	return true
}

// relieveRelay makes the caller the writer, if a relay is and has yet to write. It needs o.mu.
func (o *outbox) relieveRelay() bool {
	if o.relay == 0 {
		return false
	}
	o.relay = 0
	return true
}

// deliver is the writer until the backlog is empty.
func (o *outbox) deliver() {
	for o.writeBacklog() {
	}
}

// writeBacklog is for the writer. It reports whether more has gathered meanwhile; if not, there is no writer now.
func (o *outbox) writeBacklog() (more bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if batch := o.backlog; len(batch) > 0 {
		o.backlog = nil
		o.progress.Broadcast()
		o.mu.Unlock()
		_, err := o.w.Write(batch)
		o.mu.Lock()
		if err != nil {
			o.failed = true
			o.backlog = nil
			o.progress.Broadcast()
			o.gone()
		}
	}
	if len(o.backlog) > 0 {
		return true
	}
	close(o.idle)
	o.idle = nil
	return false
}

// pass calls send, and writes what that adds on the caller's goroutine if no other is writing.
func (o *outbox) pass(send func()) {
	o.mu.Lock()
	o.relays++
	number := o.relays
	if o.claim() {
		o.relay = number
	}
	o.mu.Unlock()

	send()

	o.mu.Lock()
	isWriter := o.relay == number && o.relieveRelay()
	o.mu.Unlock()
	if isWriter && o.writeBacklog() {
		go o.deliver() // The rest is others', and the caller has its own to get on with.
	}
}

// awaitRoom waits while the client is behind, or until ctx ends.
func (o *outbox) awaitRoom(ctx context.Context) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.backlog) > maxBacklog && ctx.Err() == nil {
		stop := context.AfterFunc(ctx, func() {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.progress.Broadcast()
		})
		o.progress.Wait()
		stop()
	}
}

// flush waits for the backlog to be written, for no longer than patience.
func (o *outbox) flush(patience time.Duration) {
	o.mu.Lock()
	idle := o.idle
	o.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-time.After(patience):
		}
	}
}
