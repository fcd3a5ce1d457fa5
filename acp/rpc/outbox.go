package rpc

import (
	"context"
	"io"
	"sync"
	"time"
)

// maxBacklog is how far a client may fall behind before it holds the senders up.
const maxBacklog = 256 << 10

// An outbox writes frames in order, as many at once as have gathered.
type outbox struct {
	w    io.Writer
	gone func() // called when a write fails

	mu       sync.Mutex
	progress sync.Cond
	backlog  []byte
	idle     chan struct{} // nil, or closed when the running writer ends
	hurried  int           // senders do not wait while it is positive
	failed   bool
}

func (o *outbox) Write(frame []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.backlog) > maxBacklog && o.hurried == 0 {
		o.progress.Wait()
	}
	if !o.failed {
		o.backlog = append(o.backlog, frame...)
		if o.idle == nil {
			o.idle = make(chan struct{})
			go o.deliver()
		}
	}
	return len(frame), nil
}

func (o *outbox) deliver() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.backlog) > 0 {
		batch := o.backlog
		o.backlog = nil
		o.progress.Broadcast()
		o.mu.Unlock()
		_, err := o.w.Write(batch)
		o.mu.Lock()
		if err != nil {
			o.failed, o.backlog = true, nil
			o.gone()
		}
	}
	close(o.idle)
	o.idle = nil
}

// hurry ends all waiting for room, until ctx ends. An agent waits for room while it holds
// its lock, so without this a client that has stopped reading could not stop it.
func (o *outbox) hurry(ctx context.Context) {
	change := func(by int) {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.hurried += by
		o.progress.Broadcast()
	}
	change(1)
	context.AfterFunc(ctx, func() { change(-1) })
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
