// Package repeat nudges a model that keeps making the same call.
package repeat

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// Config says at which repetitions to speak up, and for which tools.
type Config struct {
	At               []int
	Include, Exclude []string // an empty Include is all
}

// Feature returns the reminder as a feature.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		var mu sync.Mutex
		var last string
		var times int
		count := func(call string) int {
			mu.Lock()
			defer mu.Unlock()
			times++
			if call != last {
				last, times = call, 1
			}
			return times
		}
		return core.Parts{
			AfterTurn: func(event.Reason) { count("") },
			Call: func(next tool.Runner) tool.Runner {
				return func(ctx context.Context, call *tool.Call) (tool.Result, error) {
					if slices.Contains(config.Exclude, call.Name) || len(config.Include) > 0 && !slices.Contains(config.Include, call.Name) {
						return next(ctx, call)
					}
					arguments := jsontext.Value(call.Arguments)
					_ = arguments.Canonicalize() // Invalid ones are compared as they are.
					if n := count(call.Name + string(arguments)); slices.Contains(config.At, n) {
						reminder := fmt.Sprintf("You have made the same %s call %d times in a row. Unless you expect its result to change, try another way, or say what is stopping you.", call.Name, n)
						_ = a.Deliver(event.NextStep, event.NewContext("repeat", core.Reminder(reminder)), false) // It is only advice.
					}
					return next(ctx, call)
				}
			},
		}
	}
}
