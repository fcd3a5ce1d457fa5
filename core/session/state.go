package session

import (
	"slices"

	"github.com/deepseek/deepseek/core/event"
)

// State is what a session's events add up to. The zero value is a new session.
type State struct {
	NextSeq int
	At      event.At // the latest turn, and its latest step

	// History is what the model sees. A slice taken from it never changes.
	History []*event.Message
	// Surface holds the event of each message in History.
	Surface []event.Event
	Inbox   map[event.Queue][]*event.Message

	Header   event.Header // of the latest request
	Title    string
	Mode     string
	Preset   string
	Approval string
	Roots    []string
	Dir      string // to which the session has moved, if it has

	InTurn bool
	// LastFailure is the code with which the last turn failed, unless a reply has come since.
	LastFailure string

	inStep     bool
	compaction *event.Compaction // that has not ended
	taken      []*event.Message  // out of the inbox, but not yet in the history
	unanswered []openCall
}

type openCall struct {
	event.ToolCall
	startSeq int // 0 until the call starts
}

// Apply folds one event into the state.
func (s *State) Apply(ev event.Event) {
	if ev.Seq != event.Unlogged {
		s.NextSeq = ev.Seq + 1
	}
	switch d := ev.Data.(type) {
	case event.AssistantChunk:
		return
	case event.TurnStart:
		s.At, s.InTurn = event.At{Turn: d.Turn}, true
		s.compaction = nil // Earlier releases left one open after a crash.
	case event.TurnEnd:
		s.InTurn, s.inStep, s.taken = false, false, nil
		if d.Reason.Error != nil {
			s.LastFailure = d.Reason.Error.Code
		}
	case event.AssistantMessage:
		s.LastFailure = ""
	case event.StepStart:
		s.At, s.inStep = d.At, true
	case event.StepEnd:
		s.inStep, s.unanswered = false, nil
	case event.InboxSpliced:
		s.splice(d)
	case event.RequestHeader:
		s.Header = d.Header
	case event.Title:
		s.Title = d.Title
	case event.SandboxMode:
		s.Mode = d.Mode
	case event.PermissionPreset:
		s.Preset = d.Preset
	case event.ApprovalPolicy:
		s.Approval = d.Policy
	case event.WritableRoots:
		s.Roots = d.Roots
	case event.WorkingDirectory:
		s.Dir = d.Dir
	case event.CompactionStart:
		s.compaction = &d.Compaction
	case event.CompactionEnd, event.EndSeed:
		s.compaction = nil
	}
	if ev.Replaces == nil {
		s.trackCalls(ev)
	}
	if message := ev.Message(); message != nil {
		s.addToHistory(ev, message)
	}
}

func (s *State) splice(d event.InboxSpliced) {
	if s.Inbox == nil {
		s.Inbox = map[event.Queue][]*event.Message{}
	}
	var removed []*event.Message
	if s.Inbox[d.Target], removed = d.Apply(s.Inbox[d.Target]); d.Outcome == "" {
		s.taken = append(s.taken, removed...)
	}
	s.release(d.Inserted...)
}

// steering returns the event that has the model read a message at its next step.
func (s *State) steering(message *event.Message) event.InboxSpliced {
	const queue = event.NextStep
	return event.InboxSpliced{Target: queue, Start: len(s.Inbox[queue]), Inserted: []*event.Message{message}}
}

// release notes that taken messages have found a place.
func (s *State) release(messages ...*event.Message) {
	for _, placed := range messages {
		s.taken = slices.DeleteFunc(s.taken, func(m *event.Message) bool { return m.ID == placed.ID })
	}
}

func (s *State) addToHistory(ev event.Event, message *event.Message) {
	s.release(message)
	ev.Sources = nil // A long reply has many.
	if ev.Replaces != nil {
		find := func(seq int) int {
			return slices.IndexFunc(s.Surface, func(e event.Event) bool { return e.Seq == seq })
		}
		if start, end := find(ev.Replaces.Start), find(ev.Replaces.End); 0 <= start && start <= end {
			s.History = slices.Concat(s.History[:start], []*event.Message{message}, s.History[end+1:])
			s.Surface = slices.Concat(s.Surface[:start], []event.Event{ev}, s.Surface[end+1:])
			return
		}
	}
	s.History, s.Surface = append(s.History, message), append(s.Surface, ev)
}

func (s *State) trackCalls(ev event.Event) {
	switch d := ev.Data.(type) {
	case event.AssistantMessage:
		for _, call := range event.All[event.ToolCall](d.Message.Content) {
			s.unanswered = append(s.unanswered, openCall{ToolCall: call})
		}
	case event.ToolStarted:
		waiting := func(c openCall) bool { return c.ID == d.CallID && c.startSeq == 0 }
		if i := slices.IndexFunc(s.unanswered, waiting); i >= 0 {
			s.unanswered[i].startSeq = ev.Seq
		}
	case event.ToolFinished:
		if i := slices.IndexFunc(s.unanswered, func(c openCall) bool { return c.ID == d.Message.Source.CallID }); i >= 0 {
			s.unanswered = slices.Delete(s.unanswered, i, i+1)
		}
	}
}

// Closers returns the events that finish what a crash cut off: the end of a compaction,
// an error for each unanswered call, then the end of the step and of the turn. Input
// that the turn took but never read goes back to the inbox.
func (s *State) Closers() (closers []event.Event) {
	if s.compaction != nil {
		closers = append(closers, event.Event{Data: event.CompactionEnd{Compaction: *s.compaction, Error: "interrupted"}})
	}
	if !s.InTurn {
		return closers
	}
	if len(s.taken) > 0 {
		closers = append(closers, event.Event{Data: event.InboxSpliced{Target: event.NextTurn, Inserted: slices.Clone(s.taken)}})
	}
	if s.inStep {
		for _, call := range s.unanswered {
			closers = append(closers, call.closers(s.At)...)
		}
		closers = append(closers, event.Event{Data: event.StepEnd{At: s.At}})
	}
	return append(closers, event.Event{Data: event.TurnEnd{Turn: s.At.Turn, Reason: event.Reason{Kind: event.Interrupted}}})
}

// notRun is the error of a call that is logged only so that it can be answered. Harness refuses
// a result whose call is not logged, and its own code for that in any words but its own.
func notRun() *event.ToolError {
	return &event.ToolError{Name: "AbortError", Code: "ABORTED_BEFORE_DISPATCH"}
}

func (c openCall) start(at event.At) event.Event {
	return event.Event{Data: event.ToolStarted{At: at, CallID: c.ID, Name: c.Name, Arguments: c.Arguments}}
}

func (c openCall) closers(at event.At) []event.Event {
	failed := func(problem *event.ToolError, advice string) event.ToolFinished {
		result := event.ToolResult{CallID: c.ID, Content: event.Blocks{event.Text{Text: advice}}, IsError: true}
		return event.ToolFinished{At: at, Message: event.NewResult(result), Error: problem}
	}
	if c.startSeq == 0 {
		const advice = "Error: the session was interrupted before this call started. Repeat it if it is still needed."
		return []event.Event{c.start(at), {Data: failed(notRun(), advice)}}
	}
	const advice = "Error: the session was interrupted while this call ran. Check what it did before you repeat it."
	unknown := &event.ToolError{Name: "ToolOutcomeUnknownError", Code: "TOOL_OUTCOME_UNKNOWN"}
	return []event.Event{{Data: failed(unknown, advice), Sources: []int{c.startSeq}}}
}
