// Package job runs an agent's commands in the background, keeps their output
// for it, and tells it when they end.
package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/crash"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/shell"
	"github.com/deepseek/deepseek/core/spill"
	"github.com/deepseek/deepseek/core/text"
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

// What is kept of the output between two reads: in memory, in a file, and for /ps.
const keptBytes, spillBytes, recentBytes = 40_000, 64 << 20, 1 << 10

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
	stop      context.CancelFunc
	done      chan struct{}
	recent    text.Recent // for the user, whose look must not use up the output

	mu       sync.Mutex
	unread   *spill.Tail
	status   string
	ending   string // how it ended, such as ", exit code: 0"
	exit     shell.Exit
	hinted   string // the last hint that the model was given
	waiters  int
	foreseen bool // the model asked for its end
}

func (j *job) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	_, _ = j.recent.Write(p)
	return j.unread.Write(p)
}

func (j *job) state() (status, marker string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.status, "[status: " + j.status + j.ending + "]"
}

func (j *job) live() bool {
	status, _ := j.state()
	return status == "running" || status == "stopping"
}

// Start runs a command as a job, and returns its id.
func (t *Table) Start(command *bash.Job) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if live := slices.DeleteFunc(slices.Clone(t.jobs), func(j *job) bool { return !j.live() }); len(live) >= t.Live {
		return "", fmt.Errorf("%d jobs are running, which is the limit; wait for one, or stop one with job_kill", len(live))
	}
	ctx, stop := context.WithCancel(t.agent.Context())
	j := &job{
		Job: command, id: fmt.Sprintf("%s-%d", command.Kind, len(t.jobs)+1), label: text.Brief(command.Script, 200), stop: stop, done: make(chan struct{}),
		unread: t.agent.Spill().Tail(keptBytes, spillBytes), recent: text.Recent{Limit: recentBytes}, status: "running",
	}
	t.jobs = append(t.jobs, j)
	t.running.Go(func() {
		defer crash.Guard()
		defer stop()
		if expected := j.finish(j.Run(ctx, j)); !expected {
			t.announce(j, ctx.Err() != nil)
		}
	})
	return j.id, nil
}

// finish reports whether the agent will learn of the end anyway.
func (j *job) finish(exit shell.Exit, err error) (expected bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	defer close(j.done)
	j.exit, expected = exit, j.foreseen || j.waiters > 0
	switch {
	case exit.Stopped || errors.Is(err, context.Canceled):
		j.status = "killed"
	case err != nil:
		j.status, j.ending = "failed", ", "+err.Error()
	case exit.Signal != "":
		j.status, j.ending = "killed", ", signal: "+exit.Signal
	default:
		j.status, j.ending = "completed", fmt.Sprint(", exit code: ", exit.Code)
	}
	return expected
}

// announce starts no turn for a job that the user stopped.
func (t *Table) announce(j *job, stopped bool) {
	_, marker := j.state()
	notice := core.Reminder(fmt.Sprintf("Background job %s (%s) has ended %s. job_output has what it printed.", j.id, j.label, marker))
	wake := !stopped && (t.agent.Busy() || t.wakes.Add(1) <= int64(t.Wakes))
	_ = t.agent.Deliver(event.NextStep, event.NewContext("jobs", notice), wake) // A closed agent need not know.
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
		j.unread.Close()
	}
}
