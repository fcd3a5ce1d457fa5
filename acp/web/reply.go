package web

import (
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// A reply is the one that is streaming.
//
// Its text is shown in pieces, of which only the last still changes, so a delta costs the same however long
// the reply. Once it is complete, one item takes the place of them all.
type reply struct {
	said, thought strings.Builder
	pieces        []int // their items
	open          prose // the last of them

	thinking     []int // the thought's item, if it has one
	since, until int64 // when it thought
}

// These are the data of the templates with the same names.
type (
	prose struct {
		Source string
		// Continued marks the rest of a block that was too long for one piece.
		Continued bool
	}
	thought struct {
		Text         string
		Live         bool // Text is then only the end of it
		Since, Until int64
	}
)

func (r *reply) content() event.Blocks {
	return event.Blocks{event.Reasoning{Text: r.thought.String()}, event.Text{Text: r.said.String()}}
}

func (t *transcript) stream(at int64, chunk event.Chunk) {
	switch delta := chunk.(type) {
	case event.ReasoningDelta:
		t.think(at, delta.Text)
	case event.TextDelta:
		t.endThought(at, t.reply.thought.String())
		t.write(delta.Text)
	case event.CallDelta:
		t.endThought(at, t.reply.thought.String())
		t.Drafting = true
	default:
		return
	}
	t.Retry = nil
}

func (t *transcript) think(at int64, delta string) {
	const shownBytes = 600
	r := &t.reply
	if r.thinking == nil {
		r.thinking = []int{t.reserve()}
		r.since = at
	}
	r.until = 0
	r.thought.WriteString(delta)
	t.set(r.thinking[0], "thought", thought{Text: text.Tail(r.thought.String(), shownBytes), Live: true})
}

// endThought folds the thought that is streaming, if one is.
func (t *transcript) endThought(at int64, whole string) {
	if r := &t.reply; r.thinking != nil && r.until == 0 {
		r.until = at
		t.set(r.thinking[0], "thought", thought{Text: whole, Since: r.since, Until: at})
	}
}

func (t *transcript) write(delta string) {
	r := &t.reply
	r.said.WriteString(delta)
	if r.pieces == nil {
		r.pieces = []int{t.reserve()}
	}
	for line := range strings.Lines(delta) {
		r.open.Source += line
		if done, rest, ok := r.open.split(); ok {
			t.set(r.pieces[len(r.pieces)-1], "prose", done)
			r.pieces = append(r.pieces, t.reserve())
			r.open = rest
		}
	}
	t.set(r.pieces[len(r.pieces)-1], "prose", r.open)
}

// commit shows a reply whole, in the place of whatever has been streamed of it.
func (t *transcript) commit(at int64, content event.Blocks) {
	reasoning, said := content.Reasoning(), content.Text()
	if t.reply.thinking == nil && strings.TrimSpace(reasoning) != "" {
		t.add("thought", thought{Text: reasoning})
	}
	t.endThought(at, reasoning)
	t.reply.thinking = nil
	t.discardReply()
	if strings.TrimSpace(said) != "" {
		t.add("prose", prose{Source: said})
	}
}

func (t *transcript) discardReply() {
	for _, id := range append(t.reply.thinking, t.reply.pieces...) {
		t.remove(id)
	}
	t.reply = reply{}
	t.Drafting = false
	t.Retry = nil
}
