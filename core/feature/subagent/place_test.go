//go:build unix

package subagent_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/commands"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/view"
)

// delegate starts a subagent in the foreground, with further arguments.
func delegate(tool, prompt string, more args) llmtest.Call {
	all := args{"description": prompt, "prompt": prompt, "run_in_background": false}
	maps.Copy(all, more)
	return call(tool, all)
}

// parrot makes some calls, and then says their results.
func parrot(calls ...llmtest.Call) llmtest.Role {
	return func(request *llmtest.Request) llmtest.Reply {
		if request.Messages[len(request.Messages)-1].Role != "tool" {
			return use(calls...)
		}
		results := request.Texts("tool")
		return say(strings.Join(results[len(results)-len(calls):], "\n"))
	}
}

func committed(r *coretest.Rig) {
	r.Write("secret/a.txt", "hush")
	r.Sh("git init -q -b main && git add . && git commit -qm first")
}

func TestCwdMovesASubagentButWidensNothing(t *testing.T) {
	r := newRig(t)
	r.NeedsSandbox()
	r.Write("api/a.txt", "")
	r.Sh("ln -s " + r.Home + " link")
	r.API.Cast(map[string]llmtest.Role{
		"where": parrot(bash("pwd")),
		"Go": parrot(delegate("subagent", "where", args{"cwd": "api"}), delegate("subagent", "where", args{"cwd": "link"}),
			delegate("subagent", "where", args{"cwd": "nowhere"})),
	})
	r.Has(r.OK("Go"), r.Dir+"/api\n", r.Home+" is outside the session's directories", "name a directory that exists")
}

func TestASubagentsWorktreeStaysOnlyWithWork(t *testing.T) {
	r := newRig(t)
	r.Mount(commands.Feature)
	r.Engine.Rules.Store = r.DSHHome + "/permissions"
	committed(r)
	isolated := args{"isolation": "worktree"}
	r.API.Cast(map[string]llmtest.Role{
		"build": parrot(bash("touch made && git add made && git commit -qm made")),
		"pry":   parrot(llmtest.Read("secret/a.txt")),
		"Go":    parrot(delegate("subagent", "build", isolated), delegate("subagent_fork", "pry", isolated)),
	})
	r.OK("/permissions deny Read(./secret/**)")
	said := r.OK("Go")
	r.Has(said, "commits: 1", "forbidden", "changed nothing in its worktree")
	r.Lacks(said, "hush")
	branch := regexp.MustCompile(`dsh/build-\w+`).FindString(said)
	r.Equal(r.Sh("git status --porcelain; git branch --list 'dsh/*'; git diff --name-only main "+branch),
		"+ "+branch+"\nmade\n")
	r.Equal(slices.ContainsFunc(r.Updates(), func(u view.Update) bool { return u.From != nil && u.From.Branch == branch }), true)

	r.Sh("git merge -q " + branch)
	r.API.Cast(map[string]llmtest.Role{
		"build": parrot(bash("touch unmerged")),
		"Go":    parrot(delegate("subagent", "build", isolated)),
	})
	r.OK("Go")
	r.OK("/permissions " + string(sandbox.ReadOnly))
	r.Has(r.OK("Go"), "a worktree only in workspace-write")

	r.Close()
	r.Has(r.Notices(), "uncommitted files: 1")
	r.Lacks(r.Notices()+r.Sh("git branch"), branch)
}

func TestANamedSubagentIsAwaitedAndFoundAgainInItsWorktree(t *testing.T) {
	r := newRig(t)
	committed(r)
	start := call("subagent", args{"description": "scout", "prompt": "where", "name": "scout", "isolation": "worktree"})
	wait := call("wait_agent", args{})
	r.API.Cast(map[string]llmtest.Role{
		"where": llmtest.InTurn(use(bash("touch first")), say("Touched."), use(bash("touch second")), say("Again.")),
		"Start": llmtest.InTurn(use(start, wait), say("Done.")),
		"Again": llmtest.InTurn(use(start, wait, call("send_message", args{"subagent_id": "lead/scout", "message": "where"}), wait),
			say("Done.")),
	})
	r.OK("Start")
	r.Has(r.Results()[1], "A message has arrived")
	r.Has(r.Told(), "Touched.", "uncommitted files: 1")

	r.Resume()
	r.OK("Again")
	r.Has(strings.Join(r.Results(), "\n"), "is called scout already", "No subagent is at work", "A message has arrived")
	r.Has(r.Told(), "Again.", "uncommitted files: 2")
	r.Equal(r.Sh("git status --porcelain"), "")
}

func TestAResumedSessionStillCountsItsSubagents(t *testing.T) {
	r := newRig(t)
	r.API.Cast(map[string]llmtest.Role{
		"inner": llmtest.InTurn(say("Deep.")),
		"outer": parrot(delegate("subagent", "inner", nil)),
		"Go":    parrot(delegate("subagent", "outer", nil)),
	})
	r.OK("Go")
	live := r.Session().Snapshot().Spending.Session.Usage
	r.Resume()
	r.Equal(live.Prompt() > 0, true)
	r.Equal(r.Session().Snapshot().Spending.Session.Usage, live)
}
