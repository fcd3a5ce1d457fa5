package tool

import (
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
)

// Escalation is the pair of parameters with which a call asks for more access.
// A tool's [Params] embed it.
type Escalation struct {
	Permissions   permit.Grant `json:"sandbox_permissions,omitzero" jsonschema:"Only after the sandbox has refused; ask for the least"`
	Justification string       `json:"justification,omitzero" jsonschema:"With sandbox_permissions: one sentence for the user"`
}

// Refine lists the modes that can be asked for.
func (Escalation) Refine(s *jsonschema.Schema) {
	s.Properties["sandbox_permissions"].Enum = []any{string(sandbox.WorkspaceWrite), string(sandbox.FullAccess)}
}

// Request returns a request for the access that the call asks for.
func (e Escalation) Request() permit.Request {
	return permit.Request{Grant: e.Permissions, Reason: e.Justification}
}

// DeniedUnder returns the line that tells the model of a refusal by the sandbox.
func DeniedUnder(mode sandbox.Mode) string {
	return fmt.Sprintf("[sandbox: file access denied under %s mode]", mode)
}

// SandboxNote begins each line that tells the model what the sandbox has done.
const SandboxNote = "[sandbox: "

const escalationHint = "[sandbox: escalation available; if the task needs this, " +
	"repeat the call with sandbox_permissions and a justification]"

const networkHint = `[sandbox: escalation available; if the task needs this, repeat the call with ` +
	`sandbox_permissions "network" and a justification]`

// Remedy returns the line that follows a refusal: how to ask for the grant or,
// if that could not succeed, what the user can do. Without a grant that would help, it is empty.
func Remedy(grant permit.Grant, grantable bool) string {
	switch {
	case grant == "":
		return ""
	case grantable && grant == permit.Network:
		return networkHint
	case grantable:
		return escalationHint
	case grant == permit.Network:
		return "[sandbox: the whole network cannot be granted now; " +
			"if the task needs it, tell the user, who can start with --network]"
	}
	return "[sandbox: that cannot be granted now; " +
		"if the task needs it, tell the user, who can change the mode or choose a wider --sandbox]"
}
