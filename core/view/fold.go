package view

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
)

// A Fold turns one session's events into updates. It is not safe for concurrent use.
type Fold struct {
	describe Describer
	emit     func(Update)

	agents   map[*Subagent]*agent // the session's own is under nil
	uses     map[string]int       // of each call's id
	kinds    map[string]tool.Kind // by a tool's name
	inbox    map[event.Queue][]*event.Message
	spending Spending

	// These are since the last turn ended.
	spent   llm.Meter
	changes changeSet
	edits   []*Call
}

// An agent is what the fold knows of the session's own, or of a subagent.
type agent struct {
	turn   Turn
	inTurn bool
	calls  map[string]*Call // that are running, by id
}

// NewFold returns the fold of an empty session. It gives each update to emit.
func NewFold(describe Describer, prices llm.Prices, emit func(Update)) *Fold {
	meter := llm.Meter{Prices: prices}
	return &Fold{
		describe: describe,
		emit:     emit,
		agents:   map[*Subagent]*agent{},
		uses:     map[string]int{},
		kinds:    map[string]tool.Kind{},
		inbox:    map[event.Queue][]*event.Message{},
		spending: Spending{Session: meter, Run: meter},
		spent:    meter,
		changes:  changeSet{},
	}
}

// Add completes an update whose Call and Turn are not set, and emits it.
// If a live event changes [Waiting] or [Spending], that is emitted next.
func (f *Fold) Add(u Update) {
	if _, isChunk := u.Data.(event.AssistantChunk); isChunk || u.Replaces != nil {
		f.emit(u)
		return
	}
	spent := f.count(u)
	if agent := f.agent(u); agent != nil {
		u.Call = f.followCall(agent, u)
		u.Turn = f.followTurn(agent, u)
	}
	splice, spliced := u.Data.(event.InboxSpliced)
	spliced = spliced && u.From == nil
	if spliced {
		f.inbox[splice.Target], _ = splice.Apply(f.inbox[splice.Target])
	}

	f.emit(u)
	if spliced && !u.Past {
		f.emit(Signal(f.Waiting()))
	}
	if spent && !u.Past {
		spending := Signal(f.spending)
		spending.From = u.From
		f.emit(spending)
	}
}

// Spending returns what has been used so far.
func (f *Fold) Spending() Spending { return f.spending }

// Waiting returns the user's input that is in the inbox.
func (f *Fold) Waiting() Waiting {
	fromUser := func(queue event.Queue) []*event.Message {
		return slices.DeleteFunc(slices.Clone(f.inbox[queue]), func(m *event.Message) bool {
			return m.Source.Kind != event.FromUser
		})
	}
	return Waiting{Steering: fromUser(event.NextStep), Queued: fromUser(event.NextTurn)}
}

// agent returns the state of the update's agent. That of a subagent is dropped as it goes idle.
func (f *Fold) agent(u Update) *agent {
	if status, ok := u.Data.(event.Status); ok && !status.Running && u.From != nil {
		delete(f.agents, u.From)
		return nil
	}
	if f.agents[u.From] == nil {
		f.agents[u.From] = &agent{calls: map[string]*Call{}}
	}
	return f.agents[u.From]
}

// count adds an event to the meters, and reports whether it changed them.
func (f *Fold) count(u Update) bool {
	before := f.spending.Session
	if u.From == nil {
		f.spending.Session.Add(u.Event)
	} else {
		f.spending.Session.Bill(u.Event)
	}
	if !u.Past {
		f.spending.Run.Bill(u.Event)
	}
	f.spent.Bill(u.Event)
	if used, ok := u.Data.(event.Delegated); ok && u.Past { // Live, the subagent's own events have been counted.
		f.spending.Session.Include(used)
		f.spent.Include(used)
	}
	now := &f.spending.Session
	return now.Usage != before.Usage || now.USD != before.USD || now.Context != before.Context
}

// followTurn returns the turn that an event starts or ends, or nil.
func (f *Fold) followTurn(a *agent, u Update) *Turn {
	switch data := u.Data.(type) {
	case event.TurnStart:
		a.turn = Turn{Number: data.Turn, Began: u.Time}
		a.inTurn = true
		if u.From == nil {
			a.turn.Cause = causeOf(slices.Concat(f.inbox[event.NextStep], f.inbox[event.NextTurn]))
		}
		return new(a.turn)
	case event.AssistantMessage:
		a.turn.Reply = data.Message.Content
	case event.CommandDone:
		if !a.inTurn && u.From == nil { // What a command spent between turns belongs to neither.
			f.spent = llm.Meter{Prices: f.spent.Prices}
		}
	case event.TurnEnd:
		a.turn.Reason = data.Reason
		a.inTurn = false
		maps.DeleteFunc(a.calls, func(_ string, call *Call) bool { return !call.ByUser })
		if u.From == nil {
			a.turn.Spent = f.spent
			a.turn.Changes = f.changes.list()
			a.turn.Work, f.edits = f.edits, nil
			f.spent = llm.Meter{Prices: f.spent.Prices}
			clear(f.changes)
		}
		return new(a.turn)
	}
	return nil
}

// followCall returns the call that an event is about, as it now stands, or nil.
func (f *Fold) followCall(a *agent, u Update) *Call {
	switch data := u.Data.(type) {
	case event.ToolStarted:
		a.calls[data.CallID] = f.start(u, data.AsRun())
		return a.calls[data.CallID]
	case event.Output:
		return a.change(data.CallID, func(call *Call) { call.Tail = data.Tail })
	case event.ApprovalAsked:
		return a.change(data.CallID, func(call *Call) { call.approval, call.question = data.ID, data.Reason })
	case Request:
		return a.calls[data.CallID]
	case event.ApprovalDecided:
		for id, call := range a.calls {
			if call.approval == data.ID {
				return a.change(id, func(call *Call) {
					call.Began = u.Time
					call.unapproved = data.Outcome != event.Allowed
				})
			}
		}
	case event.ToolFinished:
		id := data.Result().CallID
		defer delete(a.calls, id)
		return a.change(id, func(call *Call) { f.finish(a, call, u, data) })
	}
	return nil
}

// change replaces a running call with a changed copy, and returns that. It returns nil if there is no such call.
func (a *agent) change(id string, edit func(*Call)) *Call {
	if a.calls[id] == nil {
		return nil
	}
	call := *a.calls[id]
	edit(&call)
	a.calls[id] = &call
	return &call
}

func (f *Fold) start(u Update, started event.ToolStarted) *Call {
	key := started.CallID
	if u.From != nil {
		key = u.From.ID + "/" + key
	}
	f.uses[key]++
	if uses := f.uses[key]; uses > 1 {
		key = fmt.Sprint(key, "#", uses)
	}
	call := &Call{ID: started.CallID, Key: key, ByUser: u.Seq == event.Unlogged, Began: u.Time}
	f.name(call, u.From, event.Invocation{Name: started.Name, Arguments: started.Arguments})
	return call
}

func (f *Fold) name(call *Call, from *Subagent, ran event.Invocation) {
	describe := f.describe
	if from != nil {
		describe = from.Describe
	}
	call.Name, call.Arguments = ran.Name, ran.Arguments
	call.view = sync.OnceValue(func() tool.View { return describe(ran.Name, ran.Arguments) })
}

func (f *Fold) finish(a *agent, call *Call, u Update, end event.ToolFinished) {
	call.End = &end
	if u.Past && end.Meta.Ran.Name != "" {
		f.name(call, u.From, end.Meta.Ran)
	}
	for _, change := range end.Meta.Changes {
		f.changes.add(change)
	}
	edited := end.Meta.Changes != nil
	if u.Past && !edited && f.kindOf(call.Name) == tool.KindEdit && !call.Failed() { // Older logs list no changes.
		edited = true
		for _, path := range call.View().Paths {
			f.changes.add(event.Change{Path: path, Kind: event.FileUpdated})
		}
	}
	if edited && (u.From == nil || u.From.Branch == "") {
		f.edits = append(f.edits, call)
	}
	if u.From != nil {
		a.turn.Calls++
		if edited || f.kindOf(call.Name) == tool.KindExecute {
			a.turn.Work = append(a.turn.Work, call)
		}
	}
}

func (f *Fold) kindOf(name string) tool.Kind {
	kind, known := f.kinds[name]
	if !known {
		kind = f.describe(name, "").Kind
		f.kinds[name] = kind
	}
	return kind
}
