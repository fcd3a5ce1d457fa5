//go:build unix

package hook_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/compact"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

// checkLog requires what Harness does: that a hook's run is logged within the turn that it names.
func checkLog(r *coretest.Rig) {
	r.Helper()
	turn := -1
	for _, u := range r.Updates() {
		if u.From != nil {
			continue
		}
		switch data := u.Data.(type) {
		case event.TurnStart:
			turn = data.Turn
		case event.TurnEnd:
			turn = -1
		case event.HookInvoked:
			r.Equal(data.Turn, turn)
		case event.HookResult:
			r.Equal(data.Turn, turn)
		}
	}
}

func awaitSeen(r *coretest.Rig, part string) {
	r.Helper()
	r.Eventually(part, func() bool { return r.Exists("../seen") && strings.Contains(r.Read("../seen"), part) })
}

func TestAHookCanRefuseAnApprovalButNeverGiveOne(t *testing.T) {
	answer := func(behavior string) string {
		return `echo '{"hookSpecificOutput": {"decision": {"behavior": "` + behavior + `", "message": "not that"}}}'`
	}
	r := newRig(t,
		"PermissionRequest", "Bash", "grep -q forbidden && "+answer("deny")+" || "+answer("allow"),
		"Notification", "permission_prompt", keep)
	r.NeedsSandbox()
	r.Attend()
	outside := args{"sandbox_permissions": "danger-full-access", "justification": "to test"}
	r.API.Script(use(bash("touch ../forbidden", outside), bash("touch ../allowed", outside)), say("Done."))
	r.Start("go")
	r.Has(r.Request().Approval.Arguments, "allowed")
	awaitSeen(r, "needs your permission to use bash")
	r.Answer(view.Reply{Decision: tool.Decision{Choice: permit.No}})
	r.Wait()
	r.Has(r.Results()[0], "a hook refused this call: not that")
	r.Has(r.Notices(), "only you can")
	r.Equal([]bool{r.Exists("../forbidden"), r.Exists("../allowed")}, []bool{false, false})
	r.Equal(coretest.Seen[event.ApprovalDecided](r)[0].Outcome, event.Rejected)
	checkLog(r)
}

func TestHooksHearOfATurnsEnd(t *testing.T) {
	r := newRig(t, "Notification", "idle_prompt", keep, "StopFailure", "billing_error", keep)
	r.API.Script(llmtest.Refuse(402, "Insufficient Balance"))
	r.Fails("go")
	awaitSeen(r, `"error":"billing_error"`)
	awaitSeen(r, `"notification_type":"idle_prompt"`)
	checkLog(r)
}

func TestSessionEndCannotHoldUpLeaving(t *testing.T) {
	r := coretest.New(t)
	forever, alive := r.Sleeper()
	setFile(r, one("SessionEnd", "", args{"command": forever, "timeout": 3600}, args{"command": keep}))
	r.Chat("go")
	r.Close()
	r.Has(seen(r)[0], `"SessionEnd"`, `"reason":"other"`)
	r.Has(r.Notices(), "ran out of time")
	r.Equal(alive(), false)
	checkLog(r)
}

func TestHooksAroundACompaction(t *testing.T) {
	r := coretest.New(t)
	config := compact.DefaultConfig()
	config.Command = true
	setFile(r, coretest.HooksFile(
		"UserPromptSubmit", "", "true",
		"PreCompact", "manual", "grep -q later && echo not yet >&2 && exit 2; exit 0",
		"PreCompact", "auto", "exit 2",
		"PostCompact", "", keep,
		"SessionStart", "compact", "echo remember the tests"), compact.Feature(config))
	r.API.Script(say(strings.Repeat("Long. ", 500)), say("A summary."), say("Done."))
	r.OK("go")
	r.Lacks(r.Told(), "remember the tests")
	r.Has(r.Fails("/compact later"), "a hook refused: not yet")
	r.OK("/compact")
	r.OK("again")
	r.Has(seen(r)[0], `"compact_summary":"A summary."`, `"trigger":"manual"`)
	r.Has(r.Told(), "remember the tests")
	checkLog(r)
}

func TestHooksKnowASubagent(t *testing.T) {
	r := coretest.New(t)
	setFile(r, coretest.HooksFile(
		"PreToolUse", "Task", keep, "SubagentStop", "general-purpose", keep, "SubagentStart", "Explore", keep),
		subagent.Feature, subagent.Named(r.Engine),
		subagent.Delegate(subagent.Config{Name: "helper", Background: true, MaxDepth: 1}))
	r.API.Script(use(llmtest.Delegate("helper", "child", false)), say("Hello."), say("Done."))
	r.OK("go")
	inputs := seen(r)
	r.Has(inputs[0], `"tool_name":"Task"`, `"subagent_type":"general-purpose"`)
	r.Has(inputs[1], `"last_assistant_message":"Hello."`, `"agent_id":"`, `"session_id":"`+r.Session().ID())
	r.Equal(len(inputs), 2)

	r.API.Script(use(call("helper", args{
		"description": "d", "prompt": "child", "subagent_type": "Explore", "run_in_background": false,
	})), say("Hello."), say("Done."))
	r.OK("again")
	inputs = seen(r)
	r.Equal(len(inputs), 2)
	r.Has(inputs[0], `"subagent_type":"Explore"`)
	r.Has(inputs[1], `"SubagentStart"`, `"agent_type":"Explore"`)
	r.Equal(r.Notices(), "")
}

func TestABackgroundHookWakesTheAgentOnlySoOften(t *testing.T) {
	r := coretest.New(t)
	setFile(r, one("Stop", "", args{"command": keep + "; echo tests fail >&2; exit 2", "asyncRewake": true}))
	r.API.Configure(llmtest.Options{Respond: llmtest.InTurn(say("Done."))})
	r.Start("go")
	r.Eventually("the limit", func() bool { return strings.Contains(r.Notices(), "which is the limit") })
	r.Wait()
	r.Has(r.Told(), "objects: tests fail")
	r.Equal(len(r.API.Requests()) <= 1+8, true)
	checkLog(r)
}

func TestAHookThatStopsAPromptDropsIt(t *testing.T) {
	r := coretest.New(t)
	for _, point := range []string{"SessionStart", "UserPromptSubmit"} {
		setHooks(r, point, "", `echo '{"continue": false, "stopReason": "closed"}'`)
		r.Has(r.Fails("go"), "BLOCKED")
		r.Has(r.Notices(), ": closed")
	}
}

func TestAStopHooksContextKeepsATurnGoing(t *testing.T) {
	r := newRig(t, "Stop", "", `grep -q '"stop_hook_active":true' ||
		echo '{"hookSpecificOutput": {"additionalContext": "run the tests", "sessionTitle": "Tests"}}'`)
	r.API.Script(say("Done."), say("They pass."))
	r.Equal(r.OK("go"), "They pass.")
	r.Has(r.Told(), "run the tests")
	r.Equal(r.Session().Snapshot().Title, "Tests")
}
