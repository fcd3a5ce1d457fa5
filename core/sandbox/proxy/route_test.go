package proxy

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhereAGrantLeads(t *testing.T) {
	names := map[string]string{
		"lan.a.test": "10.0.0.1", "home.a.test": "127.0.0.1", "link.a.test": "169.254.169.254",
		"both.a.test": "127.0.0.1 10.0.0.1 192.0.2.9", "gone.a.test": "",
	}
	for _, c := range []struct {
		granted, to string
		status      int
		events      string
	}{
		{"", "a.test:443", 403, "ask a.test"},
		{"a.test:443", "a.test:22", 403, "ask a.test:22"},
		{"a.test", "A.test.:443", 200, "look up a.test; dial 192.0.2.1:443"},
		{"*.a.test", "forbidden.a.test:443", 403, ""},
		{"*.a.test", "gone.a.test:443", 502, "look up gone.a.test"},
		{"*.a.test", "both.a.test:443", 200, "look up both.a.test; dial 192.0.2.9:443"},
		{"*.a.test", "lan.a.test:443", 403, "look up lan.a.test; ask lan.a.test it leads to 10.0.0.1, on a private network"},
		{"lan.a.test", "lan.a.test:443", 200, "look up lan.a.test; dial 10.0.0.1:443"},
		{
			"*.a.test:80", "link.a.test:80", 403,
			"look up link.a.test; ask link.a.test:80 it leads to 169.254.169.254, on this machine or its link",
		},
		{
			"home.a.test", "home.a.test:2375", 403,
			"look up home.a.test; ask home.a.test:2375 it leads to 127.0.0.1, on this machine or its link",
		},
		{"home.a.test:81", "home.a.test:81", 200, "look up home.a.test; dial 127.0.0.1:81"},
		{"", "10.0.0.1:80", 403, "ask 10.0.0.1 the address is on a private network"},
		{"10.0.0.1", "[::ffff:10.0.0.1]:80", 200, "dial 10.0.0.1:80"},
		{"", "0.0.0.0:3000", 200, "inside 127.0.0.1:3000"},
		{"", "127.0.0.2:3000", 200, "inside 127.0.0.2:3000"},
		{"", "2130706433:80", 400, ""},
		{"*.a.test", "*.a.test:80", 400, ""},
	} {
		t.Run(c.granted+" to "+c.to, func(t *testing.T) {
			r := newRig(t, strings.Fields(c.granted)...)
			r.names = names
			if got := r.connect(r.Client(r), c.to); got != c.status {
				t.Errorf("status %d, want %d", got, c.status)
			}
			r.expect(c.events)
		})
	}
}

func TestWildcardBehindTheUsersProxyIsStillChecked(t *testing.T) {
	r := newRig(t, "*.a.test")
	r.names = map[string]string{"lan.a.test": "10.0.0.1"}
	r.world.upstream = func(*http.Request) (*url.URL, error) { return url.Parse("http://proxy.test:1") }
	r.connect(r.Client(nil), "lan.a.test:443")
	r.expect("look up lan.a.test")
}

func TestSilentAddressDoesNotHoldUpTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "a.test")
		r.names = map[string]string{"a.test": "2001:db8::1 192.0.2.1"}
		r.world.dial = func(ctx context.Context, _, address string) (net.Conn, error) {
			if strings.HasPrefix(address, "[") {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return echo()
		}
		began := time.Now()
		if status := r.connect(r.Client(r), "a.test:443"); status != 200 || time.Since(began) != headStart {
			t.Errorf("status %d after %s", status, time.Since(began))
		}
	})
}

func TestFailuresAreToldOnce(t *testing.T) {
	r := newRig(t, "gone.test")
	r.names = map[string]string{"gone.test": ""}
	c := r.Client(nil)
	for _, to := range []string{"a.test:443", "a.test:80", "gone.test:443"} {
		r.connect(c, to)
	}
	const want = "[a.test is not allowed, and nobody can be asked; if the task needs it, tell the user, " +
		"who can start with --allow-host a.test gone.test:443 is allowed, but could not be reached: no such host] []"
	if got := fmt.Sprint(c.Failures(), c.Failures()); got != want {
		t.Errorf("got %s", got)
	}
}

func TestARefusalSaysWhereTheNameLeads(t *testing.T) {
	r := newRig(t, "*.a.test")
	r.names = map[string]string{"lan.a.test": "10.0.0.1"}
	c := r.Client(nil)
	r.connect(c, "lan.a.test:443")
	const want = "lan.a.test is not allowed (it leads to 10.0.0.1, on a private network), and nobody can be asked"
	if got := fmt.Sprint(c.Failures()); !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
}

// slowly answers after a minute, unless the question is withdrawn.
func (r *rig) slowly(answer error) {
	r.answer = func(ctx context.Context, _ Question) error {
		select {
		case <-time.After(time.Minute):
			return answer
		case <-ctx.Done():
			r.note("withdrawn")
			return ctx.Err()
		}
	}
}

func TestOneQuestionForManyConnections(t *testing.T) {
	for answer, want := range map[error]int{nil: 200, errNo: 403} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			r.slowly(answer)
			c := r.Client(r)
			try := func() {
				if status := r.connect(c, "a.test:443"); status != want {
					t.Errorf("status %d, want %d", status, want)
				}
			}
			var connections sync.WaitGroup
			for range 20 {
				connections.Go(try)
			}
			connections.Wait()
			try()
			if events := r.happened(); strings.Count(events, "ask") != 1 {
				t.Errorf("not one question: %s", events)
			}
			c = r.Client(r)
			if try(); !strings.HasPrefix(r.happened(), "ask") {
				t.Error("the answer outlasted its command")
			}
		})
	}
}

func TestLastingAnswerSettlesOtherCommandsQuestions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.answer = func(_ context.Context, q Question) error {
			time.Sleep(time.Minute)
			r.mu.Lock()
			defer r.mu.Unlock()
			r.granted = append(r.granted, q.Grant)
			return nil
		}
		var commands sync.WaitGroup
		for range 3 {
			commands.Go(func() { r.connect(r.Client(r), "a.test:443") })
		}
		commands.Wait()
		if events := r.happened(); strings.Count(events, "ask") != 1 || strings.Count(events, "dial") != 3 {
			t.Error(events)
		}
	})
}

func TestQuestionIsWithdrawnWhenNobodyWaits(t *testing.T) {
	greetings := map[string][]string{
		"CONNECT": {"CONNECT a.test:443 HTTP/1.1\r\n\r\n"},
		"GET":     {"GET http://a.test/ HTTP/1.1\r\nHost: a.test\r\n\r\n"},
		"SOCKS":   {"\x05\x01\x00", "\x05\x01\x00\x03\x06a.test\x01\xbb"},
	}
	for name, messages := range greetings {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t)
				r.slowly(nil)
				c := r.Client(r)
				for range 3 { // A program that times out, and soon tries again.
					conn := r.open(c)
					for _, message := range messages {
						fmt.Fprint(conn, message)
						_ = conn.SetReadDeadline(time.Now().Add(time.Second))
						_, _ = conn.Read(make([]byte, 2))
					}
					conn.Close()
					time.Sleep(patience - time.Second)
				}
				r.expect("ask a.test")
				time.Sleep(2 * time.Second)
				r.expect("withdrawn")
			})
		})
	}
}

func TestQuestionEndsWithItsCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.slowly(nil)
		c := r.Client(r)
		go r.connect(c, "a.test:443")
		synctest.Wait()
		c.End(true)
		synctest.Wait()
		r.expect("ask a.test")
		c.End(false)
		synctest.Wait()
		r.expect("withdrawn")
	})
}

func TestFloodOfHostsAsksAFewTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.slowly(errNo)
		c := r.Client(r)
		for round := range 2 {
			var flood sync.WaitGroup
			for i := range 100 {
				flood.Go(func() { r.connect(c, fmt.Sprintf("a%d-%d.test:443", round, i)) })
			}
			flood.Wait()
		}
		if asked := strings.Count(r.happened(), "ask"); asked != maxOpen || len(c.Failures()) != maxFailures {
			t.Errorf("%d questions", asked)
		}
	})
}

func TestTimeoutStandsStillWhileTheUserIsAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.slowly(nil)
		c, began := r.Client(r), time.Now()
		ctx, cancel := c.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		time.Sleep(3 * time.Second)
		r.connect(c, "a.test:443")
		<-ctx.Done()
		if took := time.Since(began); took != 70*time.Second {
			t.Errorf("it ran out after %s", took)
		}
	})
}
