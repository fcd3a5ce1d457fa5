// Package subagent lets an agent delegate: to a new agent or a fork of itself,
// in the foreground or the background.
package subagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
)

// Limits on all the subagents below one top agent, against a runaway.
const (
	maxWorking = 32
	maxStarted = 200 // between two prompts from the user
)

// A team is one agent's subagents, and how its own last turn went.
type team struct {
	agent   *core.Agent
	totals  *totals
	filters []func(tool string) bool // that the agent's own calls must pass

	// mu is taken under the agent's lock, so no agent may be called while it is held.
	mu      sync.Mutex
	members []*member
	said    string
	ending  event.Reason
}

type totals struct{ working, started atomic.Int64 }

// A member is a subagent that runs in the background.
type member struct {
	id, label, tool string

	mu      sync.Mutex
	agent   *core.Agent // nil if it is only stored
	watched bool
}

// Feature keeps track of an agent's subagents. The other features here need it.
func Feature(a *core.Agent) core.Parts {
	t := &team{agent: a, totals: &totals{}}
	parts := core.Parts{Handle: t, Fold: t.fold, Close: t.close}
	if above, ok := core.Find[*team](a.Parent()); ok {
		t.totals, parts.Call = above.totals, t.restrict
		parts.Notes = func() []core.Note {
			return []core.Note{{Name: "subagent", Text: core.Reminder(assets.Prompt("subagent"))}}
		}
	}
	return parts
}

func (t *team) restrict(next tool.Runner) tool.Runner {
	return func(ctx context.Context, call *tool.Call) (tool.Result, error) {
		for _, allows := range t.filters {
			if !allows(call.Name) {
				return tool.Result{}, fmt.Errorf("this subagent may not use %s", call.Name)
			}
		}
		return next(ctx, call)
	}
}

func teamOf(a *core.Agent) *team {
	t, _ := core.Find[*team](a)
	return t
}

func (t *team) fold(ev event.Event) {
	if _, isChunk := ev.Data.(event.AssistantChunk); isChunk {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch d := ev.Data.(type) {
	case event.TurnStart:
		t.said = ""
	case event.UserMessage:
		if d.Source.Kind == event.FromUser && t.agent.Parent() == nil {
			t.totals.started.Store(0)
		}
	case event.AssistantMessage:
		t.said = cmp.Or(d.Message.Content.Text(), t.said)
	case event.TurnEnd:
		t.ending = d.Reason
	case event.ToolFinished:
		started := d.Meta.Subagent
		if started.ID != "" && !slices.ContainsFunc(t.members, func(m *member) bool { return m.id == started.ID }) {
			t.members = append(t.members, &member{id: started.ID, label: started.Label, tool: started.Tool})
		}
	case event.EndSeed: // Those were another session's.
		t.members = nil
	}
}

// outcome returns an agent's last words and, unless its turn completed, why not.
func (t *team) outcome() (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.said, t.ending.Err()
}

func (t *team) all() []*member {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.members)
}

func (m *member) open() *core.Agent {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.agent
}

func (t *team) close() {
	for _, m := range t.all() {
		if child := m.open(); child != nil {
			if err := child.Close(); err != nil {
				t.agent.Notify(fmt.Sprintf("subagent %s: %v", m.id, err))
			}
		}
	}
}

// reserve counts a subagent as at work, until release is called.
func (t *totals) reserve() (release func(), err error) {
	release = func() { t.working.Add(-1) }
	switch {
	case t.working.Add(1) > maxWorking:
		err = fmt.Errorf("%d subagents are at work, which is the limit; wait for one, or do this yourself", maxWorking)
	case t.started.Add(1) > maxStarted:
		err = errors.New("this task has used all the subagents that it may; do the rest yourself")
	}
	if err != nil {
		release()
	}
	return release, err
}

// assign gives a member its next turn, and sees to it that the outcome comes back.
func (t *team) assign(m *member, prompt string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watched {
		_, err := m.agent.Send(event.NextTurn, event.Text{Text: prompt})
		return err
	}
	release, err := t.totals.reserve()
	if err != nil {
		return err
	}
	if _, err := m.agent.Send(event.NextTurn, event.Text{Text: prompt}); err != nil {
		release()
		return err
	}
	m.watched = true
	go t.watch(m, m.agent, release, t.agent.Hold())
	return nil
}

func (t *team) watch(m *member, child *core.Agent, release, unhold func()) {
	defer unhold()
	var said string
	var err error
	for watching := true; watching; {
		logErr := child.Wait()
		m.mu.Lock()
		said, err = teamOf(child).outcome()
		m.watched, err = child.Busy(), cmp.Or(logErr, err)
		watching = m.watched
		m.mu.Unlock()
	}
	release()
	heading := "has finished, and says:"
	if err != nil {
		heading = fmt.Sprintf("did not finish (%v). Its last words:", err)
	}
	t.tell(m.id, m.label, heading, cmp.Or(said, "(nothing)"))
}

// tell passes a subagent's words to this agent, and wakes it.
func (t *team) tell(id, label, heading, words string) {
	const longest = 40_000
	if len(words) > longest {
		words = fmt.Sprintf("%s\n[The rest is in %s]", text.Head(words, longest), t.agent.Spill().Save(words))
	}
	notice := core.Reminder(fmt.Sprintf("Subagent %s (%s) %s\n\n%s", id, label, heading, words))
	_ = t.agent.Deliver(event.NextStep, event.NewContext("subagents", notice), true) // A closed agent need not know.
}
