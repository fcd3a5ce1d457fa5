package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	netproxy "golang.org/x/net/proxy"

	"github.com/deepseek/deepseek/core/base/crash"
)

const (
	dialTimeout = 30 * time.Second
	// headStart is how long one address has before the next is tried as well, as RFC 8305 advises.
	headStart = 250 * time.Millisecond
)

// connect returns a connection to the route's destination.
func (r route) connect(ctx context.Context) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if r.upstream == nil {
		return r.race(ctx)
	}
	through := r.throughHTTP
	if strings.HasPrefix(r.upstream.Scheme, "socks") {
		through = r.throughSOCKS
	}
	conn, err := through(ctx)
	if err != nil {
		return nil, fmt.Errorf("the user's proxy: %w", err)
	}
	return conn, nil
}

// race returns a connection to whichever address answers first. A [net.Dialer] does
// that only for a name, which it would look up again, perhaps with another result.
func (r route) race(ctx context.Context) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type outcome struct {
		conn net.Conn
		err  error
	}
	outcomes := make(chan outcome)
	try := func(address string) {
		defer crash.Guard()
		conn, err := r.dial(ctx, "tcp", address)
		select {
		case outcomes <- outcome{conn, err}:
		case <-ctx.Done():
			if err == nil {
				conn.Close()
			}
		}
	}
	var first error
	for untried, trying := r.addresses, 0; len(untried)+trying > 0; {
		var next <-chan time.Time
		if len(untried) > 0 {
			go try(untried[0].String())
			untried, next = untried[1:], time.After(headStart)
			trying++
		}
		select {
		case o := <-outcomes:
			if o.err == nil {
				return o.conn, nil
			}
			first = cmp.Or(first, o.err)
			trying--
		case <-next:
		case <-ctx.Done():
			return nil, errors.New("no answer in time")
		}
	}
	return nil, cmp.Or(first, errors.New("it has no address"))
}

func (r route) throughSOCKS(ctx context.Context) (net.Conn, error) {
	var socket net.Conn
	dialer, err := netproxy.FromURL(r.upstream, dialFunc(func(network, address string) (_ net.Conn, err error) {
		if socket, err = r.dial(ctx, network, address); err == nil {
			deadline, _ := ctx.Deadline()
			err = socket.SetDeadline(deadline)
		}
		return socket, err
	}))
	if err != nil {
		return nil, err
	}
	if _, err := dialer.Dial("tcp", r.to.String()); err != nil {
		return nil, err
	}
	return socket, socket.SetDeadline(time.Time{})
}

type dialFunc func(network, address string) (net.Conn, error)

func (f dialFunc) Dial(network, address string) (net.Conn, error) { return f(network, address) }

func (r route) throughHTTP(ctx context.Context) (net.Conn, error) {
	name := r.upstream.Hostname()
	socket, err := r.dial(ctx, "tcp", net.JoinHostPort(name, portOf(r.upstream)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	conn := socket
	if r.upstream.Scheme == "https" {
		conn = tls.Client(socket, &tls.Config{ServerName: name})
	}
	request := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: r.to.String()}, Host: r.to.String(), Header: http.Header{},
	}
	if user := r.upstream.User; user != nil {
		password, _ := user.Password()
		request.Header.Set(authorization, basic(user.Username(), password))
	}
	var response *http.Response
	reader := bufio.NewReader(io.LimitReader(conn, maxHeaderBytes))
	if err = request.Write(conn); err == nil {
		response, err = http.ReadResponse(reader, request) //nolint:bodyclose // The body is the tunnel.
	}
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("status %d", response.StatusCode)
	}
	if err != nil {
		socket.Close()
		return nil, err
	}
	return afterReader(conn, reader), nil
}

// portOf returns the port that an HTTP or HTTPS address leads to.
func portOf(address *url.URL) string {
	if address.Scheme == "https" {
		return cmp.Or(address.Port(), "443")
	}
	return cmp.Or(address.Port(), "80")
}

// HostOf returns the destination of an HTTP or HTTPS address.
func HostOf(address *url.URL) (Host, error) { return Destination(address.Hostname(), portOf(address)) }

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}
