package session

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// A mender writes a sound log from the records of a damaged one.
type mender struct {
	out    bytes.Buffer
	state  State
	moved  renumbering
	told   map[string]bool // ids of the messages that some record puts in the history
	losses []string

	previous  record
	modeKnown bool // no gap follows the last choice of a sandbox mode
}

// mend returns the lines of a sound log that holds all that can be read of a
// damaged one, and says what is lost. It returns nil if nothing can be read.
func mend(path string, data []byte, header Header, saved summary) (lines []byte, loss string) {
	found := salvage(path, data)
	if len(found.records) == 0 {
		return nil, ""
	}
	m := &mender{moved: renumbering{}, told: map[string]bool{}}
	m.previous.Data = event.Opaque{Name: "the header"}
	if header.ID == "" {
		if header = saved.Header; header.ID == "" {
			header = Header{Type: "session", ID: filepath.Base(filepath.Dir(path)), CreatedAt: found.records[0].Time}
			m.losses = append(m.losses, "the header, which named its directory")
		}
	}
	for _, r := range found.records {
		if message := r.Message(); message != nil {
			m.told[message.ID] = true
		}
	}
	seeded := 0
	for i := range found.records {
		if m.add(found.records[i:]); m.previous.Seq < header.Seeded {
			seeded = m.state.NextSeq
		}
	}
	if saved.Events > m.previous.Seq+m.previous.count {
		m.losses = append(m.losses, m.describe(event.Event{Seq: saved.Events, Data: event.Opaque{Name: "the end"}}))
	} else if found.junk > 0 {
		m.losses = append(m.losses, "its last "+text.Size(found.junk))
	}
	loss, header.Seeded = m.conclude(), seeded
	return append(header.line(), m.out.Bytes()...), loss
}

// add writes the first of the remaining records.
func (m *mender) add(rest []record) {
	r, expected := rest[0], m.previous.Seq+m.previous.count
	written := r.Seq
	if len(rest) > 1 && rest[1].Seq == expected+r.count {
		r.Seq = expected // Both neighbours say so: only its number is damaged.
	}
	if r.Seq > expected {
		m.losses = append(m.losses, m.describe(r.Event))
		m.bridge(rest)
	}
	switch r.Data.(type) {
	case event.TurnStart:
		if len(m.losses) > 0 {
			m.supply(m.state.Closers()...)
		}
	case event.SandboxMode:
		m.modeKnown = true
	}
	m.previous = r

	for i := range r.count {
		m.moved[r.Seq+i] = m.state.NextSeq + i
	}
	if written != m.state.NextSeq || len(m.losses) > 0 {
		r.line = m.moved.apply(r.line, m.state.NextSeq)
		r.Event, _, _ = decodeRow(r.line)
	}
	r.Seq = m.state.NextSeq + r.count - 1
	m.state.Apply(r.Event)
	m.out.Write(r.line)
	m.out.WriteByte('\n')
}

// describe tells what is missing before an event.
func (m *mender) describe(next event.Event) string {
	missing := eventRange(m.previous.Seq+m.previous.count, next.Seq-1)
	return fmt.Sprintf("%s (between %s of turn %d and %s)", missing, m.previous.Data.Type(), max(m.state.At.Turn, 1), next.Data.Type())
}

// bridge supplies what the records on both sides of a gap tell of it.
func (m *mender) bridge(rest []record) {
	m.modeKnown = false
	// Input that was waiting may have run in the gap, and must not run twice.
	input := slices.Clone(m.state.taken)
	for _, queue := range []event.Queue{event.NextStep, event.NextTurn} {
		if waiting := m.state.Inbox[queue]; len(waiting) > 0 {
			input = append(input, waiting...)
			m.supply(event.Event{Data: event.InboxSpliced{Target: queue, Removed: len(waiting), Outcome: event.Withdrawn}})
		}
	}
	for _, message := range input {
		if !m.told[message.ID] {
			m.supply(event.Event{Data: event.UserMessage{Message: message}})
		}
	}

	// Without the reply that made some calls, their results could not be sent.
	reply := event.AssistantMessage{Message: event.NewMessage(event.Source{Kind: event.FromModel, Provider: m.state.Header.Config.Provider, Model: m.state.Header.Config.Model})}
	for i, r := range rest {
		if _, ok := r.Data.(event.AssistantMessage); ok || i > 0 && r.Seq != rest[i-1].Seq+rest[i-1].count {
			break
		}
		call, ok := r.Data.(event.ToolStarted)
		if ok && !slices.ContainsFunc(m.state.unanswered, func(c openCall) bool { return c.ID == call.CallID }) {
			reply.At, reply.Message.Content = call.At, append(reply.Message.Content, event.ToolCall{ID: call.CallID, Name: call.Name, Arguments: call.Arguments})
		}
	}
	if len(reply.Message.Content) > 0 {
		m.supply(event.Event{Data: reply})
	}
}

func (m *mender) supply(events ...event.Event) {
	for _, ev := range events {
		ev.Seq, ev.Time = m.state.NextSeq, m.previous.Time
		m.state.Apply(ev)
		_ = event.NewEncoder(&m.out).Encode(ev) // It holds only what was decoded.
	}
}

// conclude tells the model of any loss, and returns what to tell the user.
func (m *mender) conclude() string {
	const most = 10
	if len(m.losses) == 0 {
		return "the session's log was damaged, but no event is lost"
	}
	if more := len(m.losses) - most; more > 0 {
		m.losses = append(m.losses[:most], "and the like in "+text.Count(more, "more place", "more places"))
	}
	loss := "the session's log was damaged, and all is recovered but " + strings.Join(m.losses, "; ")
	note := event.NewContext("recovery", "Parts of this conversation are missing, because "+loss+". Check the files before you rely on it.")
	m.supply(event.Event{Data: m.state.steering(note)})

	if !m.modeKnown && cmp.Or(m.state.Mode, fullAccess) == fullAccess {
		m.supply(event.Event{Data: event.SandboxMode{Mode: readOnly}})
		loss += ". A choice of sandbox may be lost with that, so it is read-only until you choose again"
	}
	return loss
}
