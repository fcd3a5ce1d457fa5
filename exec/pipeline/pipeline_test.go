//go:build linux || darwin

package pipeline

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// TestMain also serves as the program whose input is in question. It gives its
// verdict once that is the expected one, as whoever started it may still be
// closing their ends of the pipe.
func TestMain(m *testing.M) {
	want := os.Getenv("WANT")
	if want == "" {
		os.Exit(m.Run())
	}
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if fmt.Sprint(Feeds(os.Stdin)) == want {
			break
		}
	}
	fmt.Println(Feeds(os.Stdin))
	_ = os.WriteFile("judged", nil, 0o600) // Without it the test hangs, and so fails.
}

func TestFeeds(t *testing.T) {
	const (
		slow   = "until test -e judged; do sleep 0.02; done"
		python = "import os, subprocess as s; "
	)
	for name, c := range map[string]struct {
		program, script string
		want            bool
	}{
		"pipeline":             {"sh", slow + ` | "$SELF"`, true},
		"through a wrapper":    {"sh", slow + ` | sh -c '"$SELF"; true'`, true},
		"output elsewhere":     {"sh", "(" + slow + ` >/dev/null; echo) | "$SELF"`, true},
		"process substitution": {"bash", `exec "$SELF" < <(` + slow + ")", true},
		"in the shell itself":  {"bash", "shopt -s lastpipe; " + slow + ` | { "$SELF"; true; }`, true},
		"of sockets":           {"ksh", slow + ` | "$SELF"; true`, true},
		"made by a program": {"python3", python + "s.run([os.environ['SELF']], stdin=s.Popen('" + slow +
			"', shell=True, stdout=s.PIPE).stdout)", true},

		"inherited":        {"sh", `"$SELF"; true`, false},
		"beside a server":  {"sh", slow + ` & "$SELF"; wait`, false},
		"left by Python":   {"python3", python + "s.Popen([os.environ['SELF']], stdin=s.PIPE).wait()", false},
		"socket from Node": {"node", "require('child_process').spawn(process.env.SELF, {stdio: ['pipe', 1, 2]})", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(c.program); err != nil {
				t.Skip(err)
			}
			cmd := exec.Command(c.program, "-c", c.script)
			if c.program == "node" {
				cmd.Args[1] = "-e"
			}
			self, _ := os.Executable()
			cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "SELF="+self, fmt.Sprint("WANT=", c.want))
			if _, err := cmd.StdinPipe(); err != nil { // It stays open until the command ends.
				t.Fatal(err)
			}
			out, err := cmd.CombinedOutput()
			if got := strings.TrimSpace(string(out)); got != fmt.Sprint(c.want) {
				t.Errorf("got %q (%v), want %t", got, err, c.want)
			}
		})
	}
}
