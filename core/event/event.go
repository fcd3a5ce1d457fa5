// Package event is the vocabulary of a session: the events in its log, the
// messages they carry, and their JSON form in session format 0.
//
// Values are immutable once they have been recorded.
package event

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/phrase"
)

// An Event is one thing that happened in a session.
type Event struct {
	Seq  int   // position in the log, from 0; Unlogged for a live signal or a [Fact]
	Time int64 // epoch milliseconds
	Data Data

	// Replaces is set when a message takes the place of earlier history.
	Replaces *Span
	// Sources are the events that a message derives from. They are written
	// for other readers of the log, and are not read back.
	Sources []int
}

// Unlogged is the Seq of a signal, such as [Status], [Output] or [Notice], which
// front-ends see but the log does not keep; and of a [Fact].
const Unlogged = -1

// Data is an event's payload: one of the types in this package.
type Data interface{ Type() string }

// Message returns the message that the event adds to the model's history, if any.
func (e Event) Message() *Message {
	switch d := e.Data.(type) {
	case UserMessage:
		return d.Message
	case AssistantMessage:
		return d.Message
	case ToolFinished:
		return d.Message
	}
	return nil
}

// Revised returns the event that puts a copy of this one's message in its place, with
// its content changed by f; for a tool's result, the result's content. The log
// keeps the original.
func (e Event) Revised(f func(Blocks) Blocks) Event {
	revised := Event{Replaces: &Span{Start: e.Seq, End: e.Seq}, Sources: []int{e.Seq}}
	message := *e.Message()
	if finished, ok := e.Data.(ToolFinished); ok {
		result := finished.Result()
		result.Content = f(result.Content)
		message.Content = Blocks{result}
		finished.Message = &message
		revised.Data = finished
	} else {
		message.Content = f(message.Content)
		revised.Data = UserMessage{Message: &message}
	}
	return revised
}

// A Span is an inclusive range of history, given by the Seq of its ends.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// At locates a step. Turns count from 1, and steps from 1 in each turn.
type At struct {
	Turn int `json:"turn"`
	Step int `json:"step"`
}

// A Queue is one half of an agent's inbox.
type Queue string

// A follow-up waits for the next turn; steering joins the running one.
const (
	NextTurn Queue = "next-turn"
	NextStep Queue = "next-step"
)

type (
	// TurnStart opens a turn: all the work that follows from one prompt.
	TurnStart struct {
		Turn int `json:"turn"`
	}
	// TurnEnd closes a turn.
	TurnEnd struct {
		Turn   int    `json:"turn"`
		Reason Reason `json:"reason"`
	}
	// StepStart opens a step: one model reply and the calls that it makes.
	StepStart struct{ At }
	// StepEnd closes a step.
	StepEnd struct{ At }

	// InboxSpliced edits a queue as an array splice would.
	InboxSpliced struct {
		Target   Queue      `json:"target"`
		Start    int        `json:"start"`
		Removed  int        `json:"removedCount,omitzero"`
		Inserted []*Message `json:"inserted"`
		Outcome  string     `json:"outcome,omitzero"` // Withdrawn, or empty when a step took the messages
	}
	// UserMessage is input, or injected context, entering the history.
	UserMessage struct{ *Message }
	// AssistantChunk is a piece of a reply that is still arriving.
	AssistantChunk struct {
		At
		Chunk Chunk `json:"chunk"`
	}
	// AssistantMessage commits a reply.
	AssistantMessage struct {
		At
		Message     *Message `json:"message"`
		Usage       Usage    `json:"usage,omitzero"`
		Interrupted bool     `json:"interrupted,omitzero"`
	}
	// ToolStarted is logged before a call has any effect.
	ToolStarted struct {
		At
		CallID    string `json:"callId"`
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
		// Ran is [Meta.Ran], for those who watch live. The log's call must be the model's own, or Harness refuses it.
		Ran Invocation `json:"-"`
	}
	// ToolFinished carries a message of exactly one [ToolResult].
	ToolFinished struct {
		At
		Message *Message   `json:"message"`
		Error   *ToolError `json:"error,omitzero"`
		Meta    Meta       `json:"meta,omitzero"`
	}

	// RequestHeader records what every request holds besides the history.
	RequestHeader struct {
		Header Header `json:"header"`
		Reason string `json:"reason"` // "initial" or "change"
	}
	// RequestContext records the size of the model's window.
	RequestContext struct {
		Provider      string `json:"provider"`
		Model         string `json:"model"`
		ContextWindow int    `json:"contextWindow,omitzero"`
	}
	// Retry announces a wait before a failed request is sent again. The
	// chunks since the step began are void.
	Retry struct {
		RetryID string `json:"retryId"`
		At
		Provider   string   `json:"provider"`
		Mode       string   `json:"mode"`
		PolicyKey  string   `json:"policyKey"`
		Retry      int      `json:"retry"`
		MaxRetries int      `json:"maxRetries,omitzero"`
		DelayMs    float64  `json:"delayMs"`
		Failure    *Failure `json:"failure"`
	}
	// RetryStarted ends the wait that a [Retry] announced.
	RetryStarted struct {
		RetryID string `json:"retryId"`
		At
		Retry int `json:"retry"`
	}

	// Title names the session.
	Title struct {
		Title       string `json:"title"`
		MessageSeqs []int  `json:"messageSeqs"`
		Source      struct {
			Kind string `json:"kind"`
		} `json:"source"`
	}
	// TodoWrite replaces the task list.
	TodoWrite struct {
		Todos []Todo `json:"todos"`
	}
	// SandboxMode sets how tools are confined from here on.
	SandboxMode struct {
		Mode string `json:"mode"`
	}
	// PermissionPreset names the choice that the mode and the approval policy stand for, where they alone do not tell.
	PermissionPreset struct {
		Preset string `json:"preset"`
	}
	// ApprovalPolicy sets whether a person may be asked for more access.
	ApprovalPolicy struct {
		Policy string `json:"policy"`
	}
	// ApprovalAsked records a request for more access.
	ApprovalAsked struct {
		ID       string `json:"id"`
		ToolName string `json:"toolName"`
		CallID   string `json:"callId,omitzero"`
		Reason   string `json:"reason,omitzero"`
	}
	// ApprovalDecided answers the [ApprovalAsked] with the same ID.
	ApprovalDecided struct {
		ID      string  `json:"id"`
		Outcome Outcome `json:"outcome"`
	}
	// Opaque is a logged event that is skipped on reading: a chunk, whose
	// message says it all, or a type that this program does not know.
	Opaque struct{ Name string }

	// Status signals that the agent began or ceased to work.
	Status struct{ Running bool }
	// Output signals the latest lines of a running call, replacing earlier ones.
	Output struct{ CallID, Tail string }
	// Notice signals something that the user should know and the model need not.
	Notice struct {
		Text   string
		Phrase *phrase.Phrase `json:"-"` // if set, Text in a form that can be translated
	}
)

// Noticef returns a notice in the program's own words, which front-ends translate.
func Noticef(format string, args ...any) Notice { return NoticeOf(phrase.New(format, args...)) }

// NoticeOf returns a notice that says a phrase.
func NoticeOf(said *phrase.Phrase) Notice { return Notice{Text: said.Error(), Phrase: said} }

// An Invocation is a tool's name, and the arguments for it.
type Invocation struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// AsRun returns the start with the name and arguments that run, where those are not the model's own.
func (s ToolStarted) AsRun() ToolStarted {
	if s.Ran.Name != "" {
		s.Name, s.Arguments = s.Ran.Name, s.Ran.Arguments
	}
	return s
}

// Withdrawn is the outcome of a splice that took messages back unread.
const Withdrawn = "canceled"

// Apply returns a new queue with the splice made, and what it removed.
func (s InboxSpliced) Apply(queue []*Message) (spliced, removed []*Message) {
	start := min(max(s.Start, 0), len(queue))
	end := start + min(max(s.Removed, 0), len(queue)-start)
	return slices.Concat(queue[:start], s.Inserted, queue[end:]), queue[start:end]
}

func (TurnStart) Type() string        { return "turn/start" }
func (TurnEnd) Type() string          { return "turn/end" }
func (StepStart) Type() string        { return "step/start" }
func (StepEnd) Type() string          { return "step/end" }
func (InboxSpliced) Type() string     { return "agent/inbox/spliced" }
func (UserMessage) Type() string      { return "user/message" }
func (AssistantChunk) Type() string   { return "assistant/chunk" }
func (AssistantMessage) Type() string { return "assistant/message" }
func (ToolStarted) Type() string      { return "tool/call" }
func (ToolFinished) Type() string     { return "tool/result" }
func (RequestHeader) Type() string    { return "request/header" }
func (RequestContext) Type() string   { return "request/context" }
func (Retry) Type() string            { return "llm/retry" }
func (RetryStarted) Type() string     { return "llm/retry-started" }
func (Title) Type() string            { return "session/title" }
func (TodoWrite) Type() string        { return "todo/write" }
func (SandboxMode) Type() string      { return "sandbox/mode" }
func (PermissionPreset) Type() string { return "permission/preset" }
func (ApprovalPolicy) Type() string   { return "approval/policy" }
func (ApprovalAsked) Type() string    { return "approval/asked" }
func (ApprovalDecided) Type() string  { return "approval/decided" }
func (o Opaque) Type() string         { return o.Name }
func (Status) Type() string           { return "live/status" }
func (Output) Type() string           { return "live/output" }
func (Notice) Type() string           { return "live/notice" }

// A Header is the part of a request that is fixed for a session.
type Header struct {
	Config struct {
		Provider  string `json:"provider"`
		Model     string `json:"model"`
		Effort    string `json:"reasoningEffort,omitzero"`
		MaxTokens int    `json:"maxTokens,omitzero"`
	} `json:"config"`
	System string     `json:"system,omitzero"`
	Tools  []ToolSpec `json:"tools,omitempty"`
}

// A ToolSpec is a tool as the model sees it.
type ToolSpec struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
}

// Equal reports whether the model would see no difference.
func (t ToolSpec) Equal(other ToolSpec) bool {
	return t.Name == other.Name && t.Description == other.Description && bytes.Equal(t.Parameters, other.Parameters)
}

// A Todo is one entry of the task list.
type Todo struct {
	Content string `json:"content"`
	Status  string `json:"status"`
}

// The states of a [Todo].
const (
	TodoPending    = "pending"
	TodoInProgress = "in_progress"
	TodoCompleted  = "completed"
)
