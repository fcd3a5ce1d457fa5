package compact

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

const plugin = "compact"

// A Watcher is the handle of a feature that is told of each summary. One is manual if the user asked for it.
type Watcher interface {
	// BeforeSummary may refuse it with an error.
	BeforeSummary(ctx context.Context, manual bool, focus string) error
	AfterSummary(ctx context.Context, manual bool, summary string)
}

// summarise replaces the history before cut with a summary of it.
func (c *compactor) summarise(ctx context.Context, h *history, cut int, focus string) error {
	manual := !c.agent.State().InTurn
	for watcher := range core.All[Watcher](c.agent) {
		if err := watcher.BeforeSummary(ctx, manual, focus); err != nil {
			return err
		}
	}
	id := event.Compaction{ID: uuid.NewString()}
	if state := c.agent.State(); state.InTurn {
		id.Turn = &state.At.Turn
	}
	c.agent.Record(event.CompactionStart{Compaction: id})
	shadow := event.ShadowOf(h.events[:cut]...)
	summary, usage, err := c.ask(ctx, h, cut, focus)
	parts := slices.Concat(
		[]string{"<compacted-summary>\n" + summary + "\n</compacted-summary>"},
		c.memory.recall(h.draft.History[cut:], h.window, c.agent.Background()),
		[]string{"The summary is your own, of the conversation so far. Carry on from it."})
	source := event.Source{Kind: event.FromPlugin, Plugin: plugin, CompactionID: id.ID}
	message := event.NewMessage(source, event.Text{Text: strings.Join(parts, "\n\n")})
	freed := h.tokens(h.draft.History[:cut]...) - h.tokens(message)
	if err == nil && freed <= 0 {
		err = errors.New("its summary was no shorter")
	}
	choice, _ := c.agent.Model()
	if err != nil {
		if usage.Prompt() > 0 {
			c.agent.Record(event.Spent{Model: choice.Model, Usage: usage})
		}
		c.agent.Record(event.CompactionEnd{Compaction: id, Error: err.Error()})
		return err
	}
	c.agent.RecordEvents(
		event.Event{Data: event.CompactionSummary{
			ID: id.ID, Summary: event.Blocks{event.Text{Text: summary}}, Shadow: shadow, Provider: choice.Provider, Model: choice.Model, Usage: usage,
		}},
		event.Event{Data: event.UserMessage{Message: message}, Replaces: &shadow.Range, Sources: shadow.Seqs},
		event.Event{Data: event.CompactionEnd{Compaction: id}},
		event.Event{Data: event.ContextSize{Tokens: max(h.used-freed, 1)}})
	for watcher := range core.All[Watcher](c.agent) {
		watcher.AfterSummary(ctx, manual, summary)
	}
	return nil
}

// ask appends one message to what the server has already seen, with the same
// prompt and tools, so that nearly all of the request is cached.
func (c *compactor) ask(ctx context.Context, h *history, cut int, focus string) (summary string, usage event.Usage, err error) {
	instruction := assets.Prompt("compact")
	if focus != "" {
		instruction += "\n\nThe user adds: " + focus
	}
	last := event.NewContext(plugin, core.Reminder(instruction))
	request := h.draft.Request
	request.Header = map[string]string{"X-Deepseek-Harness-Compact": "1"}
	request.Model.MaxTokens = min(c.SummaryTokens, h.window/8)
	budget := h.window - h.window/50 - request.Model.MaxTokens - h.fixed - h.tokens(last)

	for range 2 {
		request.History = append(h.fitting(cut, budget), last)
		var reply llm.Reply
		reply, err = h.draft.Aside(ctx, request)
		summary, usage = strings.TrimSpace(reply.Content.Text()), usage.Plus(reply.Usage)
		switch failure, _ := errors.AsType[*event.Failure](err); {
		case failure != nil && failure.Code == llm.CodeOverflow:
			budget /= 2
		case err != nil:
			return "", usage, err
		case reply.Truncated || len(event.All[event.ToolCall](reply.Content)) > 0:
			err, request.Effort = errors.New("the model did not write a whole summary"), llm.EffortOff // Thinking counts against the limit.
		default:
			return summary, usage, nil
		}
	}
	return "", usage, err
}
