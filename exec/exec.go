// Package exec is the front-end for scripts: it submits one task, waits until
// the agent is idle, and reports as text or as JSON Lines.
package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

// Options describe one run.
type Options struct {
	Agent       core.Options
	Task        []string // words; "-" stands for standard input
	Images      []string
	Schema      string // file
	LastMessage string // file
	JSON        bool
	Budget      Budget

	Program               string // this program's name, for the command that resumes
	Stdin, Stdout, Stderr *os.File
}

// ErrReported is returned by a failed run that has already said why.
var ErrReported = errors.New("the failure has been reported")

var (
	errStdout = errors.New("cannot write to standard output")
	// errDelivered ends a run whose structured result is in, whatever is still at work.
	errDelivered = errors.New("the result has been delivered")
)

// Run carries out the task. It returns nil only if the final turn completed,
// and left no goal blocked.
// Everything that can be checked is checked before a session is touched.
func Run(ctx context.Context, engine *core.Engine, opts Options) error {
	ctx, cancel := opts.Budget.limit(ctx)
	defer cancel()
	in, err := readInput(ctx, engine, opts)
	if err != nil {
		return err
	}
	defer in.resultFile.close()

	r := &run{Options: opts, structured: in.schema != nil, meter: llm.Meter{Prices: engine.Prices}}
	r.working = map[string]string{}
	ctx, r.abandon = context.WithCancelCause(ctx)
	defer r.abandon(nil)
	if opts.JSON {
		r.jsonl = newJSONL(r, opts.Stdout)
	} else if term.IsTerminal(opts.Stderr.Fd()) {
		r.progress = newProgress(opts.Stderr)
	}
	opts.Agent.Observe = r.observe
	opts.Agent.Features = append(opts.Agent.Features, r.features(in)...)
	agent, err := engine.Open(ctx, opts.Agent)
	if err != nil {
		return err
	}
	r.agent.Store(agent)
	err = cmp.Or(r.submit(ctx, agent, in), agent.Drain())
	stopped := context.Cause(ctx)
	err = cmp.Or(err, agent.Close())
	r.progress.stop()
	return r.finish(in.resultFile, stopped, err)
}

func (r *run) submit(ctx context.Context, agent *core.Agent, in *input) error {
	choice, _ := agent.Model()
	if r.Budget.Cost > 0 && r.meter.Prices[choice.Model] == nil {
		return fmt.Errorf("--max-cost cannot be kept, as the price of %s is unknown; add it under prices in settings.yaml", choice.Model)
	}
	images, err := agent.Attach(in.images)
	if err == nil {
		err = r.send(ctx, agent, in, images)
	}
	if err == nil && in.late != nil {
		go r.addLate(agent, in.late)
	}
	return err
}

// send carries out a command, or submits anything else.
func (r *run) send(ctx context.Context, agent *core.Agent, in *input, images []event.Block) error {
	typed := join(r.Task) // Piped text may be anyone's, so it is never a command.
	if typed == "-" {
		typed = ""
	}
	prompt := func(texts ...string) *event.Message {
		var content []event.Block
		for _, words := range texts {
			if words != "" {
				content = append(content, event.Text{Text: words})
			}
		}
		return event.NewPrompt(typed, append(content, images...)...)
	}
	name, args := core.SplitCommand(typed)
	switch command, known := agent.Command(name); {
	case command.Run != nil:
		outcome, err := agent.RunCommand(ctx, prompt(in.task, in.addition))
		r.said = outcome.Text
		return err
	case name != "" && !known && args == "":
		return fmt.Errorf("there is no command /%s here; check its spelling, try it in the chat, or say what to do in words", name)
	}
	if err := agent.Ready(); err != nil {
		return err
	}
	return agent.Submit(event.NextTurn, prompt(in.task+in.addition))
}

// finish delivers any result, and returns the run's error. stopped is what
// ended the run early, if anything did.
func (r *run) finish(file *resultFile, stopped, err error) error {
	if errors.Is(stopped, errDelivered) {
		stopped = nil
	}
	if !r.ended && r.structured && err == nil {
		err = errors.New("a command that starts no turn has no structured result; leave out --output-schema")
	}
	if !r.ended {
		r.result, r.hasResult = r.said, err == nil
	}
	if r.hasResult && stopped == nil {
		err = cmp.Or(r.deliver(file), err)
	}
	if r.ended {
		r.progress.summarise(r.agent.Load(), &r.meter, r.Program)
	}
	if _, coded := errors.AsType[*event.Failure](stopped); stopped != nil && !coded && r.ended {
		stopped = event.Reason{Kind: event.Aborted}.Err()
	}
	if r.ended && r.structured && r.result == "" {
		err = errUnstructured()
	}
	return r.jsonl.end(cmp.Or(r.failure, stopped, r.blocked, err))
}

// deliver writes the result, exactly unless it goes to a terminal.
func (r *run) deliver(file *resultFile) (err error) {
	if r.jsonl == nil {
		shown := r.result
		if term.IsTerminal(r.Stdout.Fd()) {
			shown = text.Printable(shown)
		}
		if _, err = fmt.Fprintln(r.Stdout, shown); err != nil {
			err = fmt.Errorf("%w: %w", errStdout, text.Cause(err))
		}
	}
	return errors.Join(err, file.write(r.result))
}
