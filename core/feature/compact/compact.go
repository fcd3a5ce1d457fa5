// Package compact keeps a history within the model's window: first by
// shortening long tool results, and then by summarising all but its end. The
// log keeps everything, and a summary that fails changes nothing.
package compact

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// Config says when to compact, and how far.
type Config struct {
	Auto, Command bool
	// Threshold and Retain are shares of the window: where compaction starts,
	// and what it leaves as it is. RetainTokens, if set, replaces Retain.
	Threshold, Retain float64
	RetainTokens      int
	SummaryTokens     int
	Prune             Clip // the zero Clip prunes nothing
}

// DefaultConfig returns the usual settings.
func DefaultConfig() Config {
	return Config{Auto: true, Threshold: 0.8, Retain: 0.16, SummaryTokens: 8192}
}

type compactor struct {
	Config
	agent  *core.Agent
	memory memory
	// floor is the size that the last attempt left. Another is no use until the history has grown past it.
	floor int
}

// Feature compacts when the window fills or overflows, and on /compact.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) (parts core.Parts) {
		c := &compactor{Config: config, agent: a}
		parts.Fold = c.memory.fold
		if config.Auto {
			parts.Request = c.around
		}
		if config.Command {
			parts.Commands = core.Listed(core.Command{
				Name: "compact", Aliases: []string{"压缩"}, Usage: "[what to keep]", Description: "Summarise the conversation to free space", Run: c.command,
			})
		}
		return parts
	}
}

func (c *compactor) around(next core.Requester) core.Requester {
	return func(ctx context.Context) (llm.Reply, error) {
		draft, err := c.agent.NextRequest(ctx)
		if err != nil {
			return llm.Reply{}, err
		}
		used, window := draft.Size()
		c.floor = min(c.floor, used)
		full := used > int(c.Threshold*float64(window)) && used > c.floor+window/20
		if full {
			c.relieve(ctx, false)
		}
		reply, err := next(ctx)
		if full {
			c.measureFloor(ctx, reply)
		}
		if failure, ok := errors.AsType[*event.Failure](err); ok && failure.Code == llm.CodeOverflow && c.relieve(ctx, true) {
			return next(ctx)
		}
		return reply, err
	}
}

// measureFloor measures the request that has just followed an attempt, since
// only that brings back the notes that a summary replaced.
func (c *compactor) measureFloor(ctx context.Context, reply llm.Reply) {
	draft, err := c.agent.NextRequest(ctx)
	if err != nil {
		return
	}
	if len(reply.Content) > 0 { // Its calls have no results yet, and would be encoded as interrupted.
		draft.History = draft.History[:len(draft.History)-1]
	}
	c.floor, _ = draft.Size()
}

// relieve makes room during a turn, and reports whether it made any. After an
// overflow it does not trust its idea of the window.
func (c *compactor) relieve(ctx context.Context, overflowed bool) bool {
	h, err := c.survey(ctx)
	if err != nil {
		return false
	}
	if overflowed {
		h.window = min(h.window, h.used)
	}
	before, lastSeq := h.used, c.agent.State().NextSeq
	after, err := c.shrink(ctx, h)
	switch {
	case slices.ContainsFunc(c.agent.State().Surface, func(ev event.Event) bool { return ev.Seq >= lastSeq }):
		c.agent.Signal(event.NoticeOf(report(before, after)))
		return true
	case err != nil && ctx.Err() == nil:
		c.agent.Signal(event.Noticef("the conversation could not be compacted, and is unchanged: %v", err))
	}
	return false
}

// shrink prunes or summarises a history, and returns the tokens that it then takes.
func (c *compactor) shrink(ctx context.Context, h *history) (used int, err error) {
	window, full := h.window, int(c.Threshold*float64(h.window))
	cut := h.cut(min(cmp.Or(c.RetainTokens, int(c.Retain*float64(window))), full/2))
	used = h.used
	prune := func(pruned []event.Event, saved int) {
		c.agent.RecordEvents(pruned...)
		used -= saved
	}

	kept := h.fixed + h.tokens(h.draft.History[cut:]...)
	if kept >= window { // No summary helps until the newest results are shorter.
		pruned, saved := h.pruningBy(kept-full, c.Prune, h.events[cut:])
		prune(pruned, saved)
		kept -= saved
	}
	// Pruning costs the cache too, so it must free enough to last a while.
	const margin = 0.75
	if pruned, saved := h.pruning(c.Prune, h.events[:cut]); used-saved <= int(margin*float64(full)) {
		prune(pruned, saved)
		return used, nil
	}
	if cut > 0 && kept < window {
		if err := c.summarise(ctx, h, cut, ""); err != nil {
			return used, err
		}
	}
	if h, err = c.survey(ctx); err != nil {
		return used, err
	}
	if used = h.used; used > full {
		prune(h.pruning(c.Prune, h.events))
	}
	return used, nil
}

func (c *compactor) command(ctx context.Context, in core.CommandInput) (outcome core.CommandResult, err error) {
	err = c.agent.Exclusively(ctx, func(ctx context.Context) error {
		before, err := c.survey(ctx)
		if err != nil {
			return err
		}
		if len(before.events) == 0 {
			outcome = core.Phrased(phrase.New("There is nothing to compact yet."))
			return nil
		}
		if err := c.summarise(ctx, before, len(before.events), in.Args); err != nil {
			return phrase.Errorf("the conversation is unchanged: %v", err)
		}
		after, err := c.survey(ctx)
		if err == nil {
			outcome = core.Phrased(report(before.used, after.used))
		}
		return err
	})
	return outcome, err
}

func report(before, after int) *phrase.Phrase {
	return phrase.New("compacted the conversation from about %d tokens to %d, "+
		"so the next request cannot use the session's cache", before, after)
}
