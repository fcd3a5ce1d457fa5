//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// under has a shell run the program, as "$@" in a script.
func (w *world) under(script string) {
	w.prepare = func(cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", script, "sh"}, cmd.Args...)
	}
}

func TestDamagedSessionIsMended(t *testing.T) {
	for name, patch := range map[string]string{"zstd": "[]", "plain": plainLogs} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.patch(patch)
			id := w.begin("first")
			path := w.logs()[0]
			start := len(w.read(path))
			w.api.Script(use(bash("echo once >>ran")), say("Second."), say("Third."))
			w.ok("exec", "resume", id, "second")
			end := len(w.read(path))
			w.ok("exec", "resume", id, "third")
			damaged := []byte(w.read(path))
			clear(damaged[start+(end-start)/4 : end])
			clear(damaged[:8])
			w.write(path, string(damaged))

			r := w.ok("sessions", "export", id)
			w.has(r.stdout, "first", "second", "Third.")
			w.has(r.stderr, "all is recovered but events ", "of turn 2 and agent/inbox/spliced)")
			w.equal(w.read(path), string(damaged))

			w.api.Script(say("Fourth."), say("Fifth."))
			_, kept, _ := strings.Cut(w.ok("exec", "resume", "--last", "fourth").stderr, "The damaged log is kept as ")
			w.equal(w.read(strings.TrimSpace(kept)), string(damaged))
			w.equal(w.api.Last().Texts("assistant"), []string{"Noted.", "Third."})
			w.has(w.told(), "\nsecond\nthird\n", "Parts of this conversation are missing")
			w.equal(w.ok("exec", "resume", id, "fifth").stderr, "")
			w.equal(w.read("ran"), "once\n")
		})
	}
}

// Wherever the disk fills, the run fails with the reason, and the session goes on once there is room.
func TestFullDisk(t *testing.T) {
	for _, kilobytes := range []int{2, 3, 28, 31, 34, 37} {
		t.Run(fmt.Sprint(kilobytes), func(t *testing.T) {
			w := newWorld(t)
			w.patch(plainLogs)
			w.api.Configure(llmtest.Options{Respond: func(*llmtest.Request) llmtest.Reply { return use(bash("echo x >>ran")) }})
			w.under(fmt.Sprintf(`ulimit -f %d; exec "$@"`, kilobytes*2))
			r := w.fails("exec", "--json", "begin")
			w.has(r.last().Error.Message+r.last().Message, "cannot save the session", "file too large", "free some space")
			ran := strings.Count(w.sh("touch ran; cat ran"), "x")

			w.prepare = nil
			w.api.Configure(llmtest.Options{})
			w.api.Script(say("One."), say("Two."))
			w.lacks(w.ok("exec", "resume", "--last", "go on").stderr, "damaged", "cut short")
			w.has(w.told(), "begin", "go on")
			if logged := len(w.api.Last().Texts("tool")); logged < ran {
				t.Errorf("%d commands ran, but the log has %d", ran, logged)
			}
		})
	}
}

func TestPromptThatCannotBeStoredLeavesNoSession(t *testing.T) {
	w := newWorld(t)
	w.patch(plainLogs)
	w.under(`ulimit -f 2; exec "$@"`)
	w.failsBeforeATurn([]string{strings.Repeat("long ", 1000)}, "cannot save the session")
}

func TestFullDiskSparesTheFileBeingEdited(t *testing.T) {
	w := newWorld(t)
	content := "a\n" + strings.Repeat("filler\n", 2000)
	w.write("f", content)
	w.under(`ulimit -f 8; exec "$@"`)
	w.has(w.callsWith([]string{"--ephemeral"}, read("f"), edit("f", "a", "b"))[1], "Error: ", "file too large")
	w.equal([]string{w.read("f"), w.sh("ls -A")}, []string{content, "f\n"})
}

func TestReadOnlyHome(t *testing.T) {
	w := newWorld(t)
	id := w.begin("begin")
	log := w.read(w.logs()[0])
	if os.Geteuid() == 0 {
		w.dropRoot(w.root)
	}
	w.sh("chmod -R a-w " + w.home)
	t.Cleanup(func() { w.sh("chmod -R u+w " + w.home) })

	w.has(w.fails("exec", "go").stderr, "cannot save the session", "permission denied")
	w.has(w.fails("exec", "resume", id, "go").stderr, "permission denied", "fix the permissions")
	w.has(w.fails("sessions", "delete", id).stderr, "permission denied")
	w.has(w.ok("sessions", "list").stdout, id, "begin")
	w.has(w.ok("sessions", "export", id).stdout, "Noted.")
	w.has(w.callsWith([]string{"--ephemeral"}, bash("seq 100000"))[0], "100000\n[output truncated; full output: (unavailable)]")
	w.equal(w.read(w.logs()[0]), log)
}

func TestOutputThatCannotBeWritten(t *testing.T) {
	w := newWorld(t)
	id := w.begin("begin")
	w.api.Configure(llmtest.Options{Respond: func(*llmtest.Request) llmtest.Reply { return say("The answer.") }})
	w.under(`exec "$@" 1</dev/null`)
	for _, command := range []string{"exec resume --last go", "exec --json go", "sessions list", "sessions show " + id, "sessions export --json " + id} {
		w.has(w.fails(strings.Fields(command)...).stderr, "bad file descriptor")
	}
	w.under(`exec "$@" <&- >&- 2>&-`) // No file of ours may take their place.
	w.ok("exec", "resume", id, "go")
	w.prepare = nil
	r := w.ok("sessions", "export", id)
	w.equal(r.stderr, "")
	w.equal(strings.Count(r.stdout, "The answer."), 2)
}

// However a run fails after its last turn has completed, the stream says so once.
func TestFailedRunNeverEndsAsCompleted(t *testing.T) {
	w := newWorld(t)
	ending := func(r *run) string {
		w.lacks(r.stdout, "turn.completed", `"type":"error"`)
		return r.last().Type + " " + r.last().Error.Message
	}
	w.cast(map[string]role{
		"Do it": inTurn(use(delegate("subagent", "dig", true)), say("Waiting.")),
		"dig":   inTurn(llmtest.Reply{Hold: llmtest.Forever()}),
		"Tidy":  inTurn(use(bash("rmdir out")), say("Done.")),
	})
	w.has(ending(w.fails("exec", "--json", "--timeout", "2s", "Do it")), "turn.failed BUDGET: the run reached --timeout 2s")
	w.sh("mkdir out")
	w.has(ending(w.fails("exec", "--json", "-o", "out/result", "Tidy")), "turn.failed cannot write the result")
}

func TestSlowPipeStillReachesTheModel(t *testing.T) {
	w := newWorld(t)
	slow, writer, err := os.Pipe()
	w.check(err)
	defer slow.Close()
	w.stdin = slow
	w.cast(map[string]role{
		"review":                    func(*llmtest.Request) llmtest.Reply { return use(bash("sleep 0.01")) },
		"<stdin>\na diff\n</stdin>": func(*llmtest.Request) llmtest.Reply { return say("Reviewed.") },
	})
	r := w.start("exec", "review")
	w.api.Await(1)
	_, err = writer.WriteString("a diff\n")
	w.check(err, writer.Close())
	w.equal(r.exits(0).stdout, "Reviewed.\n")
}

func TestCallsWithoutIdsOrNamesResume(t *testing.T) {
	w := newWorld(t)
	w.api.Script(llmtest.Raw(`{"choices":[{"delta":{"tool_calls":[{"id":""},{"index":1,"function":{"name":"glob","arguments":"\ud800"}}]}}]}`, "[DONE]"), say("Done."))
	w.ok("exec", "go")
	w.resumed("--last")
	w.equal(len(w.api.Last().Texts("tool")), 2)
	w.check(w.api.CacheBreak())
}

func TestListingGivesTheBranch(t *testing.T) {
	w := newWorld(t)
	w.sh("git init -qb trunk; git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty; git worktree add -qb side ../linked")
	w.begin("-C", "../linked", "aside")
	w.calls(bash("true"))
	w.sh("git switch -qc later")
	w.has(w.ok("sessions", "list", "--all", "--json").stdout, `/linked","branch":"side"`, `/project","branch":"trunk"`)
	w.resumed("--last")
	w.has(w.ok("sessions", "list", "--json").stdout, `"branch":"later"`)
}

// BenchmarkManySessions times what must look at 10,000 sessions, one of them corrupt.
func BenchmarkManySessions(b *testing.B) {
	w := newWorld(b)
	w.begin("begin")
	own := filepath.Dir(w.logs()[0])
	files, err := os.ReadDir(own)
	w.check(err)
	for n := range 10_000 {
		for _, file := range files {
			w.write(fmt.Sprintf("%s-%d/%s", own, n, file.Name()), w.read(own+"/"+file.Name()))
		}
	}
	w.write(own+"-corrupt/session.jsonl.zstd", "junk")
	w.api.Configure(llmtest.Options{Respond: func(*llmtest.Request) llmtest.Reply { return say("ok") }})
	for _, command := range []string{"sessions list", "exec resume --last go"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				w.ok(strings.Fields(command)...)
			}
		})
	}
}
