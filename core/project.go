package core

import (
	"context"
	"errors"
	"os"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

// Inspect gives f a scope in which to run what nobody asked for. Whatever the
// session's mode, it is confined, read-only and offline. Its processes end with f.
func (a *Agent) Inspect(f func(*sandbox.Scope)) {
	config := a.engine.Sandbox
	config.Brief = true
	config.Denials = a.book.Denials
	box := sandbox.New(config)
	defer box.Close()
	_, own := a.Permissions()
	f(box.Scope(sandbox.Policy{Mode: sandbox.ReadOnly, Roots: append(own.Roots, a.Dir())}))
}

// UserHome returns the user's home directory, or "".
func (a *Agent) UserHome() string { return a.engine.Sandbox.UserHome }

// IsUserHome reports whether a directory is the user's home, by any name.
func (a *Agent) IsUserHome(dir string) bool {
	home, _ := os.Stat(a.UserHome()) // What is not there is the same as nothing.
	other, _ := os.Stat(dir)
	return os.SameFile(home, other)
}

// ProjectBounds returns the directory that the project's files may not lead out of.
func (a *Agent) ProjectBounds() string { return fspath.ProjectBounds(a.Dir(), a.UserHome()) }

// ErrOutsideProject is why a file that a repository offers is not read.
var ErrOutsideProject = phrase.Errorf("it leads out of the project")

// ReadProjectFile is [Agent.ReadNamedFile] for a file that a repository offers.
// Neither its path nor a link may lead out of the project.
func (a *Agent) ReadProjectFile(path string, limit int) (string, error) {
	return a.readUnasked(path, limit, true)
}

// ReadNamedFile reads a text file that goes to the model unasked. Whatever the
// session's mode, it may not be a credential, nor one that a rule denies or asks about.
func (a *Agent) ReadNamedFile(path string, limit int) (string, error) {
	return a.readUnasked(path, limit, false)
}

func (a *Agent) readUnasked(path string, limit int, inProject bool) (string, error) {
	file, err := a.openUnasked(path, inProject)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return text.Read(file, limit)
}

func (a *Agent) openUnasked(path string, inProject bool) (*os.File, error) {
	if _, err := os.Lstat(path); err != nil {
		return nil, os.ErrNotExist
	}
	resolved, err := fspath.Resolve(path)
	if err != nil {
		return nil, text.Cause(err)
	}
	bounds := a.ProjectBounds()
	switch tree := a.Workspace().Worktree(); {
	case fspath.Within(path, bounds):
	case tree != nil && fspath.Within(path, tree.Checkout): // Such as an AGENTS.local.md, which Git did not bring.
		bounds = tree.Checkout
	default: // Such as an AGENTS.md in the home.
		bounds = fspath.ProjectRoot(a.Dir())
	}
	if inProject && !fspath.Within(resolved, bounds) {
		return nil, ErrOutsideProject
	}
	page, err := a.book.Read()
	if err != nil {
		return nil, err
	}
	if page.Rules.Asks(path) || page.Rules.Asks(resolved) {
		return nil, phrase.Errorf("a rule of yours asks before it is read")
	}
	file, _, err := a.Scope(sandbox.Policy{Mode: sandbox.ReadOnly, Roots: []string{a.Dir()}}).Open(resolved)
	if err != nil {
		return nil, text.Cause(err)
	}
	return file, nil
}

// ReadAsModel returns what the read tool shows of a file that [Agent.ReadNamedFile] would read or, with
// inProject, that [Agent.ReadProjectFile] would. Hooks judge the call, and the file then counts as read.
// The lines begin at first and number count; zero is the tool's default.
func (a *Agent) ReadAsModel(ctx context.Context, path string, inProject bool, first, count int) (event.Blocks, error) {
	file, err := a.openUnasked(path, inProject)
	if err != nil {
		return nil, err
	}
	_ = file.Close() // The tool opens it again.
	result, err := a.callUnasked(ctx, "read", map[string]any{"file_path": path, "offset": first, "limit": count})
	return result.Content, err
}

// RunProjectScript runs a script that a prompt file holds, which write gives for the shell with that name.
// Hooks and rules judge it as they do the model's commands. Whatever the session's mode, it is confined,
// read-only and offline, and nobody is asked: what would need an approval or more access is an error.
func (a *Agent) RunProjectScript(ctx context.Context, write func(shell string) (string, error)) (tool.Result, error) {
	shell, ok := Find[UserShell](a)
	if !ok {
		return tool.Result{}, ErrNoShell
	}
	script, err := write(shell.Tool())
	if err != nil {
		return tool.Result{}, err
	}
	return a.callUnasked(ctx, shell.Tool(), map[string]any{"command": script, "description": "Fill in a prompt"})
}

// callUnasked makes a call that is neither logged nor shown, read-only and offline, with nobody to ask.
func (a *Agent) callUnasked(ctx context.Context, name string, arguments map[string]any) (tool.Result, error) {
	_, own := a.Permissions()
	_, model := a.Model()
	call := &tool.Call{
		ToolCall:   event.ToolCall{ID: uuid.NewString(), Name: name, Arguments: string(llm.AppendJSON(nil, arguments))},
		SeesImages: model.Images,
		Dir:        a.Dir(),
		Scope:      a.Scope(sandbox.Policy{Mode: sandbox.ReadOnly, Roots: append(own.Roots, a.Dir())}),
		Host:       nobody{},
	}
	a.review(ctx, call)
	if call.Refusal == nil {
		call.Refusal = a.authoriseAsIs(ctx, call)
	}
	return a.runCall(ctx, call)
}

// authoriseAsIs is [Agent.authorise] for a call that may have only the scope that it has.
func (a *Agent) authoriseAsIs(ctx context.Context, call *tool.Call) error {
	if call.View.Kind != tool.KindRead { // That needs no confined process.
		if err := call.Scope.Available(); err != nil {
			return err
		}
	}
	intent, err := a.prepare(ctx, call)
	if err != nil {
		return err
	}
	page, err := a.book.Read()
	if err != nil {
		return err
	}
	standing := permit.Standing{Policy: call.Scope.Policy, Rules: page.Rules, NoAsking: tool.ErrNobody, Sealed: true}
	verdict := permit.Decide(intent.Request, standing)
	if verdict.Question != nil {
		return errors.New("it would need approval: " + verdict.Question.Why())
	}
	call.Permitted = intent.Request
	return verdict.Refusal
}

// nobody is the [tool.Host] of a call that is neither logged nor shown.
type nobody struct{}

func (nobody) Record(event.Data)           {}
func (nobody) Signal(event.Data)           {}
func (nobody) Grantable(permit.Grant) bool { return false }

func (nobody) Ask(context.Context, []tool.Question) ([]tool.Answer, error) {
	return nil, tool.ErrNobody
}
