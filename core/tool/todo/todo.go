// Package todo is the todo_write tool, with which the model shows its plan.
package todo

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

type params struct {
	Todos []event.Todo `json:"todos"`
}

func (params) View(string) tool.View { return tool.View{Kind: tool.KindPlan, Verb: "Plan"} }

func (params) Refine(s *jsonschema.Schema) {
	item := s.Properties["todos"].Items
	item.Properties["status"].Enum = []any{event.TodoPending, event.TodoInProgress, event.TodoCompleted}
	item.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
}

// Tool returns todo_write. Unless parallel, only one item may be in progress.
func Tool(parallel bool) tool.Tool {
	return tool.New("todo_write", func(_ context.Context, call *tool.Call, p params) (tool.Result, error) {
		listed, count := map[string]bool{}, map[string]int{}
		for i, todo := range p.Todos {
			content := strings.TrimSpace(todo.Content)
			if content == "" || listed[content] {
				return tool.Result{}, tool.Invalid("the content of todo %d is blank, or repeats an earlier one", i+1)
			}
			p.Todos[i].Content, listed[content] = content, true
			count[todo.Status]++
		}
		if !parallel && count[event.TodoInProgress] > 1 {
			return tool.Result{}, tool.Invalid("only one todo may be in_progress")
		}
		call.Record(event.TodoWrite(p))
		return tool.Text(fmt.Sprintf("Updated todo list: %d pending, %d in progress, %d completed.",
			count[event.TodoPending], count[event.TodoInProgress], count[event.TodoCompleted])), nil
	})
}
