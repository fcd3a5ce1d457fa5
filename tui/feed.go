package tui

import (
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/dialog"
)

// frameTime is the least time between batches, so that keys never wait behind deltas.
const frameTime = time.Second / 30

// A feed carries everything from the agent's goroutines to the chat's, in
// order. Adding never blocks, so the chat may call the agent freely.
type feed struct {
	ready  chan struct{}
	closed chan struct{}

	mu      sync.Mutex
	pending batch
}

// A batch holds events, and requests for dialogs.
type batch []any

func newFeed() *feed { return &feed{ready: make(chan struct{}, 1), closed: make(chan struct{})} }

func (f *feed) observe(ev event.Event) {
	if _, skipped := ev.Data.(event.Opaque); !skipped {
		f.add(ev)
	}
}

func (f *feed) request(r dialog.Request) { f.add(r) }

func (f *feed) add(item any) {
	f.mu.Lock()
	f.pending = append(f.pending, item)
	f.mu.Unlock()
	select {
	case f.ready <- struct{}{}:
	default:
	}
}

func (f *feed) take() batch {
	f.mu.Lock()
	defer f.mu.Unlock()
	taken := f.pending
	f.pending = nil
	return taken
}

// arrived says that there is a batch to take. The batch itself stays in the
// feed, so none is lost in flight when the chat ends.
type arrived struct{ feed *feed }

// next waits for a batch, starting a frame after the last.
func (f *feed) next() tea.Cmd {
	due := time.Now().Add(frameTime)
	return func() tea.Msg {
		select {
		case <-f.ready:
			time.Sleep(time.Until(due))
			return arrived{f}
		case <-f.closed:
			return nil
		}
	}
}
