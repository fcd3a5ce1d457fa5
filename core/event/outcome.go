package event

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Reason says why a turn ended.
type Reason struct {
	Kind  string   `json:"kind"`
	Error *Failure `json:"error,omitzero"`  // with Failed
	Abort Abort    `json:"reason,omitzero"` // with Aborted
}

// Err returns nil for a completed turn, and otherwise a [*Failure] that says what happened.
func (r Reason) Err() error {
	switch {
	case r.Kind == Completed:
		return nil
	case r.Error != nil:
		return r.Error
	case r.Abort.Reason != "":
		return &Failure{Code: "ABORTED", Message: "a hook stopped the turn: " + r.Abort.Reason}
	case r.Kind == Blocked:
		return &Failure{Code: "BLOCKED", Message: "the prompt was refused, and was not sent"}
	case r.Kind == MaxTokens:
		return &Failure{Code: "MAX_TOKENS", Message: "the reply was cut off at its token limit; resume the session to continue it, or raise maxTokens"}
	}
	return &Failure{Code: strings.ToUpper(r.Kind), Message: "the turn was stopped before it finished; resume the session to continue"}
}

// The kinds of [Reason] and of [Finish].
const (
	Completed   = "completed"
	MaxTokens   = "max-tokens"
	Failed      = "error"
	Aborted     = "aborted"
	Blocked     = "blocked"
	Interrupted = "interrupted" // by a crash; written on recovery
	Stopped     = "stop"
	CalledTools = "tool-calls"
)

// An Abort says who stopped a turn. As the cause of a context's end, it says so to the agent.
type Abort struct {
	Kind   string `json:"kind"`            // "user", "parent", "hook", or "disposed" at shutdown
	Reason string `json:"reason,omitzero"` // a hook's
}

func (a Abort) Error() string { return "stopped by " + a.Kind }

// A Failure is an error that ends a request or a turn. Its message names the
// cause and the next step.
type Failure struct {
	Message      string  `json:"message"`
	Code         string  `json:"code"`
	Status       int     `json:"status,omitzero"`
	RetryAfterMs float64 `json:"providerRetryAfterMs,omitzero"`
}

func (f *Failure) Error() string { return f.Code + ": " + f.Message }

// Cause returns the message without the next step, for a front-end that has a better one.
func (f *Failure) Cause() string {
	at := strings.LastIndex(f.Message, "; ")
	if at < 0 {
		return f.Message
	}
	if _, more, found := strings.Cut(f.Message[at:], ". "); found { // such as what has been done about it
		return f.Message[:at] + ". " + more
	}
	return f.Message[:at]
}

// An Outcome is the answer to a request for approval.
type Outcome string

// The outcomes of an approval.
const (
	Allowed     Outcome = "allowed-once"
	Rejected    Outcome = "rejected"
	Cancelled   Outcome = "cancelled"
	Unavailable Outcome = "unavailable" // nobody to ask
)

// A ToolError classifies a failed call for programs.
type ToolError struct {
	Name string `json:"name"`
	Code string `json:"code"`
}

// Meta is what a front-end shows of a result besides its text.
type Meta struct {
	Diffs []Diff `json:"diffs,omitempty"`
	// Ran is the call as it was run, if a repair or a hook changed what the model wrote.
	Ran Invocation `json:"ran,omitzero"`
	// Repair is the last line of the result, if that only tells the model how its call was repaired.
	Repair string `json:"repair,omitzero"`
	// Final is set if the call delivered the turn's result, and no hook objected to it.
	Final bool `json:"final,omitzero"`
	// Changes are the files that a file tool changed. What a command changed is not known.
	Changes []Change `json:"changes,omitempty"`
	// ExitCode is set if the call saw a command or job exit by itself.
	ExitCode *int `json:"exitCode,omitzero"`
	// Problem sums up a command that ran but did not succeed, as in "exit code: 2".
	Problem string `json:"trouble,omitzero"`
	// Job is the id of the job that a command was still running as when its call ended.
	Job string `json:"job,omitzero"`
	// Watched is set if the user saw the output at the command's own terminal.
	Watched bool `json:"-"`
	// USD is what a service billed for the call, by estimate.
	USD float64 `json:"usd,omitzero"`
	// Subagent is the session that the call started.
	Subagent Subagent `json:"subagent,omitzero"`

	stored jsontext.Value
}

// A Change is what a call did to one file. A move deletes one file and adds another.
type Change struct {
	Path string `json:"path"` // absolute
	Kind string `json:"kind"`
}

// The kinds of [Change].
const (
	FileAdded   = "add"
	FileUpdated = "update"
	FileDeleted = "delete"
)

// A Diff is one changed region of a file, with a few lines of context.
type Diff struct {
	Path    string `json:"path"`
	Line    int    `json:"line,omitzero"` // where NewText begins, from 1
	OldText string `json:"oldText"`
	NewText string `json:"newText"`
}

// Usage counts the tokens of a request. Input excludes those read from the cache.
type Usage struct {
	Input      int `json:"inputTokens"`
	Output     int `json:"outputTokens"`
	CacheRead  int `json:"cacheReadTokens,omitzero"`
	CacheWrite int `json:"cacheWriteTokens,omitzero"`
	Reasoning  int `json:"reasoningTokens,omitzero"`
}

// Prompt returns the size of the whole request.
func (u Usage) Prompt() int { return u.Input + u.CacheRead + u.CacheWrite }

// Plus returns the sum of two counts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.CacheRead + v.CacheRead, u.CacheWrite + v.CacheWrite, u.Reasoning + v.Reasoning}
}
