//go:build unix

package checkpoint

import (
	"errors"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/chat"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/files"
	"github.com/deepseek/deepseek/core/view"
)

func TestApprovedCallsAndSubagentsAreCovered(t *testing.T) {
	b, api := newBench(t), llmtest.Start(t)
	endpoint, err := llm.NewEndpoint(api.URL)
	b.check(err)
	endpoint.FirstToken, endpoint.Idle, endpoint.Key = time.Minute, time.Minute, func() (string, error) { return llmtest.Key, nil }
	engine := &core.Engine{
		Routes: map[string]*llm.Route{"test": {Name: "test", Endpoint: endpoint, Codec: chat.Codec{}, Unlisted: llm.Model{ContextWindow: 1 << 20, MaxTokens: 1000}}},
		Model:  core.Choice{Provider: "test", Model: "deepseek-flash"}, Store: &session.Store{Root: t.TempDir()},
		Permissions: core.Permissions{Mode: sandbox.ReadOnly, Approval: core.Ask},
		Features:    []core.Feature{Feature(b.Config), core.Tools(files.New(files.DefaultConfig(), nil).Tools()...)},
	}
	var agent *core.Agent
	keep := func(a *core.Agent) core.Parts {
		agent = a
		return core.Parts{}
	}
	opts := core.Options{Dir: b.dir, Attendance: core.Attendance{Approvals: true}, Features: []core.Feature{keep}}
	open, updates, err := engine.Open(t.Context(), opts)
	b.check(err)
	c, _ := core.Find[*Checkpoints](agent)
	duringTurn := make(chan error, 1)
	go func() {
		for u := range updates.All() {
			if asked, ok := u.Data.(view.Request); ok {
				_, err := c.Restore(t.Context(), Target{Undo: 1}, Both)
				duringTurn <- errors.Join(err, open.Answer(asked.ID, view.Reply{Decision: tool.Decision{Choice: permit.Once}}))
			}
		}
	}()
	prompt := func(a *core.Agent, call llmtest.Call) {
		api.Script(llmtest.Use(call), llmtest.Say("Done."))
		b.check(a.Deliver(event.NextTurn, event.NewPrompt("", event.Text{Text: "Do it"}), true), a.Wait(t.Context()))
	}
	prompt(agent, llmtest.Tool("write", llmtest.Args{"file_path": "a", "content": "", "sandbox_permissions": "workspace-write", "justification": "To test."}))
	b.equal(errors.Is(<-duringTurn, core.ErrBusy), true)

	agent.ChangePermissions(func(p *core.Permissions) { p.Mode = sandbox.WorkspaceWrite })
	prompt(agent, llmtest.Tool("read", llmtest.Args{"file_path": "a"}))
	child, err := agent.Spawn(t.Context(), core.Child{})
	b.check(err)
	prompt(child, llmtest.Tool("write", llmtest.Args{"file_path": "b", "content": ""}))
	b.check(child.Close())

	api.Script(llmtest.Say("Noted."))
	b.check(agent.Deliver(event.NextTurn, event.NewContext("subagents", "It has answered."), true), agent.Wait(t.Context()))
	b.equal(len(c.Points()), 3)
	b.equal(core.LastTask(c.Points()).Turn, 2)

	for turn, left := range []int{1, 0} {
		_, err = c.Restore(t.Context(), Target{Turn: 2 - turn}, Files)
		b.check(err, agent.Wait(t.Context()))
		b.equal(len(b.tree(b.dir)), left)
	}
	_, err = c.Restore(t.Context(), Target{Undo: 1}, Both)
	b.check(err, open.Close())
	b.equal(len(b.tree(b.dir)), 1)
}
