//go:build unix

package e2e

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func perl(script string) llmtest.Call {
	return bash("perl -MIO::Socket -MIO::Socket::IP -e '" + script + "'")
}

func TestNetworkNeedsAGrant(t *testing.T) {
	onEachRung(t, func(w *box) {
		connect := bash("echo >/dev/tcp/" + strings.Replace(strings.TrimPrefix(w.api.URL, "http://"), ":", "/", 1))
		w.has(w.calls(connect)[0], "Connection refused", "that server runs outside the sandbox", "--network")
		w.equal(w.callsWith([]string{"--network"}, connect), []string{"(no output)"})
		w.has(w.callsWith([]string{"resume", "--last"}, connect)[0], "Connection refused")
		w.write("fetch.sh", "echo 'curl: (6) Could not resolve host: a.example' >&2; exit 6")
		w.has(w.calls(bash("sh fetch.sh"))[0], "network access denied", "--network")

		w.write(w.dshHome+"/settings.yaml", "permission: {network: true}")
		w.equal(w.calls(connect), []string{"(no output)"})
	})
}

// server leaves a process behind that greets one client, and notes its port in a file.
func server(host string) llmtest.Call {
	return perl(`$s = IO::Socket::IP->new(LocalHost => "` + host + `", Listen => 1) or die $@;
		open F, ">port"; print F $s->sockport; close F; exit if fork; print {$s->accept} "served\n"`)
}

func TestCommandsShareALoopback(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.needs("perl -MIO::Socket::IP -e1")
		for _, hosts := range [][2]string{{"127.0.0.1", "localhost"}, {"0.0.0.0", "127.0.0.1"}, {"::1", "::1"}, {"::", "127.0.0.1"}} {
			w.equal(w.calls(server(hosts[0]), bash("cat </dev/tcp/"+hosts[1]+"/$(cat port)"))[1], "served\n")
		}
	})
}

func TestHostSocketsCannotBeReached(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.needs("perl -MIO::Socket::IP -e1")
		stream, err := net.Listen("unix", w.dir+"/host.sock")
		w.check(err)
		defer stream.Close()
		abstract, err := net.Listen("unix", "@"+w.root)
		w.check(err)
		defer abstract.Close()
		for _, flags := range [][]string{nil, {"--network"}} {
			w.equal(w.callsWith(flags,
				perl(`print IO::Socket::UNIX->new("host.sock") ? "connected" : "refused"`),
				perl(`print IO::Socket::UNIX->new("\0`+w.root+`") ? "connected" : "refused"`)), []string{"refused", "refused"})
		}

		udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		w.check(err)
		defer udp.Close()
		send := func(word string) llmtest.Call {
			return bash(fmt.Sprintf("printf %s >/dev/udp/%s", word, strings.Replace(udp.LocalAddr().String(), ":", "/", 1)))
		}
		w.calls(send("offline"))
		w.equal(w.callsWith([]string{"--network"}, send("granted")), []string{"(no output)"})
		first := make([]byte, 7)
		_, _, err = udp.ReadFrom(first)
		w.check(err)
		w.equal(string(first), "granted")
	})
}

// Sending with MSG_FASTOPEN connects without a call to connect.
func TestHostServersCannotBeReachedByFastOpen(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.needs("perl -MIO::Socket::IP -e1")
		request := perl(`socket S, AF_INET, SOCK_STREAM, 0; alarm 1; $to = pack_sockaddr_in(` + w.api.URL[strings.LastIndex(w.api.URL, ":")+1:] + `, INADDR_LOOPBACK);
			send S, "GET /models HTTP/1.0\r\n\r\n", 0x20000000, $to; print scalar <S>`)
		w.lacks(w.calls(request)[0], "HTTP/")
		w.has(w.callsWith([]string{"--network"}, request)[0], "HTTP/")
	})
}

func TestGrantedCallReachesTheSessionsServers(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.needs("perl -MIO::Socket::IP -e1")
		granted := bash("cat </dev/tcp/127.0.0.1/$(cat port)", args{"sandbox_permissions": "network", "justification": "to fetch"})
		w.api.Script(use(server("0.0.0.0"), granted), say("Fetched."))
		chat := w.chat("Serve")
		chat.shows("to fetch", "press a number")
		chat.press("1")
		chat.shows("Fetched.")
		if w.rung == sandbox.Namespaces || w.rung == sandbox.Bubblewrap {
			free, err := net.Listen("tcp", "127.0.0.1:"+w.read("port"))
			w.check(err)
			w.check(free.Close())
		}
		chat.quit()
		w.equal(w.api.Last().Texts("tool")[1], "served\n")
	})
}
