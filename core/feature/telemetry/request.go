package telemetry

import (
	"context"
	"errors"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

const (
	costKey    = "deepseek.cost.usd" // The conventions have no attribute for it.
	otherError = "_OTHER"            // their class for an error that has none
)

// around makes the span of a step's request, its retries included.
func (t *tracer) around(next core.Requester) core.Requester {
	return func(ctx context.Context) (llm.Reply, error) {
		model, _ := t.agent.Model()
		t.mu.Lock()
		s := t.begin("chat", model.Model, kindClient)
		t.firstChunk = time.Time{}
		t.retries = 0
		t.model = model
		t.mu.Unlock()

		reply, err := next(ctx)

		t.mu.Lock()
		defer t.mu.Unlock()
		if t.retries > 0 {
			s.add(count("deepseek.retries", t.retries))
		}
		if err == nil {
			s.add(listOf("gen_ai.response.finish_reasons", finishReason(reply)))
			s.add(amount("gen_ai.response.time_to_first_chunk", t.firstChunk.Sub(time.Unix(0, s.Start)).Seconds()))
		} else if failure, failed := errors.AsType[*event.Failure](err); failed {
			t.fail(s, failure.Code, failure.Message)
		} else if ctx.Err() == nil {
			t.fail(s, otherError, err.Error())
		}
		if t.content != nil && err == nil {
			s.add(t.content.output(reply.Content, finishReason(reply)))
		}
		t.endRequest(s, model, reply.Usage)
		return reply, err
	}
}

// endCompaction ends the span of the request for a summary, unless it has ended. It needs t.mu.
func (t *tracer) endCompaction(model core.Choice, usage event.Usage, problem string) {
	s := t.compaction
	if s == nil {
		return
	}
	t.compaction = nil
	s.Name += model.Model // It was not known at the start.
	s.add(truth("deepseek.compaction"))
	if problem != "" {
		t.fail(s, otherError, problem)
	}
	t.endRequest(s, model, usage)
}

func (t *tracer) endRequest(s *span, model core.Choice, usage event.Usage) {
	s.add(truth("gen_ai.request.stream"))
	s.addModel(model)
	usd, priced := t.prices.Cost(model.Model, usage, time.Now())
	s.addUsage(usage, usd, priced)
	t.export(s)
}

func finishReason(reply llm.Reply) string {
	switch {
	case reply.Truncated:
		return "length"
	case len(event.All[event.ToolCall](reply.Content)) > 0:
		return "tool_call"
	}
	return "stop"
}

func (s *span) addModel(model core.Choice) {
	if model.Model == "" { // A session's first turn has ended before any request.
		return
	}
	if model.Provider == "deepseek-official" {
		model.Provider = "deepseek" // as the conventions name it
	}
	s.add(words("gen_ai.provider.name", model.Provider), words("gen_ai.request.model", model.Model))
}

// addUsage adds nothing if the server reported none. The input includes what was cached.
func (s *span) addUsage(usage event.Usage, usd float64, priced bool) {
	if usage == (event.Usage{}) {
		return
	}
	s.add(
		count("gen_ai.usage.input_tokens", usage.Prompt()),
		count("gen_ai.usage.cache_read.input_tokens", usage.CacheRead),
		count("gen_ai.usage.cache_write.input_tokens", usage.CacheWrite),
		count("gen_ai.usage.output_tokens", usage.Output),
		count("gen_ai.usage.reasoning.output_tokens", usage.Reasoning))
	if priced {
		s.add(amount(costKey, usd))
	}
}
