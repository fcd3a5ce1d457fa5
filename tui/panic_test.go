//go:build unix

package tui_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/profiles"
	"github.com/deepseek/deepseek/tui"
)

// The real program has no way to make it panic, so this one plays the chat, with a feature that does.
func TestMain(m *testing.M) {
	if os.Getenv("FAULTY_CHAT") == "" {
		os.Exit(m.Run())
	}
	dir, _ := os.Getwd()
	profile, err := profiles.Load(profiles.Options{Profile: profiles.Terminal, Dir: dir, Warn: func(string) {}})
	if err != nil {
		panic(err)
	}
	built, err := profile.Assemble(dir)
	if err != nil {
		panic(err)
	}
	_ = tui.Run(context.Background(), built.Engine, tui.Options{
		Session: core.Options{Dir: dir, Features: []core.Feature{faulty}}, Preferences: built.Preferences,
	})
}

func faulty(*core.Agent) core.Parts {
	return core.Parts{
		Commands: func() []core.Command {
			if _, err := os.Stat("broken-menu"); err == nil {
				panic("on purpose")
			}
			return []core.Command{{Name: "break", Run: func(context.Context, core.CommandInput) (core.CommandResult, error) { panic("on purpose") }}}
		},
		Request: func(core.Requester) core.Requester {
			return func(context.Context) (llm.Reply, error) { panic("on purpose") }
		},
	}
}

func TestPanicRestoresTheTerminal(t *testing.T) {
	const enter = "\x1b[34~\r" // F20 first, or it would all be a paste.
	for place, keys := range map[string]string{"menu": "/", "command": "/break" + enter, "turn": "Hello" + enter} {
		t.Run(place, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			self, err := os.Executable()
			must(err)
			cmd := exec.CommandContext(ctx, self)
			cmd.Dir = t.TempDir()
			cmd.Env = []string{"FAULTY_CHAT=1", "TERM=xterm", "HOME=" + cmd.Dir, "DEEPSEEK_BASE_URL=" + llmtest.Start(t).URL}
			terminal, tty, err := pty.Open()
			must(err)
			defer terminal.Close()
			before, err := term.GetState(terminal.Fd())
			must(err)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
			must(cmd.Start())
			must(tty.Close())

			var output string
			for chunk := make([]byte, 1<<12); !strings.Contains(output, "for keys"); {
				n, err := terminal.Read(chunk)
				must(err)
				output += string(chunk[:n])
			}
			must(os.WriteFile(cmd.Dir+"/broken-"+place, nil, 0o600))
			_, err = terminal.WriteString(keys)
			must(err)
			rest, _ := io.ReadAll(terminal) // The error says that the program has gone.
			output += string(rest)
			_ = cmd.Wait()
			if ctx.Err() != nil {
				t.Fatalf("the program hung, and was killed: %q", output)
			}

			after, err := term.GetState(terminal.Fd())
			must(err)
			if *after != *before {
				t.Error("the terminal was left raw")
			}
			for _, want := range []string{"on purpose", "tui_test.faulty", ansi.ResetModeBracketedPaste, ansi.ResetModeFocusEvent, ansi.PopKittyKeyboard(1)} {
				if !strings.Contains(output, want) {
					t.Errorf("%q is missing from %q", want, output)
				}
			}
		})
	}
}
