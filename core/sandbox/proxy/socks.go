package proxy

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/deepseek/deepseek/core/base/crash"
)

// The words of SOCKS5 (RFC 1928), and of its passwords (RFC 1929).
const (
	socksVersion, loginVersion = 5, 1

	noLogin, passwordLogin, noMethod = 0, 2, 0xff
	connectCommand                   = 1
	ipv4Kind, nameKind, ipv6Kind     = 1, 3, 4

	succeeded, failed, notAllowed, hostUnreachable, badCommand, badAddress = 0, 1, 2, 4, 7, 8
)

func (v *visit) serveSOCKS(ctx context.Context, reader *bufio.Reader) {
	in := &fields{reader: reader}
	if !v.logIn(in) {
		return
	}
	reply := func(code byte) bool { return v.send(socksVersion, code, 0, ipv4Kind, 0, 0, 0, 0, 0, 0) }
	to, code := in.request()
	if code != succeeded {
		reply(code)
		return
	}
	_ = v.conn.SetDeadline(time.Time{}) // If it is closed, replying fails.

	waiting, stop := v.whileConnected(ctx, reader)
	way, err := v.route(waiting, "https", to)
	stop()
	if failure, ours := errors.AsType[Failure](err); ours && failure.Refused {
		reply(notAllowed)
		return
	}
	if err != nil {
		reply(hostUnreachable)
		return
	}
	far, err := way.connect(ctx)
	if err != nil {
		_ = v.unreachable(ctx, way, err) // SOCKS has no room for the reason.
		reply(hostUnreachable)
		return
	}
	defer far.Close()
	if reply(succeeded) {
		Relay(ctx, afterReader(v.conn, reader), far)
	}
}

func (v *visit) send(message ...byte) bool {
	_, err := v.conn.Write(message)
	return err == nil
}

func (v *visit) logIn(in *fields) bool {
	in.next(1)
	method := byte(noLogin)
	if v.door.Password != "" {
		method = passwordLogin
	}
	if !slices.Contains(in.counted(), method) {
		method = noMethod
	}
	if in.err != nil || !v.send(socksVersion, method) || method != passwordLogin {
		return in.err == nil && method == noLogin
	}
	in.next(1)
	name := string(in.counted())
	if !v.door.admits(basic(name, string(in.counted()))) {
		v.send(loginVersion, failed)
		return false
	}
	return v.send(loginVersion, succeeded)
}

// whileConnected returns a context that ends if the command hangs up. Until stop is called, it has the reader.
func (v *visit) whileConnected(ctx context.Context, reader *bufio.Reader) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer crash.Guard()
		defer close(done)
		if _, err := reader.Peek(1); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			cancel()
		}
	}()
	return ctx, func() {
		_ = v.conn.SetReadDeadline(time.Now()) // If it is closed, the read has ended anyway.
		<-done
		_ = v.conn.SetReadDeadline(time.Time{})
		cancel()
	}
}

// fields reads a message in pieces. After an error they are zero.
type fields struct {
	reader io.Reader
	err    error
}

func (f *fields) next(size int) []byte {
	field := make([]byte, size)
	if f.err == nil {
		_, f.err = io.ReadFull(f.reader, field)
	}
	return field
}

// counted reads a field that follows its length.
func (f *fields) counted() []byte { return f.next(int(f.next(1)[0])) }

// request reads where the command wants to connect, or returns the code that says why it cannot.
func (f *fields) request() (to Host, code byte) {
	head := f.next(4)
	var name string
	switch head[3] {
	case ipv4Kind:
		name = netip.AddrFrom4([4]byte(f.next(4))).String()
	case ipv6Kind:
		name = netip.AddrFrom16([16]byte(f.next(16))).String()
	case nameKind:
		name = string(f.counted())
	default:
		return to, badAddress
	}
	to, err := Destination(name, strconv.Itoa(int(binary.BigEndian.Uint16(f.next(2)))))
	switch {
	case f.err != nil || head[0] != socksVersion:
		return to, failed
	case head[1] != connectCommand:
		return to, badCommand
	case err != nil:
		return to, badAddress
	}
	return to, succeeded
}
