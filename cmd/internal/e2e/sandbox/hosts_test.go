//go:build unix

package sandbox_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

// fakeInternet gives the user a proxy that answers for every host itself, so that no name is looked up.
func fakeInternet(w *e2e.World) {
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			fmt.Fprintln(out, "hello from", r.Host)
			return
		}
		conn, rest, err := http.NewResponseController(out).Hijack()
		if err != nil {
			return
		}
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
		if _, err := http.ReadRequest(rest.Reader); err == nil {
			fmt.Fprint(conn, "HTTP/1.0 200 OK\r\n\r\ntunnel to ", r.Host, "\n")
		}
	}))
	w.Cleanup(site.Close)
	w.Env["ALL_PROXY"] = site.URL
}

// greeter starts a server of the user's on the loopback, and returns its port.
func greeter(w *e2e.World, port int) int {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	w.Check(err)
	w.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			fmt.Fprintln(conn, "the user's server")
			conn.Close()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestOnlyGrantedHostsAreReached(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("curl --version")
		fakeInternet(w.World)
		w.Write(w.DSHHome+"/settings.yaml", "permission: {hosts: ['b.test:8080']}")
		for _, mode := range []string{"workspace-write", "read-only"} {
			results := w.CallsWith([]string{"--allow-host", "a.test", "-s", mode},
				bash("curl -s a.test; curl -sp b.test:8080; curl -sx $ALL_PROXY a.test"),
				bash("curl -s https://c.test; curl -sx $ALL_PROXY b.test:22; true"))
			w.Equal(results[0], "hello from a.test\ntunnel to b.test:8080\ntunnel to a.test:80\n")
			w.Has(string(w.API.Last().Body), "only these hosts: b.test:8080, a.test")
			w.Has(results[1], "[sandbox: c.test is not allowed", "--allow-host c.test]", "--allow-host b.test:22]")
		}
	})
}

func TestOneServerOfTheUsersCanBeGranted(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		if w.Rung == sandbox.Seatbelt {
			w.Skip("the loopback is the machine's")
		}
		w.Needs("curl --version")
		granted, other := greeter(w.World, 0), greeter(w.World, 0)
		connect := func(port int) llmtest.Call { return bash(fmt.Sprint("cat </dev/tcp/localhost/", port)) }
		byProxy := func(port int) llmtest.Call {
			return bash(fmt.Sprint("curl -sp --http0.9 --noproxy '' localhost:", port))
		}
		results := w.CallsWith([]string{"--allow-host", fmt.Sprint("localhost:", granted)},
			connect(granted), byProxy(granted), connect(other), byProxy(other))
		w.Equal(results[0], "the user's server\n")
		w.Has(results[1], "the user's server")
		w.Has(results[2], "Connection refused", fmt.Sprint("--allow-host localhost:", other))
		w.Lacks(results[3], "the user's server")
	})
}

func TestFloodOfTheProxyHarmsOnlyItsOwnCommand(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("curl --version")
		fakeInternet(w.World)
		flood := bash(`for fd in {10..310}; do eval "exec $fd<>/dev/tcp/127.0.0.1/${http_proxy##*:}"; done
			sleep 60 >/dev/null 2>&1 &`)
		results := w.CallsWith([]string{"--allow-host", "a.test"}, flood, bash("curl -sm 20 a.test"))
		w.Equal(results, []string{"(no output)", "hello from a.test\n"})
	})
}

func TestBadHostStopsStartUp(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Has(w.Fails("exec", "--allow-host", "https://a.test", "Hi").Stderr, "--allow-host", "leave out the scheme")
	w.Write(w.DSHHome+"/settings.yaml", "permission:\n  hosts:\n    - a.test\n    - localhost\n")
	w.Has(w.Fails("exec", "Hi").Stderr, "settings.yaml:4", `"localhost" is not a host`, "localhost:5432")
}

// freePort returns one that a dev server might choose, below those that the system gives out.
func freePort() int {
	for {
		port := 20000 + rand.IntN(10000)
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			listener.Close()
			return port
		}
	}
}

// devServer leaves a process behind that greets every client.
func devServer(host string, port int) llmtest.Call {
	return perl(fmt.Sprintf(`$s = IO::Socket::IP->new(LocalHost => "%s", LocalPort => %d, Listen => 9) or die $@;
		exit if fork; while ($c = $s->accept) { print $c "the dev server\n"; close $c }`, host, port))
}

func TestChatBringsServersToTheBrowser(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		if w.Rung == sandbox.Seatbelt {
			w.Skip("servers are not announced")
		}
		w.Needs("perl -MIO::Socket::IP -e1")
		port, endpoint := freePort(), freePort()
		w.Env[e2e.SearchURLEnv] = fmt.Sprint("http://127.0.0.1:", endpoint)
		w.API.Script(use(devServer("0.0.0.0", port), bash(fmt.Sprint("cat </dev/tcp/localhost/", port))), say("Serving."))
		chat := w.Chat("Serve")
		chat.Shows("Serving.", fmt.Sprint("http://localhost:", port))
		w.Equal(w.API.Last().Texts("tool")[1], "the dev server\n")
		browser, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		w.Check(err)
		defer browser.Close()
		page, err := io.ReadAll(browser)
		w.Check(err)
		w.Equal(string(page), "the dev server\n")

		if w.Mounts() { // The other address must not be taken either, as localhost may lead there first.
			taken := greeter(w.World, freePort())
			chat.Asks("Again", "Serving too.", use(devServer("::1", taken)))
			chat.Shows(fmt.Sprint("port ", taken, ", but that port is taken"))
			chat.Asks("Again", "Serving still.", use(devServer("127.0.0.1", endpoint))) // It would be sent the key.
			chat.Shows(fmt.Sprint("port ", endpoint, ", but that port is taken"))
			chat.Asks("Again", "Serving yet.", use(devServer("127.0.0.1", 3080))) // It has the browser app's origin.
			chat.Shows("port 3080, but that port is taken")
			w.Equal(strings.Count(chat.Screen(), "http://localhost:"), 1)
		}
		chat.Quit()
	})
}

func TestExecOpensNoPort(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		if !w.Mounts() {
			w.Skip("servers take the machine's ports")
		}
		w.Needs("perl -MIO::Socket::IP -e1")
		port, held := freePort(), say("Done.")
		release := make(chan struct{})
		held.Hold = release
		w.API.Script(use(devServer("127.0.0.1", port), bash("sleep 0.3")), held) // The chat would have it by then.
		run := w.Start("exec", "Serve")
		w.Eventually("the results", func() bool { return len(w.API.Requests()) == 2 })
		w.Equal(sandbox.ListensOutside(port), false)
		close(release)
		run.Exits(0)
	})
}

func TestEditorIsToldOfServersAndTheirPortsAreLetGo(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		if w.Rung == sandbox.Seatbelt {
			w.Skip("servers are not announced")
		}
		w.Needs("perl -MIO::Socket::IP -e1")
		port := freePort()
		serve := perl(fmt.Sprintf(`$s = IO::Socket::IP->new(LocalHost => "127.0.0.1", LocalPort => %d, Listen => 9) or die $@;
			exit if fork; $s->accept`, port))
		w.API.Script(use(serve), say("Serving."))
		e := w.ACP("acp-editor", nil)
		e.Converse(e.Open(), "Serve")
		w.Eventually("the notice", func() bool {
			said := strings.Join(e.Updates("agent_message_chunk", "content.text"), "")
			return strings.Contains(said, fmt.Sprint("http://localhost:", port))
		})
		browser, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		w.Check(err)
		defer browser.Close()
		w.Eventually("the port to be free", func() bool { return !sandbox.ListensOutside(port) })
		e.HangUp()
	})
}
