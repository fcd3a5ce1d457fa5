package transcript

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// An inbox mirrors the agent's.
type inbox struct{ steering, queued queue }

type queue struct {
	messages []*event.Message
	previews []string // of the user's, made once because a message may be huge
}

// Waiting returns the user's messages that the agent has yet to read, oldest first.
func (t *Transcript) Waiting() (steering, queued []*event.Message) {
	return t.inbox.steering.fromUser(), t.inbox.queued.fromUser()
}

func (q *queue) fromUser() []*event.Message {
	return slices.DeleteFunc(slices.Clone(q.messages), func(m *event.Message) bool { return m.Source.Kind != event.FromUser })
}

func (in *inbox) splice(d event.InboxSpliced) {
	const previewBytes = 1 << 10
	q := &in.queued
	if d.Target == event.NextStep {
		q = &in.steering
	}
	q.messages, _ = d.Apply(q.messages)
	q.previews = nil
	for _, message := range q.fromUser() {
		q.previews = append(q.previews, text.Brief(message.Content.Display(), previewBytes))
	}
}

func (in *inbox) lines(width int) (lines []string) {
	const minPreview = 20 // Below this many columns the hint gives way.
	for _, preview := range in.steering.previews {
		lines = append(lines, locale.Say("next step: %s", preview))
	}
	for _, preview := range in.queued.previews {
		lines = append(lines, locale.Say("next turn: %s", preview))
	}
	for i, line := range lines {
		hint := theme.Faint.Render(" · " + locale.Say("↑ edits"))
		if i < len(lines)-1 || width-ansi.StringWidth(hint) < minPreview {
			hint = ""
		}
		lines[i] = theme.Clip("  "+theme.Faint.Render(line), width-ansi.StringWidth(hint)) + hint
	}
	return lines
}
