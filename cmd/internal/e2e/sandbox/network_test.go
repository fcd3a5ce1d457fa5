//go:build unix

package sandbox_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func perl(script string) llmtest.Call {
	return bash("perl -MIO::Socket -MIO::Socket::IP -e '" + script + "'")
}

func TestNetworkNeedsAGrant(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		connect := bash("echo >/dev/tcp/" + strings.Replace(strings.TrimPrefix(w.API.URL, "http://"), ":", "/", 1))
		w.Has(w.Calls(connect)[0], "Connection refused", "that server runs outside the sandbox",
			"/permissions host localhost:", "--network")
		asking := bash("true", args{"sandbox_permissions": "network", "justification": "to fetch"})
		w.Has(w.Calls(asking)[0], "not given", "--allow-host HOST")
		w.Equal(w.CallsWith([]string{"--network"}, connect), []string{"(no output)"})
		w.Has(w.CallsWith([]string{"resume", "--last"}, connect)[0], "Connection refused")
		w.Write("fetch.sh", "echo 'curl: (6) Could not resolve host: a.example' >&2; exit 6")
		w.Has(w.Calls(bash("sh fetch.sh"))[0], "network access denied", "--network")

		w.Write(w.DSHHome+"/settings.yaml", "permission: {network: true}")
		w.Equal(w.Calls(connect), []string{"(no output)"})
	})
}

// server leaves a process behind that greets one client, and notes its port in a file.
func server(host string) llmtest.Call {
	return perl(`$s = IO::Socket::IP->new(LocalHost => "` + host + `", Listen => 1) or die $@;
		open F, ">port"; print F $s->sockport; close F; exit if fork; print {$s->accept} "served\n"`)
}

func TestCommandsShareALoopback(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("perl -MIO::Socket::IP -e1")
		for _, hosts := range [][2]string{{"127.0.0.1", "localhost"}, {"0.0.0.0", "127.0.0.1"}, {"::1", "::1"}, {"::", "127.0.0.1"}} {
			w.Equal(w.Calls(server(hosts[0]), bash("cat </dev/tcp/"+hosts[1]+"/$(cat port)"))[1], "served\n")
		}
	})
}

func TestHostSocketsCannotBeReached(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("perl -MIO::Socket::IP -e1")
		stream, err := net.Listen("unix", w.Dir+"/host.sock")
		w.Check(err)
		defer stream.Close()
		abstract, err := net.Listen("unix", "@"+w.Root)
		w.Check(err)
		defer abstract.Close()
		for _, flags := range [][]string{nil, {"--network"}} {
			w.Equal(w.CallsWith(flags,
				perl(`print IO::Socket::UNIX->new("host.sock") ? "connected" : "refused"`),
				perl(`print IO::Socket::UNIX->new("\0`+w.Root+`") ? "connected" : "refused"`)), []string{"refused", "refused"})
		}

		udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		w.Check(err)
		defer udp.Close()
		send := func(word string) llmtest.Call {
			return bash(fmt.Sprintf("printf %s >/dev/udp/%s", word, strings.Replace(udp.LocalAddr().String(), ":", "/", 1)))
		}
		w.Calls(send("offline"))
		w.Equal(w.CallsWith([]string{"--network"}, send("granted")), []string{"(no output)"})
		first := make([]byte, 7)
		_, _, err = udp.ReadFrom(first)
		w.Check(err)
		w.Equal(string(first), "granted")
	})
}

// Sending with MSG_FASTOPEN connects without a call to connect.
func TestHostServersCannotBeReachedByFastOpen(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("perl -MIO::Socket::IP -e1")
		request := perl(`socket S, AF_INET, SOCK_STREAM, 0; alarm 1; $to = pack_sockaddr_in(` + w.API.URL[strings.LastIndex(w.API.URL, ":")+1:] + `, INADDR_LOOPBACK);
			send S, "GET /models HTTP/1.0\r\n\r\n", 0x20000000, $to; print scalar <S>`)
		w.Lacks(w.Calls(request)[0], "HTTP/")
		w.Has(w.CallsWith([]string{"--network"}, request)[0], "HTTP/")
	})
}

func TestGrantedCallReachesTheSessionsServers(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("perl -MIO::Socket::IP -e1")
		granted := bash("cat </dev/tcp/127.0.0.1/$(cat port)", args{"sandbox_permissions": "network", "justification": "to fetch"})
		w.API.Script(use(server("0.0.0.0"), granted), say("Fetched."))
		chat := w.Chat("Serve")
		chat.Shows("to fetch", "press a number")
		chat.Press("1")
		chat.Shows("Fetched.")
		if w.Rung == sandbox.Namespaces || w.Rung == sandbox.Bubblewrap {
			free, err := net.Listen("tcp", "127.0.0.1:"+w.Read("port"))
			w.Check(err)
			w.Check(free.Close())
		}
		chat.Quit()
		w.Equal(w.API.Last().Texts("tool")[1], "served\n")
	})
}
