package batch

import (
	"context"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/schema"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

const (
	outputTool = "structured_output"
	// maxAskedAgain is how often in a turn prose is answered with a request for the structured result.
	maxAskedAgain = 2
)

// structuredOutput returns the tool through which the model delivers JSON that fits the schema.
// A call that succeeds ends its turn; its arguments are the result.
func structuredOutput(doc *schema.Document) tool.Tool {
	return tool.Tool{
		ToolSpec: event.ToolSpec{Name: outputTool, Description: assets.Tool(outputTool), Parameters: doc.JSON},
		Describe: func(string, string) tool.View { return tool.View{Kind: tool.KindOther, Verb: "Deliver the result"} },
		Run: func(_ context.Context, call *tool.Call) (tool.Result, error) {
			result := tool.Text("Structured output recorded.")
			result.Final = true
			// The arguments are checked as text, since decoding them rounds long integers.
			violations := func(any) []string { return doc.Violations(tool.Compact(call.Arguments)) }
			return result, tool.Validate(call.Arguments, violations)
		},
	}
}

// insist keeps a turn going that would end the task without its structured result.
func (t *task) insist() {
	t.awaited = !t.endsWithTurn()
	if t.awaited || t.delivered() || t.askedAgain == maxAskedAgain {
		return
	}
	t.askedAgain++
	request := event.NewContext(outputTool, core.Reminder(assets.Prompt("structured-again")))
	_ = t.agent.Deliver(event.NextStep, request, false) // A closed agent has failed already.
}

func errUnstructured() error {
	return &event.Failure{
		Code:    "NO_STRUCTURED_OUTPUT",
		Message: "the model finished without a valid structured_output call; resume the session and ask for the result",
	}
}
