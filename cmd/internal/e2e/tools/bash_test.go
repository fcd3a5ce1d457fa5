//go:build unix

package tools_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// withoutJobs has a command stopped at its timeout, and soon killed.
const withoutJobs = "- {id: bash-sandbox, config: {graceMs: 50}}\n- {id: tool-jobs, disabled: true}"

func TestBashResults(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(withoutJobs)
	w.Write("sub/x", "")
	long := strings.Repeat("界$`\"'\\", 40_000)
	cases := []struct {
		call llmtest.Call
		want string
	}{
		{bash("true"), "(no output)"},
		{bash("printf out; printf err >&2; exit 3"), "out\n[stderr]\nerr\n[exit code: 3]"},
		{bash("kill -TERM $$"), "(no output)\n[killed by signal: SIGTERM]"},
		{bash("cd /; X=1"), "(no output)"},
		{bash("echo $PWD$X"), w.Dir + "\n"},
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
	results := w.Calls(append(calls, llmtest.Call{Name: "no such.tool"})...)
	w.Equal(results[:len(want)], want)
	w.Has(results[len(want)], `Error: unknown tool "no such.tool"; the tools are `, "bash")
	w.Equal(w.Read("long.txt") == long+"\n", true)
}

func TestTimeoutKillsWhatIgnoresIt(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(withoutJobs)
	sleep, alive := w.Sleeper()
	release := make(chan struct{})
	w.API.Script(use(bash("trap '' TERM; "+sleep+" & wait", args{"timeoutMs": 1500})), llmtest.Reply{Text: "Done.", Hold: release})
	r := w.Start("exec", "--json", "go")
	w.API.Await(2)
	w.Equal(alive(), false)
	close(release)
	w.Equal(r.Exits(0).Results(), []string{"(no output)\n[timed out after 1500ms]\n[killed by signal: SIGKILL]"})
}

func TestBackgroundWorkLivesAsLongAsTheRun(t *testing.T) {
	w := e2e.NewWorld(t)
	sleep, alive := w.Sleeper()
	results := w.Calls(
		bash("mkfifo ask answer; (read x <ask; echo to a pipe that nobody reads; echo alive >answer) & "+sleep+" &"),
		bash("echo >ask; cat answer"))
	w.Equal(results[1], "alive\n")
	w.Equal(alive(), false)
}

func TestLongOutputIsBoundedAndSpilled(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: bash-sandbox, config: {maxSpillBytes: 1000000}}")
	results := w.Calls(bash("seq 100000; false"), bash("yes 界 | tr -d '\\n' | head -c 3000000"), bash("seq 12000"))
	for _, result := range results {
		if len(result) > 50_000 || !utf8.ValidString(result) || strings.ContainsRune(result, utf8.RuneError) {
			t.Errorf("a result of %d bytes is too long, or cut inside a character", len(result))
		}
	}
	w.Has(results[0], "100000\n[output truncated; full output: ", "]\n[exit code: 1]")
	w.Has(results[1], "[output truncated; full output: (unavailable)]")
	w.Has(results[2], "1\n2\n", " omitted ...]\n", "11999\n12000\n[output truncated; full output: /")

	full := regexp.MustCompile(`full output: (.*)\]`).FindStringSubmatch(results[0])[1]
	w.Equal(w.Read(full) == w.Sh("seq 100000"), true)
	info, err := os.Stat(full)
	w.Check(err)
	w.Equal(info.Mode().Perm(), os.FileMode(0o600))
	w.Has(w.CallsWith([]string{"resume", "--last"}, call("read", args{"file_path": full, "offset": 70_000, "limit": 1}))[0], "70000: 70000\n")
}

func TestCommandsGetACleanEnvironment(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Needs("git")
	w.Patch("- {id: llm-deepseek, config: {apiKeyEnv: DS_AUTH}}")
	maps.Copy(w.Env, map[string]string{
		"DS_AUTH": llmtest.Key, "my_Token": "leak", "DSH_OTHER": "leak", "KEPT": "caf\xe9",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "a.b", "GIT_CONFIG_VALUE_0": "paired",
	})
	results := w.Calls(bash("env"), bash("git config a.b"), bash(`printf %s "$KEPT" | wc -c | tr -d ' '`))
	w.Lacks(results[0], llmtest.Key, "leak")
	w.Has(results[0], "TERM=dumb\n", "GIT_EDITOR=true\n", "DSH_SHELL=1\n", "DSH_HOME="+w.DSHHome+"\n", "DSH_SESSION_JSONL="+w.Logs()[0]+"\n")
	w.Equal(results[1:], []string{"paired\n", "4\n"})
}

func TestCallCutOffAtTheTokenLimitNeverRuns(t *testing.T) {
	w := e2e.NewWorld(t)
	cutOff := llmtest.Reply{Calls: []llmtest.Call{bash("touch whole"), bash("touch cut")}, Finish: "length"}
	w.API.Script(cutOff, say("Smaller, then."))
	w.Has(w.OK("exec", "--json", "go").Results()[1], "reached its token limit")
	w.Equal([]bool{w.Exists("whole"), w.Exists("cut")}, []bool{true, false})

	w.API.Script(cutOff, cutOff, cutOff)
	w.Has(w.Fails("exec", "go").Stderr, "MAX_TOKENS")
}

func TestStoppedSupervisorStillEndsItsCommands(t *testing.T) {
	w := e2e.NewWorld(t)
	sleep, alive := w.Sleeper()
	w.CallsWith([]string{"--yolo"}, bash(sleep+" >/dev/null 2>&1 &"), bash("kill -STOP $PPID", args{"timeoutMs": 100}))
	w.Equal(alive(), false)
}

func TestSandboxHints(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write("old.log", "npm error code EAI_AGAIN\n")
	w.Write("install", "cat old.log >&2; exit 1")
	w.Write("chatty", "cat old.log; seq 30")
	const files, network = "[sandbox: file access denied", "[sandbox: network access denied"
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
		commands, jobs = append(commands, bash(c[0])), append(jobs, llmtest.Background(c[0]), llmtest.AwaitJob(id), llmtest.AwaitJob(id))
	}
	alone, inJobs := w.Calls(commands...), w.Calls(jobs...)
	w.Patch(e2e.PersistentRows("bash", ""))
	inKept := w.Calls(commands...)
	for i, c := range cases {
		for _, result := range []string{alone[i], inJobs[3*i] + inJobs[3*i+1], inKept[i]} {
			if c[1] == "" {
				w.Lacks(result, "[sandbox:")
			}
			w.Has(result, c[1])
		}
		w.Lacks(inJobs[3*i+2], "[sandbox:")
	}
}

func TestJobLastsAsLongAsItsProcesses(t *testing.T) {
	w := e2e.NewWorld(t)
	sleep, alive := w.Sleeper()
	release := make(chan struct{})
	w.API.Script(use(
		llmtest.Background(sleep+" &"), llmtest.Background("(until test -e go; do sleep 0.01; done; echo late) & exit 3"),
		call("job_output", args{"job_id": "bash-1", "wait": true, "timeout_ms": 500}), call("job_kill", args{"job_id": "bash-1"}), llmtest.AwaitJob("bash-1"),
		bash("touch go"), llmtest.AwaitJob("bash-2"),
	), llmtest.Reply{Text: "Done.", Hold: release})
	r := w.Start("exec", "--json", "go")
	w.API.Await(2)
	w.Equal(alive(), false)
	close(release)
	w.Equal(r.Exits(0).Results()[2:], []string{
		"(no new output)\n[status: running]", "requested cancellation of job bash-1", "(no new output)\n[status: killed]",
		"(no output)", "late\n[status: completed, exit code: 3]",
	})
}
