package llmtest

import (
	"bytes"
	"slices"
	"sync"
)

// A Role gives one agent's next reply, where several agents share a server.
type Role func(r *Request) Reply

// Cast replaces the server's options, so that each request is answered by the role of the latest
// prompt in it that has one.
func (s *Server) Cast(roles map[string]Role) {
	s.Configure(Options{Respond: func(r *Request) Reply {
		for _, prompt := range slices.Backward(r.Texts("user")) {
			if play := roles[prompt]; play != nil {
				return play(r)
			}
		}
		s.tb.Errorf("nobody has a role for %q", r.Texts("user"))
		return Say("?")
	}})
}

// InTurn returns a role that gives the replies in order, and then the last for ever.
func InTurn(replies ...Reply) Role {
	var mu sync.Mutex
	return func(*Request) Reply {
		mu.Lock()
		defer mu.Unlock()
		next := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return next
	}
}

// Mentions reports whether the request's body holds the words, anywhere.
func (r *Request) Mentions(words string) bool { return bytes.Contains(r.Body, []byte(words)) }
