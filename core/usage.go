package core

import (
	"context"
	"path/filepath"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/core/view/usage"
)

// Usage adds up what the stored sessions have used in so many days, today included. Zero stands for all.
func (e *Engine) Usage(ctx context.Context, days int) (usage.Report, error) {
	if e.Store == nil {
		return usage.Report{}, phrase.Errorf("this profile keeps no sessions, so there is no usage to add up")
	}
	return usage.Read(ctx, usage.Query{
		Store: e.Store, Cache: filepath.Join(e.Sandbox.Home, "storage", "v1", "usage.json"),
		Prices: e.Prices, Days: days, Now: time.Now(),
		Project: func(dir string) string {
			if !filepath.IsAbs(dir) { // Harness may have given it none.
				return "?"
			}
			return fspath.ProjectBounds(e.place(dir).Original(), e.Sandbox.UserHome)
		},
	})
}

// Usage is [Engine.Usage] as an operation of the session's.
func (s *Session) Usage(ctx context.Context, days int) (usage.Report, error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return usage.Report{}, err
	}
	defer end()
	return s.agent.engine.Usage(ctx, days)
}

// Window returns what fills the model's window, as of its last reply.
func (s *Session) Window() view.Window {
	a := s.agent
	a.mu.Lock()
	request := a.nextRequest()
	counted := s.hub.spending().Session.Context
	if counted > 0 {
		request.System, request.Tools = a.state.Header.System, a.state.Header.Tools
	}
	a.mu.Unlock()
	for end := len(request.History); end > 0 && counted > 0; end-- {
		if request.History[end-1].Role == event.RoleAssistant { // The provider has yet to count what follows.
			request.History = request.History[:end]
			break
		}
	}
	return view.NewWindow(request, counted, a.Describe)
}
