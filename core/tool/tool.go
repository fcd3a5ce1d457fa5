// Package tool is the seam between an agent and what it can do. Each family
// of tools is a package below this one.
package tool

import (
	"context"
	"fmt"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

// A Tool is something that the model can call.
type Tool struct {
	event.ToolSpec
	// Parallel tools change nothing, so their calls may overlap.
	Parallel bool
	// BuiltIn tools read only the parameters that their schemas list. See [New].
	BuiltIn bool
	// Prepare says what a call would do, so that it can be judged before Run. It changes
	// nothing. A tool that has none asks for nothing, and runs in the session's own scope.
	Prepare func(context.Context, *Call) (Intent, error)
	Run     Runner
	// Describe presents a call made in dir. Its arguments may be invalid.
	Describe func(dir, arguments string) View
	// Relay, if set, returns the call of another tool that a call stands for. That one is then
	// reviewed, judged, shown and run in its place. If it stands for none, it is run itself.
	Relay func(arguments string) (event.Invocation, bool)
}

// A Runner carries out a call. An error is a result for the model, never the
// end of the turn, so it should say what to do next.
type Runner func(context.Context, *Call) (Result, error)

// A Middleware wraps every call that an agent makes.
type Middleware func(next Runner) Runner

// A Call is one use of a tool, and its surroundings.
type Call struct {
	event.ToolCall
	View       View
	Dir        string         // the session's directory
	Scope      *sandbox.Scope // what it may touch: the session's own scope, or the one that it was granted
	SeesImages bool           // the model takes images
	Buffers    Buffers        // nil unless the user works in an editor
	Hosts      proxy.Judge    // decides where its commands may connect; nil leaves only what was granted at the start
	Hide       Hider          // for what it shows or cuts; the agent sees to its result
	// Objections are the reasons why features want the user to agree to it.
	Objections []string
	// Once it has been judged, either Permitted is what it may do, or Refusal is why it will not reach its tool.
	Permitted permit.Request
	Refusal   error
	// Withheld, if set, reports whether a file takes a consent to read that the call does not have.
	Withheld func(path string) bool
	Host

	decoded decoded
}

// An Intent is what a call would do.
type Intent struct {
	permit.Request
	// Show, if set, returns a fuller view than the call's own, for a user who is asked about it.
	Show func() View
	// Foresee, if set, returns the error that the call is bound to end with in a scope,
	// so that nobody is asked about it for nothing.
	Foresee func(*sandbox.Scope) error
	// Explain, if set, adds the next step to a refusal.
	Explain func(refusal error) error
}

// Buffers are files as the user's editor has them, saved or not. They know no
// sandbox. For a file that is to be left to the disk, both methods return
// [errors.ErrUnsupported].
type Buffers interface {
	ReadText(ctx context.Context, path string) (string, error)
	WriteText(ctx context.Context, path, content string) error
}

// A Host is the agent, as its tools see it.
type Host interface {
	// Record adds an event to the session's log.
	Record(event.Data)
	// Signal tells front-ends something that the log does not keep.
	Signal(event.Data)
	// Grantable reports whether asking for a grant could succeed.
	Grantable(permit.Grant) bool
	// Ask puts questions to the person, if there is one.
	Ask(context.Context, []Question) ([]Answer, error)
}

// A Result is the outcome of a call that did not fail.
type Result struct {
	Content event.Blocks
	Meta    event.Meta
	// Bounded marks text that the tool has kept to a limit of its own, and that must not be cut again.
	Bounded bool
	// Final ends the turn once this step is over, and refuses the step's later calls.
	Final bool
}

// Text returns a result that is only text.
func Text(text string) Result { return Result{Content: event.Blocks{event.Text{Text: text}}} }

// An Error is a failure that programs can tell from others.
type Error struct {
	event.ToolError
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an [*Error] with the given name and code.
func Errorf(name, code, format string, args ...any) error {
	return &Error{event.ToolError{Name: name, Code: code}, fmt.Sprintf(format, args...)}
}

// EditedPlanNote comes before the user's version of a plan, at the end of the result of the call that proposed it.
const EditedPlanNote = "\nThe user edited the plan. Their version replaces yours:\n\n"

// AbortError is the name of the error of a call that was stopped.
const AbortError = "AbortError"

// Invalid returns the error for arguments that a tool cannot accept.
func Invalid(format string, args ...any) error {
	return Errorf("ToolArgsError", "INVALID_ARGS", "invalid arguments: "+format, args...)
}

// A View is how every front-end presents a call.
type View struct {
	Kind    Kind
	Verb    string // "Read", "Edit", or "$" for a command
	Subject string // a path, pattern or whole command; it may hold anything
	Paths   []string
	Diffs   []event.Diff // the change that is proposed
	Plan    string       // the one that is proposed, in Markdown
	// Show, if set, puts a result that is not an error into a form for people.
	// Without it they see the text that the model does.
	Show func(event.ToolFinished) Shown
}

// Shown is a result as a person should see it.
type Shown struct {
	Output string
	// ExitCode is that of a command which did not succeed, if the code is all that there is to say of that.
	ExitCode int
	// Sandboxed is set if the sandbox stood in a command's way.
	Sandboxed bool
	// Found is what a search has found.
	Found   Found
	Answers []Answered
}

// Found counts the results of a search.
type Found struct {
	Count int
	Files bool // they are files, not matches in them
}

// Answered is a question, with the options chosen and any words of the person's own.
type Answered struct {
	Question string
	Answers  []string
}

// Title joins the verb and subject.
func (v View) Title() string {
	if v.Subject == "" {
		return v.Verb
	}
	return v.Verb + " " + v.Subject
}

// A Kind is a family of calls that look alike.
type Kind string

// The kinds of call.
const (
	KindRead     Kind = "read"
	KindEdit     Kind = "edit"
	KindSearch   Kind = "search"
	KindExecute  Kind = "execute"
	KindDelegate Kind = "delegate"
	KindFetch    Kind = "fetch"
	KindPlan     Kind = "think"
	KindOther    Kind = "other"
)

// Harmless reports whether calls of this kind change no file, and start no program of the model's.
func (k Kind) Harmless() bool {
	return k == KindRead || k == KindSearch || k == KindFetch || k == KindPlan
}
