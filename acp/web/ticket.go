package web

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"time"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/phrase"
)

// ticketLife is how long a browser has to start.
const ticketLife = 2 * time.Minute

// A ticket lets one browser in.
type ticket struct{ token, file string }

// Ticket writes a page that lets the first browser to open it into a listening app, and returns its path.
//
// A browser is started with that path, because any process can read a command line. The page lies in the
// program's home, which confined commands cannot read. It is removed once it has been used, or has expired.
func (a *App) Ticket() (path string, err error) {
	g := a.gate.Load()
	t := &ticket{token: rand.Text(), file: filepath.Join(a.engine.Sandbox.Home, "open-"+rand.Text()+".html")}
	if err := atomicfile.Ensure(t.file, []byte(render(phrase.English, "ticket", g.link(t.token)))); err != nil {
		return "", err
	}
	g.ticket.Store(t)
	a.spawn(func() {
		ctx, cancel := context.WithTimeout(a.ctx, ticketLife)
		defer cancel()
		<-ctx.Done()
		g.void(t)
	})
	return t.file, nil
}

// void ends a ticket, and reports whether it was still good.
func (g *gate) void(t *ticket) bool {
	_ = os.Remove(t.file) // What it holds is of no more use.
	return g.ticket.CompareAndSwap(t, nil)
}
