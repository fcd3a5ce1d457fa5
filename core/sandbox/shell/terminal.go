package shell

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

// ChannelEnv names the variable that holds the number of the descriptor, or
// handle, on which a program with a [Terminal] reads orders and writes replies.
const ChannelEnv = "DSH_CHANNEL"

// A Terminal is for a program that stays to take orders, such as a shell.
// Nobody types at it: orders and replies travel on a channel of their own.
// When the program ends, all that it started is stopped.
type Terminal struct {
	Rows, Columns int
	// Orders is copied to the channel, and closed when the program has ended.
	Orders io.ReadCloser
	// Replies is given what the program writes to the channel, each time after
	// all that it printed before has been given to the command's Stdout.
	Replies io.Writer

	host atomic.Pointer[Supervisor]
}

// ErrSuperseded means that a terminal is not that of the supervisor now in charge.
var ErrSuperseded = errors.New("the terminal belongs to an earlier supervisor")

// Renewal returns a command that starts nothing, but has the terminal's program
// confined as a new command would be, or else fails with [ErrSuperseded].
func (t *Terminal) Renewal() Command { return Command{renews: t} }

// admit notes where a terminal runs, and refuses to renew it anywhere else.
func (s *Supervisor) admit(ctx context.Context, cmd Command) error {
	if cmd.Terminal != nil {
		cmd.Terminal.host.Store(s)
	}
	if cmd.renews != nil && cmd.renews.host.Load() != s {
		return ErrSuperseded
	}
	return ctx.Err()
}

// converse connects the terminal's orders and replies to channel, until hangUp
// is called. It calls settle before passing on each reply.
func (t *Terminal) converse(channel io.ReadWriteCloser, settle func()) (hangUp func()) {
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(channel, t.Orders) }) // The program's exit explains any failure.
	copying.Go(func() {
		for reply := make([]byte, 4<<10); ; {
			n, err := channel.Read(reply)
			if err != nil {
				return
			}
			settle()
			_, _ = t.Replies.Write(reply[:n])
		}
	})
	return func() {
		_, _ = channel.Close(), t.Orders.Close()
		copying.Wait()
	}
}
