package bash

import (
	"cmp"
	"context"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/digest"
)

// recentBytes is how much of the end of a job's output is at hand, whatever has been read.
const recentBytes = 2 << 10

// A Job is a command, in the foreground or the background, and what it has
// printed that nobody has taken. Once begun it is safe for concurrent use.
type Job struct {
	Attempt
	Kind string

	cmd       shell.Command
	limits    digest.Limits
	grantable func(permit.Grant) bool

	cancel  context.CancelFunc
	stopped atomic.Bool
	done    chan struct{}

	mu             sync.Mutex
	stdout, stderr *stream // In the background they are one, in the order of printing.
	recent         text.Recent
	complaints     text.Recent // the end of its standard error
	noted          string      // the last note of a denial that was taken
	exit           shell.Exit
	err            error
}

// A stream is a terminal whose text can be taken from time to time.
type stream struct {
	terminal *digest.Terminal
	unread   *digest.Text
}

func newStream(limits digest.Limits) *stream {
	s := &stream{unread: limits.Text()}
	s.terminal = digest.NewTerminal(shell.Writer(func(p []byte) { _, _ = s.unread.Write(p) }))
	return s
}

func (s *stream) take() *digest.Text {
	s.terminal.Flush()
	taken := s.unread
	s.unread = taken.Text()
	return taken
}

func (b *Shell) job(attempt Attempt, cmd shell.Command, hide tool.Hider, grantable func(permit.Grant) bool) *Job {
	limits := digest.Limits{Whole: b.OutputBytes, File: b.SpillBytes, Store: b.Spill, Hide: hide.Secrets}
	return &Job{
		Attempt: attempt, Kind: b.Name, cmd: cmd, limits: limits, grantable: grantable, done: make(chan struct{}),
		stdout: newStream(limits), stderr: newStream(limits),
		recent: text.Recent{Limit: recentBytes}, complaints: text.Recent{Limit: lastBytes},
	}
}

// Launch starts the command in the background, where it lasts while anything that it started does.
func (j *Job) Launch() {
	j.stderr, j.cmd.Linger = j.stdout, true
	j.begin(io.Discard)
}

// begin starts the command, and shows live what it prints. Only [Job.Stop] stops it.
func (j *Job) begin(live io.Writer) {
	printer := func(to **stream, also io.Writer) io.Writer {
		return io.MultiWriter(live, also, &j.recent, shell.Writer(func(p []byte) {
			j.mu.Lock()
			defer j.mu.Unlock()
			_, _ = (*to).terminal.Write(p)
		}))
	}
	j.cmd.Stdout, j.cmd.Stderr = printer(&j.stdout, io.Discard), printer(&j.stderr, &j.complaints)
	ctx, cancel := context.WithCancel(proxy.NewContext(context.Background(), j.Client))
	j.cancel = cancel
	go func() {
		defer crash.Guard()
		defer close(j.done)
		defer cancel()
		exit, err := j.Scope.Run(ctx, j.cmd)
		j.mu.Lock()
		defer j.mu.Unlock()
		j.exit, j.err = exit, err
	}()
}

// Stop asks the command to end, and does not wait.
func (j *Job) Stop() {
	j.stopped.Store(true)
	j.cancel()
}

// Stopped reports whether [Job.Stop] has been called.
func (j *Job) Stopped() bool { return j.stopped.Load() }

// Wait returns once the command has ended.
func (j *Job) Wait() (shell.Exit, error) {
	<-j.done
	return j.exit, j.err
}

// An Output is what a command has printed, kept to its limit, and what the sandbox has to say of it.
type Output struct{ Text, Notes string }

// Or returns the text, or else the words for none, and then the notes.
func (o Output) Or(none string) string { return Lines(cmp.Or(o.Text, none), o.Notes) }

// Take returns what has been printed since it was last called.
func (j *Job) Take() Output {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.take()
}

// Detach is [Job.Take] for a command that goes on in the background.
func (j *Job) Detach() Output {
	j.mu.Lock()
	defer j.mu.Unlock()
	output := j.take()
	j.stderr = j.stdout
	return output
}

func (j *Job) take() Output {
	stdout, stderr := j.stdout.take(), j.stderr.take() // If they are one, the second is empty.
	printed := stdout.CloseBefore(stderrMark, stderr)
	if j.stdout == j.stderr || !j.over() { // A job is read in pieces, which may divide a key.
		printed = j.limits.Hide(printed)
	}
	note := j.note(printed)
	j.noted = cmp.Or(note, j.noted)
	return Output{printed, Lines(j.Warnings(), note)}
}

func (j *Job) over() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Peek returns what [Job.Take] would, and leaves it there. If that is more than
// n bytes it returns only the last lines.
func (j *Job) Peek(n int) (output Output, whole bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stdout.terminal.Flush()
	printed, whole := j.stdout.unread.Peek(n)
	if !whole {
		printed = j.Recent()
	}
	return Output{j.limits.Hide(printed), j.note(printed)}, whole
}

// Recent returns the last lines that the command has printed, taken or not.
func (j *Job) Recent() string {
	recent := j.recent.String()
	if _, rest, _ := strings.Cut(recent, "\n"); len(recent) > recentBytes-utf8.UTFMax && rest != "" {
		recent = rest // The first line has lost its start.
	}
	return j.limits.Hide(digest.Draw(recent))
}

// note returns the lines that tell of a denial, unless the model has had them.
func (j *Job) note(printed string) string {
	denial, grant := j.Denial(printed, digest.Draw(j.complaints.String()), j.exit)
	if denial == "" {
		return ""
	}
	if note := Lines(denial, tool.Remedy(grant, j.grantable(grant))); note != j.noted {
		return note
	}
	return ""
}
