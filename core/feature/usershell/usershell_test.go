//go:build unix

package usershell_test

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

func TestMain(m *testing.M) { coretest.Main(m) }

func TestACommandRunsUnconfinedAndTheModelReadsItLater(t *testing.T) {
	r := coretest.New(t, coretest.Shell)
	r.Open(core.Options{Permissions: core.Permissions{Mode: sandbox.ReadOnly}})
	const script = "touch made; echo $((6 * 7)); exit 3"
	r.Check(r.Session().Shell(t.Context(), script, nil))
	r.Wait()
	r.Equal(r.Exists("made"), true)
	r.Equal(r.Results(), []string{"42\n[exit code: 3]"})
	r.Equal(len(r.API.Requests()), 0)

	r.Chat("Why?")
	r.Has(r.Told(), "The user ran this command:\n"+script, "It printed:\n42\n[exit code: 3]")
}

func TestAPromptIsNeverRun(t *testing.T) {
	r := coretest.New(t, coretest.Shell)
	r.Chat("!touch made")
	r.Equal(r.Exists("made"), false)
}

func TestAnInterruptStopsACommand(t *testing.T) {
	r := coretest.New(t, coretest.Shell)
	sleep, alive := r.Sleeper()
	session := r.Session()
	ended := make(chan error)
	go func() { ended <- session.Shell(t.Context(), sleep, nil) }()
	r.Eventually("the command", alive)
	session.Interrupt(core.ThisTurn)
	r.Check(<-ended)
	r.Equal(alive(), false)
	r.Equal(coretest.Seen[event.ToolFinished](r)[0].Error.Name, tool.AbortError)
}

func TestACommandAtAConsole(t *testing.T) {
	r := coretest.New(t, coretest.Shell)
	var screen bytes.Buffer
	console, err := r.Session().OpenConsole(&screen)
	r.Check(err)
	console.Resize(91, 17)
	_, err = io.WriteString(console, "world\rahead")
	r.Check(err)
	const script = `read name </dev/tty; echo; echo "hello $name $GIT_EDITOR $(stty size)"; ` +
		`printf '\e[?1049h%s\e[?1049l\e[1mback\e[m\n' $((6 * 1111))`
	r.Check(r.Session().Shell(t.Context(), script, console))
	if unread := string(console.Close()); runtime.GOOS == "linux" {
		r.Equal(unread, "ahead")
	}
	greeting := "hello world " + os.Getenv("GIT_EDITOR") + " 17 91" // The editor is the user's own.
	r.Has(screen.String(), greeting+"\r\n", "6666", "\x1b[1mback")

	r.Chat("Why?")
	r.Has(r.Told(), greeting+"\nback\n")
	r.Lacks(r.Told(), "6666")
}
