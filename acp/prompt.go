package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/deepseek/deepseek/acp/internal/bridge"
	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

type promptParams struct {
	sessionParams
	Prompt []bridge.Block `json:"prompt"`
}

// An exchange is a prompt that has yet to be answered.
type exchange struct {
	cancel   context.CancelFunc
	answered chan struct{}
}

func (s *server) prompt(ctx context.Context, req *rpc.Request, p promptParams) (any, error) {
	open, err := s.sessions.Get(p.ID)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	this := &exchange{cancel, make(chan struct{})}
	if !open.running.CompareAndSwap(nil, this) {
		return nil, rpc.Errorf(rpc.InvalidRequest, "the session is still working on a prompt; wait for its answer, or send session/cancel")
	}
	defer open.running.Store(nil)
	req.AfterReply = func() { close(this.answered) }
	req.Release()

	ending, err := open.carryOut(ctx, p.Prompt)
	if ctx.Err() != nil {
		_ = open.Halt() // The next prompt reports a log that has failed.
	}
	open.Flush()
	if s.Live { // The turn may have added a skill; and Zed can miss the list that follows a load.
		open.sendCommands()
	}
	if ctx.Err() != nil {
		return protocol.PromptResponse{StopReason: protocol.StopReasonCancelled}, nil
	}
	reason, failed := stopReason(ending)
	if err = cmp.Or(failed, err); err != nil {
		return nil, failure(err)
	}
	return protocol.PromptResponse{StopReason: reason}, nil
}

// carryOut sends a prompt, waits until the session and its subagents are idle, and returns why any last turn ended.
func (s *session) carryOut(ctx context.Context, prompt []bridge.Block) (ending event.Reason, err error) {
	in, err := bridge.Input(s.engine, prompt)
	if err != nil {
		return ending, err
	}
	receipt, err := s.Send(ctx, in)
	if err != nil {
		return ending, err
	}
	if command := receipt.Command; command != nil && command.Switch != "" { // The protocol cannot move a client there.
		const advice = "\n\nOpen %s from the list of sessions to go on from there. This one keeps its whole conversation."
		s.say(agentChunk, command.ID, fmt.Sprintf(advice, command.Switch))
	}
	turn, err := receipt.Wait(ctx)
	if turn != nil {
		ending = turn.Reason
	}
	return ending, err
}

func stopReason(ending event.Reason) (protocol.StopReason, error) {
	switch {
	case ending.Kind == event.MaxTokens:
		return protocol.StopReasonMaxTokens, nil
	case ending.Kind == event.Blocked, ending.Error != nil && ending.Error.Code == llm.CodeFiltered:
		return protocol.StopReasonRefusal, nil
	case ending.Error != nil:
		return "", ending.Error
	}
	return protocol.StopReasonEndTurn, nil // A hook that stops a turn has said why.
}

// failure gives a failure's code to the client, which can sign in if that would help.
func failure(err error) error {
	failed, ok := errors.AsType[*event.Failure](err)
	if !ok {
		return err
	}
	reply := &rpc.Error{Code: rpc.InternalError, Message: failed.Message, Data: map[string]string{"code": failed.Code}}
	if failed.Code == llm.CodeMissingKey || failed.Code == llm.CodeInvalidKey || failed.Status == http.StatusUnauthorized {
		reply.Code = rpc.AuthRequired
	}
	return reply
}

// cancel returns once the prompt is answered, so that the session's next can follow at once.
func (s *server) cancel(_ context.Context, _ *rpc.Request, p sessionParams) (any, error) {
	open, err := s.sessions.Get(p.ID)
	if err != nil {
		return nil, err
	}
	open.interrupt()
	return nil, open.Halt() // A job's end can start a turn with no prompt.
}

func (s *session) interrupt() {
	if running := s.running.Load(); running != nil {
		running.cancel()
		<-running.answered
	}
}
