package dialog

import (
	"context"
	"slices"

	"github.com/deepseek/deepseek/core/tool"
)

// A Request is a change for [Queue.Apply] to make.
type Request struct {
	dialog    *dialog
	withdrawn bool
}

// A Human is the [tool.Human] at this terminal. The function carries requests
// to a [Queue], in order, and must not block.
type Human func(Request)

func (post Human) choose(ctx context.Context, d *dialog) ([]choice, error) {
	d.outcome = make(chan []choice, 1)
	post(Request{dialog: d})
	select {
	case choices := <-d.outcome:
		return choices, nil
	case <-ctx.Done():
		post(Request{dialog: d, withdrawn: true})
		return nil, ctx.Err()
	}
}

// Approve asks whether a call may have more access.
func (post Human) Approve(ctx context.Context, request tool.Approval) (tool.Decision, error) {
	choices, err := post.choose(ctx, approval(request))
	if choices == nil {
		return tool.Decision{}, err
	}
	c := choices[0]
	return tool.Decision{Allow: len(c.picked) > 0, Remember: slices.Contains(c.picked, 1), Note: c.words}, nil
}

// Ask puts the model's questions, a page each.
func (post Human) Ask(ctx context.Context, asked []tool.Question) (answers []tool.Answer, err error) {
	choices, err := post.choose(ctx, questions(asked))
	if err == nil && choices == nil {
		err = tool.ErrDeclined
	}
	for i, c := range choices {
		answer := tool.Answer{ID: asked[i].ID, Custom: c.words}
		for _, option := range c.picked {
			answer.Selected = append(answer.Selected, asked[i].Options[option].Label)
		}
		answers = append(answers, answer)
	}
	return answers, err
}
