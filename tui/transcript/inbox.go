package transcript

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// An inbox is a line for each of the user's messages that wait. They are made once, as a message may be huge.
type inbox []string

func inboxOf(waiting view.Waiting) (in inbox) {
	const previewBytes = 1 << 10
	for _, message := range waiting.Steering {
		in = append(in, locale.Say("next step: %s", text.Brief(message.Content.Display(), previewBytes)))
	}
	for _, message := range waiting.Queued {
		in = append(in, locale.Say("next turn: %s", text.Brief(message.Content.Display(), previewBytes)))
	}
	return in
}

func (in inbox) lines(width int) []string {
	const minPreview = 20 // Below this many columns the hint gives way.
	lines := slices.Clone(in)
	for i, line := range lines {
		hint := theme.Faint.Render(" · " + locale.Say("↑ edits"))
		if i < len(lines)-1 || width-ansi.StringWidth(hint) < minPreview {
			hint = ""
		}
		lines[i] = theme.Clip(margin+theme.Muted.Render(line), width-ansi.StringWidth(hint)) + hint
	}
	return lines
}
