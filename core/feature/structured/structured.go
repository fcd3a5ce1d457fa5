// Package structured is the structured_output tool, through which a run
// delivers JSON that fits its caller's schema.
package structured

import (
	"context"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/schema"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

// Name is the tool's name.
const Name = "structured_output"

// Feature adds the tool, and the instruction to end with it. A call that
// succeeds ends its turn; its arguments are the result.
func Feature(doc *schema.Document) core.Feature {
	output := tool.Tool{
		ToolSpec: event.ToolSpec{Name: Name, Description: assets.Tool(Name), Parameters: doc.JSON},
		Describe: func(string, string) tool.View { return tool.View{Kind: tool.KindOther, Verb: "Deliver the result"} },
		Run: func(_ context.Context, call *tool.Call) (tool.Result, error) {
			result := tool.Text("Structured output recorded.")
			result.Final = true
			// The arguments are checked as text, since decoding them rounds long integers.
			violations := func(any) []string { return doc.Violations(tool.Compact(call.Arguments)) }
			return result, tool.Validate(call.Arguments, violations)
		},
	}
	return func(*core.Agent) core.Parts {
		return core.Parts{Prompt: assets.Prompt("structured-output"), Tools: []tool.Tool{output}}
	}
}
