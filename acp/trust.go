package acp

import (
	"context"
	"strings"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// trust shows the question as a call of its own, since an editor asks for permission only about a call.
func (h human) trust(ctx context.Context, asked view.Trust) (tool.Decision, error) {
	content := h.output(tool.Text(strings.Join(asked.Lines, "\n")).Content)
	h.send(protocol.SessionUpdate{ToolCall: &protocol.SessionUpdateToolCall{
		ToolCallId: h.callID, Title: asked.Title, Kind: protocol.ToolKindOther, Status: protocol.ToolCallStatusPending,
	}})
	yes, no := protocol.PermissionOptionId(permit.Project), protocol.PermissionOptionId(permit.Never)
	chosen, err := h.permission(ctx, protocol.ToolCallUpdate{
		Title: protocol.PatchSet(asked.Title), Content: protocol.PatchSet(content),
	}, []protocol.PermissionOption{
		{OptionId: yes, Kind: protocol.PermissionOptionKindAllowAlways, Name: view.TrustYes},
		{OptionId: no, Kind: protocol.PermissionOptionKindRejectAlways, Name: view.TrustNo},
	})
	status := protocol.ToolCallStatusFailed
	if chosen == yes {
		status = protocol.ToolCallStatusCompleted
	}
	h.send(protocol.UpdateToolCall(h.callID, protocol.WithUpdateStatus(status)))
	return tool.Decision{Choice: permit.Choice(chosen)}, err
}
