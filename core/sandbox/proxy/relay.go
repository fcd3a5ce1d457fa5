package proxy

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/deepseek/deepseek/core/base/crash"
)

// maxConnections are served at once on one listener. More wait in its queue.
const maxConnections = 256

// Accept hands each of a listener's connections to serve, and closes it after.
// It returns once the listener has failed or ctx has ended, and all are closed.
func Accept(ctx context.Context, listener net.Listener, serve func(context.Context, net.Conn)) {
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	var serving errgroup.Group
	serving.SetLimit(maxConnections)
	for {
		conn, err := listener.Accept()
		if err != nil {
			break
		}
		serving.Go(func() error {
			defer crash.Guard()
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			serve(ctx, conn)
			return nil
		})
	}
	listener.Close()
	_ = serving.Wait() // None of them fails.
}

// Relay copies both ways until each side has said all, either fails, or ctx ends. It closes both.
func Relay(ctx context.Context, a, b net.Conn) {
	hangUp := func() {
		a.Close()
		b.Close()
	}
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	pass := func(to, from net.Conn) {
		if _, err := io.Copy(to, from); err != nil || closeWrite(to) != nil {
			hangUp()
		}
	}
	var copying sync.WaitGroup
	copying.Go(func() {
		defer crash.Guard()
		pass(a, b)
	})
	pass(b, a)
	copying.Wait()
}

// closeWrite tells the peer that no more will come, and still lets it answer.
func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

// afterReader returns a connection that starts with what a reader has taken from it and not passed on.
// Usually that is nothing, and then the kernel can relay the connection without our copying it.
func afterReader(conn net.Conn, reader *bufio.Reader) net.Conn {
	if reader.Buffered() == 0 {
		return conn
	}
	early, _ := reader.Peek(reader.Buffered())
	return &prefixed{Conn: conn, early: early}
}

// A prefixed connection has some bytes to be read before its own.
type prefixed struct {
	net.Conn
	early []byte
}

func (p *prefixed) Read(to []byte) (int, error) {
	if len(p.early) == 0 {
		return p.Conn.Read(to)
	}
	n := copy(to, p.early)
	p.early = p.early[n:]
	return n, nil
}

func (p *prefixed) CloseWrite() error { return closeWrite(p.Conn) }
