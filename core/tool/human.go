package tool

import (
	"context"
	"errors"

	"github.com/deepseek/deepseek/core/permit"
)

// A Human is the person behind a front-end. Both methods wait for an answer or
// for ctx to end, and may be called concurrently.
type Human interface {
	Approve(context.Context, Approval) (Decision, error)
	Ask(context.Context, []Question) ([]Answer, error)
}

// A PartialHuman is a [Human] who may take only one kind of request.
type PartialHuman interface {
	Human
	Takes() (approvals, questions bool)
}

// Takes reports which kinds of request can be put to h, who may be nil.
func Takes(h Human) (approvals, questions bool) {
	if partial, ok := h.(PartialHuman); ok {
		return partial.Takes()
	}
	return h != nil, h != nil
}

// Errors that a [Human] can return.
var (
	// ErrNobody says that there is no way to put this kind of request.
	ErrNobody   = errors.New("no approval channel is available")
	ErrDeclined = errors.New("the user declined to answer; decide for yourself, and say what you assumed")
)

// An Approval asks the user to allow one call.
type Approval struct {
	permit.Question
	CallID, Tool string
	View         View
	Dir          string // where a command would run
}

// A Decision answers an [Approval].
type Decision struct {
	Allow bool
	// Remember extends it to the rest of the run, as far as the question's Always says.
	Remember bool
	Note     string // for the model, with a refusal
}

// A Question is one thing that the model asks of the person.
type Question struct {
	ID          string   `json:"id"`
	Question    string   `json:"question"`
	Header      string   `json:"header,omitzero" jsonschema:"A word or two"`
	Options     []Option `json:"options,omitzero"`
	MultiSelect bool     `json:"multi_select,omitzero"`
	// Plan, if set, is Markdown to show first: the question is whether to approve it.
	Plan string `json:"-"`
}

// An Option is a suggested answer.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitzero"`
}

// An Answer holds the labels chosen for a [Question], and any words of the person's own.
type Answer struct {
	ID       string   `json:"id"`
	Selected []string `json:"selected"`
	Custom   string   `json:"custom,omitzero"`
}
