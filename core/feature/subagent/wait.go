package subagent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/tool"
)

type waitParams struct {
	TimeoutMs float64 `json:"timeout_ms,omitzero"`
}

func (waitParams) View(string) tool.View {
	return tool.View{Kind: tool.KindOther, Verb: "Wait for the subagents"}
}

// wait returns once the agent has something to read, which its next step brings: a subagent's words, or the user's.
func (t *team) wait(ctx context.Context, _ *tool.Call, p waitParams) (tool.Result, error) {
	const usual, longest = 10 * time.Minute, time.Hour
	wanted := min(max(p.TimeoutMs, 0)*float64(time.Millisecond), float64(longest))
	timeout := time.After(cmp.Or(time.Duration(wanted), usual))
	for {
		// A subagent reports before it goes idle, so looking in this order misses no report.
		changed, _ := t.news()
		working := slices.ContainsFunc(t.all(), (*member).working)
		if _, unread := t.news(); unread {
			return tool.Text("A message has arrived, and follows."), nil
		}
		if !working {
			return tool.Text("No subagent is at work, so there is nothing to wait for."), nil
		}
		select {
		case <-changed:
		case <-timeout:
			return tool.Text("The wait has timed out.\n" + t.list(false)), nil
		case <-ctx.Done():
			return tool.Result{}, ctx.Err()
		}
	}
}

// working reports whether the member is in a turn, or waits for subagents of its own.
func (m *member) working() bool {
	child := m.open()
	return child != nil && (child.Busy() || child.Expecting())
}

// news reports whether a message waits for the agent's next step. The channel is closed at the next change.
func (t *team) news() (changed <-chan struct{}, unread bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.changed, len(t.unread) > 0
}

func (t *team) noteChange() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wakeWaiters()
}

// wakeWaiters needs t.mu.
func (t *team) wakeWaiters() {
	close(t.changed)
	t.changed = make(chan struct{})
}

// reserve keeps a name, if one is given, for a subagent that is being started, until release is called.
func (t *team) reserve(name string) (release func(), err error) {
	if name == "" {
		return func() {}, nil
	}
	const longest = 64
	if len(name) > longest || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '/' }) {
		return nil, tool.Invalid("name must be one word of at most %d bytes, without a slash", longest)
	}
	same := func(other string) bool { return strings.EqualFold(other, name) }
	t.mu.Lock()
	defer t.mu.Unlock()
	bearsIt := func(m *member) bool { return same(m.Name) }
	if slices.ContainsFunc(t.naming, same) || slices.ContainsFunc(t.members, bearsIt) {
		return nil, fmt.Errorf("a subagent is called %s already; use send_message, or choose another name", name)
	}
	t.naming = append(t.naming, name)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.naming = slices.DeleteFunc(t.naming, same)
	}, nil
}
