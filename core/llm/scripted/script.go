// Package scripted is a model that plays a script. It answers Chat Completions
// inside the process, so everything else runs as it does with a real one.
package scripted

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Name is that of the route, and of its model.
const Name = "scripted"

// A Script is a list of replies, in order. It keeps no state: every reply
// carries the script's position into the history, where the next request shows it.
type Script []Reply

// A Reply is one answer of the model's.
type Reply struct {
	// It is skipped unless the results of the previous reply's calls match
	// When and do not match Unless. Either may be nil.
	When, Unless *regexp.Regexp

	Reasoning, Text string
	Calls           []Call
	Pace            time.Duration // before each word and each call
	Failure         Failure
	End             bool // no later reply is played
}

// A Call asks for a tool.
type Call struct {
	Name      string
	Arguments string // JSON
}

// A Failure is an HTTP error that comes before a reply. The zero value is none.
type Failure struct {
	Status  int
	Message string
	Times   int // attempts that fail; 0 is all
}

const (
	endedText    = "The script has ended. This model is scripted, and has nothing more to say."
	subagentText = "This subagent is scripted, and did no work."
	// A summary replaces the replies that held the position, so it holds it in their stead.
	summaryOpening = "<compacted-summary>\n"
	summaryFormat  = "The script is at position %d."
)

type (
	message struct {
		Role    string   `json:"role"`
		Content any      `json:"content"`
		Marks   []object `json:"reasoning_details"`
	}
	object = map[string]any
)

// locate returns how many replies of the script lie behind a history, and the
// results of the last one's calls.
func locate(history []message) (position int, results string) {
	var texts []string
	for _, m := range slices.Backward(history) {
		content, _ := m.Content.(string)
		if m.Role == "tool" {
			texts = append(texts, content)
		}
		if _, err := fmt.Sscanf(content, summaryOpening+summaryFormat, &position); m.Role == "user" && err == nil {
			return max(position, 0), ""
		}
		for _, mark := range m.Marks {
			if at, ours := mark[Name].(float64); ours {
				slices.Reverse(texts)
				return max(int(at), 0), strings.Join(texts, "\n")
			}
		}
	}
	return 0, ""
}

// next returns the reply that follows a history, and the position after it.
func (s Script) next(history []message) (Reply, int) {
	position, results := locate(history)
	for i := position; i < len(s); i++ {
		switch r := s[i]; {
		case r.When != nil && !r.When.MatchString(results), r.Unless != nil && r.Unless.MatchString(results):
		case r.End:
			return r, len(s)
		default:
			return r, i + 1
		}
	}
	return Reply{Text: endedText}, len(s)
}
