package core

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/deepseek/deepseek/core/attachment"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/spill"
	"github.com/deepseek/deepseek/core/tool"
)

// ErrClosed is returned for input to an agent that has been closed.
var ErrClosed = errors.New("the session is closed")

// An Agent is one session at work. Its methods are safe for concurrent use.
type Agent struct {
	// Fixed once Open returns.
	engine      *Engine
	id, dir     string
	log         *session.Log // nil if the session is not stored
	human       tool.Human
	observe     func(event.Event)
	sandbox     *sandbox.Sandbox
	attachments *attachment.Store
	spill       *spill.Store
	prompt      string
	notes       []Note
	tools       map[string]tool.Tool
	specs       []event.ToolSpec
	runCall     tool.Runner
	ctx         context.Context //nolint:containedctx // The agent's lifetime, which outlasts any one call.
	dispose     context.CancelCauseFunc

	// mu also puts events in order: it is held from numbering one until the observer has it.
	mu           sync.Mutex
	state        session.State
	permissions  Permissions
	granted      map[string]bool // calls approved for the rest of the run
	choice       Choice
	route        *llm.Route
	conversation *llm.Conversation
	idle         chan struct{} // nil while idle; closed on becoming so
	stopTurn     context.CancelCauseFunc
	logErr       error
}

// ID returns the session's id.
func (a *Agent) ID() string { return a.id }

// Dir returns the directory that the agent works in.
func (a *Agent) Dir() string { return a.dir }

// LogPath returns the session's file, or "" if it is not stored.
func (a *Agent) LogPath() string {
	if a.log == nil {
		return ""
	}
	return a.log.Path
}

// Attachments returns where the session's images go, or nil if it takes none.
func (a *Agent) Attachments() *attachment.Store { return a.attachments }

// Spill returns where the session's overlong output goes.
func (a *Agent) Spill() *spill.Store { return a.spill }

// Model returns the model in use, and what can be asked of it.
func (a *Agent) Model() (Choice, llm.Model) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.choice, a.route.Model(a.choice.Model)
}

// Ready returns the failure that a turn would meet for want of an API key.
func (a *Agent) Ready() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.route.Endpoint.Check()
}

// Describe presents a call for people.
func (a *Agent) Describe(name, arguments string) tool.View {
	if t, ok := a.tools[name]; ok && t.Describe != nil {
		return t.Describe(a.dir, arguments)
	}
	return tool.View{Kind: tool.KindOther, Verb: name}
}

// Send queues the user's input and returns its message's id once it is
// durable. An idle agent starts a turn. Otherwise, input for [event.NextStep]
// steers the running turn, and input for [event.NextTurn] waits for its end.
func (a *Agent) Send(queue event.Queue, content ...event.Block) (string, error) {
	message := event.NewMessage(event.Source{Kind: event.FromUser}, content...)
	if err := a.enqueue(queue, message); err != nil {
		return "", err
	}
	return message.ID, a.sync()
}

func (a *Agent) enqueue(queue event.Queue, message *event.Message) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ctx.Err() != nil {
		return ErrClosed
	}
	if a.idle == nil {
		queue = event.NextTurn
	}
	splice := event.InboxSpliced{Target: queue, Start: len(a.state.Inbox[queue]), Inserted: []*event.Message{message}}
	events := wrap(append(a.unloggedPermissions(), splice))
	if a.store(events); a.logErr != nil {
		return a.logErr
	}
	a.publish(events)
	if a.idle == nil {
		a.idle = make(chan struct{})
		a.signal(event.Status{Running: true})
		go a.work()
	}
	return nil
}

// Cancel stops the running turn, its request and its commands, and hands back
// the input that was still waiting. It does not wait; see [Agent.Wait].
func (a *Agent) Cancel() (unread []*event.Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stopTurn != nil {
		a.stopTurn(context.Canceled)
	}
	for _, queue := range []event.Queue{event.NextStep, event.NextTurn} {
		if waiting := a.state.Inbox[queue]; len(waiting) > 0 {
			unread = slices.Concat(unread, waiting)
			a.record(event.InboxSpliced{Target: queue, Removed: len(waiting), Outcome: event.Withdrawn})
		}
	}
	return unread
}

// Wait returns when the agent is idle, with an error if its log has failed.
func (a *Agent) Wait() error {
	a.mu.Lock()
	idle := a.idle
	a.mu.Unlock()
	if idle != nil {
		<-idle
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.logErr
}

// Close stops any turn, ends the agent's processes, and saves and unlocks its
// session. Input that is still waiting stays in the log for the next run.
// It must be called once.
func (a *Agent) Close() error {
	a.dispose(ErrClosed)
	_ = a.Wait() // Closing the log reports the same.
	if a.sandbox != nil {
		a.sandbox.Close()
	}
	a.spill.Close()
	if a.log == nil {
		return nil
	}
	return a.log.Close()
}

func (a *Agent) loadImage(image event.Attachment) ([]byte, error) {
	if a.attachments == nil {
		return nil, os.ErrNotExist
	}
	return a.attachments.Load(image)
}
