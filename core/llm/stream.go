package llm

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

const (
	// maxReplySize bounds a reply, and an event, since some servers send a whole reply as one.
	maxReplySize = 32 << 20
	// How long a stream may stay open after its finish reason, for the usage,
	// and after its end marker, so that the connection can be used again.
	finishGrace, doneGrace = 5 * time.Second, 50 * time.Millisecond
)

// stream posts body, and passes the data of each event in the answer to read.
func (e *Endpoint) stream(ctx context.Context, path string, header map[string]string, body [][]byte, reply *Builder, read func([]byte) error) error {
	if err := e.throttle.enter(ctx); err != nil {
		return err
	}
	crowded := false
	defer func() { e.throttle.leave(crowded) }()
	attempt, cancel := context.WithCancel(ctx)
	defer cancel()
	allowed := e.FirstToken
	watchdog := time.AfterFunc(allowed, cancel)
	defer watchdog.Stop()

	// Only what adds to the reply buys time: pings and empty deltas are keep-alives too.
	var reached progress
	watched := func(data []byte) error {
		err := read(data)
		switch {
		case reply.progress == reached:
			return err
		case reply.size > maxReplySize:
			return bufio.ErrTooLong
		case reply.looping:
			return &event.Failure{Code: CodeEmpty, Message: "the model's reasoning began to repeat itself without end; try again, or reword the task"}
		case reply.done:
			allowed = doneGrace
		case reply.finish != "":
			allowed = min(finishGrace, e.Idle)
		default:
			allowed = e.Idle
		}
		reached = reply.progress
		watchdog.Reset(allowed)
		return err
	}
	err := e.post(attempt, path, "text/event-stream", header, body, func(answer io.Reader) error {
		return e.readAnswer(bufio.NewReader(answer), reply, watched)
	})

	failure, refused := errors.AsType[*event.Failure](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case refused:
		crowded = failure.Code == CodeRateLimit
		return failure
	case errors.Is(err, bufio.ErrTooLong):
		return &event.Failure{Code: CodeInvalidRequest, Message: fmt.Sprintf("%s sent a reply larger than the limit of %s; check the server, or set maxTokens", e.Origin(), text.Size(maxReplySize))}
	case reply.done || reply.finish != "":
		return nil
	case attempt.Err() != nil:
		return &event.Failure{Code: CodeTimeout, Message: fmt.Sprintf("%s sent nothing for %s; it may be overloaded, so try again later", e.Origin(), allowed)}
	}
	return e.transportFailure(err)
}

// readAnswer also takes a plain JSON answer, as one event. If that holds no
// reply it is an error, whatever its shape.
func (e *Endpoint) readAnswer(body *bufio.Reader, reply *Builder, read func([]byte) error) error {
	first, err := body.Peek(1)
	for err == nil && len(bytes.TrimSpace(first)) == 0 {
		_, _ = body.Discard(1)
		first, err = body.Peek(1)
	}
	switch {
	case errors.Is(err, io.EOF): // A dropped connection is an unexpected EOF.
		return &event.Failure{
			Code:    CodeServer,
			Message: e.Origin() + " answered with nothing; check the base URL, or try again later",
		}
	case err != nil:
		return err
	case first[0] == '<':
		return &event.Failure{Code: CodeInvalidRequest, Message: e.Origin() + " answered with a web page, not a model's reply; check the base URL, which may need /v1"}
	case first[0] == '{' || first[0] == '[':
		whole, err := io.ReadAll(io.LimitReader(body, maxReplySize+1))
		if len(whole) > maxReplySize {
			err = bufio.ErrTooLong
		}
		if err != nil {
			return err
		}
		if err = read(whole); reply.progress == (progress{}) && jsontext.Value(whole).IsValid(event.Lenient()) {
			return StreamFailure(whole)
		}
		reply.done = err == nil
		return err
	}
	return readEvents(text.Lines(body), read)
}
