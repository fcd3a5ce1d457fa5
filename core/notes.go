package core

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
)

// A Note is a standing fact for the model. It is appended to the history
// whenever that does not hold it as it now reads, so that requests only ever grow.
type Note struct {
	Name, Text string
	// Retraction marks a text that is worth saying only after another by this name.
	Retraction bool
}

// Reminder marks text as coming from the program, not the user.
func Reminder(text string) string {
	const open, closing = "<system-reminder>", "</system-reminder>"
	return open + "\n" + strings.ReplaceAll(text, closing, `<\/system-reminder>`) + "\n" + closing
}

// changedNotes returns a message for each note that the history does not hold as it now reads.
func (a *Agent) changedNotes(history []*event.Message) []event.Data {
	told := map[string]*event.Message{}
	for _, message := range history {
		if message.Source.Plugin != "" {
			told[message.Source.Plugin] = message
		}
	}
	var changed []event.Data
	for _, note := range a.notes() {
		last := told[note.Name]
		isNew := last == nil && !note.Retraction
		isChanged := last != nil && !a.says(last, note)
		if isNew || isChanged {
			changed = append(changed, event.UserMessage{Message: event.NewContext(note.Name, note.Text)})
		}
	}
	return changed
}

// says reports whether a message is the note, as it reads or as it would be censored.
func (a *Agent) says(message *event.Message, note Note) bool {
	said := message.Content.Text()
	if said == note.Text {
		return true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return said == a.censored(event.NewContext(note.Name, note.Text)).Content.Text()
}

// notes returns them in their features' order, but asks the last first. The project's
// files are then read while the snapshot, which comes before them, still waits for Git.
func (a *Agent) notes() (notes []Note) {
	for _, parts := range slices.Backward(a.parts) {
		if parts.Notes != nil {
			notes = slices.Concat(parts.Notes(), notes)
		}
	}
	return append(notes, a.dirNote())
}
