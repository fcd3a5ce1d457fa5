// Package repeat nudges a model that keeps making the same call, and in the end stops it.
package repeat

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
)

// Config says at which repetitions to act, and for which tools.
type Config struct {
	RemindAt         []int    // the same call, so many times in a row
	MaxSteps         int      // steps in a row with the same calls
	Include, Exclude []string // an empty Include is all
}

func (c Config) watches(name string) bool {
	return !slices.Contains(c.Exclude, name) && (len(c.Include) == 0 || slices.Contains(c.Include, name))
}

// A streak counts how often the same thing has come in a row. The empty string ends it.
type streak struct {
	mu    sync.Mutex
	last  string
	times int
}

func (s *streak) add(what string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if what != s.last {
		s.last, s.times = what, 0
	}
	if what != "" {
		s.times++
	}
	return s.times
}

func (s *streak) length() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.times
}

// Feature returns the watch as a feature.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		var calls, steps streak
		return core.Parts{
			AfterTurn: func(event.Reason) {
				calls.add("")
				steps.add("")
			},
			Call: func(next tool.Runner) tool.Runner {
				return func(ctx context.Context, call *tool.Call) (tool.Result, error) {
					if config.watches(call.Name) {
						arguments := jsontext.Value(call.Arguments)
						// Long ids keep their digits, and invalid arguments are compared as they are.
						_ = arguments.Canonicalize(jsontext.CanonicalizeRawInts(false))
						if n := calls.add(call.Name + string(arguments)); slices.Contains(config.RemindAt, n) {
							remind(a, call.Name, n)
						}
					}
					return next(ctx, call)
				}
			},
			Request: func(next core.Requester) core.Requester {
				return func(ctx context.Context) (llm.Reply, error) {
					if steps.length() >= config.MaxSteps {
						return llm.Reply{}, stuck(config.MaxSteps)
					}
					reply, err := next(ctx)
					var step strings.Builder
					for _, call := range event.All[event.ToolCall](reply.Content) {
						if config.watches(call.Name) {
							step.WriteString(call.Name + call.Arguments)
						}
					}
					steps.add(step.String())
					return reply, err
				}
			},
		}
	}
}

func remind(a *core.Agent, name string, times int) {
	reminder := fmt.Sprintf("You have made the same %s call %d times in a row. Unless you expect its result to change, try another way, or say what is stopping you.", name, times)
	_ = a.Deliver(event.NextStep, event.NewContext("repeat", core.Reminder(reminder)), false) // It is only advice.
}

func stuck(steps int) error {
	return &event.Failure{Code: "REPEATING", Message: fmt.Sprintf(
		"stopped, as the model made the same calls for %d steps in a row; tell it what to try instead, or raise maxSteps on the row repeat-tool-reminder", steps)}
}
