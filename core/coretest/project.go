package coretest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

// Patience bounds every wait; it matters only when a test is failing.
const Patience = 90 * time.Second

// A Project is a test's files and its API, whether the engine runs in the test's process or in
// the built program. Its methods report to the test.
type Project struct {
	testing.TB
	API *llmtest.Server

	Root    string // holds the others
	Home    string // the user's
	DSHHome string // the program's, which does not exist at first
	Dir     string // where the agent works
}

// NewProject makes an empty home and project in root, starts an API, and makes the test parallel.
func NewProject(tb testing.TB, root string) *Project {
	tb.Helper()
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	p := &Project{
		TB:      tb,
		API:     llmtest.Start(tb),
		Root:    root,
		Home:    filepath.Join(root, "home"),
		DSHHome: filepath.Join(root, "home", ".dsh"),
		Dir:     filepath.Join(root, "project"),
	}
	p.Check(os.Mkdir(p.Home, 0o755), os.Mkdir(p.Dir, 0o755))
	return p
}

// SandboxProblem says why commands cannot be confined on this machine, or is nil.
var SandboxProblem = sync.OnceValue(func() error {
	box := sandbox.New(sandbox.Config{})
	defer box.Close()
	return box.Scope(sandbox.Policy{Mode: sandbox.ReadOnly}).Available()
})

// NeedsSandbox skips the test where there is no sandbox, or fails it if DEEPSEEK_TEST_REQUIRE_SANDBOX is set.
func (p *Project) NeedsSandbox() {
	p.Helper()
	switch err := SandboxProblem(); {
	case err == nil:
	case os.Getenv("DEEPSEEK_TEST_REQUIRE_SANDBOX") != "":
		p.Fatal(err)
	default:
		p.Skip(err)
	}
}

// Check ends the test if there is any error.
func (p *Project) Check(errs ...error) {
	p.Helper()
	if err := errors.Join(errs...); err != nil {
		p.Fatal(err)
	}
}

// Equal fails the test, with the difference, unless the values are deeply equal.
func (p *Project) Equal(got, want any) {
	p.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		p.Errorf("(-want +got):\n%.4000s", diff)
	}
}

// Has fails the test unless got holds every part.
func (p *Project) Has(got string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			p.Errorf("%q is missing from:\n%.4000s", part, got)
		}
	}
}

// Lacks fails the test if got holds any part.
func (p *Project) Lacks(got string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			p.Errorf("%q should not be in:\n%.4000s", part, got)
		}
	}
}

// Eventually waits until a condition holds. It ends the test, naming what it waited for, after
// [Patience].
func (p *Project) Eventually(what string, holds func() bool) {
	p.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Needs skips the test on a machine that lacks a program.
func (p *Project) Needs(program string) {
	if _, err := exec.LookPath(program); err != nil {
		p.Skip(err)
	}
}

// Write creates a file, by its path from the project, and returns its full path.
func (p *Project) Write(path, content string) string {
	p.Helper()
	path = fspath.Abs(p.Dir, path)
	p.Check(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Read returns the content of a file, by its path from the project.
func (p *Project) Read(path string) string {
	p.Helper()
	content, err := os.ReadFile(fspath.Abs(p.Dir, path))
	p.Check(err)
	return string(content)
}

// Exists reports whether there is anything at a path from the project, even a broken link.
func (p *Project) Exists(path string) bool {
	_, err := os.Lstat(fspath.Abs(p.Dir, path))
	return err == nil
}

// Told returns all that the last request says in the user's role.
func (p *Project) Told() string { return strings.Join(p.API.Last().Texts("user"), "\n") }

// Sleeper returns a command that runs for ever, and a test of whether it still does.
func (p *Project) Sleeper() (command string, alive func() bool) {
	command = fmt.Sprint("sleep 9999.", rand.Uint32()) // No other test has the same.
	return command, func() bool {
		if processes, _ := filepath.Glob("/proc/[0-9]*/cmdline"); processes != nil { // A bare Linux has no ps.
			return slices.ContainsFunc(processes, func(path string) bool {
				line, _ := os.ReadFile(path)
				return strings.ReplaceAll(string(line), "\x00", " ") == command+" "
			})
		}
		listed, err := exec.Command("ps", "-A", "-o", "args=").Output()
		p.Check(err)
		return slices.Contains(strings.Split(string(listed), "\n"), command)
	}
}
