//go:build unix

package persistent_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"go.uber.org/goleak"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/bash"
	"github.com/deepseek/deepseek/core/tool/persistent"
)

func TestMain(m *testing.M) {
	sandbox.ServeIfHelper()
	goleak.VerifyTestMain(m)
}

// A session has what an agent gives its shell.
type session struct {
	testing.TB
	tool.Host
	dir    string
	box    *sandbox.Sandbox
	policy sandbox.Policy
	shell  *persistent.Shell
	tool   tool.Tool
	shown  func(tail string)
}

func open(tb testing.TB, d dialect.Dialect) *session {
	tb.Helper()
	if _, err := d.Find(); err != nil {
		tb.Skip(err)
	}
	shell := persistent.New(persistent.DefaultConfig(d), bash.Surroundings{})
	return &session{
		TB: tb, dir: tb.TempDir(), box: sandbox.New(sandbox.Config{}), policy: sandbox.Policy{Mode: sandbox.FullAccess},
		shell: shell, tool: shell.Tool(), shown: func(string) {},
	}
}

func (s *session) close() {
	s.shell.Close()
	s.box.Close()
}

func (s *session) confine(mode sandbox.Mode) {
	s.policy = sandbox.Policy{Mode: mode, Roots: []string{s.dir}}
	if err := s.box.Scope(s.policy).Available(); err != nil {
		s.Skip(err)
	}
}

func (s *session) Signal(data event.Data) { s.shown(data.(event.Output).Tail) }

func (s *session) try(ctx context.Context, command string) string {
	arguments, _ := json.Marshal(map[string]string{"command": command})
	result, err := s.tool.Run(ctx, &tool.Call{ToolCall: event.ToolCall{Arguments: string(arguments)}, Dir: s.dir, Scope: s.box.Scope(s.policy), Host: s})
	if err != nil {
		return "Error: " + err.Error()
	}
	return result.Content.Text()
}

func (s *session) expect(command string, parts ...string) {
	s.Helper()
	got := s.try(s.Context(), command)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			s.Errorf("%.100q gave %.300q, which lacks %q", command, got, part)
		}
	}
}

func (s *session) pids(command string) (pids []int) {
	for field := range strings.FieldsSeq(s.try(s.Context(), command)) {
		pid, err := strconv.Atoi(field)
		if err != nil {
			s.Errorf("%q gave %q", command, field)
		}
		pids = append(pids, pid)
	}
	return pids
}

// ends waits a while for a process to be gone, and reports whether it is.
func ends(pid int) bool {
	for deadline := time.Now().Add(10 * time.Second); syscall.Kill(pid, 0) == nil; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func TestSessionsLeaveNothingBehind(t *testing.T) {
	descriptors := func() int {
		open, _ := os.ReadDir("/dev/fd")
		return len(open)
	}
	run := func(sessions int) {
		var started, closed sync.WaitGroup
		started.Add(sessions)
		for i := range sessions {
			s := open(t, dialect.Bash())
			closed.Go(func() {
				pids := s.pids(fmt.Sprintf("own=%d; { sleep 999 & } 2>/dev/null; echo $PPID $$ $!", i))
				started.Done()
				started.Wait()
				s.expect("echo =$own=", fmt.Sprintf("=%d=", i))
				s.close()
				for _, pid := range pids {
					if !ends(pid) {
						t.Errorf("process %d lives", pid)
					}
				}
			})
		}
		closed.Wait()
	}
	run(1) // The runtime opens its poller.
	before := descriptors()
	run(200)
	for deadline := time.Now().Add(10 * time.Second); descriptors() > before; time.Sleep(time.Millisecond) { // A reader may still be closing its pipe.
		if time.Now().After(deadline) {
			t.Fatalf("%d descriptors became %d", before, descriptors())
		}
	}
}

func TestOutputIsShownLiveAndCancellingResets(t *testing.T) {
	s := open(t, dialect.Bash())
	defer s.close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.shown = func(tail string) {
		if tail == "begun" {
			cancel()
		}
	}
	if got := s.try(ctx, `X=1; printf '\033[1mbegun'; sleep 99`); !strings.HasPrefix(got, "Error: tool call aborted. The shell was reset") {
		t.Errorf("got %q", got)
	}
	s.expect("echo =$X=", "==")
}

func TestAResetBetweenCallsIsAnnounced(t *testing.T) {
	s := open(t, dialect.Bash())
	defer s.close()
	pid := s.pids("X=1; echo $$")[0]
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	ends(pid)
	s.expect("true", "shell was reset") // before the command or with it, as the news arrives

	s.expect("X=2; touch made; echo =$X=", "=2=")
	s.confine(sandbox.ReadOnly)
	s.expect("echo =$X=; rm made", "the sandbox has changed", "\n==\n", tool.DeniedUnder(sandbox.ReadOnly))
}

// BenchmarkShell times a call of the tool, in a shell that has started.
func BenchmarkShell(b *testing.B) {
	long := strings.Repeat("0123456789 abcdefgh\n", 10_000)
	for _, bench := range []struct {
		name          string
		dialect       dialect.Dialect
		mode          sandbox.Mode
		command, want string
	}{
		{"short", dialect.Bash(), sandbox.FullAccess, "echo step", "step"},
		{"short-confined", dialect.Bash(), sandbox.WorkspaceWrite, "echo step", "step"},
		{"program", dialect.Bash(), sandbox.FullAccess, "env echo step", "step"},
		{"input=200KB", dialect.Bash(), sandbox.FullAccess, "wc -c <<'END'\n" + long + "END", "200000"},
		{"input=2MB", dialect.Bash(), sandbox.FullAccess, "wc -c <<'END'\n" + strings.Repeat(long, 10) + "END", "2000000"},
		{"flood=1GB", dialect.Bash(), sandbox.FullAccess, "yes | head -c 1000000000; false", "[exit code: 1]"},
		{"pwsh-short", dialect.PowerShell(), sandbox.FullAccess, "'step'", "step"},
		{"pwsh-input=200KB", dialect.PowerShell(), sandbox.FullAccess, "'" + long + "'.Length", "200000"},
	} {
		b.Run(bench.name, func(b *testing.B) {
			s := open(b, bench.dialect)
			defer s.close()
			s.confine(bench.mode)
			began := time.Now()
			s.expect("echo ready", "ready")
			start := time.Since(began)
			for b.Loop() {
				s.expect(bench.command, bench.want)
			}
			b.ReportMetric(start.Seconds()*1000, "start-ms")
		})
	}
}
