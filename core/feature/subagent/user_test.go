//go:build unix

package subagent_test

import (
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/view"
)

// story returns what a subscription shows of prompts, replies and calls, and checks that each call keeps its key.
func story(r *coretest.Rig, updates []view.Update) (told []string) {
	var key string
	for _, u := range updates {
		r.Equal(u.From == nil, true)
		switch data := u.Data.(type) {
		case event.UserMessage:
			if data.Source.Kind == event.FromUser {
				told = append(told, data.Content.Text())
			}
		case event.AssistantMessage:
			if said := data.Message.Content.Text(); said != "" {
				told = append(told, said)
			}
		case event.ToolStarted:
			key = u.Call.Key
		case event.ToolFinished:
			r.Equal(u.Call.Key, key)
			told = append(told, u.Call.Name)
		}
	}
	return told
}

func watch(r *coretest.Rig, sub core.Subagent) *core.Subscription {
	updates, err := sub.Watch()
	r.Check(err)
	r.Cleanup(updates.Close)
	return updates
}

func TestTheUserWatchesAndSteersAForegroundSubagent(t *testing.T) {
	r := newRig(t)
	r.Chat("Not the fork's own")
	r.API.Script(use(llmtest.Delegate("subagent_fork", "Audit", false)),
		use(bash("touch begun; until test -e go; do sleep 0.01; done")), say("Audited."), say("Done."))
	r.Start("Go")
	r.Eventually("the command", func() bool { return r.Exists("begun") })
	sub := r.Session().Subagents()[0]
	r.Equal(sub.State, core.SubagentRunning)
	listed, err := r.Session().Send(t.Context(), core.Typed("/agent"))
	r.Check(err)
	r.Has(listed.Command.Text, sub.ID+" [running] parent="+r.Session().ID()+" depth=1")

	live := watch(r, sub)
	r.Check(sub.Send("Tests too"))
	r.Write("go", "")
	r.Wait()
	want := []string{"Audit", "bash", "Tests too", "Audited."}
	r.Equal(story(r, live.Take()), want)

	ended := r.Session().Subagents()[0]
	r.Equal(ended.State, core.SubagentEnded)
	for _, sub := range []core.Subagent{sub, ended} {
		r.Equal(story(r, watch(r, sub).Take()), want)
		r.Has(sub.Send("More").Error(), "has ended")
	}
}

func TestTheUserStopsOneSubagentAndTheTurnGoesOn(t *testing.T) {
	r := newRig(t)
	r.API.Script(use(llmtest.Delegate("subagent", "Audit", false)),
		llmtest.Reply{Text: "Looking", Hold: llmtest.Forever()}, say("Without it, then."))
	r.Start("Go")
	r.API.Await(2)
	r.Session().Subagents()[0].Stop()
	r.Wait()
	r.Has(r.Results()[0], "the user stopped the subagent")
	r.Equal(len(r.API.Requests()), 3)
}

func TestASubagentOfAnEarlierRunCanBeRead(t *testing.T) {
	r := newRig(t)
	r.API.Cast(map[string]llmtest.Role{
		"Go":    llmtest.InTurn(use(llmtest.Delegate("subagent", "Audit", true)), say("Waiting.")),
		"Audit": llmtest.InTurn(say("Audited.")),
	})
	r.OK("Go")
	r.Equal(r.Session().Subagents()[0].State, core.SubagentIdle)
	r.Resume()
	sub := r.Session().Subagents()[0]
	r.Equal(sub.State, core.SubagentStored)
	r.Equal(story(r, watch(r, sub).Take()), []string{"Audit", "Audited."})
}
