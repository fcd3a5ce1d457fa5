package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/picker"
	"github.com/deepseek/deepseek/tui/theme"
)

// rewind asks for a turn, previews going back to it, and asks what to take back.
func (c *chat) rewind() tea.Cmd {
	points, undoable, err := c.session.Points()
	if err != nil {
		return c.fail(errors.New(locale.Say("This profile keeps no checkpoints")))
	}
	c.picker = picker.New(locale.Say("Go back to before…"))
	if undoable > 0 {
		c.picker.Add(picker.Item{
			Label: locale.Say("The last rewind"), Detail: locale.Say("undoes it"), Words: "undo",
			Choose: c.rewinding(core.Rewind{}, c.confirmUndo),
		})
	}
	for _, point := range slices.Backward(points) {
		c.picker.Add(picker.Item{
			Label: fmt.Sprint(point.Turn, " ", cmp.Or(point.Prompt, locale.Say("(no prompt)"))), Detail: age(point.Time),
			Choose: c.previewRewind(point),
		})
	}
	c.picker.Select(min(undoable, 1)) // The newest turn.
	return nil
}

// undo is rewind with the last turn chosen.
func (c *chat) undo(string) tea.Cmd {
	points, _, _ := c.session.Points()
	if len(points) == 0 {
		return c.rewind() // It says why there are none, or offers to undo a rewind.
	}
	return c.previewRewind(core.LastTask(points))()
}

func (c *chat) previewRewind(point core.Point) func() tea.Cmd {
	return c.rewinding(core.Rewind{Turn: point.Turn}, func() { c.confirmRewind(point) })
}

// rewinding returns what an item does that rewinds, or previews a rewind.
func (c *chat) rewinding(to core.Rewind, after func()) func() tea.Cmd {
	run := func(ctx context.Context) (core.CommandResult, error) { return c.session.Rewind(ctx, to) }
	return func() tea.Cmd { return c.runCommand(run, after, c.fail) }
}

func (c *chat) confirmUndo() {
	undo := core.Rewind{Files: true, Conversation: true}
	c.picker = picker.New(locale.Say("Undo the last rewind?"),
		picker.Item{Label: locale.Say("No, stay here")},
		picker.Item{Label: locale.Say("Yes, undo it"), Choose: c.rewinding(undo, nil)})
}

func (c *chat) confirmRewind(point core.Point) {
	offerPrompt := func() {
		c.composer.Restore(composer.Draft{Text: point.Prompt})
		if point.Images > 0 {
			c.say(theme.Warning, locale.Say("! The prompt is back without its images; attach them again"))
		}
	}
	both := core.Rewind{Turn: point.Turn, Files: true, Conversation: true}
	conversation := core.Rewind{Turn: point.Turn, Conversation: true}
	files := core.Rewind{Turn: point.Turn, Files: true}
	c.picker = picker.New(locale.Say("What should go back? /rewind undo reverses it."),
		picker.Item{Label: locale.Say("Nothing")},
		picker.Item{Label: locale.Say("The files and the conversation"), Choose: c.rewinding(both, offerPrompt)},
		picker.Item{Label: locale.Say("Only the conversation"), Choose: c.rewinding(conversation, offerPrompt)},
		picker.Item{Label: locale.Say("Only the files"), Choose: c.rewinding(files, nil)},
		picker.Item{Label: locale.Say("First show me the changes"), Choose: func() tea.Cmd {
			c.confirmRewind(point) // It waits behind the pager.
			return c.review(span{locale.Say("What would be taken back"), point.Turn})
		}})
}
