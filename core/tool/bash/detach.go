package bash

import (
	"errors"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/tool"
)

// These are in the result of a command that has become a job.
const (
	noOutputYet = "(no output yet)"
	jobMark     = ", now as background job "
)

// A waiter is whoever waits for a command in the foreground.
type waiter struct {
	detach chan chan<- error // asks it to make a job of the command, and takes its answer
	gone   chan struct{}     // closed when it waits no more
}

// wait lists a new waiter, until leave is called.
func (b *Shell) wait() (w *waiter, leave func()) {
	w = &waiter{detach: make(chan chan<- error), gone: make(chan struct{})}
	b.waiters.Store(w, nil)
	return w, func() {
		b.waiters.Delete(w)
		close(w.gone)
	}
}

// Detach makes a job of each command that is running in the foreground. If there is none, it does nothing.
func (b *Shell) Detach() error {
	var failures []error
	for key := range b.waiters.Range {
		w, _ := key.(*waiter)
		answer := make(chan error, 1)
		select {
		case w.detach <- answer:
			failures = append(failures, <-answer)
		case <-w.gone:
		}
	}
	return errors.Join(failures...)
}

// adopt makes a job of a running command, and returns its result so far, which ends by saying why.
func (b *Shell) adopt(job *Job, why string) (tool.Result, error) {
	if b.Jobs == nil {
		return tool.Result{}, phrase.Errorf("commands cannot run in the background in this profile")
	}
	id, output, err := b.Jobs.Adopt(job)
	if err != nil {
		return tool.Result{}, err
	}
	const next = "You are told when it ends. Use job_output with wait for the rest, or job_kill; do not run it again"
	result := Result(output.Or(noOutputYet), "["+why+jobMark+id+". "+next+"]")
	result.Meta.Job = id
	return result, nil
}
