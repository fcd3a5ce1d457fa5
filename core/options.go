package core

import (
	"fmt"

	"github.com/deepseek/deepseek/core/base/schema"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

// Options describe one run of a session. What they leave empty comes from the
// resumed session, and failing that from the engine.
type Options struct {
	// Dir is the absolute path of the directory to work in. A resumed session
	// uses it only if its own is gone.
	Dir string
	// Resume is the id of a stored session to continue.
	Resume string
	// ID names a new session. Without one, it gets a random id.
	ID string
	// Ephemeral keeps a new session out of the store.
	Ephemeral bool

	Model Choice
	// Permissions' Roots are added to the session's, and may be relative.
	Permissions Permissions
	// Ceiling, if set, is the widest mode that the session may get from its past or from the engine.
	Ceiling sandbox.Mode

	// Subscriber describes whoever opens the session.
	Subscriber Subscriber
	// Attendance says which requests somebody will answer. The others are refused at once.
	Attendance Attendance
	// Mentions attaches the files that a prompt names with an @. It is for a front-end whose
	// prompts a person writes: a script's may be anyone's text.
	Mentions bool
	// OwnCommands are the names that the front-end takes for itself, so that a file's command needs its fallback.
	OwnCommands []string
	// Buffers stand in for the disk in the file tools, for subagents too.
	Buffers tool.Buffers

	// Servers offer tools to this session alone. One replaces a server of the profile's with its name.
	Servers []Server
	// Batch is set if the session will be closed as soon as it has done what it is sent.
	Batch *Batch
	// Features are mounted after the engine's.
	Features []Feature
	// StartedBy is the id of the parent's call that started a subagent, if one did.
	StartedBy string
}

// Attendance is the kinds of request that a person is there to answer.
type Attendance struct {
	Approvals, Questions bool
	// Trust is only for a front-end whose answers are surely a person's, and not a program's.
	Trust bool
}

// A Server is a program to start or, if it has a URL, an endpoint to connect to.
type Server struct {
	Name string

	Command string
	Args    []string
	Env     map[string]string

	URL     string
	Headers map[string]string
	SSE     bool // the endpoint speaks MCP's older transport
}

// A Batch is the terms of a task that nobody watches. Its bounds count subagents too, and zero sets none.
type Batch struct {
	// Schema, if set, is what the result must fit.
	Schema   *schema.Document
	MaxSteps int
	MaxCost  float64 // in US dollars, by estimate
}

// OverBudget returns the failure of a task that has reached one of its bounds.
func OverBudget(format string, args ...any) error {
	return &event.Failure{Code: "BUDGET", Message: fmt.Sprintf(format, args...) + "; resume the session to go on"}
}
