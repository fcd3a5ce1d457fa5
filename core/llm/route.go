// Package llm talks to a model. It owns everything that protocols share:
// repairing history, fitting the window, deadlines, failures and assembling
// the reply. A [Codec] supplies the rest.
package llm

import (
	"fmt"
	"slices"

	"github.com/deepseek/deepseek/core/event"
)

// A Route is a named way to reach models.
type Route struct {
	Name     string
	Endpoint *Endpoint
	Codec    Codec
	Retry    RetryPolicy
	Effort   Effort  // unless a session chooses another
	Models   []Model // advisory: an unlisted id is never refused
	Unlisted Model   // what is assumed of any other model

	// Successors maps retired ids to the models that serve them now.
	Successors map[string]string
	// Official says that the endpoint is DeepSeek's own. Any other may still serve a retired model.
	Official bool
}

// Served returns the id by which the endpoint is asked for a model. A session
// keeps the id that it was given, and so its system prompt and its cache.
func (r *Route) Served(id string) string {
	if successor, retired := r.Successors[id]; retired && r.Official {
		return successor
	}
	return id
}

// A Model describes what can be asked of one model.
type Model struct {
	ID            string
	ContextWindow int // input and output together
	MaxTokens     int // output; 0 leaves it to the server
	Images        bool
}

// Model describes the model with the given id.
func (r *Route) Model(id string) Model {
	if i := slices.IndexFunc(r.Models, func(m Model) bool { return m.ID == id }); i >= 0 {
		return r.Models[i]
	}
	model := r.Unlisted
	model.ID = id
	return model
}

// Effort is how hard a model thinks before it replies.
type Effort string

// The levels of effort.
const (
	EffortOff  Effort = "off"
	EffortLow  Effort = "low"
	EffortHigh Effort = "high"
	EffortMax  Effort = "max"
)

// Efforts lists the levels, from the least.
func Efforts() []Effort { return []Effort{EffortOff, EffortLow, EffortHigh, EffortMax} }

// UnmarshalText accepts the four levels.
func (e *Effort) UnmarshalText(text []byte) error {
	if !slices.Contains(Efforts(), Effort(text)) {
		return fmt.Errorf("%q is not an effort; use off, low, high or max", text)
	}
	*e = Effort(text)
	return nil
}

// A Request asks for the next reply in a conversation.
type Request struct {
	Model   Model
	Effort  Effort
	System  string
	Tools   []event.ToolSpec
	History []*event.Message
	// Header holds further HTTP headers.
	Header map[string]string
}

// A Codec is one wire protocol. A request's body is Open, then each entry of
// the history, then Close; so as a session grows, only the end of it changes.
type Codec interface {
	// Open returns the path below the base URL, and the start of the body. It may not depend on the history.
	Open(*Request) (path string, start []byte)
	// Append adds an entry to those already encoded. Of the bytes that it adds,
	// repeated say something a second time, and so cost no tokens.
	Append(encoded []byte, entry Entry) (_ []byte, repeated int)
	// Close returns the end of the body. maxTokens is 0 to leave it unsaid.
	Close(maxTokens int) []byte
	// Reader returns a function that feeds the data of one stream's events to reply.
	Reader(reply *Builder) func(data []byte) error
}
