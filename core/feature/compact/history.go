package compact

import (
	"context"
	"slices"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// A history is the agent's, measured.
type history struct {
	draft        *core.StepRequest
	events       []event.Event
	used, window int
	fixed        int     // tokens that the prompt and tools take
	scale        float64 // from our estimates to the server's counts
}

func (c *compactor) survey(ctx context.Context) (*history, error) {
	draft, err := c.agent.NextRequest(ctx)
	if err != nil {
		return nil, err
	}
	h := &history{draft: draft, events: c.agent.State().Surface, scale: 1}
	h.used, h.window = draft.Size()
	fixed := event.Blocks{event.Text{Text: draft.System}}
	for _, spec := range draft.Tools {
		fixed = append(fixed, event.Text{Text: spec.Description + string(spec.Parameters)})
	}
	h.scale = float64(h.used) / float64(llm.Tokens(fixed)+h.tokens(draft.History...))
	h.fixed = h.tokens(&event.Message{Content: fixed})
	return h, nil
}

func (h *history) tokens(messages ...*event.Message) int {
	total := 0
	for _, message := range messages {
		total += llm.Tokens(message.Content)
	}
	return int(float64(total) * h.scale)
}

// cut returns where the end begins that fits in retain tokens. It never parts
// a call from its result, and keeps whatever the model has yet to see.
func (h *history) cut(retain int) int {
	cut, kept, seen, answering := len(h.events), 0, false, false
	for i, message := range slices.Backward(h.draft.History) {
		reply := message.Role == event.RoleAssistant
		kept += h.tokens(message)
		if kept > retain && (seen || reply && !answering) {
			break
		}
		answering = !reply && (answering || message.Source.Kind == event.FromTool)
		seen = seen || reply
		if !answering {
			cut = i
		}
	}
	return cut
}

// pruning returns the events that shorten the long results among some, and the tokens that they save.
func (h *history) pruning(clip Clip, among []event.Event) (events []event.Event, saved int) {
	for _, ev := range among {
		if _, isResult := ev.Data.(event.ToolFinished); !isResult {
			continue
		}
		pruned := ev.Revised(clip.blocks)
		if before, after := h.tokens(ev.Message()), h.tokens(pruned.Message()); after < before {
			events = append(events, event.Event{Data: event.CompactionPrune{Shadow: event.ShadowOf(ev)}}, pruned)
			saved += before - after
		}
	}
	return events, saved
}

// pruningBy is pruning with the mildest part of a clip that saves enough tokens or, if none does, with all of it.
func (h *history) pruningBy(enough int, clip Clip, among []event.Event) (events []event.Event, saved int) {
	const smallestPart = 16
	for n := 1; n <= smallestPart; n *= 2 {
		if events, saved = h.pruning(Clip{clip.Over / n, clip.Head / n, clip.Tail / n}, among); saved >= enough {
			return events, saved
		}
	}
	return h.pruning(clip, among)
}

// fitting returns the messages before cut within a budget: unchanged if
// possible, since then they are cached; else shortened; else without their middle.
func (h *history) fitting(cut, budget int) []*event.Message {
	const longest, shortest = 8192, 128
	messages := slices.Clone(h.draft.History[:cut])
	for over := longest; over >= shortest && h.tokens(messages...) > budget; over /= 4 {
		for i, message := range messages {
			messages[i] = &event.Message{Role: message.Role, Source: message.Source, Content: Clip{over, over / 2, over / 4}.blocks(message.Content)}
		}
	}
	end := 1
	for excess := h.tokens(messages...) - budget; excess > 0 && end < len(messages); end++ {
		excess -= h.tokens(messages[end])
	}
	return slices.Delete(messages, 1, end)
}

// A Clip shortens text of more than Over bytes to its Head and Tail.
type Clip struct{ Over, Head, Tail int }

func (c Clip) text(s string) string {
	const gap = "\n\n[... tool result middle pruned ...]\n\n"
	if c.Over == 0 || len(s) <= max(c.Over, c.Head+len(gap)+c.Tail) {
		return s
	}
	return text.Head(s, c.Head) + gap + text.Tail(s, c.Tail)
}

func (c Clip) blocks(blocks event.Blocks) event.Blocks {
	clipped := slices.Clone(blocks)
	for i, block := range blocks {
		switch b := block.(type) {
		case event.Text:
			clipped[i] = event.Text{Text: c.text(b.Text)}
		case event.Reasoning:
			clipped[i] = event.Reasoning{Text: c.text(b.Text)}
		case event.ToolCall:
			b.Arguments = c.text(b.Arguments) // No longer JSON, they are sent as {}.
			clipped[i] = b
		case event.ToolResult:
			b.Content = c.blocks(b.Content)
			clipped[i] = b
		}
	}
	return clipped
}
