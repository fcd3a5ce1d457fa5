package scripted

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// A step is what a request's body does not tell.
type step struct {
	subagent bool
	attempts int
}

type stepKey struct{}

// WithStep returns the context for every attempt at one step of an agent's.
func WithStep(ctx context.Context, subagent bool) context.Context {
	return context.WithValue(ctx, stepKey{}, &step{subagent: subagent})
}

// RoundTrip answers a request for a chat completion.
func (s Script) RoundTrip(req *http.Request) (*http.Response, error) {
	defer req.Body.Close()
	var body struct {
		Messages []message `json:"messages"`
	}
	if err := json.UnmarshalRead(req.Body, &body, event.Lenient()); err != nil {
		return nil, err
	}
	current, ok := req.Context().Value(stepKey{}).(*step)
	if !ok {
		current = &step{}
	}
	current.attempts++

	reply, position := s.next(body.Messages)
	if req.Header.Get("X-Deepseek-Harness-Compact") != "" {
		position, _ = locate(body.Messages)
		reply = Reply{Text: fmt.Sprintf(summaryFormat, position)}
	} else if current.subagent {
		reply = Reply{Text: subagentText}
	}
	if f := reply.Failure; f.Status != 0 && (f.Times == 0 || current.attempts <= f.Times) {
		detail := llm.AppendJSON(nil, object{"error": f.Message})
		return &http.Response{StatusCode: f.Status, Body: io.NopCloser(bytes.NewReader(detail))}, nil
	}
	answer, w := io.Pipe()
	go func() {
		defer crash.Guard()
		w.CloseWithError(reply.stream(req.Context(), w, position))
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: answer}, nil
}

// stream writes the reply as server-sent events. The position comes last, so a
// reply that is interrupted is played again.
func (r Reply) stream(ctx context.Context, w io.Writer, position int) error {
	const frame = "data: {\"choices\":[%s]}\n\n"
	for _, delta := range r.deltas(position) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(r.Pace):
		}
		if _, err := fmt.Fprintf(w, frame, llm.AppendJSON(nil, object{"delta": delta})); err != nil {
			return err
		}
	}
	last := object{"delta": object{"reasoning_details": []object{{Name: position}}}, "finish_reason": "stop"}
	_, err := fmt.Fprintf(w, frame+"data: [DONE]\n\n", llm.AppendJSON(nil, last))
	return err
}

func (r Reply) deltas(position int) (deltas []object) {
	for word := range strings.SplitAfterSeq(r.Reasoning, " ") {
		deltas = append(deltas, object{"reasoning_content": word})
	}
	for word := range strings.SplitAfterSeq(r.Text, " ") {
		deltas = append(deltas, object{"content": word})
	}
	for i, call := range r.Calls {
		deltas = append(deltas, object{"tool_calls": []object{{
			"index": i, "id": fmt.Sprintf("call_%d_%d", position, i), "function": object{"name": call.Name, "arguments": call.Arguments},
		}}})
	}
	return deltas
}
