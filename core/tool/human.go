package tool

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/sandbox"
)

// A Human is the person behind a front-end. Both methods wait for an answer or
// for ctx to end, and may be called concurrently.
type Human interface {
	Approve(context.Context, Approval) (Decision, error)
	Ask(context.Context, []Question) ([]Answer, error)
}

// Errors that a [Human] can return.
var (
	// ErrNobody says that there is no way to put this kind of request.
	ErrNobody   = errors.New("no approval channel is available")
	ErrDeclined = errors.New("the user declined to answer; decide for yourself, and say what you assumed")
)

// An Approval asks that one call have more access than its session.
type Approval struct {
	CallID, Tool string
	View         View
	Dir          string // where a command would run
	Grant        Grant
	Reason       string
}

// Why says what is asked for, and why.
func (a Approval) Why() string { return string(a.Grant) + ": " + a.Reason }

// A Grant is the access that is asked for: a [sandbox.Mode], or one of these.
type Grant string

const (
	// Network adds the network to the session's mode.
	Network Grant = "network"
	// Consent adds nothing: it is leave to make a call that the sandbox does not govern.
	Consent Grant = "consent"
)

// Widen returns policy with the grant added, and whether that is any wider.
func (g Grant) Widen(policy sandbox.Policy) (wider sandbox.Policy, changed bool) {
	switch {
	case g == Network:
		changed = !policy.Online()
		policy.Network = true
	case g != Consent && !policy.Mode.Covers(sandbox.Mode(g)):
		changed = true
		policy.Mode = sandbox.Mode(g)
	}
	return policy, changed
}

// A Decision answers an [Approval].
type Decision struct {
	Allow bool
	// Remember extends it to the rest of the run: to every command for
	// Network, and otherwise to exactly this call.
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

// Escalation is the pair of parameters with which a call asks for more access.
// A tool's [Params] embed it.
type Escalation struct {
	Permissions   Grant  `json:"sandbox_permissions,omitzero" jsonschema:"Only after the sandbox has refused; ask for the least"`
	Justification string `json:"justification,omitzero" jsonschema:"With sandbox_permissions: one sentence for the user"`
}

// Refine lists the modes that can be asked for.
func (Escalation) Refine(s *jsonschema.Schema) {
	s.Properties["sandbox_permissions"].Enum = []any{string(sandbox.WorkspaceWrite), string(sandbox.FullAccess)}
}

// Escalate returns the scope to carry out the call in: its own, or the wider
// one that it asks for and is granted. The person sees view and dir.
func (c *Call) Escalate(ctx context.Context, e Escalation, view View, dir string) (*sandbox.Scope, error) {
	if (e.Permissions == "") != (strings.TrimSpace(e.Justification) == "") {
		return nil, Invalid("give both sandbox_permissions and a justification, or neither")
	}
	if _, wider := e.Permissions.Widen(c.Scope.Policy); !wider {
		return c.Scope, nil
	}
	return c.Permit(ctx, Approval{CallID: c.ID, Tool: c.Name, View: view, Dir: dir, Grant: e.Permissions, Reason: e.Justification})
}

// DeniedUnder returns the line that tells the model of a refusal by the sandbox.
func DeniedUnder(mode sandbox.Mode) string {
	return fmt.Sprintf("[sandbox: file access denied under %s mode]", mode)
}

// EscalationHint follows a refusal where the call can ask for more.
const EscalationHint = "[sandbox: escalation available; if the task needs this, repeat the call with sandbox_permissions and a justification]"
