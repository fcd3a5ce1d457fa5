// Package job runs an agent's commands in the background, keeps their output
// for it, and tells it when they end.
package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/bash"
)

// Config bounds an agent's jobs.
type Config struct {
	Live          int // at once
	Wait, MaxWait time.Duration
	Wakes         int // times in a row that the end of one may start a turn
}

// DefaultConfig returns the limits that the models expect.
func DefaultConfig() Config {
	return Config{Live: 10, Wait: 30 * time.Second, MaxWait: 10 * time.Minute, Wakes: 3}
}

// earlyEnd is how long a start waits: long enough for an interpreter to load and complain.
const earlyEnd = 300 * time.Millisecond

// noticeBytes is the most output that comes whole with the notice of a job's end.
const noticeBytes = 4 << 10

// A Table is one agent's jobs.
type Table struct {
	Config
	agent   *core.Agent
	wakes   atomic.Int64 // since the user last spoke
	running sync.WaitGroup

	mu   sync.Mutex
	jobs []*job
}

// Feature returns the job tools and commands. Its handle is a [*Table].
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		t := &Table{Config: config, agent: a}
		return core.Parts{Handle: t, Tools: t.tools(), Commands: t.commands(), Background: t.background, Close: t.close, Fold: func(ev event.Event) {
			if said, ok := ev.Data.(event.UserMessage); ok && said.Source.Kind == event.FromUser {
				t.wakes.Store(0)
			}
		}}
	}
}

type job struct {
	*bash.Job
	id, label string
	done      chan struct{} // closed once status is final

	mu       sync.Mutex
	status   string
	ending   string // how it ended, such as ", exit code: 0"
	exitCode *int
	waiters  int
	foreseen bool // the model asked for its end
	cutOff   bool // it ended because its agent did
}

func (j *job) state() (status, marker string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.status, j.marker()
}

// marker needs j.mu.
func (j *job) marker() string { return "[status: " + j.status + j.ending + "]" }

// live reports whether the job is running, or was until its agent ended: whoever closes that may name it.
func (j *job) live() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.status == "running" || j.status == "stopping" || j.cutOff
}

// Start launches a command as a job. If it ends at once, the result says how.
func (t *Table) Start(ctx context.Context, command *bash.Job) (tool.Result, error) {
	j, err := t.add(command, func(j *job) {
		j.waiters++
		j.Launch()
	})
	if err != nil {
		return tool.Result{}, err
	}
	j.await(ctx, earlyEnd)
	started := "started background job " + j.id
	if j.live() {
		result := tool.Text(started)
		result.Meta.Job = j.id
		return result, nil
	}
	result := j.report(started+", which ended at once:", bash.NoOutput)
	if code := result.Meta.ExitCode; code != nil && *code != 0 {
		result.Meta.Problem = bash.Exited(*code)
	}
	return result, nil
}

// Adopt makes a job of a command that is running, and returns what it has printed so far.
func (t *Table) Adopt(command *bash.Job) (id string, output bash.Output, err error) {
	j, err := t.add(command, func(j *job) { output = j.Detach() })
	if err != nil {
		return "", output, err
	}
	return j.id, output, nil
}

// add gives a command a place, if there is room, and calls prepare before its end can be announced.
func (t *Table) add(command *bash.Job, prepare func(*job)) (*job, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if live := slices.DeleteFunc(slices.Clone(t.jobs), func(j *job) bool { return !j.live() }); len(live) >= t.Live {
		return nil, phrase.Errorf(
			"%d jobs are running, which is the limit; wait for one, or stop one with job_kill", len(live))
	}
	j := &job{
		Job: command, id: fmt.Sprintf("%s-%d", command.Kind, len(t.jobs)+1), label: text.Brief(command.Script, 200),
		done: make(chan struct{}), status: "running",
	}
	prepare(j)
	t.jobs = append(t.jobs, j)
	t.running.Go(func() {
		defer crash.Guard()
		release := context.AfterFunc(t.agent.Context(), j.Stop)
		defer release()
		exit, err := j.Wait()
		defer t.agent.Hold()() // Until it is announced, a job that has ended is still work to wait for.
		expected := j.finish(exit, err)
		t.agent.Signal(event.JobEnded{})
		if !expected {
			t.announce(j)
		}
	})
	return j, nil
}

// finish reports whether the agent will learn of the end anyway.
func (j *job) finish(exit shell.Exit, err error) (expected bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	defer close(j.done)
	switch {
	case exit.Stopped || errors.Is(err, context.Canceled):
		j.cutOff = j.status == "running"
		j.status = "killed"
	case err != nil:
		j.status, j.ending = "failed", ", "+err.Error()
	case exit.Signal != "":
		j.status, j.ending = "killed", ", signal: "+exit.Signal
	default:
		j.status, j.ending = "completed", fmt.Sprint(", exit code: ", exit.Code)
		j.exitCode = &exit.Code
	}
	return j.foreseen || j.waiters > 0
}

// announce tells the agent how a job ended. It starts no turn for one that the user stopped.
func (t *Table) announce(j *job) {
	_, marker := j.state()
	notice := fmt.Sprintf("Background job %s (%s) has ended %s. ", j.id, j.label, marker)
	switch unread, whole := j.Peek(noticeBytes); {
	case !whole:
		notice += "job_output has what it printed. The last lines:\n" + unread.Or("")
	case unread.Text == "":
		notice += bash.Lines("It printed nothing new.", unread.Notes)
	default:
		notice += "This is all of its new output:\n" + unread.Or("")
	}
	wake := !j.Stopped() && (t.agent.Busy() || t.wakes.Add(1) <= int64(t.Wakes))
	told := event.NewContext("jobs", core.Reminder(strings.TrimSpace(notice)))
	_ = t.agent.Deliver(event.NextStep, told, wake) // A closed agent need not know.
}

func (t *Table) all() []*job {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.jobs)
}

// close finds the jobs already stopping, as the agent's context has ended.
func (t *Table) close() {
	t.running.Wait()
	for _, j := range t.all() {
		j.Take() // It closes any spill file.
	}
}
