//go:build unix

package exec_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestDamagedSessionIsMended(t *testing.T) {
	for name, patch := range map[string]string{"zstd": "[]", "plain": e2e.PlainLogs} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Patch(patch)
			id := w.Begin("first")
			path := w.Logs()[0]
			start := len(w.Read(path))
			w.API.Script(use(bash("echo once >>ran")), say("Second."), say("Third."))
			w.OK("exec", "resume", id, "second")
			end := len(w.Read(path))
			w.OK("exec", "resume", id, "third")
			damaged := []byte(w.Read(path))
			clear(damaged[start+(end-start)/4 : end])
			clear(damaged[:8])
			w.Write(path, string(damaged))

			r := w.OK("sessions", "export", id)
			w.Has(r.Stdout, "first", "second", "Third.")
			w.Has(r.Stderr, "all is recovered but events ", "of turn 2 and agent/inbox/spliced)")
			w.Equal(w.Read(path), string(damaged))

			w.API.Script(say("Fourth."), say("Fifth."))
			_, kept, _ := strings.Cut(w.OK("exec", "resume", "--last", "fourth").Stderr, "The damaged log is kept as ")
			w.Equal(w.Read(strings.TrimSpace(kept)), string(damaged))
			w.Equal(w.API.Last().Texts("assistant"), []string{"Noted.", "Third."})
			w.Has(w.Told(), "\nsecond\nthird\n", "Parts of this conversation are missing")
			w.Equal(w.OK("exec", "resume", id, "fifth").Stderr, "")
			w.Equal(w.Read("ran"), "once\n")
		})
	}
}

// Wherever the disk fills, the run fails with the reason, and the session goes on once there is room.
func TestFullDisk(t *testing.T) {
	for _, kilobytes := range []int{2, 3, 28, 31, 34, 37} {
		t.Run(fmt.Sprint(kilobytes), func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Patch(e2e.PlainLogs)
			w.API.Configure(llmtest.Options{Respond: func(*llmtest.Request) llmtest.Reply { return use(bash("echo x >>ran")) }})
			w.Under(fmt.Sprintf(`ulimit -f %d; exec "$@"`, kilobytes*2))
			r := w.Fails("exec", "--json", "begin")
			w.Has(r.Last().Error.Message+r.Last().Message, "cannot save the session", "file too large", "free some space")
			ran := strings.Count(w.Sh("touch ran; cat ran"), "x")

			w.Prepare = nil
			w.API.Configure(llmtest.Options{})
			w.API.Script(say("One."), say("Two."))
			w.Lacks(w.OK("exec", "resume", "--last", "go on").Stderr, "damaged", "cut short")
			w.Has(w.Told(), "begin", "go on")
			if logged := len(w.API.Last().Texts("tool")); logged < ran {
				t.Errorf("%d commands ran, but the log has %d", ran, logged)
			}
		})
	}
}

func TestPromptThatCannotBeStoredLeavesNoSession(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(e2e.PlainLogs)
	w.Under(`ulimit -f 2; exec "$@"`)
	w.FailsBeforeATurn([]string{strings.Repeat("long ", 1000)}, "cannot save the session")
}

func TestFullDiskSparesTheFileBeingEdited(t *testing.T) {
	w := e2e.NewWorld(t)
	content := "a\n" + strings.Repeat("filler\n", 2000)
	w.Write("f", content)
	w.Under(`ulimit -f 8; exec "$@"`)
	w.Has(w.CallsWith([]string{"--ephemeral"}, read("f"), edit("f", "a", "b"))[1], "Error: ", "file too large")
	w.Equal([]string{w.Read("f"), w.Sh("ls -A")}, []string{content, "f\n"})
}

func TestReadOnlyHome(t *testing.T) {
	w := e2e.NewWorld(t)
	id := w.Begin("begin")
	log := w.Read(w.Logs()[0])
	if os.Geteuid() == 0 {
		w.DropRoot(w.Root)
	}
	w.Sh("chmod -R a-w " + w.Home)
	t.Cleanup(func() { w.Sh("chmod -R u+w " + w.Home) })

	w.Has(w.Fails("exec", "go").Stderr, "cannot save the session", "permission denied")
	w.Has(w.Fails("exec", "resume", id, "go").Stderr, "permission denied", "fix the permissions")
	w.Has(w.Fails("sessions", "delete", id).Stderr, "permission denied")
	w.Has(w.OK("sessions", "list").Stdout, id, "begin")
	w.Has(w.OK("sessions", "export", id).Stdout, "Noted.")
	w.Has(w.CallsWith([]string{"--ephemeral"}, bash("seq 100000"))[0], "100000\n[output truncated; full output: (unavailable)]")
	w.Equal(w.Read(w.Logs()[0]), log)
}

func TestOutputThatCannotBeWritten(t *testing.T) {
	w := e2e.NewWorld(t)
	id := w.Begin("begin")
	w.API.Configure(llmtest.Options{Respond: func(*llmtest.Request) llmtest.Reply { return say("The answer.") }})
	w.Under(`exec "$@" 1</dev/null`)
	for _, command := range []string{"exec resume --last go", "exec --json go", "sessions list", "sessions show " + id, "sessions export --json " + id} {
		w.Has(w.Fails(strings.Fields(command)...).Stderr, "bad file descriptor")
	}
	w.Under(`exec "$@" <&- >&- 2>&-`) // No file of ours may take their place.
	w.OK("exec", "resume", id, "go")
	w.Prepare = nil
	r := w.OK("sessions", "export", id)
	w.Equal(r.Stderr, "")
	w.Equal(strings.Count(r.Stdout, "The answer."), 2)
}

// However a run fails after its last turn has completed, the stream says so once.
func TestFailedRunNeverEndsAsCompleted(t *testing.T) {
	w := e2e.NewWorld(t)
	ending := func(r *e2e.Run) string {
		w.Lacks(r.Stdout, "turn.completed", `"type":"error"`)
		return r.Last().Type + " " + r.Last().Error.Message
	}
	w.API.Cast(map[string]llmtest.Role{
		"Do it": llmtest.InTurn(use(llmtest.Delegate("subagent", "dig", true)), say("Waiting.")),
		"dig":   llmtest.InTurn(llmtest.Reply{Hold: llmtest.Forever()}),
		"Tidy":  llmtest.InTurn(use(bash("rmdir out")), say("Done.")),
	})
	w.Has(ending(w.Fails("exec", "--json", "--timeout", "2s", "Do it")), "turn.failed BUDGET: the run reached --timeout 2s")
	w.Sh("mkdir out")
	w.Has(ending(w.Fails("exec", "--json", "-o", "out/result", "Tidy")), "turn.failed cannot write the result")
}

func TestSlowPipeStillReachesTheModel(t *testing.T) {
	w := e2e.NewWorld(t)
	slow, writer, err := os.Pipe()
	w.Check(err)
	defer slow.Close()
	w.Stdin = slow
	w.API.Cast(map[string]llmtest.Role{
		"review":                    func(*llmtest.Request) llmtest.Reply { return use(bash("sleep 0.01")) },
		"<stdin>\na diff\n</stdin>": func(*llmtest.Request) llmtest.Reply { return say("Reviewed.") },
	})
	r := w.Start("exec", "review")
	w.API.Await(1)
	_, err = writer.WriteString("a diff\n")
	w.Check(err, writer.Close())
	w.Equal(r.Exits(0).Stdout, "Reviewed.\n")
}

func TestCallsWithoutIdsOrNamesResume(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(llmtest.Raw(`{"choices":[{"delta":{"tool_calls":[{"id":""},{"index":1,"function":{"name":"glob","arguments":"\ud800"}}]}}]}`, "[DONE]"), say("Done."))
	w.OK("exec", "go")
	w.Resumed("--last")
	w.Equal(len(w.API.Last().Texts("tool")), 2)
	w.Check(w.API.CacheBreak())
}

func TestListingGivesTheBranch(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Sh("git init -qb trunk; git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty; git worktree add -qb side ../linked")
	w.Begin("-C", "../linked", "aside")
	w.Calls(bash("true"))
	w.Sh("git switch -qc later")
	w.Has(w.OK("sessions", "list", "--all", "--json").Stdout, `/linked","branch":"side"`, `/project","branch":"trunk"`)
	w.Resumed("--last")
	w.Has(w.OK("sessions", "list", "--json").Stdout, `"branch":"later"`)
}

// BenchmarkManySessions times what must look at 10,000 sessions, one of them corrupt.
func BenchmarkManySessions(b *testing.B) {
	w := e2e.NewWorld(b)
	w.Begin("begin")
	own := filepath.Dir(w.Logs()[0])
	files, err := os.ReadDir(own)
	w.Check(err)
	for n := range 10_000 {
		for _, file := range files {
			w.Write(fmt.Sprintf("%s-%d/%s", own, n, file.Name()), w.Read(own+"/"+file.Name()))
		}
	}
	w.Write(own+"-corrupt/session.jsonl.zstd", "junk")
	w.API.Configure(llmtest.Options{Respond: func(*llmtest.Request) llmtest.Reply { return say("ok") }})
	for _, command := range []string{"sessions list", "exec resume --last go"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				w.OK(strings.Fields(command)...)
			}
		})
	}
}
