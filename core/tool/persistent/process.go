package persistent

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"strconv"
	"sync"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
)

// A process is a shell that is running, or has ended.
type process struct {
	scope   *sandbox.Scope
	renewal shell.Command
	orders  io.Writer
	stop    context.CancelFunc

	ended chan struct{}
	last  ending // set once ended is closed

	mu      sync.Mutex
	current *pending // nil between commands, when output is dropped
}

// A pending command awaits its reply.
type pending struct {
	id      string
	output  io.Writer
	replies []byte
	status  chan string
}

// An ending is a command's exit status or, if the shell is gone, the shell's.
type ending struct {
	shell.Exit
	gone bool
	err  error
}

func start(scope *sandbox.Scope, client *proxy.Client, config Config, cmd shell.Command) *process {
	ctx, stop := context.WithCancel(proxy.NewContext(context.Background(), client))
	unread, orders := io.Pipe()
	p := &process{scope: scope, orders: orders, stop: stop, ended: make(chan struct{})}
	cmd.Terminal = &shell.Terminal{
		Rows: config.Rows, Columns: config.Columns, Orders: unread,
		Replies: shell.Writer(p.reply),
	}
	cmd.Stdout, p.renewal = shell.Writer(p.print), cmd.Terminal.Renewal()
	go func() {
		defer crash.Guard()
		defer close(p.ended)
		exit, err := scope.Run(ctx, cmd)
		_ = unread.Close() // It may never have started.
		p.last = ending{exit, true, err}
	}()
	return p
}

func (p *process) alive() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// obeys reports whether the shell is confined as a new command in scope would be, once it has been brought up to date.
func (p *process) obeys(ctx context.Context, scope *sandbox.Scope) bool {
	if scope != p.scope || !scope.Confined() {
		return scope == p.scope
	}
	_, err := scope.Run(ctx, p.renewal)
	return err == nil
}

func (p *process) close() {
	p.stop()
	<-p.ended
}

// run sends an order and waits for its reply. It stops the shell if ctx ends
// first, and does not use output after it returns.
func (p *process) run(ctx context.Context, order func(id string) string, output io.Writer) ending {
	c := &pending{id: rand.Text() + "-", output: output, status: make(chan string, 1)}
	p.await(c)
	defer p.await(nil)
	spare := context.AfterFunc(ctx, p.stop)
	defer spare()

	_, _ = io.WriteString(p.orders, order(c.id)) // It fails only if the shell is ending.
	select {
	case status := <-c.status:
		if code, err := strconv.Atoi(status); err == nil && spare() {
			return ending{Exit: shell.Exit{Code: code}}
		}
	case <-p.ended:
	}
	p.close()
	return p.last
}

func (p *process) await(c *pending) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current = c
}

func (p *process) print(output []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current != nil {
		_, _ = p.current.output.Write(output)
	}
}

// reply looks for the pending command's status among prompts and traces.
func (p *process) reply(more []byte) {
	const longestReply = 64
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.current
	if c == nil {
		return
	}
	c.replies = append(c.replies, more...)
	for _, after := range bytes.Split(c.replies, []byte(c.id))[1:] {
		if status, _, whole := bytes.Cut(after, []byte(dialect.EndOfReply)); whole && len(status) < longestReply {
			c.status <- string(status)
			p.current = nil
			return
		}
	}
	c.replies = c.replies[max(len(c.replies)-len(c.id)-longestReply, 0):]
}
