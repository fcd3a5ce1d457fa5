package compact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// Bounds on what is kept beside a summary, in bytes.
const (
	maxWords = 48 << 10 // of the user's
	maxTodo  = 200
	// windowPerByte is how many tokens of window allow one byte of the user's words: about 6% of it in all.
	windowPerByte = 5
)

// A memory holds what a summary is not trusted to carry. It is folded from the
// whole log, so it loses nothing to earlier summaries, or to a resume.
type memory struct {
	prompts []prompt
	todos   []event.Todo
}

// A prompt is the text of one of the user's messages.
type prompt struct{ id, text string }

func (m *memory) fold(ev event.Event) {
	switch d := ev.Data.(type) {
	case event.TodoWrite:
		m.todos = d.Todos
	case event.UserMessage:
		if d.Source.Kind != event.FromUser {
			return
		}
		if ev.Replaces != nil { // It was set aside, and must not come back.
			m.prompts = slices.DeleteFunc(m.prompts, func(p prompt) bool { return p.id == d.ID })
		} else {
			m.prompts = append(m.prompts, prompt{d.ID, d.Content.Display()})
		}
	}
}

// recall returns the sections that follow a summary. retained is the history that it does not replace.
func (m *memory) recall(retained []*event.Message, window int, running core.Tasks) (sections []string) {
	if words := m.words(retained, min(window/windowPerByte, maxWords)); words != "" {
		sections = append(sections, "The user's messages in that part, word for word, oldest first:\n"+words)
	}
	if slices.ContainsFunc(m.todos, func(todo event.Todo) bool { return todo.Status != event.TodoCompleted }) {
		lines := []string{"Your to-do list:"}
		for _, todo := range m.todos {
			lines = append(lines, fmt.Sprintf("- [%s] %s", todo.Status, text.Brief(todo.Content, maxTodo)))
		}
		sections = append(sections, core.Reminder(strings.Join(lines, "\n")))
	}
	if len(running) > 0 {
		sections = append(sections, core.Reminder("Running in the background:\n"+running.List()))
	}
	return sections
}

// words returns the user's messages that are not retained, in about room bytes.
// The newest and the first come before the others, of which the newer come first.
func (m *memory) words(retained []*event.Message, room int) string {
	var texts []string
	for _, p := range m.prompts {
		if !slices.ContainsFunc(retained, func(message *event.Message) bool { return message.ID == p.id }) {
			texts = append(texts, p.text)
		}
	}
	if len(texts) == 0 {
		return ""
	}
	// A long message leaves room for the others.
	longest := room / min(len(texts), 3)
	kept := make([]string, len(texts))
	keep := func(i int) {
		if kept[i] != "" {
			return
		}
		if quoted := quote(texts[i], longest); len(quoted) <= room {
			kept[i], room = quoted, room-len(quoted)
		}
	}
	keep(len(texts) - 1)
	keep(0)
	for i := range slices.Backward(texts) {
		keep(i)
	}
	kept = slices.DeleteFunc(kept, func(quoted string) bool { return quoted == "" })
	if dropped := len(texts) - len(kept); dropped > 0 {
		kept = append(kept, "(There was no room for "+text.Count(dropped, "other", "others")+".)")
	}
	return strings.Join(kept, "\n")
}

// quote returns a message in tags, in at most limit bytes. A longer one loses its middle.
func quote(message string, limit int) string {
	const opening, closing, gap = "<user-message>\n", "\n</user-message>", "\n[... the middle is left out ...]\n"
	message = strings.ReplaceAll(message, "</user-message>", `<\/user-message>`)
	if room := limit - len(opening+closing); len(message) > room {
		half := max(room-len(gap), 0) / 2
		message = text.Head(message, half) + gap + text.Tail(message, half)
	}
	return opening + message + closing
}
