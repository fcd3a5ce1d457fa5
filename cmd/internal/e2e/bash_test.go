//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// withoutJobs has a command stopped at its timeout, and soon killed.
const withoutJobs = "- {id: bash-sandbox, config: {graceMs: 50}}\n- {id: tool-jobs, disabled: true}"

func TestBashResults(t *testing.T) {
	w := newWorld(t)
	w.patch(withoutJobs)
	w.write("sub/x", "")
	long := strings.Repeat("界$`\"'\\", 40_000)
	cases := []struct {
		call llmtest.Call
		want string
	}{
		{bash("true"), "(no output)"},
		{bash("printf out; printf err >&2; exit 3"), "out\n[stderr]\nerr\n[exit code: 3]"},
		{bash("kill -TERM $$"), "(no output)\n[killed by signal: SIGTERM]"},
		{bash("cd /; X=1"), "(no output)"},
		{bash("echo $PWD$X"), w.dir + "\n"},
		{bash("ls", args{"workdir": "sub", "timeoutMs": nil}), "x\n"},
		{bash("cat; echo no input"), "no input\n"},
		{bash("exec 2>&-; read x </dev/tty"), "(no output)\n[exit code: 1]"},
		{bash(`printf '\377界'`), "\uFFFD界"},
		{bash("sleep 99 & echo hi"), "hi\n"},
		{bash("exec 2>&-; trap 'exit 0' TERM; echo early; sleep 99 & wait", args{"timeoutMs": 1500}), "early\n[timed out after 1500ms]"},
		{bash("cat >long.txt <<'END'\n" + long + "\nEND\necho $#"), "0\n"},
		{bash("yes | head -n 1"), "y\n"},
		{bash("  "), `Error: invalid arguments: "command" must not be blank`},
		{bash("true", args{"timeoutMs": 0}), `Error: invalid arguments: "timeoutMs" must be more than 0`},
		{bash("true", args{"workdir": "/no/where"}), `Error: invalid arguments: the workdir "/no/where" is not a directory`},
		{call("bash", args{}), `Error: invalid arguments: "command" is required`},
		{llmtest.Call{Name: "bash", Arguments: `{"command": "ls`}, "Error: invalid arguments: not valid JSON at byte 15 (unexpected EOF); send the call again"},
	}
	var calls []llmtest.Call
	var want []string
	for _, c := range cases {
		calls, want = append(calls, c.call), append(want, c.want)
	}
	results := w.calls(append(calls, llmtest.Call{Name: "no such.tool"})...)
	w.equal(results[:len(want)], want)
	w.has(results[len(want)], `Error: unknown tool "no such.tool"; the tools are `, "bash")
	w.equal(w.read("long.txt") == long+"\n", true)
}

func TestTimeoutKillsWhatIgnoresIt(t *testing.T) {
	w := newWorld(t)
	w.patch(withoutJobs)
	sleep, alive := w.sleeper()
	release := make(chan struct{})
	w.api.Script(use(bash("trap '' TERM; "+sleep+" & wait", args{"timeoutMs": 1500})), llmtest.Reply{Text: "Done.", Hold: release})
	r := w.start("exec", "--json", "go")
	w.api.Await(2)
	w.equal(alive(), false)
	close(release)
	w.equal(r.exits(0).results(), []string{"(no output)\n[timed out after 1500ms]\n[killed by signal: SIGKILL]"})
}

func TestBackgroundWorkLivesAsLongAsTheRun(t *testing.T) {
	w := newWorld(t)
	sleep, alive := w.sleeper()
	results := w.calls(
		bash("mkfifo ask answer; (read x <ask; echo to a pipe that nobody reads; echo alive >answer) & "+sleep+" &"),
		bash("echo >ask; cat answer"))
	w.equal(results[1], "alive\n")
	w.equal(alive(), false)
}

func TestLongOutputIsBoundedAndSpilled(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: bash-sandbox, config: {maxSpillBytes: 1000000}}")
	results := w.calls(bash("seq 100000; false"), bash("yes 界 | tr -d '\\n' | head -c 3000000"), bash("seq 12000"))
	for _, result := range results {
		if len(result) > 50_000 || !utf8.ValidString(result) || strings.ContainsRune(result, utf8.RuneError) {
			t.Errorf("a result of %d bytes is too long, or cut inside a character", len(result))
		}
	}
	w.has(results[0], "100000\n[output truncated; full output: ", "]\n[exit code: 1]")
	w.has(results[1], "[output truncated; full output: (unavailable)]")
	w.has(results[2], "1\n2\n", " omitted ...]\n", "11999\n12000\n[output truncated; full output: /")

	full := regexp.MustCompile(`full output: (.*)\]`).FindStringSubmatch(results[0])[1]
	w.equal(w.read(full) == w.sh("seq 100000"), true)
	info, err := os.Stat(full)
	w.check(err)
	w.equal(info.Mode().Perm(), os.FileMode(0o600))
	w.has(w.callsWith([]string{"resume", "--last"}, call("read", args{"file_path": full, "offset": 70_000, "limit": 1}))[0], "70000: 70000\n")
}

func TestCommandsGetACleanEnvironment(t *testing.T) {
	w := newWorld(t)
	w.needs("git")
	w.patch("- {id: llm-deepseek, config: {apiKeyEnv: DS_AUTH}}")
	maps.Copy(w.env, map[string]string{
		"DS_AUTH": llmtest.Key, "my_Token": "leak", "DSH_OTHER": "leak", "KEPT": "caf\xe9",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "a.b", "GIT_CONFIG_VALUE_0": "paired",
	})
	results := w.calls(bash("env"), bash("git config a.b"), bash(`printf %s "$KEPT" | wc -c | tr -d ' '`))
	w.lacks(results[0], llmtest.Key, "leak")
	w.has(results[0], "TERM=dumb\n", "GIT_EDITOR=true\n", "DSH_SHELL=1\n", "DSH_HOME="+w.dshHome+"\n", "DSH_SESSION_JSONL="+w.logs()[0]+"\n")
	w.equal(results[1:], []string{"paired\n", "4\n"})
}

func TestCallCutOffAtTheTokenLimitNeverRuns(t *testing.T) {
	w := newWorld(t)
	cutOff := llmtest.Reply{Calls: []llmtest.Call{bash("touch whole"), bash("touch cut")}, Finish: "length"}
	w.api.Script(cutOff, say("Smaller, then."))
	w.has(w.ok("exec", "--json", "go").results()[1], "reached its token limit")
	w.equal([]bool{w.exists("whole"), w.exists("cut")}, []bool{true, false})

	w.api.Script(cutOff, cutOff, cutOff)
	w.has(w.fails("exec", "go").stderr, "MAX_TOKENS")
}

func TestTodosAndQuestions(t *testing.T) {
	w := newWorld(t)
	todos := func(items ...args) llmtest.Call { return call("todo_write", args{"todos": items}) }
	results := w.calls(
		todos(args{"content": "a", "status": "in_progress"}, args{"content": "b", "status": "in_progress"}, args{"content": "c", "status": "completed"}),
		todos(args{"content": "a", "status": "pending"}, args{"content": " a ", "status": "pending"}),
		todos(args{"content": "a", "status": "done", "id": 1}),
		call("ask_user_question", args{"questions": []args{{"id": "q", "question": "Which?"}}}))
	w.equal(results[0], "Updated todo list: 0 pending, 2 in progress, 1 completed.")
	w.has(results[1], "Error: ", "repeats")
	w.has(results[2], `"done" is not one of ["pending",`, `ignored "id"`)
	w.has(results[3], "Error: nobody is there to answer")
}

func TestStoppedSupervisorStillEndsItsCommands(t *testing.T) {
	w := newWorld(t)
	sleep, alive := w.sleeper()
	w.callsWith([]string{"--yolo"}, bash(sleep+" >/dev/null 2>&1 &"), bash("kill -STOP $PPID", args{"timeoutMs": 100}))
	w.equal(alive(), false)
}

func TestSandboxHints(t *testing.T) {
	w := confinedWorld(t)
	w.write("old.log", "npm error code EAI_AGAIN\n")
	w.write("install", "cat old.log >&2; exit 1")
	w.write("chatty", "cat old.log; seq 30")
	const files, network = "[sandbox: file access denied", "[sandbox: network access denied]"
	cases := [][2]string{
		{"touch ../x", files},
		{"touch ../x 2>&1 | tail", files},
		{"touch ../x 2>&1; echo $?", files},
		{"cd . && sh install 2>&1 | tail -5", network},
		{"cat old.log", ""},
		{"sh -c 'cat old.log' 2>&1", ""},
		{"cd . && cat old.log 2>&1 | tail", ""},
		{"echo EAI_AGAIN 2>&1 | tail", ""},
		{"sh chatty 2>&1 | cat", ""},
	}
	var commands, jobs []llmtest.Call
	for i, c := range cases {
		id := fmt.Sprint("bash-", i+1)
		commands, jobs = append(commands, bash(c[0])), append(jobs, background(c[0]), jobEnd(id), jobEnd(id))
	}
	alone, inJobs := w.calls(commands...), w.calls(jobs...)
	w.patch(persistentRows("bash", ""))
	inKept := w.calls(commands...)
	for i, c := range cases {
		for _, result := range []string{alone[i], inJobs[3*i] + inJobs[3*i+1], inKept[i]} {
			if c[1] == "" {
				w.lacks(result, "[sandbox:")
			}
			w.has(result, c[1])
		}
		w.lacks(inJobs[3*i+2], "[sandbox:")
	}
}

func TestJobLastsAsLongAsItsProcesses(t *testing.T) {
	w := newWorld(t)
	sleep, alive := w.sleeper()
	release := make(chan struct{})
	w.api.Script(use(
		background(sleep+" &"), background("(until test -e go; do sleep 0.01; done; echo late) & exit 3"),
		call("job_output", args{"job_id": "bash-1", "wait": true, "timeout_ms": 500}), call("job_kill", args{"job_id": "bash-1"}), jobEnd("bash-1"),
		bash("touch go"), jobEnd("bash-2"),
	), llmtest.Reply{Text: "Done.", Hold: release})
	r := w.start("exec", "--json", "go")
	w.api.Await(2)
	w.equal(alive(), false)
	close(release)
	w.equal(r.exits(0).results()[2:], []string{
		"(no new output)\n[status: running]", "requested cancellation of job bash-1", "(no new output)\n[status: killed]",
		"(no output)", "late\n[status: completed, exit code: 3]",
	})
}
