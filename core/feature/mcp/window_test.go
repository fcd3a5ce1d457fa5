//go:build unix

package mcp_test

import (
	"slices"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/instructions"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/feature/skill"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/view"
)

// The window knows a message's part by the names that these features give it.
func TestTheWindowKnowsWhatEachFeatureAdds(t *testing.T) {
	r := webRig(t, mcp.Server{}, streamable(tracker(0)))
	r.Mount(instructions.Feature(instructions.Config{Names: []string{"AGENTS.md"}, MaxBytes: 1 << 16, FileBytes: 1 << 16}),
		skill.Feature(skill.Config{Project: true, Tool: true, DescriptionLength: 500}))
	r.Write("AGENTS.md", "See @more.md")
	r.Write("more.md", "Be brief.")
	r.Write(".agents/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\nTidy up.")
	r.API.Script(llmtest.Use(llmtest.Tool("skill", llmtest.Args{"name": "tidy"})), llmtest.Say("Done."))
	r.OK("/tidy")

	messages := make([]int, view.WindowParts) // by part
	for _, said := range coretest.Seen[event.UserMessage](r) {
		alone := view.NewWindow(llm.Request{History: []*event.Message{said.Message}}, 0, nil)
		messages[slices.Index(alone.Parts[:], alone.Used)]++
	}
	want := [view.WindowParts]int{view.MCPPart: 1, view.InstructionsPart: 2, view.SkillsPart: 2, view.MessagesPart: 1}
	r.Equal(messages, want[:])

	parts := r.Session().Window().Parts
	r.Equal(parts[view.ResultsPart], 0) // A skill that the model loads is a skill too.
	serversTools := view.NewWindow(llm.Request{Tools: []event.ToolSpec{{Name: r.API.Last().ToolNames()[1]}}}, 0, nil)
	r.Equal(serversTools.Parts[view.MCPPart], serversTools.Used)
}
