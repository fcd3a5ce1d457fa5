package acp

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/deepseek/deepseek/acp/internal/bridge"
	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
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

	open.takeEnding() // Of a turn that no prompt began.
	if err = open.submit(ctx, p.Prompt); err == nil || ctx.Err() != nil {
		err = open.await(ctx)
	}
	if s.Live { // The turn may have added a skill; and Zed can miss the list that follows a load.
		open.sendCommands()
	}
	if ctx.Err() != nil {
		return protocol.PromptResponse{StopReason: protocol.StopReasonCancelled}, nil
	}
	reason, failed := stopReason(open.takeEnding())
	if err = cmp.Or(failed, err); err != nil {
		return nil, failure(err)
	}
	return protocol.PromptResponse{StopReason: reason}, nil
}

func (s *session) submit(ctx context.Context, prompt []bridge.Block) error {
	message, err := bridge.Message(s.agent, prompt)
	if err != nil {
		return err
	}
	outcome, err := s.agent.RunCommand(ctx, message)
	if outcome.Switch != "" { // The protocol cannot move a client to another session.
		s.say(agentChunk, outcome.ID, "\n\nOpen "+outcome.Switch+" from the list of sessions to go on from there. This one keeps its whole conversation.")
	}
	if !errors.Is(err, core.ErrNotCommand) {
		return err
	}
	if err := cmp.Or(ctx.Err(), s.agent.Ready()); err != nil {
		return err
	}
	return s.agent.Submit(event.NextTurn, message)
}

// await returns when the agent and its subagents are idle, and stops them if ctx ends.
func (s *session) await(ctx context.Context) error {
	idle := make(chan error, 1)
	go func() { idle <- s.agent.Wait() }()
	select {
	case err := <-idle:
		return err
	case <-ctx.Done():
		return errors.Join(s.agent.Halt(), <-idle)
	}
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
	return nil, open.agent.Halt() // A job's end can start a turn with no prompt.
}

func (s *session) interrupt() {
	if running := s.running.Load(); running != nil {
		running.cancel()
		<-running.answered
	}
}
