package exec

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/exec/pipeline"
)

const (
	maxStdin = 8 << 20 // twice what the largest window holds
	// stdinPatience is how long a parent's pipe may stay silent before the task starts without it.
	stdinPatience = 3 * time.Second
)

// A pipe is standard input, being read to its end. A read cannot be cancelled,
// so one that is given up on ends with the process.
type pipe struct {
	begun, ended chan struct{}
	content      string
	err          error
}

func readPipe(stdin *os.File) *pipe {
	p := &pipe{begun: make(chan struct{}), ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		r := bufio.NewReader(stdin)
		_, p.err = r.Peek(1)
		close(p.begun)
		if p.err == nil {
			p.content, p.err = text.ReadKeepingMixed(r, maxStdin)
		}
	}()
	return p
}

// leftOpen waits a little for the end. It reports whether nothing at all has
// come, on a pipe that is not a shell pipeline's.
func (p *pipe) leftOpen(ctx context.Context, opts Options) bool {
	select {
	case <-p.ended:
		return false
	case <-ctx.Done():
		return false
	case <-time.After(stdinPatience):
	}
	if pipeline.Feeds(opts.Stdin) || p.hasBegun() { // In that order, as the last writer may end meanwhile.
		fmt.Fprintln(opts.Stderr, "note: waiting for standard input to end; use </dev/null to leave it out")
		return false
	}
	fmt.Fprintf(opts.Stderr, "note: standard input was silent for %s, so the task starts without it; "+
		"pass - to wait, or </dev/null not to\n", stdinPatience)
	return true
}

func (p *pipe) hasBegun() bool {
	select {
	case <-p.begun:
		return true
	default:
		return false
	}
}

func (p *pipe) all(ctx context.Context) (string, error) {
	select {
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return "", errors.New("the run reached --timeout while it waited for standard input to end; use </dev/null to leave it out")
		}
		return "", context.Cause(ctx)
	case <-p.ended:
	}
	if p.err != nil && !errors.Is(p.err, io.EOF) {
		return "", fmt.Errorf("cannot use standard input: %w; name a file in the task instead", text.Cause(p.err))
	}
	return p.content, nil
}

// addition returns what the input adds to a task, if anything.
func (p *pipe) addition(ctx context.Context, stderr io.Writer) (string, error) {
	content, err := p.all(ctx)
	if strings.TrimSpace(content) == "" {
		return "", err
	}
	fmt.Fprintf(stderr, "note: added %s from standard input to the task\n", text.Size(len(content)))
	return "<stdin>\n" + strings.TrimRight(content, "\n") + "\n</stdin>", nil
}

// addLate gives the session input that begins while it works, as from a slow
// command at the far end of ssh. It returns when ctx ends, at the latest.
func (r *run) addLate(ctx context.Context, p *pipe) {
	select {
	case <-ctx.Done():
		return
	case <-p.begun:
	}
	release := r.session.Hold()
	defer release()
	addition, err := p.addition(ctx, r.Stderr)
	if addition != "" {
		content := event.Blocks{event.Text{Text: addition}}
		_, err = r.session.Send(ctx, core.Input{Content: content, Queue: event.NextStep})
	}
	if err != nil && ctx.Err() == nil {
		r.abandon(&event.Failure{Code: "INPUT", Message: err.Error()})
	}
}
