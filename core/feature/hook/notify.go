package hook

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/view"
)

// How long the user has left a request, or a finished turn, unanswered when Notification hooks run.
const requestWait, idleWait = 6 * time.Second, time.Minute

// asking runs the hooks for a request to the user. They may refuse an approval, but never give it.
func (r *runner) asking(ctx context.Context, request view.Request) error {
	message := "DeepSeek has a question for you"
	if approval := request.Approval; approval != nil {
		call := event.ToolCall{ID: approval.CallID, Name: approval.Tool, Arguments: approval.Arguments}
		v := r.fireOnCall(ctx, occasion{point: permissionRequest}, call)
		r.heed(v)
		if v.decision == deny {
			return errors.New("a hook refused this call: " + v.reason)
		}
		message = "DeepSeek needs your permission to use " + approval.Tool
	}
	r.notifyAfter(ctx, requestWait, "permission_prompt", message)
	return nil
}

// notifyAfter runs the Notification hooks after a time, unless ctx has ended by then.
func (r *runner) notifyAfter(ctx context.Context, wait time.Duration, kind, message string) {
	hooks := r.hooksAt(notification)
	if hooks == nil {
		return
	}
	wait = cmp.Or(hooks[0].NotifyAfter, wait)
	r.crew.start(func(context.Context) {
		select {
		case <-ctx.Done():
		case <-r.agent.Context().Done():
		case <-time.After(wait):
			told := fields{"notification_type": kind, "title": "DeepSeek", "message": message}
			r.fire(ctx, occasion{point: notification, subject: kind, fields: told, unawaited: true})
		}
	})
}

func (r *runner) afterTurn(reason event.Reason) {
	r.forced = 0
	if r.agent.Parent() != nil {
		return
	}
	if failure := reason.Error; failure != nil {
		kind := failureKind(failure.Code)
		told := fields{"error": kind, "error_details": failure.Code, "last_assistant_message": failure.Message}
		r.fire(r.crew.ctx, occasion{point: stopFailure, subject: kind, fields: told, unawaited: true})
	}
	r.endIdle()
	idle, end := context.WithCancel(r.agent.Context())
	r.endIdle = end
	r.notifyAfter(idle, idleWait, "idle_prompt", "DeepSeek is waiting for your input")
}

// failureKind returns Claude Code's word for a failure.
func failureKind(code string) string {
	switch code {
	case llm.CodeRateLimit:
		return "rate_limit"
	case llm.CodeAuth, llm.CodeMissingKey, llm.CodeInvalidKey:
		return "authentication_failed"
	case llm.CodeQuota:
		return "billing_error"
	case llm.CodeInvalidRequest, llm.CodeOverflow:
		return "invalid_request"
	case llm.CodeServer:
		return "server_error"
	}
	return "unknown"
}
