package core

import (
	"context"

	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/view"
)

// AskTrust asks the user whether to trust something, for a session whose [Attendance] has Trust.
// The answer is [permit.Project] for yes, [permit.Never] for no, and any other if there was none.
func (a *Agent) AskTrust(ctx context.Context, asked view.Trust) permit.Choice {
	return a.put(ctx, view.Request{Trust: &asked}).Decision.Choice
}

// startNarrow gives a new session the mode that a feature proposes, unless the user has named one.
func (a *Agent) startNarrow() {
	named := a.options.Permissions.Mode != "" || a.state.Mode != "" || a.engine.Ceiling != ""
	for _, parts := range a.parts {
		if named || parts.Mode == "" || a.permissions.modeName() == ModeRead {
			continue
		}
		a.mu.Lock()
		a.permissions.Mode = sandbox.ReadOnly
		a.permissions.AskEdits = parts.Mode == ModeAskEdits
		a.mu.Unlock()
	}
}
