// Package rpc is JSON-RPC 2.0, one message a line, as both bridges speak it.
//
// It stands in for the libraries' connections, which end at a bad or a long
// line, and would let a session's cancellation overtake its prompt.
package rpc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// An Error is a failed request's reply.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitzero"`
}

func (e *Error) Error() string { return e.Message }

// The codes of JSON-RPC, then those that ACP adds.
const (
	ParseError     = -32700
	InvalidRequest = -32600
	NoSuchMethod   = -32601
	InvalidParams  = -32602
	InternalError  = -32603

	AuthRequired = -32000
	NotFound     = -32002
	Cancelled    = -32800
)

// Errorf returns an [*Error].
func Errorf(code int, format string, args ...any) error {
	const longest = 2000 // It may quote a parameter of any size.
	return &Error{Code: code, Message: text.Head(fmt.Sprintf(format, args...), longest)}
}

// Invalid returns the error for parameters that cannot be accepted.
func Invalid(format string, args ...any) error { return Errorf(InvalidParams, format, args...) }

// asError puts the message on one line, as ACP asks.
func asError(err error) Error {
	reply := Error{Code: InternalError, Message: err.Error()}
	if known, ok := errors.AsType[*Error](err); ok {
		reply = *known
	} else if errors.Is(err, context.Canceled) {
		reply = Error{Code: Cancelled, Message: "the request was cancelled"}
	}
	reply.Message = strings.ReplaceAll(reply.Message, "\n", " ")
	return reply
}

// Methods are what a server does, by name.
type Methods map[string]Handler

// A Handler serves a request or a notification. A nil result is sent as {}.
//
// Messages that name one sessionId are served in the order of their arrival,
// and after any earlier message that names none; all others, concurrently.
type Handler func(context.Context, *Request) (result any, err error)

// A Request is a message from the client.
type Request struct {
	Params jsontext.Value // an object
	// Release lets later messages be served before this one has been.
	Release func()
	// AfterReply, if the handler sets it, is called once the reply is on its way.
	AfterReply func()
}

// Handle returns a handler that decodes its parameters, and has them validate
// themselves if they can.
func Handle[P any](serve func(context.Context, *Request, P) (any, error)) Handler {
	return func(ctx context.Context, req *Request) (any, error) {
		var params P
		err := json.Unmarshal(req.Params, &params, event.Lenient())
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.Err != nil {
			err = fmt.Errorf("params%s: %w", wrong.JSONPointer, wrong.Err)
		} else if ok {
			err = fmt.Errorf("params%s has the wrong type", wrong.JSONPointer)
		}
		if checked, ok := any(&params).(interface{ Validate() error }); ok && err == nil {
			err = checked.Validate()
		}
		if err != nil {
			return nil, Invalid("%v", err)
		}
		req.Params = nil // It may be large, and a prompt is served for a long time.
		return serve(ctx, req, params)
	}
}

// A message is any frame. Its payloads are of type T.
type message[T any] struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  T              `json:"params,omitzero"`
	Result  T              `json:"result,omitzero"`
	Error   T              `json:"error,omitzero"`
}

type (
	incoming = message[jsontext.Value]
	outgoing = message[any]
)
