//go:build unix

package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// A World is one user's machine: a home, a project and an API. Its methods report to its test.
type World struct {
	*coretest.Project

	// These apply to whatever is started next.
	Env     map[string]string // the whole environment
	Program string            // which of those on the stage is run
	Stdin   io.Reader
	Prepare func(*exec.Cmd) // if not nil, changes the program's command before it starts
}

// NewWorld returns a world with an empty home and project, and makes its test parallel. Where there is
// no sandbox, the program gets full access.
func NewWorld(tb testing.TB) *World {
	tb.Helper()
	root, err := os.MkdirTemp(stage, "")
	if err != nil {
		tb.Fatal(err)
	}
	w := &World{Project: coretest.NewProject(tb, root), Program: "deepseek"}
	w.Check(dependOnSource())
	w.Env = map[string]string{
		"HOME": w.Home, "PATH": os.Getenv("PATH"), "LANG": "C.UTF-8", "TERM": "xterm-256color",
		"DEEPSEEK_BASE_URL": w.API.URL, "DEEPSEEK_API_KEY": llmtest.Key,
		"GORACE": "halt_on_error=1 atexit_sleep_ms=0",
	}
	if coretest.SandboxProblem() != nil {
		w.Env["DSH_PERMISSION_MODE"] = "danger-full-access"
	}
	return w
}

// ConfinedWorld is NewWorld for a test that needs the sandbox. It skips the test where there is none,
// unless DEEPSEEK_TEST_REQUIRE_SANDBOX is set.
func ConfinedWorld(tb testing.TB) *World {
	tb.Helper()
	w := NewWorld(tb)
	w.NeedsSandbox()
	return w
}

// MessagesWorld is NewWorld with an API that speaks Messages, not Chat Completions.
func MessagesWorld(t *testing.T) *World {
	t.Helper()
	w := NewWorld(t)
	w.Env["DEEPSEEK_BASE_URL"] += "/anthropic"
	return w
}

// PwshWorld is NewWorld with a patch, for a test that needs PowerShell.
func PwshWorld(tb testing.TB, patch string) *World {
	tb.Helper()
	if _, err := exec.LookPath("pwsh"); err != nil {
		tb.Skip(err)
	}
	w := NewWorld(tb)
	w.Patch(patch)
	w.Sh("mkdir -p ~/.cache/powershell ~/.config/powershell ~/.local/share/powershell/Modules") // as its first run would
	return w
}

// Logs returns the paths of the stored sessions.
func (w *World) Logs() []string {
	all, _ := filepath.Glob(w.DSHHome + "/sessions/*/*/session.jsonl*")
	return slices.DeleteFunc(all, func(path string) bool { return strings.Contains(path, ".torn-") })
}
