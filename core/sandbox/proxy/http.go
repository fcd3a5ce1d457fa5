package proxy

import (
	"bufio"
	"context"
	"crypto/subtle"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"
)

const (
	maxHeaderBytes = 64 << 10
	// A connection has so long to say where it is going, and to begin its next request.
	greetingTimeout, idleTimeout = 30 * time.Second, 90 * time.Second

	authorization = "Proxy-Authorization"
)

// A visit is one connection from a command.
type visit struct {
	*Client
	door Door
	conn net.Conn
}

// Serve answers a connection that came through a door, in whichever protocol it speaks.
// The connection must be closed when ctx ends, as [Accept] does.
func (c *Client) Serve(ctx context.Context, conn net.Conn, door Door) {
	ctx = withLifetime(ctx)
	v := &visit{c, door, conn}
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout)) // If it is closed, reading fails.
	reader := bufio.NewReader(conn)
	switch first, err := reader.Peek(1); {
	case err != nil:
	case first[0] == socksVersion:
		v.serveSOCKS(ctx, reader)
	default:
		_ = conn.SetDeadline(time.Time{})
		v.serveHTTP(ctx, afterReader(conn, reader))
	}
}

func (v *visit) serveHTTP(ctx context.Context, conn net.Conn) {
	quiet := log.New(io.Discard, "", 0)
	transport := &http.Transport{
		Proxy:                  func(r *http.Request) (*url.URL, error) { return routeOf(r.Context()).upstream, nil },
		DialContext:            dialRoute,
		DisableCompression:     true,
		MaxIdleConns:           2,
		MaxResponseHeaderBytes: 4 * maxHeaderBytes,
		TLSHandshakeTimeout:    dialTimeout,
	}
	defer transport.CloseIdleConnections()
	forwarder := &httputil.ReverseProxy{Rewrite: keepAsSent, Transport: transport, ErrorLog: quiet, FlushInterval: -1}
	forwarder.ErrorHandler = func(w http.ResponseWriter, r *http.Request, err error) {
		refuse(w, v.unreachable(r.Context(), routeOf(r.Context()), err))
	}

	over := make(chan struct{})
	finish := sync.OnceFunc(func() { close(over) })
	hijacked := false // The server sets this on the handler's goroutine.
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			defer func() {
				if hijacked {
					finish()
				}
			}()
			v.handle(w, r, forwarder)
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			hijacked = state == http.StateHijacked
			if state == http.StateClosed {
				finish()
			}
		},
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: greetingTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          quiet,
	}
	_ = server.Serve(&single{conn: conn}) // It returns as soon as it has taken the connection.
	<-over
}

func (v *visit) handle(w http.ResponseWriter, r *http.Request, forwarder http.Handler) {
	if !v.door.admits(r.Header.Get(authorization)) {
		w.Header().Set("Proxy-Authenticate", `Basic realm="sandbox"`)
		http.Error(w, "This proxy needs the password in HTTPS_PROXY.", http.StatusProxyAuthRequired)
		return
	}
	scheme, tunnel := r.URL.Scheme, r.Method == http.MethodConnect
	to, err := HostOf(r.URL)
	if tunnel {
		scheme = "https"
		to, err = Destination(r.URL.Hostname(), r.URL.Port())
	}
	if scheme != "http" && scheme != "https" {
		err = errors.New("this is a proxy, which takes CONNECT, or a whole http or https address")
	}
	if err != nil {
		http.Error(w, "sandbox: "+err.Error(), http.StatusBadRequest)
		return
	}
	switch way, err := v.route(r.Context(), scheme, to); {
	case err != nil:
		refuse(w, err)
	case tunnel:
		v.tunnel(r.Context(), w, way)
	default:
		forwarder.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), routeKey{}, way)))
	}
}

func (v *visit) tunnel(ctx context.Context, w http.ResponseWriter, way route) {
	far, err := way.connect(ctx)
	if err != nil {
		refuse(w, v.unreachable(ctx, way, err))
		return
	}
	defer far.Close()
	wrapped, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	near := wrapped
	if p, ok := wrapped.(*prefixed); ok && len(p.early) == 0 {
		near = p.Conn
	}
	if _, err := io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n"); err == nil {
		Relay(lifetime(ctx), afterReader(near, buffered.Reader), far)
	}
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if failure, ours := errors.AsType[Failure](err); ours && failure.Refused {
		status = http.StatusForbidden
	}
	http.Error(w, "sandbox: "+err.Error(), status)
}

// keepAsSent undoes what a reverse proxy does to a request for its own server's sake.
func keepAsSent(r *httputil.ProxyRequest) {
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values := r.In.Header[name]; values != nil {
			r.Out.Header[name] = values
		}
	}
	// The user's proxy must be given the very name that was judged.
	way := routeOf(r.In.Context())
	if way.upstream != nil && r.In.URL.Hostname() != way.to.Name {
		r.Out.URL.Host = way.to.String()
		r.Out.Host = way.to.String()
	}
}

type routeKey struct{}

func routeOf(ctx context.Context) route {
	r, _ := ctx.Value(routeKey{}).(route)
	return r
}

// dialRoute connects a transport to the user's proxy, or else to an address that has been judged.
func dialRoute(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	r := routeOf(ctx)
	if r.upstream != nil {
		return r.dial(ctx, network, address)
	}
	return r.race(ctx)
}

// admits reports whether credentials, as HTTP's header has them, open the door.
func (d Door) admits(credentials string) bool {
	return d.Password == "" || subtle.ConstantTimeCompare([]byte(credentials), []byte(basic(user, d.Password))) == 1
}

// A single listener has one connection.
type single struct{ conn net.Conn }

func (s *single) Accept() (net.Conn, error) {
	conn := s.conn
	if conn == nil {
		return nil, net.ErrClosed
	}
	s.conn = nil
	return conn, nil
}

func (*single) Close() error   { return nil }
func (*single) Addr() net.Addr { return &net.TCPAddr{} }
