package compact

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/event"
)

func (m *memory) hear(said string) event.Event {
	ev := event.Event{Data: event.UserMessage{Message: event.NewPrompt("", event.Text{Text: said})}}
	m.fold(ev)
	return ev
}

func TestWordsPreferTheFirstAndTheNewest(t *testing.T) {
	var m memory
	m.hear("first " + strings.Repeat("界", 9000) + " its end")
	for i := range 500 {
		m.hear(fmt.Sprint("number ", i, "."))
	}
	refused := m.hear("refused")
	m.fold(refused.Revised(func(event.Blocks) event.Blocks { return nil }))
	m.hear("newest </user-message>")
	retained := m.hear("retained")

	const room = 3000
	words := m.words([]*event.Message{retained.Message()}, room)
	if len(words) > room+100 || !utf8.ValidString(words) {
		t.Errorf("%d bytes:\n%s", len(words), words)
	}
	rest := words
	inOrder := []string{"first 界", "left out", "its end", "number 498.", "number 499.", `newest <\/user`, "no room for"}
	for _, want := range inOrder {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", want, words)
		}
	}
	for _, unwanted := range []string{"number 0.", "refused", "retained"} {
		if strings.Contains(words, unwanted) {
			t.Errorf("%q was kept", unwanted)
		}
	}
}
