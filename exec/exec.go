// Package exec is the front-end for scripts: it submits one task, waits until
// the agent is idle, and reports as text or as JSON Lines.
package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/llm"
)

// Options describe one run.
type Options struct {
	Session     core.Options
	Worktree    *string  // the name of one to work in; empty picks one
	Task        []string // words; "-" stands for standard input
	Images      []string
	Schema      string // file
	LastMessage string // file
	JSON        bool
	Budget      Budget

	Program               string // this program's name, for the command that resumes
	Stdin, Stdout, Stderr *os.File
}

// A Budget bounds a run, its subagents included. A zero field sets no bound.
type Budget struct {
	Steps int
	Cost  float64 // US dollars, by estimate
	Time  time.Duration
}

// ErrReported is returned by a failed run that has already said why.
var ErrReported = errors.New("the failure has been reported")

var errStdout = errors.New("cannot write to standard output")

// Run carries out the task. It returns nil only if the final turn completed,
// and left no goal blocked.
// Everything that can be checked is checked before a session is touched.
func Run(ctx context.Context, engine *core.Engine, opts Options) error {
	if limit := opts.Budget.Time; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, core.OverBudget("the run reached --timeout %s", limit))
		defer cancel()
	}
	in, err := readInput(ctx, engine, opts)
	if err != nil {
		return err
	}
	defer in.resultFile.close()

	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	opts.Session.Subscriber = core.Subscriber{Paced: true, SkipDeltas: true}
	opts.Session.Batch = &core.Batch{Schema: in.schema, MaxSteps: opts.Budget.Steps, MaxCost: opts.Budget.Cost}
	session, updates, err := opts.open(ctx, engine)
	if err != nil {
		return err
	}
	defer opts.leave(ctx, session.Workspace())
	r := newRun(opts, session, abandon)
	var showing sync.WaitGroup
	showing.Go(func() {
		defer crash.Guard()
		for update := range updates.All() {
			r.show(update)
		}
	})

	said, err := r.send(ctx, in, engine.Prices)
	stopped, closing := session.Finish()
	showing.Wait()
	r.progress.stop()
	return r.finish(in.resultFile, said, cmp.Or(r.jsonl.failure(), stopped), cmp.Or(err, closing))
}

// send gives the session its task, and returns what that has to say if it is a command.
func (r *run) send(ctx context.Context, in *input, prices llm.Prices) (said string, err error) {
	if model := r.session.Snapshot().Settings.Model.Model; r.Budget.Cost > 0 && prices[model] == nil {
		const unpriced = "--max-cost cannot be kept, as the price of %s is unknown; add it under prices in settings.yaml"
		return "", fmt.Errorf(unpriced, model)
	}
	task := in.as(r.Task, in.task, in.addition) // A command's arguments end where the piped text begins.
	name, args := core.SplitCommand(task.Typed)
	command, known := r.session.Command(task)
	if name != "" && !known && args == "" {
		const unknown = "there is no command /%s here; check its spelling, try it in the chat, or say what to do in words"
		return "", fmt.Errorf(unknown, name)
	}
	if command.Run == nil {
		task = in.as(r.Task, in.task+in.addition)
	}

	receipt, err := r.session.Send(ctx, task)
	if receipt.Command != nil {
		said = receipt.Command.Text
	}
	if err == nil && in.late != nil {
		go r.addLate(ctx, in.late)
	}
	return said, err
}
