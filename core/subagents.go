package core

import (
	"errors"
	"os"
	"slices"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// A SubagentState says whether a subagent is at work, and whether it can be given more.
type SubagentState string

// The states of a subagent.
const (
	SubagentRunning SubagentState = "running"
	SubagentIdle    SubagentState = "idle"
	SubagentEnded   SubagentState = "ended" // it ran in the foreground, and has answered
	SubagentStored  SubagentState = "ready" // it is from an earlier run, and only the model can resume it
)

// A Subagent is an agent that works for a session or has done, as it was when it was listed.
type Subagent struct {
	ID, Label string
	Parent    string // the id of the agent that it works for
	Dir       string // where it works; it may be empty if that is where the session does
	Depth     int    // 1 if that is the session's own
	State     SubagentState

	session *Session
	agent   *Agent // nil unless it is open
}

// Subagents lists the session's subagents at any depth, oldest first.
// Of those from earlier runs, it has the ones that ran in the background.
func (s *Session) Subagents() []Subagent {
	s.hub.mu.Lock()
	all := slices.Clone(s.hub.subagents)
	s.hub.mu.Unlock()
	for i, one := range all {
		all[i].session = s
		if one.agent != nil && one.agent.Busy() {
			all[i].State = SubagentRunning
		}
		if one.Parent == "" {
			all[i].Parent = s.ID()
		}
	}
	return all
}

// Stop ends its work, and that of those below it. The agent that it works for is told.
func (sub Subagent) Stop() {
	if sub.agent != nil {
		sub.agent.Stop(AndSubagents, ByUser())
	}
}

// Send gives it the user's words at its next step. If it is idle it starts a turn,
// whose answer goes to the agent that it works for.
func (sub Subagent) Send(words string) error {
	err := ErrClosed
	if sub.agent != nil {
		err = sub.agent.submit(event.NextStep, event.NewPrompt(words, event.Text{Text: words}))
	}
	if errors.Is(err, ErrClosed) {
		return phrase.Errorf("the subagent %q has ended; ask the main agent instead", sub.Label)
	}
	return err
}

// Watch subscribes to all that it has done and will do, but not what it inherited. Its updates come
// as a session's own do, with no From; those of its own subagents have one. The caller must close the subscription.
func (sub Subagent) Watch() (*Subscription, error) {
	s, watcher := sub.session, Subscriber{Replay: true, only: sub.ID}
	if sub.agent != nil {
		updates, err := sub.agent.subscribe(watcher)
		if !errors.Is(err, os.ErrClosed) { // It may have ended since it was listed.
			return updates, err
		}
	}
	if s.agent.LogPath() == "" {
		return nil, ErrNotStored
	}
	stored, err := s.agent.engine.Store.Read(sub.ID)
	if err != nil {
		return nil, err
	}
	return s.hub.join(watcher, false).replay(s.agent, func(visit func(event.Event)) error {
		_, err := stored.Events(func(ev event.Event) bool {
			visit(ev)
			return true
		})
		return err
	})
}

// enlist adds a subagent that has just been opened. It may be one that was stored.
func (h *hub) enlist(a *Agent, label, dir string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	*h.subagent(a.ID()) = Subagent{
		ID: a.ID(), Label: label, Parent: a.parent.ID(), Dir: dir, Depth: a.Depth(), State: SubagentIdle, agent: a,
	}
}

// discharge lets go of an agent that is being closed.
func (h *hub) discharge(a *Agent) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := range h.subagents {
		if one := &h.subagents[i]; one.agent == a {
			one.State, one.agent = SubagentEnded, nil
		}
	}
}

// recall lists the subagents that the session's past names. It needs h.mu.
func (h *hub) recall(u view.Update) {
	switch data := u.Data.(type) {
	case event.EndSeed: // Those were another session's.
		h.subagents = nil
	case event.ToolFinished:
		if named := data.Meta.Subagent; named.ID != "" {
			*h.subagent(named.ID) = Subagent{
				ID: named.ID, Label: named.Label, Dir: named.Dir, Depth: 1, State: SubagentStored,
			}
		}
	}
}

// subagent returns the entry for an id, which it adds if need be. It needs h.mu.
func (h *hub) subagent(id string) *Subagent {
	at := slices.IndexFunc(h.subagents, func(one Subagent) bool { return one.ID == id })
	if at < 0 {
		at = len(h.subagents)
		h.subagents = append(h.subagents, Subagent{})
	}
	return &h.subagents[at]
}
