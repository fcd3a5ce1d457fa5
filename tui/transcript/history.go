package transcript

import (
	"slices"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// An entry is a block in its place.
type entry struct {
	block
	spacing spacing
}

// Restore prints the latest turns of a stored session, and keeps all of it.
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

	unprinted, earlier := t.unprinted, 0
	t.unprinted = true
	for _, u := range updates[:start] {
		t.Apply(u)
		if u.Message() != nil {
			earlier++
		}
	}
	t.endExploration()
	t.unprinted = unprinted
	if earlier > 0 {
		left := plural(earlier, locale.Say("… 1 earlier message"), locale.Say("… %d earlier messages", earlier))
		t.print(apart, theme.Wrap(theme.Faint.Render(t.canvas().unfoldable(left)), t.Width))
	}
	for _, u := range updates[start:] {
		t.Apply(u)
	}
	t.endExploration()
}

// The methods below make a transcript a document for the pager. Its last block is the live part.

// Len counts the blocks.
func (t *Transcript) Len() int { return len(t.blocks) + 1 }

// Heads reports whether a block is a prompt.
func (t *Transcript) Heads(i int) bool {
	if i == len(t.blocks) {
		return false
	}
	_, isPrompt := t.blocks[i].block.(prompt)
	return isPrompt
}

// Text returns the words of a block.
func (t *Transcript) Text(i int) string {
	if i == len(t.blocks) {
		return t.reply.said.String()
	}
	return t.blocks[i].text()
}

// Draw returns the lines of a block.
func (t *Transcript) Draw(i, width int, whole bool) []string {
	if i == len(t.blocks) {
		t.Width = width
		t.render()
		if len(t.reply.lines) == 0 {
			return t.Live(time.Now())
		}
		return slices.Concat([]string{""}, t.reply.lines, t.Live(time.Now()))
	}
	entry := t.blocks[i]
	if entry.spacing == aside && !whole {
		return nil
	}
	lines := entry.draw(canvas{width: width, dir: t.dir, whole: whole, paged: true})
	above := i - 1
	for above >= 0 && t.blocks[above].spacing == aside && !whole {
		above--
	}
	if above >= 0 && entry.spacing.gapAfter(t.blocks[above].spacing) {
		return append([]string{""}, lines...)
	}
	return lines
}
