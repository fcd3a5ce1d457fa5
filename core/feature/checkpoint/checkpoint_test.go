//go:build unix

package checkpoint

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/chat"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/files"
)

type approver struct {
	tool.Human
	asked func()
}

func (a approver) Approve(context.Context, tool.Approval) (tool.Decision, error) {
	a.asked()
	return tool.Decision{Allow: true}, nil
}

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
	var c *Checkpoints
	var duringTurn error
	agent, err := engine.Open(t.Context(), core.Options{Dir: b.dir, Human: approver{asked: func() { _, duringTurn = c.Restore(t.Context(), Target{Undo: 1}, Both) }}})
	b.check(err)
	c, _ = core.Find[*Checkpoints](agent)
	prompt := func(a *core.Agent, call llmtest.Call) {
		api.Script(llmtest.Use(call), llmtest.Say("Done."))
		b.check(a.Submit(event.NextTurn, event.NewPrompt("", event.Text{Text: "Do it"})), a.Wait())
	}
	prompt(agent, llmtest.Tool("write", llmtest.Args{"file_path": "a", "content": "", "sandbox_permissions": "workspace-write", "justification": "To test."}))
	b.equal(errors.Is(duringTurn, core.ErrBusy), true)

	agent.ChangePermissions(func(p *core.Permissions) { p.Mode = sandbox.WorkspaceWrite })
	prompt(agent, llmtest.Tool("read", llmtest.Args{"file_path": "a"}))
	child, err := agent.Spawn(core.Child{})
	b.check(err)
	prompt(child, llmtest.Tool("write", llmtest.Args{"file_path": "b", "content": ""}))
	b.check(child.Close())

	for turn, left := range []int{1, 0} {
		_, err = c.Restore(t.Context(), Target{Turn: 2 - turn}, Files)
		b.check(err, agent.Wait())
		b.equal(len(b.tree(b.dir)), left)
	}
	_, err = c.Restore(t.Context(), Target{Undo: 1}, Both)
	b.check(err, agent.Close())
	b.equal(len(b.tree(b.dir)), 1)
}
