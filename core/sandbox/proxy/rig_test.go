package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a proxy in a made-up world, where a lookup and a dial are only noted. It is its clients' judge too.
type rig struct {
	testing.TB
	*Proxy
	door   Door
	names  map[string]string // addresses, separated by spaces
	far    func() (net.Conn, error)
	answer func(context.Context, Question) error
	visits sync.WaitGroup

	mu      sync.Mutex
	granted []Host
	events  []string
}

var errNo = errors.New("the user refused")

func newRig(tb testing.TB, granted ...string) *rig {
	r := &rig{TB: tb, Proxy: New(mustParse(tb, granted...)), far: echo}
	r.answer = func(context.Context, Question) error { return ErrUnasked }
	r.world = world{
		lookUp:   r.lookUp,
		dial:     r.dialler("dial "),
		upstream: func(*http.Request) (*url.URL, error) { return nil, nil },
		own:      func() []netip.Addr { return nil },
	}
	r.door.Inside = r.dialler("inside ")
	tb.Cleanup(func() {
		r.visits.Wait()
		r.Wait()
	})
	return r
}

func echo() (net.Conn, error) {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, far)
	}()
	return near, nil
}

func (r *rig) lookUp(_ context.Context, _, name string) (found []netip.Addr, _ error) {
	r.note("look up " + name)
	addresses, listed := r.names[name]
	if !listed {
		addresses = "192.0.2.1"
	}
	if addresses == "" {
		return nil, &net.DNSError{Err: "no such host"}
	}
	for address := range strings.FieldsSeq(addresses) {
		found = append(found, netip.MustParseAddr(address))
	}
	return found, nil
}

func (r *rig) dialler(verb string) func(context.Context, string, string) (net.Conn, error) {
	return func(_ context.Context, _, address string) (net.Conn, error) {
		r.note(verb + address)
		return r.far()
	}
}

func (r *rig) note(event string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, event)
}

// happened returns the events since it was last called.
func (r *rig) happened() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := strings.Join(r.events, "; ")
	r.events = nil
	return all
}

func (r *rig) expect(want string) {
	r.Helper()
	if got := r.happened(); got != want {
		r.Errorf("got  %s\nwant %s", got, want)
	}
}

func (r *rig) Granted() []Host {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.granted)
}

func (r *rig) Forbids(to Host) error {
	if strings.HasPrefix(to.Name, "forbidden.") {
		return errors.New("a rule denies it")
	}
	return nil
}

func (r *rig) Ask(ctx context.Context, q Question) error {
	r.note(strings.TrimSpace("ask " + q.Grant.String() + " " + q.Caution))
	return r.answer(ctx, q)
}

// open returns a command's connection to the proxy.
func (r *rig) open(c *Client) net.Conn {
	near, far := net.Pipe()
	context.AfterFunc(r.Context(), func() { far.Close() })
	r.visits.Go(func() {
		defer far.Close()
		c.Serve(r.Context(), far, r.door)
	})
	return near
}

// connect asks for a tunnel on a new connection, and returns the status.
func (r *rig) connect(c *Client, to string) int {
	conn := r.open(c)
	defer conn.Close()
	return connectOn(conn, to)
}

// connectOn returns 0 if there is no answer.
func connectOn(conn net.Conn, to string, headers ...string) int {
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n%s\r\n", to, strings.Join(append(headers, ""), "\r\n"))
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return 0
	}
	return response.StatusCode
}

// listen serves a client on a port of the loopback, and returns its address.
func (r *rig) listen(c *Client) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		r.Fatal(err)
	}
	r.visits.Go(func() {
		Accept(r.Context(), listener, func(ctx context.Context, conn net.Conn) { c.Serve(ctx, conn, r.door) })
	})
	return listener.Addr().String()
}

// leadTo makes every dial reach one server of the test's.
func (r *rig) leadTo(server net.Listener) {
	r.far = func() (net.Conn, error) { return net.Dial("tcp", server.Addr().String()) }
}
