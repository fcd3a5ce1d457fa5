package llmtest

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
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

// SubagentID returns the id of the first background subagent that the history has started.
func (r *Request) SubagentID() string {
	return string(regexp.MustCompile(`started subagent (session-[0-9a-f-]+)`).FindSubmatch(r.Body)[1])
}

// UpdateGoal returns a call, with further arguments, that acts on the goal that the history names last.
func (r *Request) UpdateGoal(action string, more Args) Call {
	told := strings.Join(r.Texts("user"), "\n")
	named := regexp.MustCompile(`goal_id: (\S+), revision: (\d+)`).FindAllStringSubmatch(told, -1)
	last := named[len(named)-1]
	args := Args{"goal_id": last[1], "revision": jsontext.Value(last[2]), "action": action}
	maps.Copy(args, more)
	return Tool("update_goal", args)
}

// Snapshots returns the messages that show the working directory, or the state of Git.
func (r *Request) Snapshots() []string {
	return slices.DeleteFunc(r.Texts("user"), func(said string) bool {
		return !strings.Contains(said, "\nThe working directory holds") && !strings.Contains(said, "\nGit at this point")
	})
}
