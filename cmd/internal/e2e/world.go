//go:build unix

package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

// Patience bounds every wait; it matters only when a test is failing.
const Patience = 90 * time.Second

// sandboxProblem says why commands cannot be confined on this machine, or is nil.
var sandboxProblem = sync.OnceValue(func() error {
	box := sandbox.New(sandbox.Config{})
	defer box.Close()
	return box.Scope(sandbox.Policy{Mode: sandbox.ReadOnly}).Available()
})

// A World is one user's machine: a home, a project and an API. Its methods report to its test.
type World struct {
	testing.TB
	API *llmtest.Server

	Root    string // holds all of the world's files
	Home    string // $HOME
	DSHHome string // $DSH_HOME, which does not exist at first
	Dir     string // the project, in which processes start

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
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	root, err := os.MkdirTemp(stage, "")
	w := &World{
		TB: tb, API: llmtest.Start(tb), Program: "deepseek",
		Root: root, Home: root + "/home", DSHHome: root + "/home/.dsh", Dir: root + "/project",
	}
	w.Check(err, dependOnSource(), os.Mkdir(w.Home, 0o755), os.Mkdir(w.Dir, 0o755))
	w.Env = map[string]string{
		"HOME": w.Home, "PATH": os.Getenv("PATH"), "LANG": "C.UTF-8", "TERM": "xterm-256color",
		"DEEPSEEK_BASE_URL": w.API.URL, "DEEPSEEK_API_KEY": llmtest.Key,
		"GORACE": "halt_on_error=1 atexit_sleep_ms=0",
	}
	if sandboxProblem() != nil {
		w.Env["DSH_PERMISSION_MODE"] = "danger-full-access"
	}
	return w
}

// ConfinedWorld is NewWorld for a test that needs the sandbox. It skips the test where there is none,
// unless DEEPSEEK_TEST_REQUIRE_SANDBOX is set.
func ConfinedWorld(tb testing.TB) *World {
	tb.Helper()
	if err := sandboxProblem(); err != nil {
		if os.Getenv("DEEPSEEK_TEST_REQUIRE_SANDBOX") != "" {
			tb.Fatal(err)
		}
		tb.Skip(err)
	}
	return NewWorld(tb)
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

// Write creates a file, by its path from the project, and returns its full path.
func (w *World) Write(path, content string) string {
	w.Helper()
	path = fspath.Abs(w.Dir, path)
	w.Check(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Read returns the content of a file, by its path from the project.
func (w *World) Read(path string) string {
	w.Helper()
	content, err := os.ReadFile(fspath.Abs(w.Dir, path))
	w.Check(err)
	return string(content)
}

// Exists reports whether there is anything at a path from the project, even a broken link.
func (w *World) Exists(path string) bool {
	_, err := os.Lstat(fspath.Abs(w.Dir, path))
	return err == nil
}

// Logs returns the paths of the stored sessions.
func (w *World) Logs() []string {
	all, _ := filepath.Glob(w.DSHHome + "/sessions/*/*/session.jsonl*")
	return slices.DeleteFunc(all, func(path string) bool { return strings.Contains(path, ".torn-") })
}
