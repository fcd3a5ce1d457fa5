package tool

import (
	"errors"

	"github.com/deepseek/deepseek/core/permit"
)

// Why a request to a person has no answer.
var (
	// ErrNobody says that there is no way to put this kind of request.
	ErrNobody   = errors.New("no approval channel is available")
	ErrDeclined = errors.New("the user declined to answer; decide for yourself, and say what you assumed")
)

// An Approval asks the user to allow one call.
type Approval struct {
	permit.Question
	CallID, Tool string
	Arguments    string
	View         View
	Dir          string // where a command would run
}

// Holds reports whether it is about a connection of a command that is already running.
func (a Approval) Holds() bool { return a.Grant == permit.Reach && a.View.Kind == KindExecute }

// A Decision answers an [Approval].
type Decision struct {
	Choice permit.Choice // one of those that were offered; any other refuses
	Note   string        // for the model, with a refusal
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

// The answers to a [Question] that has a plan.
const (
	ApprovePlan  = "Approve"
	KeepPlanning = "Keep planning"
)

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
	// Plan is the question's plan as the person has edited it, if they have.
	Plan string `json:"-"`
}
