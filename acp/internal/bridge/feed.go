package bridge

import (
	"context"
	"sync"

	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/view"
)

// A Translator puts one session into a protocol's terms.
type Translator interface {
	// Translate sends what the client should know of an update. It is given them one at a time, in order.
	Translate(view.Update)
	// Ask puts a request to the client, and waits for the answer or for ctx to end.
	// The update is the one that brought the request.
	Ask(context.Context, view.Update, view.Request) view.Reply
}

// A Feed carries an open session's updates to the client, and the client's answers back.
type Feed struct {
	Session *core.Session
	updates *core.Subscription
	conn    *rpc.Conn
	to      Translator

	mu     sync.Mutex        // held while updates are translated
	asking map[string]func() // by request: withdraws it from the client, and waits for that
}

// NewFeed returns a feed that sends nothing until it is flushed or started.
func NewFeed(session *core.Session, updates *core.Subscription, conn *rpc.Conn, to Translator) *Feed {
	return &Feed{Session: session, updates: updates, conn: conn, to: to, asking: map[string]func(){}}
}

// Start sends each update as it comes, and as fast as the client reads, until the session is closed.
func (f *Feed) Start() {
	go func() {
		defer crash.Guard()
		for f.updates.Wait() {
			f.conn.Relay(f.Flush)
		}
	}()
}

// Flush queues for the client all that has happened so far, so that a reply comes after it.
// It never waits for the client.
func (f *Feed) Flush() { f.flush(func() {}) }

// Replay is [Feed.Flush] for a session's whole past, which it sends only as fast as the client reads.
func (f *Feed) Replay(ctx context.Context) { f.flush(func() { f.conn.AwaitRoom(ctx) }) }

func (f *Feed) flush(afterEach func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, u := range f.updates.Take() {
		switch data := u.Data.(type) {
		case view.Request:
			f.ask(u, data)
		case view.Settled:
			f.asking[data.ID]()
			delete(f.asking, data.ID)
		default:
			f.to.Translate(u)
		}
		afterEach()
	}
}

// ask needs f.mu.
func (f *Feed) ask(u view.Update, request view.Request) {
	ctx, withdraw := context.WithCancel(context.Background())
	var asking sync.WaitGroup
	asking.Go(func() {
		defer crash.Guard()
		_ = f.Session.Answer(request.ID, f.to.Ask(ctx, u, request)) // It may have been settled meanwhile.
	})
	f.asking[request.ID] = func() {
		withdraw()
		asking.Wait()
	}
}

// Halt stops the session and its subagents, and returns once they are idle. Jobs go on.
func (f *Feed) Halt() error {
	defer f.Flush()
	f.Session.Interrupt(core.AndSubagents)
	return f.Session.Wait(context.Background())
}

// Close closes the session, and queues its last updates.
func (f *Feed) Close() error {
	defer f.Flush()
	return f.Session.Close()
}
