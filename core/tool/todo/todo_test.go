package todo_test

import (
	"slices"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/tool/todo"
)

func TestMain(m *testing.M) { coretest.Main(m) }

type args = llmtest.Args

var call = llmtest.Tool

func todos(pairs ...string) llmtest.Call {
	items := []args{}
	for pair := range slices.Chunk(pairs, 2) {
		items = append(items, args{"content": pair[0], "status": pair[1]})
	}
	return call("todo_write", args{"todos": items})
}

func TestAListIsCountedAndRecorded(t *testing.T) {
	r := coretest.New(t, core.Tools(todo.Tool(true)))
	r.Equal(r.Calls(todos(" a ", "in_progress", "b", "in_progress", "c", "completed"), todos()), []string{
		"Updated todo list: 0 pending, 2 in progress, 1 completed.",
		"Updated todo list: 0 pending, 0 in progress, 0 completed.",
	})
	lists := coretest.Seen[event.TodoWrite](r)
	r.Equal(len(lists), 2)
	r.Equal(lists[0].Todos[0], event.Todo{Content: "a", Status: event.TodoInProgress})
}

func TestAMistakenListIsNotRecorded(t *testing.T) {
	r := coretest.New(t, core.Tools(todo.Tool(false)))
	results := r.Calls(
		todos("a", "pending", " a ", "pending"),
		todos(" ", "pending"),
		todos("a", "in_progress", "b", "in_progress"),
		call("todo_write", args{"todos": []args{{"content": "a", "status": "done", "id": 1}}}))
	r.Has(results[0], "Error: ", "todo 2", "repeats")
	r.Has(results[1], "Error: ", "todo 1 is blank")
	r.Has(results[2], "Error: ", "only one todo may be in_progress")
	r.Has(results[3], "Error: ", `"done" is not one of ["pending",`, `ignored "id"`)
	r.Equal(len(coretest.Seen[event.TodoWrite](r)), 0)
}
