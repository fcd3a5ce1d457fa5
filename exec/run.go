package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// A run shows a session's updates, and reports its outcome.
type run struct {
	Options
	session  *core.Session
	abandon  context.CancelCauseFunc
	jsonl    *jsonl       // nil in text mode
	progress *progress    // nil unless a person is watching
	result   *view.Result // nil until a turn has ended
}

func newRun(opts Options, session *core.Session, abandon context.CancelCauseFunc) *run {
	r := &run{Options: opts, session: session, abandon: abandon}
	if opts.JSON {
		out := event.NewEncoder(opts.Stdout)
		r.jsonl = &jsonl{out: out, id: session.ID(), structured: opts.Schema != "", abandon: abandon}
	} else if term.IsTerminal(opts.Stderr.Fd()) {
		r.progress = newProgress(opts.Stderr)
	}
	return r
}

func (r *run) show(u view.Update) {
	if u.Past || u.Replaces != nil {
		return
	}
	switch data := u.Data.(type) {
	case event.Notice:
		if u.From != nil {
			data.Text = u.From.Label + ": " + data.Text
		}
		r.progress.aside(func() { fmt.Fprintln(r.Stderr, "note:", text.Printable(data.Text)) })
	case view.Result:
		r.result = &data
	}
	r.jsonl.write(u)
	r.progress.show(u)
}

// finish delivers any result, and returns the run's error. said is a command's answer,
// and stopped is what ended the run early, if anything did.
func (r *run) finish(file *resultFile, said string, stopped, err error) error {
	result := view.Result{Text: said, Delivered: err == nil}
	if r.result != nil {
		result = *r.result
		if _, explained := errors.AsType[*event.Failure](stopped); stopped != nil && !explained {
			stopped = event.Reason{Kind: event.Aborted}.Err()
		}
	} else if r.Schema != "" && err == nil {
		result.Delivered = false
		err = errors.New("a command that starts no turn has no structured result; leave out --output-schema")
	}
	if result.Delivered && stopped == nil {
		err = cmp.Or(r.deliver(file, result.Text), err)
	}
	if r.result != nil {
		r.progress.summarise(r.session, r.Program)
	}
	return r.jsonl.end(cmp.Or(result.Failure, stopped, result.Unmet, err), result.Failure != nil)
}

// deliver writes the result, exactly unless it goes to a terminal.
func (r *run) deliver(file *resultFile, result string) (err error) {
	if r.jsonl == nil {
		shown := result
		if term.IsTerminal(r.Stdout.Fd()) {
			shown = text.Printable(shown)
		}
		if _, err = fmt.Fprintln(r.Stdout, shown); err != nil {
			err = fmt.Errorf("%w: %w", errStdout, text.Cause(err))
		}
	}
	return errors.Join(err, file.write(result))
}
