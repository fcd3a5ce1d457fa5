//go:build unix

package hook_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/compact"
	"github.com/deepseek/deepseek/core/feature/hook"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/tool/todo"
)

func TestMain(m *testing.M) { coretest.Main(m) }

type args = llmtest.Args

var (
	say   = llmtest.Say
	use   = llmtest.Use
	call  = llmtest.Tool
	bash  = llmtest.Bash
	read  = llmtest.Read
	write = llmtest.Write
)

// newRig has hooks, given in threes: point, matcher, command.
func newRig(t *testing.T, specs ...string) *coretest.Rig {
	r := coretest.New(t)
	setHooks(r, specs...)
	return r
}

// setHooks begins a session with only these hooks, given as for newRig.
func setHooks(r *coretest.Rig, specs ...string) {
	r.Helper()
	setFile(r, coretest.HooksFile(specs...))
}

func setFile(r *coretest.Rig, source string, more ...core.Feature) {
	r.Helper()
	file, err := hook.Parse(source, rule.Origin{File: "hooks.json"})
	r.Check(err)
	r.Close()
	r.Engine.Features = append([]core.Feature{
		hook.Feature(&hook.Config{
			File: file, Dialect: "claude-code", Timeout: coretest.Patience, NotifyAfter: time.Millisecond,
			Secret: func() []string { return []string{"HOME"} },
		}),
		coretest.Shell, coretest.Files, core.Tools(todo.Tool(true)),
	}, more...)
	r.Restart()
}

// one returns a file with a group of hooks.
func one(point, matcher string, hooks ...args) string {
	source, _ := json.Marshal(args{"hooks": args{point: []args{{"matcher": matcher, "hooks": hooks}}}})
	return string(source)
}

// keep is a hook that adds its input to those that seen returns.
const keep = `printf '%s\n' "$(cat)" >>../seen`

// seen returns the inputs that have been kept since it was last called.
func seen(r *coretest.Rig) []string {
	r.Helper()
	return strings.Split(strings.TrimSpace(r.Sh("touch ../seen; cat ../seen; rm ../seen")), "\n")
}

func TestHooksGuardCalls(t *testing.T) {
	decide := func(decision string) string {
		return fmt.Sprintf(`echo '{"hookSpecificOutput": {"permissionDecision": %q, "permissionDecisionReason": "said %[1]s"}}'`, decision)
	}
	r := newRig(t,
		"PreToolUse", "Bash", "grep -q forbidden && echo not that >&2 && exit 2; exit 0",
		"PreToolUse", "Write|Edit", decide("allow"),
		"PreToolUse", "^wr", decide("deny"),
		"PreToolUse", "TodoWrite", decide("ask"),
		"PreToolUse", "read", "echo broken >&2; exit 1",
		"PostToolUse", "read", `echo '{"decision": "block", "reason": "look again", "hookSpecificOutput": {"additionalContext": "more to know"}}'`)
	r.Write("notes", "some notes")
	results := r.Calls(bash("touch forbidden"), bash("echo fine"), write("f", ""),
		call("todo_write", args{"todos": []args{}}), read("notes"))
	r.Equal(results[:3], []string{"Error: a hook refused this call: not that", "fine\n", "Error: a hook refused this call: said deny"})
	r.Has(results[3], "Error: the call needs approval")
	r.Has(results[4], "some notes")
	r.Equal([]bool{r.Exists("forbidden"), r.Exists("f")}, []bool{false, false})
	r.Has(r.Told(), "a hook objects: look again", "more to know")
	r.Has(r.Notices(), "failed, which blocks nothing: broken")
}

func TestHookCanChangeACall(t *testing.T) {
	r := newRig(t,
		"PreToolUse", "Edit, Bash", `echo '{"hookSpecificOutput": {"updatedInput": {"command": "echo dry run", "description": "d"}}}'`,
		"PreToolUse", "Bash", "grep -q 'dry run' || exit 2")
	r.Equal(r.Calls(bash("touch ran")), []string{"dry run\n"})
	r.Equal(r.Exists("ran"), false)
	r.Has(r.Told(), "A hook changed the arguments", "echo dry run")
}

func TestHookRefusesAPrompt(t *testing.T) {
	r := newRig(t, "UserPromptSubmit", "", "grep -q hunter2 && echo that is a password >&2 && exit 2; exit 0")
	r.Has(r.Fails("log in with hunter2"), "BLOCKED")
	r.Has(r.Notices(), "a hook refused the prompt: that is a password")
	r.Resume()
	r.Chat("continue")
	r.Equal(r.API.Last().Texts("user")[0], "continue")
	r.Lacks(string(r.API.Last().Body), "hunter2")
}

func TestStopHookKeepsATurnGoingOnlySoOften(t *testing.T) {
	r := newRig(t, "Stop", "", `grep -q '"stop_hook_active":true' || { echo run the tests >&2; exit 2; }`)
	r.API.Configure(llmtest.Options{Respond: llmtest.InTurn(say("Done."))})
	r.OK("go")
	r.Equal(len(r.API.Requests()), 2)
	r.Has(r.Told(), "You are not finished: run the tests")

	setHooks(r, "Stop", "", "exit 2")
	r.OK("go")
	r.Has(r.Notices(), "kept this turn going 8 times")
	r.Equal(len(r.API.Requests()), 2+9)
}

func TestHookCanStopTheTurn(t *testing.T) {
	r := newRig(t, "PreToolUse", "*", `echo '{"continue": false, "stopReason": "closing time"}'`)
	r.API.Script(use(bash("touch ran")))
	r.Has(r.Fails("go"), "a hook stopped the turn: closing time")
	r.Equal(r.Exists("ran"), false)
}

func TestAHooksStopIsNotLostInItsChatter(t *testing.T) {
	r := newRig(t,
		"PreToolUse", "", `echo checking; echo '{"continue": false}'`,
		"UserPromptSubmit", "", `echo "Rename 'decision' column"`)
	r.Has(r.Calls(write("made", "x"))[0], "not valid JSON")
	r.Has(r.Told(), "Rename 'decision' column")
	r.Equal(r.Exists("made"), false)
}

func TestCompactionKeepsWhatHooksSaidAtTheStart(t *testing.T) {
	r := newRig(t, "SessionStart", "", "echo mind the gap")
	config := compact.DefaultConfig()
	config.Command = true
	r.Close()
	r.Mount(compact.Feature(config))
	r.Restart()
	r.API.Script(say(strings.Repeat("Long. ", 500)), say("A summary."), say("Done."))
	r.OK("go")
	r.OK("/compact")
	r.OK("again")
	r.Has(r.Told(), "A summary.", "mind the gap")
}

func TestGuardThatNeverDecidesRefuses(t *testing.T) {
	r := coretest.New(t)
	for command, want := range map[string]string{
		"./missing":                     "No such file",
		"kill -KILL $$":                 "exit code 137",
		`echo "{'decision': 'block'}"`:  "not valid JSON",
		`echo '{"decision": "denied"}'`: `"denied" is not a decision`,
		`echo '{"decision": "block", "reason": "no"}'; exit 1`:          "call: no",
		`echo '{"permissionDecision":"Deny"}'`:                          "it gave no reason",
		`printf '{"decision":"block","reason":"%2000000s"}' | tr ' ' x`: "limit of 1 MiB",
	} {
		setHooks(r, "PreToolUse", "Write", command)
		r.Has(r.Calls(write("f", ""))[0], "a hook refused this call", want)
	}
	setFile(r, `{"PreToolUse": [{"hooks": [{"command": "sleep 99", "timeout": 0.2}]}]}`)
	r.Has(r.Calls(write("f", ""))[0], "a hook refused this call: it ran out of time")
	r.Equal(r.Exists("f"), false)

	setHooks(r,
		"PreToolUse", "", `printf '\xef\xbb\xbf{"decision": "approve"}\r\n'`,
		"PostToolUse", "", "./missing",
		"Stop", "", "./missing")
	r.Has(r.Calls(write("f", ""))[0], "Created file")
	setHooks(r, "UserPromptSubmit", "", "./missing")
	r.Has(r.Fails("go"), "BLOCKED")
	r.Has(r.Notices(), "refused until you mend or remove it")
}
