//go:build unix

package commands_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/commands"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

var (
	say = llmtest.Say
	use = llmtest.Use
)

// newTeam returns a rig with full access, and subagents.
func newTeam(t *testing.T, more ...core.Feature) *coretest.Rig {
	delegate := subagent.Config{Background: true, MaxDepth: 2}
	fork := delegate
	fork.Fork = true
	r := coretest.New(t, commands.Feature, coretest.Files, coretest.Shell,
		subagent.Feature, subagent.Delegate(delegate), subagent.Delegate(fork), subagent.Control)
	r.Mount(more...)
	r.Engine.Permissions = core.Preset(sandbox.FullAccess)
	return r
}

func TestAReviewIsReadOnlyAndKeepsTheCache(t *testing.T) {
	deploy := tool.Tool{Run: func(context.Context, *tool.Call) (tool.Result, error) { return tool.Text("deployed"), nil }}
	deploy.Name, deploy.Parameters = "mcp__x__deploy", []byte(`{"type":"object"}`)
	deploy.Prepare = func(context.Context, *tool.Call) (intent tool.Intent, _ error) {
		intent.Effect = permit.MayChange
		return intent, nil
	}
	r := newTeam(t, core.Tools(deploy))
	r.Chat("Hello")
	before := r.API.Last()
	escalate := llmtest.Args{"sandbox_permissions": "danger-full-access", "justification": "to fix it"}
	r.API.Script(use(write("a", ""), llmtest.Bash("touch b"), llmtest.Bash("touch c", escalate), llmtest.Tool(deploy.Name, nil)),
		say("Fine."))
	r.OK("/review")
	r.Equal(r.Sh("ls"), "")
	r.Has(r.Results()[2], "during a review")
	r.Lacks(r.Results()[3], "deployed")
	r.Equal(r.API.Last().Messages[:len(before.Messages)], before.Messages)
	r.Equal(r.API.Last().Tools, before.Tools)

	r.Has(r.OK("/permissions"), "danger-full-access")
	r.Resume()
	r.Has(r.OK("/permissions"), "danger-full-access")
	r.Equal(r.Calls(write("a", ""), llmtest.Tool(deploy.Name, nil))[1], "deployed")
	r.Equal(r.Sh("ls"), "a\n")
}

func TestAReviewOutlastsTheTurnForItsSubagents(t *testing.T) {
	r := newTeam(t)
	goOn := make(chan struct{})
	meddle := use(write("by-helper", ""))
	meddle.Hold = goOn
	r.API.Cast(map[string]llmtest.Role{
		"/review": llmtest.InTurn(use(llmtest.Delegate("subagent", "look", true)), say("Waiting."),
			use(write("on-waking", "")), say("Fine.")),
		"look": llmtest.InTurn(meddle, say("Looked."), use(write("revived", "")), say("Again.")),
		"Wake it": func(request *llmtest.Request) llmtest.Reply {
			if request.Mentions("message queued") {
				return say("Done.")
			}
			return use(write("after", ""), llmtest.Tool("send_message", llmtest.Args{"subagent_id": request.SubagentID(), "message": "look"}))
		},
	})
	r.Start("/review")
	r.Eventually("the first turn's end", func() bool { return len(coretest.Seen[event.TurnEnd](r)) > 0 })
	close(goOn)
	r.Wait()
	r.Has(strings.Join(r.Results(), "\n"), "on-waking")
	r.Resume()
	r.OK("Wake it")
	r.Has(r.Told(), "Again.")
	r.Equal(r.Sh("ls"), "after\n")
}

func TestAReviewThatACrashCutOffIsStillReadOnlyForOneTurn(t *testing.T) {
	r := newTeam(t)
	r.Engine.Store.Plain = true
	r.Chat("/review")
	r.Close()
	logs, _ := filepath.Glob(r.Engine.Store.Root + "/*/*/session.jsonl")
	whole := []byte(r.Read(logs[0]))
	r.Check(os.Truncate(logs[0], int64(bytes.LastIndexByte(whole[:len(whole)-1], '\n')+1)))

	r.Resume()
	r.Calls(write("a", ""))
	r.Has(r.Notices(), "still read-only")
	r.Calls(write("b", ""))
	r.Equal(r.Sh("ls"), "b\n")
}

func TestWhatToReview(t *testing.T) {
	r := newTeam(t)
	r.NeedsSandbox()
	r.Sh("git init -q -b main")
	found, err := r.Session().Revisions(t.Context())
	r.Check(err)
	r.Equal(found, core.Revisions{})

	r.Sh("git commit -q --allow-empty -m first && git branch aside && git switch -qc fix && git commit -q --allow-empty -m second; touch new")
	found, err = r.Session().Revisions(t.Context())
	r.Check(err)
	r.Equal(found.Branches, []core.Revision{{Name: "main", Subject: "first"}, {Name: "aside", Subject: "first"}})
	r.Equal([]any{found.Dirty, len(found.Commits), found.Commits[0].Subject}, []any{true, 2, "second"})

	first := strings.TrimSpace(r.Sh("git rev-parse main"))
	for args, told := range map[string]string{
		"uncommitted": "git diff HEAD", "branch main": "git diff " + first + "...HEAD", "commit HEAD~ for races": "git show " + first,
		"commit handling in db.go": "the change that they name",
	} {
		r.Chat("/review " + args)
		texts := r.API.Last().Texts("user")
		r.Has(texts[len(texts)-1], told)
	}
	for _, wrong := range []string{"mian", "--all"} {
		r.Lacks(r.Fails("/review branch "+wrong), "hook")
		r.Has(r.Notices(), "no branch or commit "+wrong)
	}
}
