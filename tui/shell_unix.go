//go:build unix

package tui

import (
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/core"
)

// followSize keeps a console as large as the window, until stop is called.
func followSize(console *core.Console) (stop func()) {
	resize := func() {
		if width, height, err := term.GetSize(os.Stdout.Fd()); err == nil {
			console.Resize(width, height)
		}
	}
	changes := make(chan os.Signal, 1)
	signal.Notify(changes, syscall.SIGWINCH)
	resize()
	var following sync.WaitGroup
	following.Go(func() {
		for range changes {
			resize()
		}
	})
	return func() {
		signal.Stop(changes)
		close(changes)
		following.Wait()
	}
}
