package proxy

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// mirror answers with what it was sent.
func mirror(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprint(w, r.Host, " ", r.RequestURI, " ", string(body), " ", r.Header["X-Forwarded-For"], r.Header[authorization])
}

// post returns the answer of a server that is reached through a proxy, or the error.
func post(server *httptest.Server, proxy, address string) string {
	transport := server.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy) }
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Post(address, "text/plain", strings.NewReader("body"))
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

// Each protocol is carried directly, and through each kind of proxy of the user's, which another rig plays.
func TestProtocols(t *testing.T) {
	for _, upstream := range []string{"", "http", "socks5"} {
		for _, c := range [][2]string{{"http", "http"}, {"http", "https"}, {"socks5", "http"}, {"socks5", "https"}} {
			t.Run(fmt.Sprint(c, upstream), func(t *testing.T) {
				start := map[string]func(http.Handler) *httptest.Server{"http": httptest.NewServer, "https": httptest.NewTLSServer}
				server := start[c[1]](http.HandlerFunc(mirror))
				defer server.Close()
				r := newRig(t, "example.com")
				r.door.Password = "ours"
				r.leadTo(server.Listener)
				if upstream != "" {
					users := newRig(t, "example.com")
					users.door.Password = "theirs"
					users.leadTo(server.Listener)
					at := users.listen(users.Client(nil))
					r.far = func() (net.Conn, error) { return net.Dial("tcp", at) }
					r.world.upstream = func(*http.Request) (*url.URL, error) {
						return url.Parse(upstream + "://sandbox:theirs@proxy.test:1")
					}
				}
				at := r.listen(r.Client(nil))
				address := c[1] + "://example.com/a%2Fb?x=1;y"
				post(server, c[0]+"://"+at, address)
				post(server, c[0]+"://sandbox:wrong@"+at, address)
				post(server, c[0]+"://sandbox:ours@"+at, c[1]+"://other.test/")
				r.expect("")
				if got := post(server, c[0]+"://sandbox:ours@"+at, address); got != "example.com /a%2Fb?x=1;y body [] []" {
					t.Errorf("got %q", got)
				}
				if upstream != "" {
					r.expect("dial proxy.test:1")
				}
			})
		}
	}
}

func TestEachRequestOfAConnectionIsJudged(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(mirror))
	defer server.Close()
	r := newRig(t, "a.test")
	r.leadTo(server.Listener)
	conn := r.open(r.Client(nil))
	go fmt.Fprint(conn, "GET http://a.test/ HTTP/1.1\r\nHost: b.test\r\n\r\n",
		"GET http://b.test/ HTTP/1.1\r\nHost: a.test\r\nConnection: close\r\n\r\n")
	answers, _ := io.ReadAll(conn)
	first, second, _ := strings.Cut(string(answers), "403 Forbidden")
	if !strings.Contains(first, "\r\na.test / ") || !strings.Contains(second, "--allow-host b.test") {
		t.Errorf("got %s", answers)
	}
}

// A client may send before the tunnel is confirmed, and expect an answer after it has closed its half.
func TestTunnelLosesNothingAtEitherEnd(t *testing.T) {
	r := newRig(t, "a.test")
	r.leadTo(serve(r, func(conn net.Conn) {
		all, _ := io.ReadAll(conn)
		fmt.Fprintf(conn, "got %s", all)
	}))
	conn := dial(t, r.listen(r.Client(nil)))
	fmt.Fprint(conn, "CONNECT a.test:7 HTTP/1.1\r\n\r\nearly")
	_, _ = conn.Read(make([]byte, 100))
	fmt.Fprint(conn, " late")
	_ = closeWrite(conn)
	if answer, _ := io.ReadAll(conn); string(answer) != "got early late" {
		t.Errorf("got %q", answer)
	}
}

func TestStalledAndOverlongGreetingsAreDropped(t *testing.T) {
	for _, greeting := range []string{"", "\x05", "CONNECT a.te", "GET / HTTP/1.1\r\nA: " + strings.Repeat("a", 1<<20)} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			conn, began := r.open(r.Client(r)), time.Now()
			go fmt.Fprint(conn, greeting)
			if _, _ = io.ReadAll(conn); time.Since(began) > greetingTimeout {
				t.Errorf("%.20q was kept for %s", greeting, time.Since(began))
			}
		})
	}
}

func TestEnvironReplacesTheUsersProxy(t *testing.T) {
	door := Door{Address: Localhost(9).Loopback()[0]}
	env := door.Environ([]string{"https_proxy=http://u:secret@a.test", "NO_PROXY=*", "MAVEN_OPTS=-Xmx1g", "A=b"})
	all := strings.Join(env, "\n")
	if strings.Contains(all, "secret") || strings.Contains(all, "*") || lookUp(env, "A") != "b" ||
		lookUp(env, "https_proxy") != "http://127.0.0.1:9" || !strings.HasPrefix(lookUp(env, "MAVEN_OPTS"), "-Xmx1g -D") {
		t.Error(all)
	}
}

// Whatever a command sends, only the granted host is looked up or dialled, and what is asked is plain text.
func FuzzRequests(f *testing.F) {
	for _, seed := range []string{
		"CONNECT a.test:443 HTTP/1.1\r\n\r\nhello",
		"CONNECT [::ffff:10.0.0.1]:1 HTTP/1.0\r\n\r\n",
		"GET http://a.test@b.test/ HTTP/1.1\r\nHost: a.test\r\n\r\n",
		"POST http://bücher.test/ HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
		"GET http://a.test/ HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n",
		"\x05\x01\x00\x05\x01\x00\x03\x06a.test\x01\xbb",
		"\x05\x01\x00\x05\x01\x00\x01\x0a\x00\x00\x01\x00\x50",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, request []byte) {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, "a.test")
			r.answer = func(_ context.Context, q Question) error {
				if again, err := Parse(q.Grant.String()); err != nil || again != q.Grant || strings.Contains(again.Name, "*") {
					t.Errorf("asked about %q", q.Grant)
				}
				return errNo
			}
			conn := r.open(r.Client(r))
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(time.Second))
			go func() { _, _ = conn.Write(request) }()
			_, _ = io.Copy(io.Discard, conn)
			for event := range strings.SplitSeq(r.happened(), "; ") {
				looked := strings.HasPrefix(event, "look up") && event != "look up a.test"
				if looked || strings.HasPrefix(event, "dial") && !strings.HasPrefix(event, "dial 192.0.2.1:") {
					t.Error(event)
				}
			}
		})
	})
}

// serve starts a server on the loopback.
func serve(r *rig, handle func(net.Conn)) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		r.Fatal(err)
	}
	r.visits.Go(func() { Accept(r.Context(), listener, func(_ context.Context, conn net.Conn) { handle(conn) }) })
	return listener
}

func dial(tb testing.TB, address string) net.Conn {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { conn.Close() })
	return conn
}

// BenchmarkThroughput downloads 1 GiB from a server on the loopback, directly and through a tunnel.
func BenchmarkThroughput(b *testing.B) {
	const chunk, chunks = 1 << 20, 1 << 10
	for _, way := range []string{"direct", "tunnel"} {
		b.Run(way, func(b *testing.B) {
			r := newRig(b, "a.test")
			server := serve(r, func(conn net.Conn) {
				data := make([]byte, chunk)
				for _, err := conn.Read(data[:1]); err == nil; {
					_, err = conn.Write(data)
				}
			})
			r.leadTo(server)
			conn := dial(b, server.Addr().String())
			if way == "tunnel" {
				conn = dial(b, r.listen(r.Client(nil)))
				connectOn(conn, "a.test:443")
			}
			fmt.Fprint(conn, "!")
			b.SetBytes(chunks * chunk)
			for data := make([]byte, chunk); b.Loop(); {
				for range chunks {
					if _, err := io.ReadFull(conn, data); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
