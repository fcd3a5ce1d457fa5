//go:build unix

package chat_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

func TestTypingOpensTheOneConnection(t *testing.T) {
	w := e2e.NewWorld(t)
	requests := w.Secure()
	chat := w.Chat()
	w.Equal(len(requests()), 0)
	chat.Press("Hel")
	w.Eventually("the connection", func() bool { return len(requests()) > 0 })
	chat.Asks("lo", "Done.", use(bash("true")))
	chat.Asks("Again", "Done again.")
	chat.Quit()
	w.Equal(requests(), []string{"1 HEAD key=false", "1 POST key=true", "1 POST key=true", "1 POST key=true"})
}
