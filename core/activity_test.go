package core_test

import (
	"context"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestWhatNeedsAnIdleAgentMayFollowATurnsEndAtOnce(t *testing.T) {
	for name, act := range map[string]func(*core.Session, *core.Agent) error{
		"exclusive work": func(_ *core.Session, a *core.Agent) error {
			return a.Exclusively(t.Context(), func(context.Context) error { return nil })
		},
		"a fork": func(s *core.Session, _ *core.Agent) error {
			_, err := s.Fork()
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			ended := make(chan *core.Agent, 1)
			r := coretest.New(t, func(a *core.Agent) core.Parts {
				return core.Parts{AfterTurn: func(event.Reason) {
					ended <- a
					time.Sleep(50 * time.Millisecond) // as a checkpoint takes time
				}}
			})
			r.API.Script(llmtest.Say("ok"))
			r.Start("go")
			r.Check(act(r.Session(), <-ended))
		})
	}
}
