package event

import (
	"github.com/deepseek/deepseek/core/base/phrase"
)

// The events of optional capabilities.
type (
	// PlanMode turns plan mode on or off.
	PlanMode struct {
		Active bool `json:"active"`
	}
	// CommandRun records a slash command.
	CommandRun struct {
		ID     string `json:"commandId"`
		Name   string `json:"name"`
		Args   string `json:"args,omitzero"`
		Source Source `json:"source"`
	}
	// CommandDone ends the [CommandRun] with the same ID.
	CommandDone struct {
		ID   string `json:"commandId"`
		Kind string `json:"kind"` // "success" or "error"
		Text string `json:"text,omitzero"`
		// Phrase, if set, is Text in a form that can be translated. The log does not keep it.
		Phrase *phrase.Phrase `json:"-"`
	}

	// CompactionStart opens the summarising of old history.
	CompactionStart struct{ Compaction }
	// CompactionSummary comes just before the message that replaces the history it shadows.
	CompactionSummary struct {
		ID      string `json:"compactionId"`
		Summary Blocks `json:"summary"`
		Shadow
		Provider string `json:"provider"`
		Model    string `json:"model"`
		Usage    Usage  `json:"usage,omitzero"`
	}
	// CompactionEnd closes a compaction, whether or not it worked.
	CompactionEnd struct {
		Compaction
		Error string `json:"error,omitzero"`
		// Earlier releases logged here what a failure used. Harness refuses that, so it is now [Spent].
		Model string `json:"model,omitzero"`
		Usage Usage  `json:"usage,omitzero"`
	}
	// CompactionPrune comes just before a shortened copy of a tool's result.
	CompactionPrune struct{ Shadow }

	// GoalChange records the whole of the goal after an operation, or its removal.
	GoalChange struct {
		Kind          string   `json:"kind"`
		Version       int      `json:"version"`
		Operation     string   `json:"operation"`
		Goal          *Goal    `json:"goal,omitzero"`
		RoundsStarted *int     `json:"roundsStarted,omitzero"`
		CreatedAt     int64    `json:"createdAt,omitzero"`
		UpdatedAt     int64    `json:"updatedAt,omitzero"`
		Cleared       *GoalRef `json:"cleared,omitzero"`
		ClearedAt     int64    `json:"clearedAt,omitzero"`
	}

	// EndSeed ends the events that a fork inherited.
	EndSeed struct{}
	// SubagentDescriptor opens a subagent's own events.
	SubagentDescriptor struct {
		Version  int    `json:"version"`  // DescriptorVersion
		Mode     string `json:"mode"`     // "one-shot" or "continuable"
		Provider string `json:"provider"` // "spawn" or "fork"
		Label    string `json:"label"`
	}
	// JobEnded signals that a job in the background is over.
	JobEnded struct{}
	// CommandsChanged signals that the session has other commands than when they were last listed.
	CommandsChanged struct{}

	// HookInvoked is logged before a hook runs.
	HookInvoked struct {
		Hook
		Dialect string `json:"dialect"`
		Matcher string `json:"matcher,omitzero"`
	}
	// HookResult is what a hook decided.
	HookResult struct {
		Hook
		Decision   string `json:"decision"`
		ExitCode   int    `json:"exitCode"`
		Stderr     string `json:"stderrSummary,omitzero"`
		DurationMs int64  `json:"durationMs"`
	}
)

func (PlanMode) Type() string           { return "plan/mode" }
func (CommandRun) Type() string         { return "command/run" }
func (CommandDone) Type() string        { return "command/done" }
func (CompactionStart) Type() string    { return "compaction/start" }
func (CompactionSummary) Type() string  { return "compaction/summary" }
func (CompactionEnd) Type() string      { return "compaction/end" }
func (CompactionPrune) Type() string    { return "compaction/prune" }
func (GoalChange) Type() string         { return "goal/change" }
func (EndSeed) Type() string            { return "session/end-seed" }
func (SubagentDescriptor) Type() string { return "subagent/descriptor" }
func (CommandsChanged) Type() string    { return "live/commands-changed" }
func (JobEnded) Type() string           { return "live/job-ended" }
func (HookInvoked) Type() string        { return "hook/invoked" }
func (HookResult) Type() string         { return "hook/result" }

// DescriptorVersion is the only version of a [SubagentDescriptor] that Harness accepts.
const DescriptorVersion = 3

// AnswerFrom and a subagent's id are the plugin of the message that ends its work.
const AnswerFrom = "subagent "

// A Subagent is one that a call left running in the background.
type Subagent struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	Tool  string `json:"tool"`
	Type  string `json:"type,omitzero"` // the named agent that it is
	Name  string `json:"name,omitzero"` // that the model may use for its id
	// Dir is where it works, if not where its parent does. Worktree names the one that it was given.
	Dir      string `json:"cwd,omitzero"`
	Worktree string `json:"worktree,omitzero"`
}

// A Compaction identifies one. Turn is nil if it happens between turns.
type Compaction struct {
	ID   string `json:"compactionId"`
	Turn *int   `json:"turn"`
}

// A Goal is an objective that an agent keeps working at, round after round.
type Goal struct {
	GoalRef
	Objective string   `json:"objective"`
	Phase     string   `json:"phase"`
	Blocked   *Blocker `json:"blockedReason,omitzero"`
	MaxRounds int      `json:"maxGoalRounds"`
}

// A GoalRef names one revision of a goal.
type GoalRef struct {
	ID       string `json:"id"`
	Revision int    `json:"revision"`
}

// A Blocker says why a goal cannot go on.
type Blocker struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// A Hook identifies one run of a hook.
type Hook struct {
	Turn    int    `json:"turn"`
	Point   string `json:"point"`
	Handler string `json:"handlerId"`
}
