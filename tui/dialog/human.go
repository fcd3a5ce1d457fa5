package tui

import (
	"context"

	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/dialog"
)

type (
	// A request is a dialog that the agent is waiting on.
	request struct {
		*dialog.Dialog
		choices chan []dialog.Choice
	}
	// A withdrawal takes a request back unanswered.
	withdrawal struct{ *request }
)

// human is the [tool.Human] at this terminal.
type human struct{ feed *feed }

func (h human) choose(ctx context.Context, d *dialog.Dialog) ([]dialog.Choice, error) {
	r := &request{d, make(chan []dialog.Choice, 1)}
	h.feed.add(r)
	select {
	case choices := <-r.choices:
		return choices, nil
	case <-ctx.Done():
		h.feed.add(withdrawal{r})
		return nil, ctx.Err()
	}
}

func (h human) Approve(ctx context.Context, approval tool.Approval) (tool.Decision, error) {
	approval.Dir = tilde(approval.Dir)
	choices, err := h.choose(ctx, dialog.Approval(approval))
	return dialog.Decision(choices), err
}

func (h human) Ask(ctx context.Context, questions []tool.Question) ([]tool.Answer, error) {
	choices, err := h.choose(ctx, dialog.Questions(questions))
	if err == nil && choices == nil {
		err = tool.ErrDeclined
	}
	return dialog.Answers(questions, choices), err
}
