package rows

import (
	"slices"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/goal"
	"github.com/deepseek/deepseek/core/feature/job"
	"github.com/deepseek/deepseek/core/feature/plan"
	"github.com/deepseek/deepseek/core/feature/repeat"
	"github.com/deepseek/deepseek/core/feature/subagent"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/profiles/config"
)

func jobLimits(b *builder, configure reader) error {
	b.jobs = job.DefaultConfig()
	return configure(keys{"maxConcurrentJobsPerOwner": &b.jobs.Live}.
		Ignoring("retainBytes", "settledRetainBytes", "pumpPollMs"))
}

func jobTools(b *builder, configure reader) error {
	c, wakes, quiet := b.jobs, uint(b.jobs.Wakes), false
	err := configure(keys{
		"waitTimeoutMs": &c.Wait, "maxWaitTimeoutMs": &c.MaxWait, "maxConsecutiveWakes": &wakes,
		"completionDelivery": oneOf{"wakeup": func() { quiet = false }, "quiet": func() { quiet = true }},
	})
	c.Wakes = int(wakes)
	if quiet {
		c.Wakes = 0
	}
	b.add(job.Feature(c))
	return err
}

func subagents(b *builder, configure reader) error {
	b.maxDepth = 3
	working := subagent.MaxWorking
	err := configure(keys{"maxDepth": &b.maxDepth, "maxActiveSubagents": &working})
	b.add(subagent.Limited(working))
	return err
}

func subagentControl(b *builder, configure reader) error {
	interrupt := true
	b.add(func(a *core.Agent) core.Parts {
		parts := subagent.Control(a)
		if !interrupt {
			parts.Tools = slices.DeleteFunc(parts.Tools, func(t tool.Tool) bool { return t.Name == "interrupt_agent" })
		}
		return parts
	})
	return configure(keys{"interrupt": &interrupt})
}

func subagentTool(b *builder, configure reader) error {
	c, depth := subagent.Config{Background: true, Report: b.present["tool-subagent-report"]}, b.maxDepth
	err := configure(keys{
		"provider": oneOf{"spawn": func() { c.Fork = false }, "fork": func() { c.Fork = true }},
		"toolName": &c.Name, "enableRunInBackground": &c.Background, "maxDepth": &depth, "persona": &c.Persona,
		"agentOptions": keys{"provider": &c.Model.Provider, "model": &c.Model.Model, "reasoningEffort": &c.Model.Effort, "maxTokens": config.Unused},
		"toolFilter":   keys{"allow": &c.Allow, "deny": &c.Deny},
	}.Ignoring("backgroundMode", "modelSelectionSettings", "allowedAgentPresets"))
	c.MaxDepth = int(depth)
	backend := "subagent-spawn-in-process"
	if c.Fork {
		backend = "subagent-fork-in-process"
	}
	if b.present[backend] {
		b.add(subagent.Delegate(c))
	}
	return err
}

func planMode(b *builder, configure reader) error {
	guidance := assets.Prompt("plan")
	err := configure(keys{"section": &guidance})
	b.add(plan.Feature(guidance))
	return err
}

func goalTools(b *builder, configure reader) error {
	b.goals.Tools, b.goals.BlockFrom = true, 3
	return configure(keys{"blockedAfterConsecutiveRounds": &b.goals.BlockFrom})
}

func goals(b *builder, configure reader) error {
	c := b.goals
	c.Command, c.Rounds, c.MaxRounds = b.present["command-goal"], b.present["goal-round-driver"], 256
	err := configure(keys{"defaultMaxGoalRounds": &c.MaxRounds})
	b.add(goal.Feature(c))
	return err
}

func repeatReminder(b *builder, configure reader) error {
	c := repeat.Config{MaxSteps: 256}
	err := configure(keys{
		"thresholds": each(func() target { return config.Appended(&c.RemindAt, 0) }), "maxSteps": &c.MaxSteps,
		"include": &c.Include, "exclude": &c.Exclude, "argumentsPreviewChars": config.Unused,
	})
	if c.RemindAt == nil {
		c.RemindAt = []int{3, 5, 8}
	}
	b.add(repeat.Feature(c))
	return err
}
