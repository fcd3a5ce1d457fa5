package transcript

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// The chat's own words take their place among the session's events.
type (
	note     []string
	document string
	cause    string // of a turn that the user did not start
)

func (note) Type() string     { return "note" }
func (document) Type() string { return "document" }
func (cause) Type() string    { return "cause" }

// remember keeps an event if Full has a use for it.
func (t *Transcript) remember(ev event.Event) {
	if t.detailed || ev.Replaces != nil {
		return
	}
	if result, ok := ev.Data.(event.ToolFinished); ok && stopped(result) {
		if i := t.find(result.Result().CallID); i >= 0 {
			t.history = append(t.history, event.Event{Data: event.Output{CallID: t.calls[i].id, Tail: t.calls[i].tail}})
		}
	}
	switch ev.Data.(type) {
	case note, document, cause, event.Notice, event.CommandRun, event.CommandDone,
		event.TurnStart, event.TurnEnd, event.UserMessage, event.AssistantMessage, event.Retry,
		event.ToolStarted, event.ApprovalAsked, event.ApprovalDecided, event.ToolFinished,
		event.TodoWrite, event.CompactionSummary, event.CompactionEnd:
		t.history = append(t.history, ev)
	}
}

// Restore shows the latest turns of a stored session, and counts all of it.
func (t *Transcript) Restore(events []event.Event) {
	const shownMessages = 100
	start, messages := len(events), 0
	for ; start > 0 && messages < shownMessages; start-- {
		if events[start-1].Message() != nil {
			messages++
		}
	}
	for ; start > 0; start-- {
		if _, ok := events[start].Data.(event.StepStart); ok {
			break
		}
	}
	earlier := 0
	for _, ev := range events[:start] {
		t.track(ev)
		if ev.Message() != nil {
			earlier++
		}
	}
	if earlier > 0 {
		t.add(work, theme.Wrap(theme.Faint.Render(plural(earlier,
			locale.Say("… 1 earlier message ({ctrl+o})"), locale.Say("… %d earlier messages ({ctrl+o})", earlier))), t.Width)...)
	}
	for _, ev := range events[start:] {
		t.Apply(ev)
	}
	t.endLookups()
}

// Full returns the whole session with nothing folded, in lines of at most width columns.
func (t *Transcript) Full(width int) []string {
	full := &Transcript{Width: width, Meter: llm.Meter{Prices: t.Meter.Prices}, describe: t.describe, detailed: true, summaries: t.summaries, asides: t.asides}
	for _, ev := range t.history {
		full.Apply(ev)
	}
	full.think(t.reply.thought.String())
	full.Markdown(t.reply.said.String())
	for _, c := range t.calls {
		full.add(work, c.running(c.began, width)...)
	}

	lines := make([]string, 0, len(full.finished))
	for _, line := range full.finished {
		line = theme.ExpandTabs(line)
		if strings.Contains(line, "\n") || len(line) > width && ansi.StringWidth(line) > width {
			lines = append(lines, theme.Wrap(line, width)...)
		} else if line != "" || len(lines) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// LastReply returns the Markdown source of the latest whole reply that has any text.
func (t *Transcript) LastReply() string {
	for _, ev := range slices.Backward(t.history) {
		if d, ok := ev.Data.(event.AssistantMessage); ok {
			if source := d.Message.Content.Text(); strings.TrimSpace(source) != "" {
				return source
			}
		}
	}
	return ""
}
