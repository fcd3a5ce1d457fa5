//go:build unix

package exec_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestRepairsAGoModuleInsideTheSandbox(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write("go.mod", "module calc\n\ngo 1.22\n")
	w.Write("calc.go", "package calc\n\nfunc Add(a, b int) int {\n\treturn a - b\n}\n")
	w.Write("calc_test.go", "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif got := Add(2, 3); got != 5 {\n\t\tt.Fatalf(\"Add gave %d\", got)\n\t}\n}\n")
	w.Sh("git init -q && git config user.name Test && git config user.email test@example.invalid")
	// Where caches are copy-on-write, this saves compiling the standard library.
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	w.Check(err)
	w.Env["GOCACHE"] = strings.TrimSpace(string(cache))

	goTest := bash("go test ./...", args{"timeoutMs": 600_000})
	w.API.Script(use(goTest), use(call("grep", args{"pattern": `func Add\(`})), use(read("calc.go")),
		use(edit("calc.go", "a - b", "a + b")), use(goTest, bash("git add -A && git commit -qm 'Fix Add'")), say("Fixed."))
	results := w.OK("exec", "--json", "fix the failing test").Results()

	w.Has(results[0], "Add gave -1", "[exit code: 1]")
	w.Equal(results[1], "Found 1 match\n\ncalc.go\nLine 3: func Add(a, b int) int {")
	w.Has(results[4], "ok  \tcalc")
	w.Has(w.Read("calc.go"), "return a + b")
	w.Equal(w.Sh("git log --format=%s; git status --short"), "Fix Add\n")
	w.Check(w.API.CacheBreak())
}

func TestTextModePrintsOnlyTheResult(t *testing.T) {
	for name, command := range map[string][]string{
		"deepseek exec": {"deepseek", "exec"}, "after flags": {"dsh", "-C", ".", "--json=false", "exec"}, "dsh headless": {"dsh", "--profile", "headless"},
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Program = command[0]
			w.API.Script(llmtest.Reply{Text: "First I look.", Calls: []llmtest.Call{bash("echo noise")}}, say("All \x1b[1mgreen."))
			r := w.OK(append(command[1:], "help", "run", "the tests")...)
			w.Equal(r.Stdout, "All \x1b[1mgreen.\n")
			w.Equal(r.Stderr, "")
			w.Equal(w.API.Last().Texts("user")[0], "help run the tests")
			w.Has(w.API.Last().Texts("system")[0], "You are a coding agent powered by the deepseek-flash model. Your working directory is "+w.Dir+".")
		})
	}
}

func TestJSONLines(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("a.txt", "one\n")
	todos := call("todo_write", args{"todos": []args{{"content": "Look", "status": "in_progress"}}})
	w.API.Script(llmtest.Reply{Reasoning: "Hm.", Text: "Looking.", Calls: []llmtest.Call{todos, read("nope"), bash("cat a.txt; exit 2")}}, say("Done."))
	r := w.OK("exec", "--json", "review this repository")

	got := strings.ReplaceAll(r.Stdout, w.Dir, "DIR")
	got = regexp.MustCompile(`session-[0-9a-f-]{36}`).ReplaceAllString(got, "ID")
	got = regexp.MustCompile(`((?:reasoning|message)_|tokens":|usd":)[\d.e-]+`).ReplaceAllString(got, "${1}N")
	w.Equal(got, `{"type":"thread.started","thread_id":"ID"}
{"type":"turn.started"}
{"type":"item.completed","item":{"id":"reasoning_N","type":"reasoning","text":"Hm."}}
{"type":"item.completed","item":{"id":"message_N","type":"agent_message","text":"Looking."}}
{"type":"item.started","item":{"id":"call_1","type":"tool_call","name":"todo_write","arguments":"{\"todos\":[{\"content\":\"Look\",\"status\":\"in_progress\"}]}","status":"in_progress"}}
{"type":"item.updated","item":{"id":"todo","type":"todo_list","items":[{"content":"Look","status":"in_progress"}]}}
{"type":"item.completed","item":{"id":"call_1","type":"tool_call","name":"todo_write","status":"completed","content":[{"type":"text","text":"Updated todo list: 0 pending, 1 in progress, 0 completed."}]}}
{"type":"item.started","item":{"id":"call_2","type":"tool_call","name":"read","arguments":"{\"file_path\":\"nope\"}","status":"in_progress"}}
{"type":"item.completed","item":{"id":"call_2","type":"tool_call","name":"read","status":"failed","content":[{"type":"text","text":"Error: cannot read \"DIR/nope\": not found"}],"error":{"name":"FsError","code":"FS_NOT_FOUND"}}}
{"type":"item.started","item":{"id":"call_3","type":"tool_call","name":"bash","arguments":"{\"command\":\"cat a.txt; exit 2\",\"description\":\"Run it\"}","status":"in_progress"}}
{"type":"item.completed","item":{"id":"call_3","type":"tool_call","name":"bash","status":"completed","content":[{"type":"text","text":"one\n[exit code: 2]"}],"exit_code":2}}
{"type":"item.completed","item":{"id":"message_N","type":"agent_message","text":"Done."}}
{"type":"turn.completed","usage":{"input_tokens":N,"output_tokens":N,"cached_input_tokens":N,"cache_write_input_tokens":N,"reasoning_output_tokens":N},"cost_usd":N}
`)
}

func TestUsageSumsStepsAndExcludesCacheHits(t *testing.T) {
	w := e2e.NewWorld(t)
	usage := `{"choices":[],"usage":{"prompt_tokens":%d,"prompt_cache_hit_tokens":%d,"completion_tokens":7,"completion_tokens_details":{"reasoning_tokens":2}}}`
	w.API.Script(
		llmtest.Raw(`{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"glob","arguments":"{}"}}]}}]}`, fmt.Sprintf(usage, 100, 0), "[DONE]"),
		llmtest.Raw(`{"choices":[{"delta":{"content":"ok"}}]}`, fmt.Sprintf(usage, 130, 100), "[DONE]"))
	w.Equal(w.OK("exec", "--json", "go").Last().Usage, map[string]int{
		"input_tokens": 130, "cached_input_tokens": 100, "cache_write_input_tokens": 0, "output_tokens": 14, "reasoning_output_tokens": 4,
	})
}

func TestModelEffortAndDirectoryFlags(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("sub/here.txt", "")
	w.Equal(w.CallsWith([]string{"-m", "deepseek-v4-pro", "--effort", "max", "-C", "sub"}, bash("ls")), []string{"here.txt\n"})
	sent := w.API.Last()
	w.Equal([]string{sent.Model, sent.Thinking.Type, sent.Effort}, []string{"deepseek-v4-pro", "enabled", "max"})

	w.CallsWith([]string{"--effort=off"}, bash("true"))
	sent = w.API.Last()
	w.Equal([]string{sent.Model, sent.Thinking.Type, sent.Effort}, []string{"deepseek-flash", "disabled", ""})
}

func TestOutputLastMessage(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("result.txt", "an older and longer result")
	w.API.Script(say("Short."))
	w.Equal(w.OK("exec", "--output-last-message", "result.txt", "summarize").Stdout, "Short.\n")
	w.Equal(w.Read("result.txt"), "Short.")

	w.API.Script(llmtest.Refuse(402, "Insufficient Balance"))
	w.Fails("exec", "-o", "result.txt", "summarize")
	w.Equal(w.Read("result.txt"), "Short.")

	w.API.Script(say("Twice."))
	w.Equal(w.OK("exec", "-o", "/dev/stderr", "summarize").Stderr, "Twice.")

	// The agent must not be able to aim our unconfined write.
	victim := w.Write(w.Home+"/victim", "untouched")
	w.CallsWith([]string{"-o", "new.txt"}, bash("ln -s "+victim+" new.txt"))
	w.Equal([]string{w.Read(victim), w.Read("new.txt")}, []string{"untouched", "Done."})
}

const resultSchema = `{
  "$defs": {"Owner": {"type": "object", "properties": {"email": {"type": "string", "pattern": "^(?!\\.)\\S+@\\S+$"}}, "required": ["email"]}},
  "type": "object",
  "properties": {"zeta": {"type": "integer"}, "owner": {"anyOf": [{"$ref": "#/$defs/Owner"}, {"type": "null"}]}},
  "required": ["zeta", "owner"], "additionalProperties": false
}`

func TestOutputSchema(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("result.schema.json", "\uFEFF"+strings.ReplaceAll(resultSchema, "\n", "\r\n"))
	deliver := func(arguments string) llmtest.Call {
		return llmtest.Call{Name: "structured_output", Arguments: arguments}
	}
	script := []llmtest.Reply{
		use(deliver(`{"zeta": "x", "extra": 1}`)),
		use(deliver(`{"zeta": 1, "owner": {"email": ".a@b"}}`)),
		use(deliver("{\"zeta\": 12345678901234567890,\n \"owner\": {\"email\": \"a@b\"}}"), write("late.txt", "x")),
	}
	const want = `{"zeta":12345678901234567890,"owner":{"email":"a@b"}}`

	w.API.Script(script...)
	w.Equal(w.OK("exec", "--output-schema", "result.schema.json", "-o", "out.json", "analyze").Stdout, want+"\n")
	w.Equal(w.Read("out.json"), want)
	w.Equal(w.Exists("late.txt"), false)
	w.Equal(len(w.API.Requests()), 3)
	errors := w.API.Last().Texts("tool")
	w.Has(errors[0], "Error: invalid arguments", `"owner" is required`, `"extra" is not allowed`, `"zeta": type`)
	w.Has(errors[1], "Error: invalid arguments", `"owner"`)

	w.API.Script(script[2])
	r := w.OK("exec", "--json", "--output-schema", "result.schema.json", "analyze")
	w.Has(r.Stdout, fmt.Sprintf(`{"type":"item.completed","item":{"id":"structured_output","type":"agent_message","text":%q}}`+"\n"+`{"type":"turn.completed"`, want))

	w.API.Script(say("I forgot."), script[2])
	w.Equal(w.OK("exec", "--output-schema", "result.schema.json", "analyze").Stdout, want+"\n")

	w.API.Script(slices.Repeat([]llmtest.Reply{say("I forgot.")}, 6)...)
	r = w.Fails("exec", "--output-schema", "result.schema.json", "analyze")
	w.Equal(r.Stdout, "")
	w.Has(r.Stderr, "without a valid structured_output call")
	w.Equal(w.Fails("exec", "--json", "--output-schema", "result.schema.json", "analyze").Last().Type, "turn.failed")
}

func TestTruncatedReplyFails(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(llmtest.Reply{Text: "The first half", Finish: "length"})
	r := w.Fails("exec", "write a book")
	w.Equal(r.Stdout, "The first half\n")
	w.Has(r.Stderr, "cut off at its token limit")
}

func TestStandardInput(t *testing.T) {
	for name, tt := range map[string]struct {
		words            []string
		stdin, task, err string
	}{
		"no task":        {nil, "from stdin\n", "from stdin", ""},
		"dash":           {[]string{"explain", "-", "please"}, "this", "explain this please", ""},
		"BOM and CRLF":   {nil, "\uFEFFone\r\ntwo\r\n", "one\ntwo", ""},
		"UTF-16":         {nil, "\xff\xfeh\x00\x4c\x75", "h界", ""},
		"context":        {[]string{"review"}, "a diff\n", "review\n\n<stdin>\na diff\n</stdin>", "note: added 7 bytes from standard input to the task\n"},
		"empty context":  {[]string{"review"}, "", "review", ""},
		"after a dashes": {[]string{"--", "--patch", "--json"}, "", "--patch --json", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Stdin = strings.NewReader(tt.stdin)
			w.API.Script(say("ok"))
			w.Equal(w.OK(append([]string{"exec"}, tt.words...)...).Stderr, tt.err)
			w.Equal(w.API.Last().Texts("user")[0], tt.task)
		})
	}
}

func TestSilentPipeDoesNotHangTheRun(t *testing.T) {
	w := e2e.NewWorld(t)
	silent, writer, err := os.Pipe()
	w.Check(err)
	defer silent.Close()
	defer writer.Close()
	w.Stdin = silent
	w.API.Script(say("ok"))
	w.Has(w.OK("exec", "go").Stderr, "standard input was silent for 3s")
}

func TestSignalsStopTheWholeTree(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 1, syscall.SIGKILL: -1} {
		for _, mode := range []string{"workspace-write", "danger-full-access"} {
			t.Run(signal.String()+" "+mode, func(t *testing.T) {
				w := e2e.ConfinedWorld(t)
				sleep, alive := w.Sleeper()
				w.API.Script(use(bash("setsid "+sleep+" & wait"), bash("touch second")))
				r := w.Start("exec", "--json", "-s", mode, "wait")
				w.Eventually("the command to start", alive)
				w.Check(r.Cmd.Process.Signal(signal))
				r.Exits(status)
				w.Eventually("the command to end", func() bool { return !alive() })
				w.Equal(w.Exists("second"), false)
				if signal != syscall.SIGKILL {
					w.Equal(r.Results(), []string{"Error: tool call aborted", "Error: tool call aborted before dispatch"})
					w.Equal(r.Last().Type, "turn.failed")
				}

				w.API.Script(say("Back."))
				w.Equal(w.OK("exec", "resume", "--last", "go on").Stdout, "Back.\n")
				w.Equal(len(w.API.Last().Texts("tool")), 2)
				w.Check(w.API.CacheBreak())
			})
		}
	}
}

func TestInterruptReachesTheStream(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(llmtest.Reply{Text: "Half a thought", Hold: llmtest.Forever()})
	r := w.Start("exec", "think")
	request := w.API.Await(1)
	w.Check(r.Cmd.Process.Signal(os.Interrupt))
	w.Equal(r.Exits(130).Stdout, "")
	<-request.Gone
}

func TestReaderLeaving(t *testing.T) {
	w := e2e.NewWorld(t)
	release := make(chan struct{})
	w.API.Script(llmtest.Reply{Calls: []llmtest.Call{bash("touch ran")}, Hold: release})
	var stderr strings.Builder
	cmd := w.Command("exec", "--json", "go")
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	w.Check(err, cmd.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	w.API.Await(1)
	w.Check(err, stdout.Close())
	close(release)

	_ = cmd.Wait()
	w.Equal(cmd.ProcessState.ExitCode(), 1)
	w.Equal(stderr.String(), "deepseek: cannot write to standard output: broken pipe\n")
	w.Equal(w.Exists("ran"), false)
	w.API.Script(say("Saved."))
	w.OK("exec", "resume", "--last", "go on")
}

func TestLiveAPI(t *testing.T) {
	if os.Getenv("DEEPSEEK_TEST_LIVE") == "" {
		t.Skip("set DEEPSEEK_TEST_LIVE=1 and DEEPSEEK_API_KEY to spend a fraction of a cent on the real API")
	}
	w := e2e.NewWorld(t)
	for _, name := range []string{"DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", "HTTPS_PROXY"} {
		w.Env[name] = os.Getenv(name)
	}
	w.Write("word.txt", "marmalade\n")
	w.Has(w.OK("exec", "--effort", "low", "Read word.txt, and reply with the word in it.").Stdout, "marmalade")
	r := w.OK("exec", "resume", "--last", "--json", "Now write that word in capitals to loud.txt.")
	w.Has(w.Read("loud.txt"), "MARMALADE")
	if r.Last().Usage["cached_input_tokens"] == 0 {
		t.Error("the resumed session never hit the cache")
	}
}

func TestJSONGivesExitCodesAndChangedFiles(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("old", "one\n")
	w.API.Script(
		use(bash("true"), write("new", "x"), edit("new", "x", "y"), llmtest.Delegate("subagent", "help", false)),
		use(edit("old", "one", "two")), say("Helped."), say("Done."))
	got := strings.ReplaceAll(w.OK("exec", "--json", "go").Stdout, w.Dir, "DIR")
	w.Has(got, `"exit_code":0}`, `"changes":[{"path":"DIR/new","kind":"add"}]}`, `"changes":[{"path":"DIR/new","kind":"update"}]}`,
		`"changes":[{"path":"DIR/new","kind":"add"},{"path":"DIR/old","kind":"update"}]}`+"\n")
}
