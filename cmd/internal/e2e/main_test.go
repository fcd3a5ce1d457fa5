//go:build unix

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	_ "github.com/deepseek/deepseek/cmd/internal/cli" // so that a change to the program reruns these tests
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

// patience bounds every wait; it matters only when a test is failing.
const patience = 90 * time.Second

// stage holds the programs and every test's files. It is not under /tmp, which
// the sandbox leaves writable.
var stage string

func TestMain(m *testing.M) {
	sandbox.ServeIfHelper()
	if err := buildPrograms(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	_ = os.RemoveAll(stage)
	os.Exit(status)
}

func buildPrograms() (err error) {
	if stage, err = os.MkdirTemp("/var/tmp", "deepseek-e2e-"); err != nil {
		return err
	}
	if stage, err = filepath.EvalSymlinks(stage); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-o", stage, "../../deepseek", "../../dsh")
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build.Args = slices.Insert(build.Args, 2, "-race")
	}
	build.Stderr = os.Stderr
	return errors.Join(os.Chmod(stage, 0o755), build.Run())
}

var sandboxProblem = sync.OnceValue(func() error {
	box := sandbox.New(sandbox.Config{})
	defer box.Close()
	return box.Scope(sandbox.Policy{Mode: sandbox.ReadOnly}).Available()
})

// A world is one user's machine: a home, a project and an API.
type world struct {
	testing.TB
	api                      *llmtest.Server
	root, home, dshHome, dir string
	env                      map[string]string
	program                  string
	stdin                    io.Reader
	prepare                  func(*exec.Cmd)
}

func newWorld(tb testing.TB) *world {
	tb.Helper()
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	root, err := os.MkdirTemp(stage, "")
	w := &world{TB: tb, api: llmtest.Start(tb), root: root, home: root + "/home", dshHome: root + "/home/.dsh", dir: root + "/project", program: "deepseek"}
	w.check(err, os.Mkdir(w.home, 0o755), os.Mkdir(w.dir, 0o755))
	w.env = map[string]string{
		"HOME": w.home, "PATH": os.Getenv("PATH"), "LANG": "C.UTF-8", "TERM": "xterm-256color",
		"DEEPSEEK_BASE_URL": w.api.URL, "DEEPSEEK_API_KEY": llmtest.Key,
		"GORACE": "halt_on_error=1 atexit_sleep_ms=0",
	}
	if sandboxProblem() != nil {
		w.env["DSH_PERMISSION_MODE"] = "danger-full-access"
	}
	return w
}

// confinedWorld skips the test where there is no sandbox, unless one is required.
func confinedWorld(tb testing.TB) *world {
	tb.Helper()
	if err := sandboxProblem(); err != nil {
		if os.Getenv("DEEPSEEK_TEST_REQUIRE_SANDBOX") != "" {
			tb.Fatal(err)
		}
		tb.Skip(err)
	}
	return newWorld(tb)
}

func (w *world) check(errs ...error) {
	w.Helper()
	if err := errors.Join(errs...); err != nil {
		w.Fatal(err)
	}
}

// write creates a file, by its path from the project, and returns its full path.
func (w *world) write(path, content string) string {
	w.Helper()
	path = fspath.Abs(w.dir, path)
	w.check(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (w *world) read(path string) string {
	w.Helper()
	content, err := os.ReadFile(fspath.Abs(w.dir, path))
	w.check(err)
	return string(content)
}

func (w *world) exists(path string) bool {
	_, err := os.Lstat(fspath.Abs(w.dir, path))
	return err == nil
}

// patch sets the home's patch.
func (w *world) patch(content string) { w.write(w.dshHome+"/cordis.patch.yml", content) }

// quickRetries spares a test the real waits.
const quickRetries = "- {id: llm-deepseek, config: {retryPolicy: {backoff: {initialDelayMs: 1}}}}\n"

// logs returns the paths of the stored sessions.
func (w *world) logs() []string {
	all, _ := filepath.Glob(w.dshHome + "/sessions/*/*/session.jsonl*")
	return slices.DeleteFunc(all, func(path string) bool { return strings.Contains(path, ".torn-") })
}

// process returns a command that fails the test if it outlasts the patience, so
// that being killed here never passes for ending as it should.
func (w *world) process(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	cmd := exec.CommandContext(ctx, name, args...)
	var hung atomic.Bool
	cmd.Cancel = func() error {
		hung.Store(errors.Is(ctx.Err(), context.DeadlineExceeded))
		return cmd.Process.Kill()
	}
	w.Cleanup(func() {
		cancel()
		if hung.Load() {
			w.Errorf("%.300q was still running after %v, and was killed", cmd.Args, patience)
		}
	})
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = w.dir, w.stdin, time.Second
	for name, value := range w.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// needs skips the test on a machine that lacks a program.
func (w *world) needs(program string) {
	if _, err := exec.LookPath(program); err != nil {
		w.Skip(err)
	}
}

// sh runs a script as the user, outside the agent.
func (w *world) sh(script string) string {
	w.Helper()
	if strings.Contains(script, "git ") {
		w.needs("git")
	}
	out, err := w.process("sh", "-ec", script).CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (w *world) command(args ...string) *exec.Cmd {
	cmd := w.process(filepath.Join(stage, w.program), args...)
	if w.prepare != nil {
		w.prepare(cmd)
	}
	return cmd
}

// A run is the program, started.
type run struct {
	*world
	cmd            *exec.Cmd
	out, errs      bytes.Buffer
	stdout, stderr string
}

func (w *world) start(args ...string) *run {
	w.Helper()
	r := &run{world: w, cmd: w.command(args...)}
	r.cmd.Stdout, r.cmd.Stderr = &r.out, &r.errs
	w.check(r.cmd.Start())
	return r
}

// exits waits for the program, which must end with this status.
func (r *run) exits(status int) *run {
	r.Helper()
	_ = r.cmd.Wait()
	r.stdout, r.stderr = r.out.String(), r.errs.String()
	if got := r.cmd.ProcessState.ExitCode(); got != status {
		r.Fatalf("%v exited %d, want %d\nstdout: %.3000s\nstderr: %.3000s", r.cmd.Args[1:], got, status, r.stdout, r.stderr)
	}
	return r
}

func (w *world) ok(args ...string) *run {
	w.Helper()
	return w.start(args...).exits(0)
}

func (w *world) fails(args ...string) *run {
	w.Helper()
	return w.start(args...).exits(1)
}

// A line is one of exec --json's.
type line struct {
	Type     string `json:"type"`
	ThreadID string `json:"thread_id"`
	Message  string `json:"message"`
	Error    struct {
		Message string `json:"message"`
	} `json:"error"`
	Usage map[string]int `json:"usage"`
	Item  struct {
		Type    string `json:"type"`
		Text    string `json:"text"`
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"item"`
}

// lines parses standard output, all of which must be JSON Lines.
func (r *run) lines() []line {
	r.Helper()
	var lines []line
	for text := range strings.Lines(r.stdout) {
		var l line
		if err := json.Unmarshal([]byte(text), &l); err != nil || !strings.HasSuffix(text, "\n") {
			r.Fatalf("not a line of JSON (%v): %q", err, text)
		}
		lines = append(lines, l)
	}
	return lines
}

func (r *run) last() line {
	r.Helper()
	lines := r.lines()
	return lines[len(lines)-1]
}

// results returns the text of each tool call's result.
func (r *run) results() []string {
	r.Helper()
	var results []string
	for _, l := range r.lines() {
		if l.Type == "item.completed" && l.Item.Type == "tool_call" {
			results = append(results, l.Item.Content[0].Text)
		}
	}
	return results
}

// calls has the model make calls in one reply, and returns their results.
func (w *world) calls(calls ...llmtest.Call) []string {
	w.Helper()
	return w.callsWith(nil, calls...)
}

func (w *world) callsWith(flags []string, calls ...llmtest.Call) []string {
	w.Helper()
	w.api.Script(llmtest.Use(calls...), llmtest.Say("Done."), llmtest.Say("ok")) // The last is for any jobs that are left.
	results := w.ok(slices.Concat([]string{"exec", "--json"}, flags, []string{"Do it"})...).results()
	if len(results) < len(calls) { // A loop over them would check too little.
		w.Fatalf("%d calls had %d results: %.3000q", len(calls), len(results), results)
	}
	return results
}

func (w *world) equal(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("(-want +got):\n%.4000s", diff)
	}
}

func (w *world) has(got string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			w.Errorf("%q is missing from:\n%.4000s", part, got)
		}
	}
}

func (w *world) lacks(got string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			w.Errorf("%q should not be in:\n%.4000s", part, got)
		}
	}
}

func (w *world) eventually(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("gave up waiting for %s", what)
		}
	}
}

// sleeper returns a command that runs for ever, and a test of whether it still does.
func (w *world) sleeper() (command string, alive func() bool) {
	command = "sleep 9999." + filepath.Base(w.root)
	return command, func() bool {
		if processes, _ := filepath.Glob("/proc/[0-9]*/cmdline"); processes != nil { // A bare Linux has no ps.
			return slices.ContainsFunc(processes, func(path string) bool {
				line, _ := os.ReadFile(path)
				return strings.ReplaceAll(string(line), "\x00", " ") == command+" "
			})
		}
		listed, err := exec.Command("ps", "-A", "-o", "args=").Output()
		w.check(err)
		return slices.Contains(strings.Split(string(listed), "\n"), command)
	}
}
