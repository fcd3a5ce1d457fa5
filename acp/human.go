package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// A human is whoever is behind the client, being asked about one call.
type human struct {
	*session
	callID protocol.ToolCallId
}

// Ask puts a request to the client.
func (s *session) Ask(ctx context.Context, u view.Update, request view.Request) (reply view.Reply) {
	h := human{s, protocol.ToolCallId(request.ID)}
	if request.Trust != nil {
		reply.Decision, reply.Err = h.trust(ctx, *request.Trust)
		return reply
	}
	if request.Approval != nil && (request.Approval.Holds() || u.Call == nil) {
		reply.Decision, reply.Err = h.approveConnection(ctx, *request.Approval)
		return reply
	}
	if u.Call != nil {
		h.callID = callID(u.Call)
	}
	if request.Approval != nil {
		reply.Decision, reply.Err = h.approve(ctx, *request.Approval)
	} else {
		reply.Answers, reply.Err = h.answer(ctx, request.Questions)
	}
	return reply
}

// The ids of the options for a plan are those of an approval's choices.
const (
	allowOnce  = protocol.PermissionOptionId(permit.Once)
	rejectOnce = protocol.PermissionOptionId(permit.No)
)

func options(question permit.Question) (offered []protocol.PermissionOption) {
	for _, choice := range question.Choices {
		kind := protocol.PermissionOptionKindAllowAlways
		switch choice {
		case permit.Once:
			kind = protocol.PermissionOptionKindAllowOnce
		case permit.No:
			kind = protocol.PermissionOptionKindRejectOnce
		case permit.Never:
			kind = protocol.PermissionOptionKindRejectAlways
		}
		offered = append(offered, protocol.PermissionOption{
			OptionId: protocol.PermissionOptionId(choice), Kind: kind, Name: question.Label(choice),
		})
	}
	return offered
}

func (h human) approve(ctx context.Context, approval tool.Approval) (tool.Decision, error) {
	about := "Needs " + approval.Why()
	if approval.Dir != "" {
		about += "\nIn " + approval.Dir
	}
	shown, title := approval.View, approval.View.Title()
	if approval.Grant != permit.Consent { // Some editors show nothing but the title.
		title = fmt.Sprintf("[%s] %s", approval.Wanted(), title)
	}
	chosen, err := h.permission(ctx, protocol.ToolCallUpdate{
		Title: protocol.PatchSet(text.Printable(title)), Kind: protocol.PatchSet(kindOf(shown)),
		Content: protocol.PatchSet(append(h.diffs(shown.Diffs), h.output(tool.Text(text.Printable(about)).Content)...)),
	}, options(approval.Question))
	return tool.Decision{Choice: permit.Choice(chosen)}, err
}

// approveConnection shows a held connection as a call of its own. The command's call
// has output that the question must not replace, and may be over before the answer.
// A subagent's fetch is shown likewise, as its request names no call of the session's.
func (h human) approveConnection(ctx context.Context, approval tool.Approval) (tool.Decision, error) {
	h.send(protocol.SessionUpdate{ToolCall: &protocol.SessionUpdateToolCall{
		ToolCallId: h.callID, Title: "Connect to " + approval.Host.String(),
		Kind: kindOf(approval.View), Status: protocol.ToolCallStatusPending,
	}})
	decision, err := h.approve(ctx, approval)
	status := protocol.ToolCallStatusFailed
	if approval.Allows(decision.Choice) {
		status = protocol.ToolCallStatusCompleted
	}
	h.send(protocol.UpdateToolCall(h.callID, protocol.WithUpdateStatus(status)))
	return decision, err
}

// permission asks about the call, and returns the option that was chosen.
func (h human) permission(
	ctx context.Context, call protocol.ToolCallUpdate, options []protocol.PermissionOption,
) (protocol.PermissionOptionId, error) {
	call.ToolCallId = h.callID
	call.Status = protocol.PatchSet(protocol.ToolCallStatusPending)
	var reply protocol.RequestPermissionResponse
	request := protocol.RequestPermissionRequest{SessionId: h.id(), ToolCall: call, Options: options}
	if err := h.call(ctx, protocol.ClientMethodSessionRequestPermission, request, &reply); err != nil {
		return "", err
	}
	if reply.Outcome.Selected == nil {
		return "", errors.New("the request was dismissed")
	}
	h.send(protocol.UpdateToolCall(call.ToolCallId, protocol.WithUpdateStatus(protocol.ToolCallStatusInProgress)))
	return reply.Outcome.Selected.OptionId, nil
}

// answer puts a plan as a request for permission, which every client can answer,
// and other questions as a form.
func (h human) answer(ctx context.Context, questions []tool.Question) ([]tool.Answer, error) {
	if q := questions[0]; q.Plan != "" {
		return h.review(ctx, q)
	}
	if h.can.Elicitation == nil || h.can.Elicitation.Form == nil {
		return nil, tool.ErrNobody
	}
	form := &protocol.CreateElicitationForm{
		Message: "The agent has some questions", RequestedSchema: protocol.ElicitationSchema{Type: "object", Properties: map[string]protocol.ElicitationPropertySchema{}},
		Session: &protocol.ElicitationSessionScope{SessionId: h.id(), ToolCallId: &h.callID},
	}
	if len(questions) == 1 {
		form.Message = questions[0].Question
	}
	fields := form.RequestedSchema.Properties
	for _, q := range questions {
		if fields[q.ID] = field(q); len(q.Options) > 0 {
			fields[otherField(q, questions)] = field(tool.Question{Header: "Something else", Question: q.Question})
		}
	}
	var reply protocol.CreateElicitationResponse
	if err := h.call(ctx, protocol.ClientMethodElicitationCreate, protocol.CreateElicitationRequest{Form: form}, &reply); err != nil {
		return nil, err
	}
	if reply.Accept == nil {
		return nil, tool.ErrDeclined
	}
	answers := make([]tool.Answer, len(questions))
	for i, q := range questions {
		answers[i] = answer(q, reply.Accept.Content[q.ID], reply.Accept.Content[otherField(q, questions)])
	}
	return answers, nil
}

func (h human) review(ctx context.Context, q tool.Question) ([]tool.Answer, error) {
	chosen, err := h.permission(ctx, protocol.ToolCallUpdate{
		Title: protocol.PatchSet(q.Question), Kind: protocol.PatchSet(protocol.ToolKindSwitchMode),
		Content: protocol.PatchSet([]protocol.ToolCallContent{protocol.ToolContent(protocol.TextBlock(q.Plan))}),
	}, []protocol.PermissionOption{
		{OptionId: allowOnce, Kind: protocol.PermissionOptionKindAllowOnce, Name: tool.ApprovePlan},
		{OptionId: rejectOnce, Kind: protocol.PermissionOptionKindRejectOnce, Name: tool.KeepPlanning},
	})
	verdict := tool.KeepPlanning
	if chosen == allowOnce {
		verdict = tool.ApprovePlan
	}
	return []tool.Answer{{ID: q.ID, Selected: []string{verdict}}}, err
}

// otherField names the field for words of the person's own, so that it sorts after the question's.
func otherField(q tool.Question, all []tool.Question) string {
	name := q.ID + "_other"
	for slices.ContainsFunc(all, func(other tool.Question) bool { return other.ID == name }) {
		name += "_"
	}
	return name
}

func field(q tool.Question) protocol.ElicitationPropertySchema {
	title, description := &q.Question, (*string)(nil)
	if q.Header != "" {
		title, description = &q.Header, &q.Question
	}
	var options []protocol.EnumOption
	for _, option := range q.Options {
		listed := protocol.EnumOption{Const: option.Label, Title: option.Label}
		if option.Description != "" {
			listed.Description = &option.Description
		}
		options = append(options, listed)
	}
	if q.MultiSelect && options != nil {
		items := protocol.MultiSelectItems{Titled: &protocol.TitledMultiSelectItems{AnyOf: options}}
		return protocol.ElicitationPropertySchema{Array: &protocol.ElicitationPropertySchemaArray{Title: title, Description: description, Items: items}}
	}
	return protocol.ElicitationPropertySchema{String: &protocol.ElicitationPropertySchemaString{Title: title, Description: description, OneOf: options}}
}

func answer(q tool.Question, given, other protocol.ElicitationContentValue) tool.Answer {
	a := tool.Answer{ID: q.ID}
	switch {
	case len(q.Options) == 0:
		other = given
	case given.StringArray != nil:
		a.Selected = *given.StringArray
	case given.String != nil:
		a.Selected = []string{string(*given.String)}
	}
	if other.String != nil {
		a.Custom = string(*other.String)
	}
	return a
}
