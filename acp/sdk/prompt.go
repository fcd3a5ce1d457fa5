package sdk

import (
	"context"
	"fmt"
	"time"
	_ "time/tzdata" // A client's zone is valid whether or not this machine lists it.

	"github.com/deepseek/deepseek/acp/internal/bridge"
	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
)

type promptParams struct {
	sessionParams
	Blocks   []bridge.Block `json:"contentBlocks"`
	TimeZone *string        `json:"timeZone"`
}

func (p promptParams) Validate() error {
	if zone := p.TimeZone; zone != nil {
		if _, err := time.LoadLocation(*zone); err != nil || *zone == "" || *zone == "Local" {
			return fmt.Errorf("%q is not a timeZone; use UTC or a name such as Asia/Shanghai", *zone)
		}
	}
	return nil
}

func (s *server) read(p promptParams) (*session, *event.Message, error) {
	open, err := s.obtain(p.ID)
	if err != nil {
		return nil, nil, err
	}
	message, err := bridge.Message(open.Agent, p.Blocks)
	if err == nil && p.TimeZone != nil {
		message.Source.TimeZone = *p.TimeZone
	}
	return open, message, err
}

func (s *server) prompt(_ context.Context, _ *rpc.Request, p promptParams) (any, error) {
	open, message, err := s.read(p)
	if err != nil {
		return nil, err
	}
	message.Typed = "" // Nothing in it is a command.
	return map[string]string{"messageId": message.ID}, open.Submit(event.NextTurn, message)
}

// query is prompt, but for the four commands that the clients know.
func (s *server) query(ctx context.Context, req *rpc.Request, p promptParams) (any, error) {
	open, message, err := s.read(p)
	if err != nil {
		return nil, err
	}
	name, in := core.Invocation(message)
	switch command, _ := open.Command(name); {
	case command.Name == "permissions", command.Name == "plan", command.Name == "goal", command.Name == "compact" && in.Args == "":
		return s.command(ctx, req, open, message)
	}
	return map[string]string{"kind": "prompt", "messageId": message.ID}, open.Submit(event.NextTurn, message)
}

// command reports the model's answer if the command sets it to work. Any other
// is complete at once, even during a turn.
func (s *server) command(ctx context.Context, req *rpc.Request, open *session, message *event.Message) (any, error) {
	open.commands.Add(1)
	defer open.commands.Done()
	before := open.latest()
	open.onWork(req.Release) // From then on, session/cancel can stop it.
	outcome, err := open.RunCommand(ctx, message)
	result, finish := commandResult{Kind: "success", Text: outcome.Text}, event.Completed
	if err != nil {
		result, finish = commandResult{Kind: "error", Text: err.Error()}, event.Failed
	}
	req.AfterReply = func() {
		req.Release()
		said := result.Text
		if err == nil && outcome.StartsWork {
			_ = open.Wait() // The turn's end reports a log that has failed.
			if after := open.latest(); after.number != before.number {
				said, finish = after.said, after.finish
			}
		}
		s.notify("session.query.completed", map[string]string{"sessionId": open.ID(), "commandId": outcome.ID, "finalResponse": said, "finishReason": finish})
	}
	return map[string]any{"kind": "command", "execution": map[string]any{"commandId": outcome.ID, "result": result}}, nil
}

type commandResult struct {
	Kind string `json:"kind"`
	Text string `json:"text,omitzero"`
}
