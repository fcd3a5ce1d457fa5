package acp

import (
	"slices"
	"sync"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// A feed turns a session's events into updates, the same way live and in replay.
type feed struct {
	*server
	can     *protocol.ClientCapabilities
	agent   *core.Agent
	folders []folder // the first is the session's directory

	// mu is taken under the agent's lock.
	mu        sync.Mutex
	open      bool     // the client has the reply that opened it
	replaying bool     // until then
	early     []string // notices from before then
	settings  settings
	meter     llm.Meter
	ending    event.Reason
	draft     string // the id of the message that is being streamed
	calls     calls
}

func newFeed(s *server, can *protocol.ClientCapabilities, folders []folder, replay bool) *feed {
	f := &feed{
		server: s, can: can, folders: folders, replaying: replay, meter: llm.Meter{Prices: s.engine.Prices},
		calls: calls{uses: map[string]int{}, running: map[string]call{}},
	}
	if s.Live {
		f.early = slices.Clone(s.Warned)
	}
	return f
}

func (f *feed) id() protocol.SessionId { return protocol.SessionId(f.agent.ID()) }

// attach is a feature, so that the feed has its agent, and sees the past, before the session is open.
func (f *feed) attach(a *core.Agent) core.Parts {
	f.agent = a
	return core.Parts{Fold: f.fold}
}

func (f *feed) fold(ev event.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.meter.Add(ev)
	f.calls.count("", ev)
	if d, ended := ev.Data.(event.TurnEnd); ended {
		f.ending = d.Reason
	}
}

// takeEnding returns why the latest turn ended, and forgets it.
func (f *feed) takeEnding() (ending event.Reason) {
	f.mu.Lock()
	defer f.mu.Unlock()
	ending, f.ending = f.ending, ending
	return ending
}

// endReplay adds the notices to a replay: as text, they may not come after its reply.
func (f *feed) endReplay() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.replaying {
		f.sendEarly()
	}
}

func (f *feed) sendEarly() {
	for _, notice := range f.early {
		f.notice(notice)
	}
	f.early = nil
}

// greet sends what a client needs of a session that has just opened.
func (f *feed) greet() {
	f.sendCommands()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.open, f.replaying = true, false
	f.sendUsage()
	f.sendEarly()
}

func (f *feed) sendCommands() {
	commands := []protocol.AvailableCommand{}
	for _, command := range f.agent.Commands() {
		listed := protocol.AvailableCommand{Name: command.Name, Description: command.Description}
		if command.Usage != "" {
			listed.Input = &protocol.AvailableCommandInput{Unstructured: &protocol.UnstructuredCommandInput{Hint: command.Usage}}
		}
		commands = append(commands, listed)
	}
	f.send(protocol.SessionUpdate{AvailableCommandsUpdate: &protocol.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
}

func (f *feed) observe(ev event.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if notice, ok := ev.Data.(event.Notice); ok && !f.open {
		f.early = append(f.early, notice.Text)
	} else if (f.open || f.replaying) && ev.Replaces == nil {
		f.translate(ev)
	}
}
