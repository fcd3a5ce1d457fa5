package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// A transcript turns one agent's updates into items, and into what is shown below them while it works.
// Stored and live updates take the same way through it. It is not safe for concurrent use.
type transcript struct {
	ledger
	progress
	requests []*request // that wait, oldest first
	opening  string     // the start of the first prompt

	reply      reply
	calls      map[string]int     // the items of those that are running, by the call's key
	commands   map[string]awaited // that are running, by id
	unprompted int                // the turn whose prompt has yet to come, if any
	plan       string             // the last that was shown
}

// progress is what an agent is doing now. Its slices are never changed in place.
type progress struct {
	Working   bool
	Began     int64 // when the turn did, in epoch milliseconds
	Drafting  bool  // the arguments of a call are arriving
	Retry     *event.Retry
	Todos     []event.Todo
	Subagents []subagent
}

// An awaited result has its place kept after its command, which may start a turn before it ends.
type awaited struct {
	item  int
	aside bool // it is a model's answer to /side, and so Markdown
}

// A subagent is one that is at work, with its latest call.
type subagent struct {
	*view.Subagent
	Call *view.Call
}

// These are the data of the templates with the same names.
type (
	prompt struct {
		Content event.Blocks
		Turn    int // the turn that it began, if it began one
	}
	notice struct {
		Level string // "plain", "warning" or "error"
		Said  *phrase.Phrase
	}
	ending struct {
		*view.Turn
		At int64
	}
)

func (p prompt) Images() []event.Image { return event.All[event.Image](p.Content) }

func newTranscript() *transcript {
	return &transcript{calls: map[string]int{}, commands: map[string]awaited{}}
}

func (t *transcript) apply(u view.Update) {
	switch data := u.Data.(type) {
	case view.Request:
		t.ask(data, u.From)
		return
	case view.Settled:
		t.requests = slices.DeleteFunc(t.requests, func(r *request) bool { return r.ID == data.ID })
	}
	switch {
	case u.Replaces != nil:
	case u.From != nil:
		t.followSubagent(u)
	case u.Call != nil:
		t.followCall(u.Time, u.Call)
	default:
		t.applyOwn(u)
	}
}

// applyOwn takes an update of the agent's own that is no part of a call.
func (t *transcript) applyOwn(u view.Update) {
	switch data := u.Data.(type) {
	case event.Status:
		t.Working = data.Running
		t.Began = cmp.Or(t.Began, u.Time)
	case event.TurnStart:
		t.beginTurn(u.Turn)
	case event.UserMessage:
		t.addMessage(data.Message)
	case event.AssistantChunk:
		t.stream(u.Time, data.Chunk)
	case event.AssistantMessage:
		t.commit(u.Time, data.Message.Content)
	case event.Retry:
		t.discardReply()
		t.Retry = &data
	case event.TodoWrite:
		t.Todos = data.Todos
	case event.CommandRun:
		t.add("command", strings.TrimSpace("/"+data.Name+" "+data.Args))
		t.commands[data.ID] = awaited{t.reserve(), data.Name == "side"}
	case event.CommandDone:
		t.endCommand(data)
	case event.Notice:
		t.add("notice", notice{"warning", either(data.Phrase, data.Text)})
	case event.TurnEnd:
		t.endTurn(u.Time, u.Turn)
	}
}

// either returns what the engine has said as a phrase, though it may have come only in English.
func either(said *phrase.Phrase, english string) *phrase.Phrase {
	return cmp.Or(said, phrase.Lines(english))
}

func (t *transcript) beginTurn(turn *view.Turn) {
	t.Began = turn.Began
	t.Todos = nil // An earlier turn's may be for other work.
	t.unprompted = turn.Number
	if why := turn.Why(); why != nil {
		t.add("cause", why)
	}
}

func (t *transcript) addMessage(message *event.Message) {
	if file, attached := strings.CutPrefix(message.Source.Plugin, event.AttachedFile); attached {
		t.add("attached", file)
	}
	if message.Source.Kind != event.FromUser {
		return
	}
	t.add("prompt", prompt{message.Content, t.unprompted})
	t.unprompted = 0
	if t.opening == "" {
		t.opening = text.Brief(message.Content.Display(), 80)
	}
}

func (t *transcript) endCommand(done event.CommandDone) {
	result, begun := t.commands[done.ID]
	delete(t.commands, done.ID)
	switch {
	case !begun || done.Text == "":
	case done.Kind == "error":
		t.set(result.item, "notice", notice{"error", either(done.Phrase, done.Text)})
	case result.aside:
		t.set(result.item, "prose", prose{Source: done.Text})
	case strings.Contains(done.Text, "\n"): // It may be laid out in columns.
		t.set(result.item, "listing", either(done.Phrase, done.Text))
	default:
		t.set(result.item, "notice", notice{"plain", either(done.Phrase, done.Text)})
	}
}

func (t *transcript) endTurn(at int64, turn *view.Turn) {
	t.commit(at, t.reply.content())
	for key, id := range t.calls {
		if !t.at(id).Data.(call).ByUser {
			t.remove(id)
			delete(t.calls, key)
		}
	}
	if why := turn.Failure(); why != nil {
		t.add("notice", notice{"error", why})
	}
	t.add("ending", ending{turn, at})
	t.Began = 0
}

func (t *transcript) followSubagent(u view.Update) {
	i := slices.IndexFunc(t.Subagents, func(s subagent) bool { return s.ID == u.From.ID })
	switch data := u.Data.(type) {
	case event.Status:
		if data.Running && i < 0 {
			t.Subagents = append(slices.Clip(t.Subagents), subagent{Subagent: u.From})
			t.link(u.From)
		} else if !data.Running && i >= 0 {
			t.Subagents = slices.Concat(t.Subagents[:i], t.Subagents[i+1:])
		}
	case event.ToolStarted:
		if i >= 0 {
			t.Subagents = slices.Clone(t.Subagents)
			t.Subagents[i].Call = u.Call
		}
	case event.Notice:
		t.add("notice", notice{"warning", phrase.Lines[any](u.From.Label, either(data.Phrase, data.Text))})
	}
}

// Finished counts the entries of the plan that are done.
func (p progress) Finished() (n int) {
	for _, todo := range p.Todos {
		if todo.Status == event.TodoCompleted {
			n++
		}
	}
	return n
}
