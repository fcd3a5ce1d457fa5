package sdk

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
	_ "time/tzdata" // A client's zone is valid whether or not this machine lists it.

	"github.com/deepseek/deepseek/acp/internal/bridge"
	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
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

// read returns the session and the input of a request. The input is not a command.
func (s *server) read(p promptParams) (*session, core.Input, error) {
	open, err := s.obtain(p.ID)
	if err != nil {
		return nil, core.Input{}, err
	}
	in, err := bridge.Input(s.engine, p.Blocks)
	in.Unchecked = true // Clients learn of a missing key from the turn's end.
	if p.TimeZone != nil {
		in.TimeZone = *p.TimeZone
	}
	return open, in, err
}

func (s *server) prompt(ctx context.Context, _ *rpc.Request, p promptParams) (any, error) {
	open, in, err := s.read(p)
	if err != nil {
		return nil, err
	}
	in.Typed = "" // Nothing in it is expanded either.
	receipt, err := open.Send(ctx, in)
	return map[string]string{"messageId": receipt.MessageID}, err
}

// query is prompt, but for the four commands that the clients know.
func (s *server) query(ctx context.Context, req *rpc.Request, p promptParams) (any, error) {
	open, in, err := s.read(p)
	if err != nil {
		return nil, err
	}
	command, _ := open.Session.Command(in)
	_, given := in.Invocation()
	known := slices.Contains([]string{"permissions", "plan", "goal"}, command.Name)
	known = known || command.Name == "compact" && given.Args == ""
	if known && command.Run != nil { // Where the profile lacks one, a skill may have its name.
		in.Unchecked = false
		return open.command(ctx, req, in)
	}
	receipt, err := open.Send(ctx, in)
	return map[string]string{"kind": "prompt", "messageId": receipt.MessageID}, err
}

// command reports the model's answer if the command sets it to work. Any other
// is complete at once, even during a turn.
func (s *session) command(ctx context.Context, req *rpc.Request, in core.Input) (any, error) {
	stopWatching, err := s.onWork(req.Release) // From then on, session/cancel can stop it.
	if err != nil {
		return nil, err
	}
	defer stopWatching()
	receipt, err := s.Send(ctx, in)
	if receipt.Command == nil {
		return nil, err
	}
	result, finish := commandResult{Kind: "success", Text: receipt.Command.Text}, event.Completed
	if err != nil {
		result, finish = commandResult{Kind: "error", Text: err.Error()}, event.Failed
	}
	req.AfterReply = func() {
		req.Release()
		said := result.Text
		if err == nil && receipt.Command.StartsWork {
			// The turn's end reports a log that has failed.
			if turn, _ := receipt.Wait(context.WithoutCancel(ctx)); turn != nil {
				said, finish = lastWords(turn), turn.Reason.Kind
			}
			s.Flush()
		}
		s.notify("session.query.completed", map[string]string{
			"sessionId": s.Session.ID(), "commandId": receipt.Command.ID, "finalResponse": said, "finishReason": finish,
		})
	}
	execution := map[string]any{"commandId": receipt.Command.ID, "result": result}
	return map[string]any{"kind": "command", "execution": execution}, nil
}

// onWork calls f when the session next begins or ends work, unless stop is called first.
// It does not go by the feed, which stands still while the client is not reading.
func (s *session) onWork(f func()) (stop func(), err error) {
	updates, err := s.Session.Subscribe(core.Subscriber{})
	if err != nil {
		return nil, err
	}
	updates.Take() // Where the session stands now is no change.
	var watching sync.WaitGroup
	watching.Go(func() {
		defer crash.Guard()
		for u := range updates.All() {
			if _, changed := u.Data.(event.Status); changed && u.From == nil {
				f()
				return
			}
		}
	})
	return func() {
		updates.Close()
		watching.Wait()
	}, nil
}

// lastWords returns a turn's last reply, or why it failed.
func lastWords(turn *view.Turn) string {
	if failure := turn.Reason.Error; failure != nil {
		return failure.Message
	}
	return turn.Reply.Text()
}

type commandResult struct {
	Kind string `json:"kind"`
	Text string `json:"text,omitzero"`
}
