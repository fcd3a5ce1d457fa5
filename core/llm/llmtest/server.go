// Package llmtest is a scripted stand-in for the DeepSeek API, served over real
// HTTP on loopback, in Chat Completions and in Messages. It is strict: it
// refuses what the API refuses, in the API's words, and a refusal that the test
// did not expect fails the test.
package llmtest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Key is the API key that a server accepts.
const Key = "sk-0123456789abcdef0123456789abcdef"

// A Server answers each request with the next reply of its script.
type Server struct {
	URL string
	// Disconnect drops every connection.
	Disconnect func()

	tb       testing.TB
	mu       sync.Mutex
	options  Options
	script   []Reply
	requests []*Request
	arrived  chan struct{} // closed, and replaced, with each request
	calls    int
}

// Options change how a server behaves.
type Options struct {
	Window  int  // in tokens, at four bytes each; 0 means the API's
	Keyless bool // take requests without a key, as a local server does
	// Lenient lets refusals pass without failing the test.
	Lenient bool
	// Trusting skips parsing and checking, for benchmarks.
	Trusting bool
	// Respond replies in place of the script.
	Respond func(*Request) Reply
	// Web answers searches and fetches, which are not among the Requests.
	Web func(WebRequest) Reply
}

// Start returns a server that stops with the test.
func Start(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb, arrived: make(chan struct{})}
	listener := httptest.NewServer(s)
	s.URL, s.Disconnect = listener.URL, listener.CloseClientConnections
	tb.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	return s
}

// Configure replaces the server's options.
func (s *Server) Configure(options Options) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.options = options
}

// Script replaces the replies that are still to come.
func (s *Server) Script(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = replies
}

// Requests returns those received so far, refused ones included.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Await returns the nth request, from 1, once it has come.
func (s *Server) Await(n int) *Request {
	s.tb.Helper()
	for deadline := time.After(time.Minute); ; {
		s.mu.Lock()
		requests, arrived := s.requests, s.arrived
		s.mu.Unlock()
		if len(requests) >= n {
			return requests[n-1]
		}
		select {
		case <-arrived:
		case <-deadline:
			s.tb.Fatalf("request %d never came", n)
		}
	}
}

// Last returns the latest request.
func (s *Server) Last() *Request {
	s.tb.Helper()
	requests := s.Requests()
	if len(requests) == 0 {
		s.tb.Fatal("the API got no request")
	}
	return requests[len(requests)-1]
}

// CacheBreak returns an error for the first request that does not extend the
// one before it byte for byte.
func (s *Server) CacheBreak() error {
	requests := s.Requests()
	for i := 1; i < len(requests); i++ {
		before, now := requests[i-1].prefix(), requests[i].prefix()
		if at := commonLength(before, now); at < len(before) {
			from := max(at-80, 0)
			return fmt.Errorf("request %d departs from the one before at byte %d:\nbefore: %.200s\nnow:    %.200s", i+1, at, before[from:], now[from:])
		}
	}
	return nil
}

func commonLength(a, b []byte) int {
	if bytes.HasPrefix(b, a) {
		return len(a)
	}
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := make([]byte, max(r.ContentLength, 0))
	if _, err := io.ReadFull(r.Body, body); err != nil {
		return // The client has given up.
	}
	req := &Request{Path: r.URL.Path, Header: r.Header, Body: body, Arrived: time.Now(), Gone: r.Context().Done()}
	s.mu.Lock()
	options := s.options
	s.mu.Unlock()

	if r.Method == http.MethodGet {
		serveAccount(req, options).write(w, req, usage{})
		return
	}
	if strings.HasPrefix(req.Path, webPath) && options.Web != nil {
		s.serveWeb(req, options).write(w, req, usage{})
		return
	}
	reply := req.check(options)
	if reply != nil && !options.Lenient {
		s.tb.Errorf("the API refused a request: %s", reply.Body)
	}
	if reply == nil && options.Respond != nil {
		reply = new(options.Respond(req))
	}
	answer, usage := s.admit(req, reply)
	answer.write(w, req, usage)
}

// admit logs a request, and completes its reply.
func (s *Server) admit(req *Request, given *Reply) (reply Reply, used usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case given != nil:
		reply = *given
	case len(s.script) > 0:
		reply, s.script = s.script[0], s.script[1:]
	default:
		s.tb.Errorf("request %d came after the end of the script", len(s.requests)+1)
		reply = Refuse(http.StatusBadRequest, "the script has ended")
	}
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		if s.calls++; reply.Calls[i].ID == "" {
			reply.Calls[i].ID = fmt.Sprint("call_", s.calls)
		}
	}

	used.prompt = req.tokens()
	if n := len(s.requests); n > 0 && bytes.HasPrefix(req.Body, s.requests[n-1].prefix()) {
		used.hit = s.requests[n-1].tokens()
	}
	if n := len(s.requests); n > 0 && s.options.Trusting {
		s.requests[n-1].Body = nil // A long benchmark would keep gigabytes.
	}
	s.requests = append(s.requests, req)
	close(s.arrived)
	s.arrived = make(chan struct{})
	return reply, used
}

// serveAccount answers for the list of models and the balance, which are not among the Requests.
func serveAccount(req *Request, options Options) Reply {
	if unauthorized := req.checkKey(options); unauthorized != nil {
		return *unauthorized
	}
	body, found := map[string]string{
		"/models":       `{"object":"list","data":[{"id":"deepseek-flash"},{"id":"deepseek-v4-pro"}]}`,
		"/user/balance": `{"is_available":true,"balance_infos":[{"currency":"USD","total_balance":"9.50"}]}`,
	}[req.Path]
	if !found {
		return Refuse(http.StatusNotFound, "Not Found")
	}
	return Reply{Status: http.StatusOK, Body: body}
}
