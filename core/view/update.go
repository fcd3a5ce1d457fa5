// Package view is the one fold from a session's events to what a display needs: calls that are paired
// with their results, turns with their outcomes, the inbox, and what has been spent.
//
// Stored and live events take the same way through it. All that it hands out is immutable,
// so any number of displays can share it.
package view

import (
	"cmp"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
)

// An Update is an event, with what it adds up to.
//
// Besides the types of package event, its Data may be one of this package's, or the session's settings.
// None of those is in the log.
type Update struct {
	event.Event
	// Past marks the work of an earlier run. Stored marks what of that was read from the log;
	// the rest closes a turn that the run left open.
	Past, Stored bool
	// From is the subagent whose event this is, or nil for the session's own.
	From *Subagent
	// Call is the call that the event starts, advances, asks about or ends, as it then stands.
	Call *Call
	// Turn is the turn that the event starts or ends.
	Turn *Turn
}

// A Subagent is an agent that works for the session, at any depth.
type Subagent struct {
	ID, Label string
	Parent    string // the id of the agent that it works for
	CallID    string // of the parent's call that started it, if one did
	Dir       string // where it works
	Branch    string // of its worktree, if that is not where the session works
	Aside     bool   // it answers a command of the user's, whose result is all that there is to show
	Describe  Describer
}

// A Describer presents a call, given the tool's name and the arguments.
type Describer func(name, arguments string) tool.View

// Waiting is the user's input that the agent has yet to read, oldest first. It follows each change to the inbox.
type Waiting struct {
	Steering []*event.Message // for the next step
	Queued   []*event.Message // for later turns
}

// Spending is what has been used, by subagents too. It follows each event that changes it.
type Spending struct {
	Session llm.Meter // in all its runs
	Run     llm.Meter // since it was opened
}

// A Request waits for a person. It holds an approval, questions, or something to trust.
type Request struct {
	ID        string
	CallID    string // of the call that waits, if one does
	Approval  *tool.Approval
	Questions []tool.Question
	Trust     *Trust
}

// Trust asks whether a project may run and allow what its files say. It is answered with a decision:
// [permit.Project] trusts that content, [permit.Never] declines it, and any other leaves it out for the session.
type Trust struct {
	Title string
	Dir   string   // the project's root
	Lines []string // plain text, all of which must be shown
}

// The labels of the answers to a [Trust].
const (
	TrustYes = "Yes, trust this"
	TrustNo  = "No, go on without it"
)

// Settled says that the [Request] with this ID has been answered, or is no longer wanted.
type Settled struct{ ID string }

// A Reply answers a [Request].
type Reply struct {
	Decision tool.Decision // on an approval, or on trust
	Answers  []tool.Answer // one for each question
	// Err says why there is no answer, as [tool.ErrDeclined] does.
	Err error
}

// A Result is where a task stands. In a session that was opened for one, it follows the end of each turn.
type Result struct {
	// Text is the task's result so far, if Delivered is set. It is JSON if the task has a schema.
	Text      string
	Delivered bool
	// Restated is set if Text is not the last reply, because that only acknowledged a warning.
	Restated bool
	// Failure is why the turn failed.
	Failure error
	// Unmet is why the task fails even so, unless a later turn mends it.
	Unmet error
}

func (Waiting) Type() string  { return "live/waiting" }
func (Spending) Type() string { return "live/spending" }
func (Request) Type() string  { return "live/request" }
func (Settled) Type() string  { return "live/settled" }
func (Result) Type() string   { return "live/result" }

// Signal returns an update that is no event of the log's.
func Signal(data event.Data) Update {
	return Update{Event: event.Event{Seq: event.Unlogged, Time: time.Now().UnixMilli(), Data: data}}
}

// Absorb makes u stand for the next update too, if both are pieces of one streamed text.
// It reports whether it did.
func (u *Update) Absorb(next Update) bool {
	first, _ := u.Data.(event.AssistantChunk)
	second, _ := next.Data.(event.AssistantChunk)
	if u.From != next.From {
		return false
	}
	first.Chunk = cmp.Or(
		joined[event.TextDelta](first.Chunk, second.Chunk),
		joined[event.ReasoningDelta](first.Chunk, second.Chunk),
		joinedArguments(first.Chunk, second.Chunk))
	if first.Chunk == nil {
		return false
	}
	u.Data = first
	return true
}

// longestPiece bounds what is joined, as joining copies the text.
const longestPiece = 4 << 10

// joined returns two deltas of type T as one, or nil if they are not two pieces of one block.
func joined[T interface {
	event.Chunk
	event.TextDelta | event.ReasoningDelta
}](first, second event.Chunk) event.Chunk {
	a, isFirst := first.(T)
	b, isSecond := second.(T)
	piece, more := event.TextDelta(a), event.TextDelta(b)
	if !isFirst || !isSecond || more.Index != piece.Index || len(piece.Text) > longestPiece {
		return nil
	}
	piece.Text += more.Text
	return T(piece)
}

// joinedArguments is [joined] for the pieces of a call, any of which may be the first to name it.
func joinedArguments(first, second event.Chunk) event.Chunk {
	piece, isFirst := first.(event.CallDelta)
	more, isSecond := second.(event.CallDelta)
	if !isFirst || !isSecond || more.Index != piece.Index || len(piece.Arguments) > longestPiece {
		return nil
	}
	piece.ID = cmp.Or(more.ID, piece.ID)
	piece.Name = cmp.Or(more.Name, piece.Name)
	piece.Arguments += more.Arguments
	return piece
}
