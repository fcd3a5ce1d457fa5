package transcript

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// The chat's own words take their place among the session's updates.
type (
	note     []string
	document string
)

func (note) Type() string     { return "note" }
func (document) Type() string { return "document" }

// remember keeps an update if Full has a use for it.
func (t *Transcript) remember(u view.Update) {
	if t.detailed || u.Replaces != nil || u.From != nil {
		return
	}
	switch u.Data.(type) {
	case note, document, event.Notice, event.CommandRun, event.CommandDone,
		event.TurnStart, event.TurnEnd, event.UserMessage, event.AssistantMessage, event.Retry,
		event.ToolFinished, event.TodoWrite:
		t.history = append(t.history, u)
	}
}

// Restore shows the latest turns of a stored session, and keeps all of it.
func (t *Transcript) Restore(updates []view.Update) {
	const shownMessages = 100
	start, messages := len(updates), 0
	for ; start > 0 && messages < shownMessages; start-- {
		if updates[start-1].Message() != nil {
			messages++
		}
	}
	for ; start > 0; start-- {
		if _, ok := updates[start].Data.(event.StepStart); ok {
			break
		}
	}
	earlier := 0
	for _, u := range updates[:start] {
		t.remember(u)
		if u.Message() != nil {
			earlier++
		}
	}
	if earlier > 0 {
		t.add(work, theme.Wrap(theme.Faint.Render(plural(earlier,
			locale.Say("… 1 earlier message ({ctrl+o})"), locale.Say("… %d earlier messages ({ctrl+o})", earlier))), t.Width)...)
	}
	for _, u := range updates[start:] {
		t.Apply(u)
	}
	t.endLookups()
}

// Full returns the whole session with nothing folded, in lines of at most width columns.
func (t *Transcript) Full(width int) []string {
	full := &Transcript{Width: width, detailed: true, asides: t.asides}
	for _, u := range t.history {
		full.Apply(u)
	}
	full.think(t.reply.thought.String())
	full.Markdown(t.reply.said.String())
	for _, c := range t.calls {
		full.add(work, running(c, c.Began, width)...)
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
