// Package exec is the front-end for scripts: it submits one task, waits until
// the agent is idle, and reports as text or as JSON Lines.
package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool/structured"
)

// Options describe one run.
type Options struct {
	Agent       core.Options
	Task        []string // words; "-" stands for standard input
	Images      []string
	Schema      string // file
	LastMessage string // file
	JSON        bool

	Program               string // this program's name, for the command that resumes
	Stdin, Stdout, Stderr *os.File
}

// ErrReported is returned by a failed run that has already said why.
var ErrReported = errors.New("the failure has been reported")

// Run carries out the task. It returns nil only if the final turn completed.
// Everything that can be checked is checked before a session is touched.
func Run(ctx context.Context, engine *core.Engine, opts Options) error {
	in, err := readInput(ctx, engine, opts)
	if err != nil {
		return err
	}
	defer in.resultFile.close()

	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	r := &run{structured: in.schema != nil, stderr: opts.Stderr}
	if opts.JSON {
		r.jsonl = newJSONL(opts.Stdout, engine.Prices, abandon)
	} else if term.IsTerminal(opts.Stderr.Fd()) {
		r.progress = newProgress(opts.Stderr, engine.Prices)
	}
	if opts.Agent.Observe = r.observe; r.structured {
		opts.Agent.Features = append(opts.Agent.Features, structured.Feature(in.schema))
	}
	if r.agent, err = engine.Open(ctx, opts.Agent); err != nil {
		return err
	}
	err = r.submit(in)
	err = cmp.Or(err, r.agent.Close())
	r.progress.stop()
	if !r.ended {
		return cmp.Or(context.Cause(ctx), err)
	}

	if r.hasResult {
		err = errors.Join(err, r.deliver(opts, in.resultFile))
	}
	r.progress.summarise(r.agent, opts.Program)
	switch {
	case errors.Is(context.Cause(ctx), errStdout):
		return context.Cause(ctx)
	case r.failure != nil && r.jsonl != nil:
		return ErrReported
	}
	return cmp.Or(r.failure, err)
}

// A run folds the agent's events into its outcome, and passes them on for display.
type run struct {
	agent      *core.Agent
	structured bool
	jsonl      *jsonl    // nil in text mode
	progress   *progress // nil unless a person is watching
	stderr     io.Writer

	// Of the latest turn.
	ended     bool
	result    string
	hasResult bool
	failure   error
	calls     map[string]event.ToolStarted // that are running
}

func (r *run) submit(in *input) error {
	if err := r.agent.Ready(); err != nil {
		return err
	}
	if choice, model := r.agent.Model(); len(in.images) > 0 && !model.Images {
		return fmt.Errorf("%s does not take images; leave out --image, or choose another model with --model", choice.Model)
	}
	var content []event.Block
	if in.task != "" {
		content = append(content, event.Text{Text: in.task})
	}
	for _, candidate := range in.images {
		image, err := r.agent.Attachments().Put(candidate)
		if err != nil {
			return err
		}
		content = append(content, image)
	}
	_, err := r.agent.Send(event.NextTurn, content...)
	return cmp.Or(err, r.agent.Wait())
}

func (r *run) observe(ev event.Event) {
	if notice, ok := ev.Data.(event.Notice); ok {
		r.progress.aside(func() { fmt.Fprintln(r.stderr, "note:", text.Printable(notice.Text)) })
	}
	if r.agent == nil { // It is only closing a turn that an earlier run left open.
		return
	}
	var call event.ToolStarted
	switch d := ev.Data.(type) {
	case event.TurnStart:
		r.ended, r.result, r.hasResult, r.calls = false, "", false, map[string]event.ToolStarted{}
	case event.AssistantMessage:
		if !r.structured {
			r.result = d.Message.Content.Text()
		}
	case event.ToolStarted:
		call, r.calls[d.CallID] = d, d
	case event.ToolFinished:
		call = r.calls[d.Result().CallID]
		if delete(r.calls, call.CallID); call.Name == structured.Name && d.Error == nil {
			r.result = structured.Result(call.Arguments)
		}
	case event.TurnEnd:
		r.conclude(d.Reason)
	}
	r.jsonl.write(r, ev, call)
	r.progress.show(r.agent, ev, call)
}

func (r *run) conclude(reason event.Reason) {
	r.ended, r.failure = true, reason.Err()
	if r.failure == nil && r.structured && r.result == "" {
		r.failure = &event.Failure{Code: "NO_STRUCTURED_OUTPUT", Message: "the model finished without a valid structured_output call; resume the session and ask for the result"}
	}
	r.hasResult = r.failure == nil || reason.Kind == event.MaxTokens && r.result != ""
}

// deliver writes the result, exactly unless it goes to a terminal.
func (r *run) deliver(opts Options, file *resultFile) (err error) {
	if r.jsonl == nil {
		shown := r.result
		if term.IsTerminal(opts.Stdout.Fd()) {
			shown = text.Printable(shown)
		}
		if _, err = fmt.Fprintln(opts.Stdout, shown); err != nil {
			err = fmt.Errorf("%w: %w", errStdout, text.Cause(err))
		}
	}
	return errors.Join(err, file.write(r.result))
}

var errStdout = errors.New("cannot write to standard output")
