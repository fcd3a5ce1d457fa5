package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// A Window is what fills the model's, in tokens.
type Window struct {
	Size int
	// Used is the provider's count if Counted is set, and otherwise an estimate of what is known before any request.
	Used    int
	Counted bool
	// Parts add up to Used. A provider counts only the whole, so each has its share by length.
	Parts [WindowParts]int
	// Largest are the results of calls that take the most, largest first.
	Largest []Bulk
}

// The parts of a [Window].
const (
	PromptPart = iota
	ToolsPart
	MCPPart
	InstructionsPart
	SkillsPart
	MessagesPart
	ResultsPart
	WindowParts // how many there are
)

// A Bulk is the result of one call, and the room that it takes.
type Bulk struct {
	Call   string // as people are shown it
	Tokens int
}

// NewWindow measures a request. counted is the provider's figure for it, or 0.
func NewWindow(request llm.Request, counted int, describe Describer) Window {
	const listed = 5
	w := Window{Size: request.Model.ContextWindow, Used: counted, Counted: counted > 0}
	w.Parts[PromptPart] = tokensIn(request.System)
	for _, spec := range request.Tools {
		part := ToolsPart
		if strings.HasPrefix(spec.Name, "mcp__") || strings.Contains(spec.Name, "_mcp_") {
			part = MCPPart
		}
		w.Parts[part] += tokensIn(spec.Name + spec.Description + string(spec.Parameters))
	}

	type result struct {
		call   event.ToolCall
		tokens int
	}
	var results []result
	calls := map[string]event.ToolCall{}
	for _, message := range request.History {
		for _, call := range event.All[event.ToolCall](message.Content) {
			calls[call.ID] = call
		}
		call, tokens := calls[message.Source.CallID], llm.Tokens(message.Content)
		w.Parts[partOf(message, call.Name)] += tokens
		if message.Source.Kind == event.FromTool {
			results = append(results, result{call, tokens})
		}
	}

	scale := w.fit()
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(b.tokens, a.tokens) })
	for _, r := range results[:min(listed, len(results))] {
		shown := describe(r.call.Name, r.call.Arguments)
		w.Largest = append(w.Largest, Bulk{strings.TrimSpace(shown.Verb + " " + shown.Subject), scale(r.tokens)})
	}
	return w
}

func tokensIn(words string) int {
	if words == "" {
		return 0
	}
	return llm.Tokens(event.Blocks{event.Text{Text: words}})
}

// partOf returns the part that a message counts for. tool is the one that it is a result of, if any.
func partOf(message *event.Message, tool string) int {
	from, _, _ := strings.Cut(message.Source.Plugin, ":")
	switch {
	case from == "instructions" || from == "import":
		return InstructionsPart
	case from == "skills" || tool == "skill":
		return SkillsPart
	case from == "command" && strings.HasPrefix(message.Content.Text(), "<skill_content"):
		return SkillsPart
	case strings.HasPrefix(from, "mcp-"):
		return MCPPart
	case message.Source.Kind == event.FromTool:
		return ResultsPart
	}
	return MessagesPart
}

// fit makes the parts add up to what is used, and returns the same scale for any other estimate.
func (w *Window) fit() (scale func(int) int) {
	estimate := 0
	for _, tokens := range w.Parts {
		estimate += tokens
	}
	w.Used = cmp.Or(w.Used, estimate)
	scale = func(tokens int) int { return int(int64(tokens) * int64(w.Used) / int64(max(estimate, 1))) }
	sum, shared := 0, 0
	for part, tokens := range w.Parts { // Scaling the running sum loses nothing to rounding.
		sum += tokens
		w.Parts[part] = scale(sum) - shared
		shared = scale(sum)
	}
	return scale
}

// Heading sums the window up. say translates a format and applies it.
func (w Window) Heading(say func(format string, args ...any) string) string {
	if !w.Counted {
		return say("About %d of %d tokens; instructions, skills and MCP come with the first request", w.Used, w.Size)
	}
	return say("%d of %d tokens (%d%%)", w.Used, w.Size, 100*w.Used/max(w.Size, 1))
}

// labels names the parts.
func labels(say func(format string, args ...any) string) [WindowParts]string {
	return [...]string{
		say("System prompt"), say("Tools"), say("MCP"), say("Instructions"), say("Skills"), say("Messages"),
		say("Results of calls"),
	}
}

// Rows lays out the parts, and then the largest results, as pairs of a label and a value.
func (w Window) Rows(say func(format string, args ...any) string) (rows [][2]string) {
	const barWidth = 20
	digits := len(fmt.Sprint(w.Used))
	for part, label := range labels(say) {
		share := float64(w.Parts[part]) / float64(max(w.Used, 1))
		bar := strings.Repeat("■", int(math.Ceil(share*barWidth)))
		rows = append(rows, [2]string{label, fmt.Sprintf("%*d %3.0f%% %s", digits, w.Parts[part], 100*share, bar)})
	}
	label := say("The largest")
	for _, bulk := range w.Largest {
		rows = append(rows, [2]string{label, fmt.Sprintf("%*d %s", digits, bulk.Tokens, text.Brief(bulk.Call, 60))})
		label = ""
	}
	return rows
}
