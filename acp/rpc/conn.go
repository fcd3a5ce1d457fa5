package rpc

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
)

// grace bounds each wait on the way out: for requests that have already
// arrived to be taken up, and for the client to read what is left.
const grace = time.Second

// A Conn is a connection to one client. It is safe for concurrent use.
type Conn struct {
	in       io.Reader
	out      outbox
	stop     func()
	quit     chan struct{}
	handlers sync.WaitGroup

	// Quit ends the connection as the end of its input does.
	Quit func()

	mu      sync.Mutex
	lanes   map[string]chan struct{}      // by session: closed when its latest message is released
	serving map[string]context.CancelFunc // by request id
	calls   map[string]chan incoming      // by request id
	lastID  int
}

// NewConn returns a connection. When the client leaves, it calls stop, which
// must end the context given to [Conn.Serve].
func NewConn(in io.Reader, out io.Writer, stop func()) *Conn {
	c := &Conn{
		in: in, out: outbox{w: out, gone: stop}, stop: stop, quit: make(chan struct{}),
		lanes: map[string]chan struct{}{}, serving: map[string]context.CancelFunc{}, calls: map[string]chan incoming{},
	}
	c.out.progress.L, c.Quit = &c.out.mu, sync.OnceFunc(func() { close(c.quit) })
	return c
}

// Serve answers the client until it leaves or ctx ends. It then waits for the
// handlers, calls drain, and sends what is left.
func (c *Conn) Serve(ctx context.Context, methods Methods, drain func() error) error {
	type arrival struct {
		incoming
		err error
	}
	arrivals := make(chan arrival)
	go func() { // A read cannot be interrupted, so nothing waits for this.
		defer c.Quit()
		for m, err := range frames(c.in) {
			select {
			case arrivals <- arrival{m, err}:
			case <-ctx.Done():
				return
			}
		}
	}()
	for ctx.Err() == nil {
		select {
		case next := <-arrivals:
			c.receive(ctx, methods, next.incoming, next.err)
		case <-c.quit:
			c.awaitLanes(ctx)
			c.stop()
		case <-ctx.Done():
		}
	}
	c.handlers.Wait()
	defer c.out.flush(grace)
	return drain()
}

func (c *Conn) awaitLanes(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	c.mu.Lock()
	lanes := slices.Collect(maps.Values(c.lanes))
	c.mu.Unlock()
	for _, released := range lanes {
		select {
		case <-released:
		case <-ctx.Done():
		}
	}
}

// receive never blocks, so the end of the input is always noticed.
func (c *Conn) receive(ctx context.Context, methods Methods, m incoming, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && m.Method == "" {
		if answer := c.calls[string(m.ID)]; answer != nil {
			delete(c.calls, string(m.ID))
			answer <- m
		}
		return
	}
	handler := methods[m.Method]
	if err != nil || handler == nil {
		handler = func(context.Context, *Request) (any, error) {
			return nil, cmp.Or(err, Errorf(NoSuchMethod, "there is no method %q", m.Method))
		}
	}

	var about struct {
		Session string `json:"sessionId"`
	}
	_ = json.Unmarshal(m.Params, &about, event.Lenient()) // The handler reports a bad one.
	earlier, released := []chan struct{}{c.lanes[""], c.lanes[about.Session]}, make(chan struct{})
	req, id := &Request{Params: m.Params}, m.ID
	req.Release = sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if close(released); c.lanes[about.Session] == released {
			delete(c.lanes, about.Session)
		}
	})
	ctx, cancel := context.WithCancel(ctx)
	c.lanes[about.Session] = released
	c.serving[string(id)] = cancel
	c.handlers.Go(func() {
		defer req.Release()
		defer cancel()
		for _, lane := range earlier {
			if lane != nil {
				<-lane
			}
		}
		result, err := handler(ctx, req)
		if c.reply(id, result, err); req.AfterReply != nil {
			req.AfterReply()
		}
	})
}

func (c *Conn) reply(id jsontext.Value, result any, err error) {
	c.mu.Lock()
	delete(c.serving, string(id))
	c.mu.Unlock()
	if id == nil {
		return
	}
	if result == nil {
		result = struct{}{}
	}
	if err == nil {
		err = c.send(outgoing{ID: id, Result: result})
	}
	if err != nil {
		_ = c.send(outgoing{ID: id, Error: asError(err)}) // An error is always encodable.
	}
}

func (c *Conn) send(m outgoing) error {
	m.Version = "2.0"
	return event.NewEncoder(&c.out).Encode(&m)
}

// Cancel ends the context of the client's request with this id, if it is still being served.
func (c *Conn) Cancel(id jsontext.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.serving[string(id)]; cancel != nil && id != nil {
		cancel()
	}
}

// Relay is for a goroutine that does nothing but pass on a stream. It calls send, and then waits
// while the client is behind. What send adds needs no other goroutine to reach the client.
// A write cannot be interrupted, so nothing may wait for Relay to return.
func (c *Conn) Relay(send func()) {
	c.out.pass(send)
	c.out.awaitRoom(context.Background())
}

// AwaitRoom waits while the client is behind, or until ctx ends.
func (c *Conn) AwaitRoom(ctx context.Context) { c.out.awaitRoom(ctx) }

// Notify sends a notification. It never blocks, and fails only if params cannot be encoded.
func (c *Conn) Notify(method string, params any) error {
	return c.send(outgoing{Method: method, Params: params})
}

// Call sends a request, and decodes its result. If ctx ends first, it passes
// the request's id to withdraw, unless that is nil, and ignores any later answer.
func (c *Conn) Call(ctx context.Context, method string, params, result any, withdraw func(id int)) error {
	if err := ctx.Err(); err != nil { // The client would act on it all the same.
		return err
	}
	answer := make(chan incoming, 1)
	c.mu.Lock()
	c.lastID++
	id, key := c.lastID, strconv.Itoa(c.lastID)
	c.calls[key] = answer
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.calls, key)
	}()

	if err := c.send(outgoing{ID: jsontext.Value(key), Method: method, Params: params}); err != nil {
		return err
	}
	select {
	case m := <-answer:
		return outcome(m, result)
	case <-ctx.Done():
		if withdraw != nil {
			withdraw(id)
		}
		return ctx.Err()
	}
}
