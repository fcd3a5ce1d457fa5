//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

// A Box is a world whose commands are confined on one rung.
type Box struct {
	*World
	Rung sandbox.Rung
	user string
}

// OnEachRung runs a test on each rung, as the current user and as one without privileges.
func OnEachRung(t *testing.T, test func(w *Box)) {
	t.Parallel()
	for _, rung := range Rungs {
		for _, user := range []string{"self", "nobody"} {
			t.Run(string(rung)+"/"+user, func(t *testing.T) {
				w := &Box{ConfinedWorld(t), rung, user}
				if user == "nobody" {
					w.DropRoot(w.Root)
					unprivileged := w.Prepare
					w.Prepare = func(cmd *exec.Cmd) {
						w.Sh("chown -R 65534:65534 " + w.Root)
						unprivileged(cmd)
					}
				}
				w.Write(w.Home+"/.gitconfig",
					"[user]\nname = Test\nemail = test@example.invalid\n[safe]\ndirectory = *\n")
				w.LimitTo(rung)
				test(w)
			})
		}
	}
}

// Needs skips a test unless the user can run the programs.
func (w *Box) Needs(programs ...string) {
	for _, program := range programs {
		probe := w.Process("sh", "-c", program)
		if w.Prepare != nil {
			w.Prepare(probe)
		}
		if probe.Run() != nil {
			w.Skipf("%s cannot run %q", w.user, program)
		}
	}
}

// Mounts reports whether the rung has mounts of its own, with which it can hide single paths.
func (w *Box) Mounts() bool { return w.Rung == sandbox.Namespaces || w.Rung == sandbox.Bubblewrap }

// DropRoot has the program run as a user without privileges, who owns dirs.
func (w *World) DropRoot(dirs ...string) {
	if os.Geteuid() != 0 {
		w.Skip("the other run is already unprivileged")
	}
	const nobody = 65534
	w.Sh(fmt.Sprintf("chown -R %d:%[1]d %s", nobody, strings.Join(dirs, " ")))
	w.Prepare = func(cmd *exec.Cmd) {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}

// Writable reports, for each path, whether a command and the write tool can
// create or change a file there. They must agree.
func (w *World) Writable(flags []string, paths ...string) []bool {
	w.Helper()
	var calls []llmtest.Call
	for _, path := range paths {
		calls = append(calls, llmtest.Bash("echo x >>"+path), llmtest.Read(path), llmtest.Write(path, "y"))
	}
	results := w.CallsWith(flags, calls...)
	allowed := make([]bool, len(paths))
	for i, path := range paths {
		command, tool := results[3*i], results[3*i+2]
		allowed[i] = command == "(no output)"
		if allowed[i] {
			w.Equal(w.Read(path), "y")
		} else {
			w.Has(command, "[sandbox: file access denied under ",
				"\n[sandbox: that cannot be granted", "\n[exit code: 1]")
			w.Has(tool, "Error: ", "[sandbox: file access denied under ")
			w.Lacks(tool, "escalation available") // Nobody could grant it.
		}
	}
	return allowed
}
