// Package subagent lets an agent delegate: to a new agent or a fork of itself,
// in the foreground or the background.
package subagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/undone"
	"github.com/deepseek/deepseek/core/tool"
)

// Limits on all the subagents below one top agent, against a runaway.
const (
	MaxWorking = 32  // unless [Limited] says otherwise
	maxStarted = 200 // between two prompts from the user
)

// A team is one agent's subagents, and how its own last turn went.
type team struct {
	agent    *core.Agent
	totals   *totals
	filters  []func(*tool.Call) error // that the agent's own calls must pass
	unhold   func()                   // of its parent, while the agent works
	isolated bool                     // it has a worktree of its own
	aside    bool                     // it works for the user, so its parent does not wait

	// mu is taken under the agent's lock, so no agent may be called while it is held.
	mu        sync.Mutex
	members   []*member
	said      undone.Answer
	ending    event.Reason
	naming    []string          // the names of those that are being started
	unread    []*event.Message  // what waits in the agent's inbox for its next step
	worktrees []*core.Workspace // that closed subagents have left work in
	changed   chan struct{}     // closed, and replaced, when that changes or a subagent goes idle
}

type totals struct {
	assigning        sync.Mutex
	working, started atomic.Int64
	maxWorking       int
}

// A member is a subagent that runs in the background.
type member struct {
	event.Subagent // as the log keeps it

	owing bool // an answer; guarded by the team's mu

	mu    sync.Mutex
	agent *core.Agent // nil if it is only stored
}

// Feature keeps track of an agent's subagents. The other features here need it.
func Feature(a *core.Agent) core.Parts {
	t := &team{agent: a, totals: &totals{maxWorking: MaxWorking}, changed: make(chan struct{})}
	parts := core.Parts{Handle: t, Fold: t.fold, Notes: t.notes, Background: t.background, Close: t.close}
	if above, ok := core.Find[*team](a.Parent()); ok {
		t.totals, parts.Review = above.totals, t.restrict
	}
	return parts
}

// Limited is [Feature] with another limit on the subagents that work at once.
func Limited(working int) core.Feature {
	return func(a *core.Agent) core.Parts {
		parts := Feature(a)
		if t, ok := parts.Handle.(*team); ok && a.Parent() == nil {
			t.totals.maxWorking = working
		}
		return parts
	}
}

func (t *team) notes() (notes []core.Note) {
	if t.agent.Parent() != nil {
		said := assets.Prompt("subagent")
		if t.isolated {
			said += " Commit your changes before you reply, as the other agent takes them from your branch."
		}
		notes = append(notes, core.Note{Name: "subagent", Text: core.Reminder(said)})
	}
	var stopped []string
	for _, m := range t.all() {
		if m.open() == nil && t.owes(m) {
			stopped = append(stopped, m.ID)
		}
	}
	if len(stopped) > 0 {
		said := "These subagents were stopped before they could answer; send_message sets one going again: " + strings.Join(stopped, ", ")
		notes = append(notes, core.Note{Name: "stopped-subagents", Text: core.Reminder(said)})
	}
	return notes
}

func (t *team) owes(m *member) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return m.owing
}

func (t *team) background() (tasks core.Tasks) {
	for _, m := range t.all() {
		child := m.open()
		if child == nil {
			continue
		}
		name := fmt.Sprintf("subagent %q", m.Label)
		if child.Busy() {
			stop := func() { child.Stop(core.AndInbox, core.ByUser()) }
			tasks = append(tasks, core.Task{Name: name, ID: m.ID, Stop: stop})
		}
		for _, task := range child.Background() {
			task.Name += " of " + name // Each agent numbers its own jobs.
			tasks = append(tasks, task)
		}
	}
	return tasks
}

func (t *team) restrict(_ context.Context, call *tool.Call) error {
	for _, check := range t.filters {
		if err := check(call); err != nil {
			return err
		}
	}
	return nil
}

func errBarred(name string) error { return fmt.Errorf("this subagent may not use %s", name) }

func teamOf(a *core.Agent) *team {
	t, _ := core.Find[*team](a)
	return t
}

func (t *team) fold(ev event.Event) {
	if status, ok := ev.Data.(event.Status); ok && t.agent.Parent() != nil && !t.aside {
		if status.Running {
			t.totals.working.Add(1)
			t.unhold = t.agent.Parent().Hold()
		} else {
			t.totals.working.Add(-1)
			teamOf(t.agent.Parent()).noteChange()
			t.unhold()
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.said.Fold(ev)
	switch d := ev.Data.(type) {
	case event.UserMessage:
		if d.Source.Kind == event.FromUser && t.agent.Parent() == nil {
			t.totals.started.Store(0)
		}
		for _, m := range t.members {
			m.owing = m.owing && d.Source.Plugin != event.AnswerFrom+m.ID
		}
	case event.InboxSpliced:
		if d.Target == event.NextStep {
			t.unread, _ = d.Apply(t.unread)
			t.wakeWaiters()
		}
	case event.TurnEnd:
		t.ending = d.Reason
	case event.ToolFinished:
		assigned := d.Meta.Subagent
		if i := slices.IndexFunc(t.members, func(m *member) bool { return m.ID == assigned.ID }); i >= 0 {
			t.members[i].owing = true
		} else if assigned.ID != "" {
			t.members = append(t.members, &member{Subagent: assigned, owing: true})
		}
	case event.EndSeed: // Those were another session's.
		t.members = nil
	}
}

// outcome returns an agent's last words and, unless its turn completed, why not.
func (t *team) outcome() (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ending.Abort == core.ByUser() {
		return t.said.Text, errors.New("the user stopped the subagent; do not start it again unless they ask")
	}
	return t.said.Text, t.ending.Err()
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
				t.agent.Notify(fmt.Sprintf("subagent %s: %v", m.ID, err))
			}
			t.leave(child)
		}
	}
	t.leaveWorktrees()
}

// assign gives a subagent its next turn, unless too many are at work.
func (t *totals) assign(child *core.Agent, prompt string, enclosed ...event.Block) error {
	t.assigning.Lock()
	defer t.assigning.Unlock()
	switch {
	case t.working.Load() >= int64(t.maxWorking) && !child.Busy():
		return fmt.Errorf("%d subagents are at work, which is the limit; wait for one, or do this yourself", t.maxWorking)
	case t.started.Add(1) > maxStarted:
		return errors.New("this task has used all the subagents that it may; do the rest yourself")
	}
	return child.Deliver(event.NextTurn, event.NewPrompt("", append(event.Blocks{event.Text{Text: prompt}}, enclosed...)...), true)
}

// relay passes on how a turn of a subagent in the background ended. If the
// user stopped it, that starts no more work.
func (t *team) relay(child *core.Agent, label string, reason event.Reason) {
	said, err := teamOf(child).outcome()
	said = withWork(said, teamOf(child).tidy())
	source, heading := event.AnswerFrom+child.ID(), "has finished, and says:"
	switch {
	case reason.Kind == event.Aborted:
		heading = "was interrupted. Its last words:"
	case err != nil:
		heading = fmt.Sprintf("did not finish (%v). Its last words:", err)
	case child.Expecting() || len(child.Background()) > 0:
		source, heading = "subagents", "has more to do, and so far says:"
	}
	t.tell(source, fmt.Sprintf("Subagent %s (%s) %s", child.ID(), label, heading), cmp.Or(said, "(nothing)"), reason.Abort.Kind != "user")
}

// tell passes a subagent's words to this agent.
func (t *team) tell(source, heading, words string, wake bool) {
	const longest = 40_000
	if len(words) > longest {
		words = fmt.Sprintf("%s\n[The rest is in %s]", text.Head(words, longest), t.agent.Spill().Save(words))
	}
	notice := event.NewContext(source, core.Reminder(heading+"\n\n"+words))
	_ = t.agent.Deliver(event.NextStep, notice, wake) // A closed agent learns of it from the notes.
}
