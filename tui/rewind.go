package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/checkpoint"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/picker"
	"github.com/deepseek/deepseek/tui/theme"
)

// rewind asks for a turn, previews going back to it, and asks what to take back.
func (c *chat) rewind() tea.Cmd {
	checkpoints, ok := core.Find[*checkpoint.Checkpoints](c.agent)
	if !ok {
		return c.fail(errors.New(locale.Say("This profile keeps no checkpoints")))
	}
	c.picker = picker.New(locale.Say("Go back to before…"))
	if checkpoints.Undoable() > 0 {
		c.picker.Add(picker.Item{Label: locale.Say("The last rewind"), Detail: locale.Say("undoes it"), Words: "undo", Choose: func() tea.Cmd {
			return c.runCommand(typed("/rewind undo preview"), c.confirmUndo)
		}})
	}
	for _, point := range slices.Backward(checkpoints.Points()) {
		c.picker.Add(picker.Item{
			Label: fmt.Sprint(point.Turn, " ", cmp.Or(point.Prompt, locale.Say("(no prompt)"))), Detail: age(point.Time),
			Choose: func() tea.Cmd {
				return c.runCommand(typed(fmt.Sprintf("/rewind %d preview", point.Turn)), func() { c.confirmRewind(point) })
			},
		})
	}
	c.picker.Select(min(checkpoints.Undoable(), 1)) // The newest turn.
	return nil
}

func (c *chat) confirmUndo() {
	c.picker = picker.New(locale.Say("Undo the last rewind?"),
		picker.Item{Label: locale.Say("No, stay here")},
		picker.Item{Label: locale.Say("Yes, undo it"), Choose: func() tea.Cmd { return c.runCommand(typed("/rewind undo"), nil) }})
}

func (c *chat) confirmRewind(point checkpoint.Point) {
	option := func(label, what string, after func()) picker.Item {
		return picker.Item{Label: label, Choose: func() tea.Cmd { return c.runCommand(typed(fmt.Sprintf("/rewind %d %s", point.Turn, what)), after) }}
	}
	offerPrompt := func() {
		c.composer.Restore(composer.Draft{Text: point.Prompt})
		if point.Images > 0 {
			c.say(theme.Warning, locale.Say("! The prompt is back without its images; attach them again"))
		}
	}
	c.picker = picker.New(locale.Say("What should go back? /rewind undo reverses it."),
		picker.Item{Label: locale.Say("Nothing")},
		option(locale.Say("The files and the conversation"), "both", offerPrompt),
		option(locale.Say("Only the conversation"), "conversation", offerPrompt),
		option(locale.Say("Only the files"), "files", nil))
}
