//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

type args = llmtest.Args

var (
	say  = llmtest.Say
	use  = llmtest.Use
	call = llmtest.Tool
	bash = llmtest.Bash
)

func read(path string) llmtest.Call { return call("read", args{"file_path": path}) }

func write(path, content string) llmtest.Call {
	return call("write", args{"file_path": path, "content": content})
}

func edit(path, old, replacement string) llmtest.Call {
	return call("edit", args{"file_path": path, "old_string": old, "new_string": replacement})
}

func TestRepairsAGoModuleInsideTheSandbox(t *testing.T) {
	w := confinedWorld(t)
	w.write("go.mod", "module calc\n\ngo 1.22\n")
	w.write("calc.go", "package calc\n\nfunc Add(a, b int) int {\n\treturn a - b\n}\n")
	w.write("calc_test.go", "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif got := Add(2, 3); got != 5 {\n\t\tt.Fatalf(\"Add gave %d\", got)\n\t}\n}\n")
	w.sh("git init -q && git config user.name Test && git config user.email test@example.invalid")
	// A cache that outlives the test saves compiling the standard library each time.
	cache, err := os.UserCacheDir()
	w.check(err)
	w.env["XDG_CACHE_HOME"] = cache + "/deepseek-e2e"

	goTest := bash("go test ./...", args{"timeoutMs": 600_000})
	w.api.Script(use(goTest), use(call("grep", args{"pattern": `func Add\(`})), use(read("calc.go")),
		use(edit("calc.go", "a - b", "a + b")), use(goTest, bash("git add -A && git commit -qm 'Fix Add'")), say("Fixed."))
	results := w.ok("exec", "--json", "fix the failing test").results()

	w.has(results[0], "Add gave -1", "[exit code: 1]")
	w.equal(results[1], "Found 1 match\n\ncalc.go\nLine 3: func Add(a, b int) int {")
	w.has(results[4], "ok  \tcalc")
	w.has(w.read("calc.go"), "return a + b")
	w.equal(w.sh("git log --format=%s; git status --short"), "Fix Add\n")
	w.check(w.api.CacheBreak())
}

func TestTextModePrintsOnlyTheResult(t *testing.T) {
	for name, command := range map[string][]string{
		"deepseek exec": {"deepseek", "exec"}, "after flags": {"dsh", "-C", ".", "--json=false", "exec"}, "dsh headless": {"dsh", "--profile", "headless"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.program = command[0]
			w.api.Script(llmtest.Reply{Text: "First I look.", Calls: []llmtest.Call{bash("echo noise")}}, say("All \x1b[1mgreen."))
			r := w.ok(append(command[1:], "help", "run", "the tests")...)
			w.equal(r.stdout, "All \x1b[1mgreen.\n")
			w.equal(r.stderr, "")
			w.equal(w.api.Last().Texts("user")[0], "help run the tests")
			w.has(w.api.Last().Texts("system")[0], "You are a coding agent powered by the deepseek-flash model. Your working directory is "+w.dir+".")
		})
	}
}

func TestJSONLines(t *testing.T) {
	w := newWorld(t)
	w.write("a.txt", "one\n")
	todos := call("todo_write", args{"todos": []args{{"content": "Look", "status": "in_progress"}}})
	w.api.Script(llmtest.Reply{Reasoning: "Hm.", Text: "Looking.", Calls: []llmtest.Call{todos, read("nope"), bash("cat a.txt; exit 2")}}, say("Done."))
	r := w.ok("exec", "--json", "review this repository")

	got := strings.ReplaceAll(r.stdout, w.dir, "DIR")
	got = regexp.MustCompile(`session-[0-9a-f-]{36}`).ReplaceAllString(got, "ID")
	got = regexp.MustCompile(`((?:reasoning|message)_|tokens":|usd":)[\d.e-]+`).ReplaceAllString(got, "${1}N")
	w.equal(got, `{"type":"thread.started","thread_id":"ID"}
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
	w := newWorld(t)
	usage := `{"choices":[],"usage":{"prompt_tokens":%d,"prompt_cache_hit_tokens":%d,"completion_tokens":7,"completion_tokens_details":{"reasoning_tokens":2}}}`
	w.api.Script(
		llmtest.Raw(`{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"glob","arguments":"{}"}}]}}]}`, fmt.Sprintf(usage, 100, 0), "[DONE]"),
		llmtest.Raw(`{"choices":[{"delta":{"content":"ok"}}]}`, fmt.Sprintf(usage, 130, 100), "[DONE]"))
	w.equal(w.ok("exec", "--json", "go").last().Usage, map[string]int{
		"input_tokens": 130, "cached_input_tokens": 100, "cache_write_input_tokens": 0, "output_tokens": 14, "reasoning_output_tokens": 4,
	})
}

func TestModelEffortAndDirectoryFlags(t *testing.T) {
	w := newWorld(t)
	w.write("sub/here.txt", "")
	w.equal(w.callsWith([]string{"-m", "deepseek-v4-pro", "--effort", "max", "-C", "sub"}, bash("ls")), []string{"here.txt\n"})
	sent := w.api.Last()
	w.equal([]string{sent.Model, sent.Thinking.Type, sent.Effort}, []string{"deepseek-v4-pro", "enabled", "max"})

	w.callsWith([]string{"--effort=off"}, bash("true"))
	sent = w.api.Last()
	w.equal([]string{sent.Model, sent.Thinking.Type, sent.Effort}, []string{"deepseek-flash", "disabled", ""})
}

func TestOutputLastMessage(t *testing.T) {
	w := newWorld(t)
	w.write("result.txt", "an older and longer result")
	w.api.Script(say("Short."))
	w.equal(w.ok("exec", "--output-last-message", "result.txt", "summarize").stdout, "Short.\n")
	w.equal(w.read("result.txt"), "Short.")

	w.api.Script(llmtest.Refuse(402, "Insufficient Balance"))
	w.fails("exec", "-o", "result.txt", "summarize")
	w.equal(w.read("result.txt"), "Short.")

	w.api.Script(say("Twice."))
	w.equal(w.ok("exec", "-o", "/dev/stderr", "summarize").stderr, "Twice.")

	// The agent must not be able to aim our unconfined write.
	victim := w.write(w.home+"/victim", "untouched")
	w.callsWith([]string{"-o", "new.txt"}, bash("ln -s "+victim+" new.txt"))
	w.equal([]string{w.read(victim), w.read("new.txt")}, []string{"untouched", "Done."})
}

const resultSchema = `{
  "$defs": {"Owner": {"type": "object", "properties": {"email": {"type": "string", "pattern": "^(?!\\.)\\S+@\\S+$"}}, "required": ["email"]}},
  "type": "object",
  "properties": {"zeta": {"type": "integer"}, "owner": {"anyOf": [{"$ref": "#/$defs/Owner"}, {"type": "null"}]}},
  "required": ["zeta", "owner"], "additionalProperties": false
}`

func TestOutputSchema(t *testing.T) {
	w := newWorld(t)
	w.write("result.schema.json", "\uFEFF"+strings.ReplaceAll(resultSchema, "\n", "\r\n"))
	deliver := func(arguments string) llmtest.Call {
		return llmtest.Call{Name: "structured_output", Arguments: arguments}
	}
	script := []llmtest.Reply{
		use(deliver(`{"zeta": "x", "extra": 1}`)),
		use(deliver(`{"zeta": 1, "owner": {"email": ".a@b"}}`)),
		use(deliver("{\"zeta\": 12345678901234567890,\n \"owner\": {\"email\": \"a@b\"}}"), write("late.txt", "x")),
	}
	const want = `{"zeta":12345678901234567890,"owner":{"email":"a@b"}}`

	w.api.Script(script...)
	w.equal(w.ok("exec", "--output-schema", "result.schema.json", "-o", "out.json", "analyze").stdout, want+"\n")
	w.equal(w.read("out.json"), want)
	w.equal(w.exists("late.txt"), false)
	w.equal(len(w.api.Requests()), 3)
	errors := w.api.Last().Texts("tool")
	w.has(errors[0], "Error: invalid arguments", `"owner" is required`, `"extra" is not allowed`, `"zeta": type`)
	w.has(errors[1], "Error: invalid arguments", `"owner"`)

	w.api.Script(script[2])
	r := w.ok("exec", "--json", "--output-schema", "result.schema.json", "analyze")
	w.has(r.stdout, fmt.Sprintf(`{"type":"item.completed","item":{"id":"structured_output","type":"agent_message","text":%q}}`+"\n"+`{"type":"turn.completed"`, want))

	w.api.Script(say("I forgot."), script[2])
	w.equal(w.ok("exec", "--output-schema", "result.schema.json", "analyze").stdout, want+"\n")

	w.api.Script(slices.Repeat([]llmtest.Reply{say("I forgot.")}, 6)...)
	r = w.fails("exec", "--output-schema", "result.schema.json", "analyze")
	w.equal(r.stdout, "")
	w.has(r.stderr, "without a valid structured_output call")
	w.equal(w.fails("exec", "--json", "--output-schema", "result.schema.json", "analyze").last().Type, "turn.failed")
}

func TestTruncatedReplyFails(t *testing.T) {
	w := newWorld(t)
	w.api.Script(llmtest.Reply{Text: "The first half", Finish: "length"})
	r := w.fails("exec", "write a book")
	w.equal(r.stdout, "The first half\n")
	w.has(r.stderr, "cut off at its token limit")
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
			w := newWorld(t)
			w.stdin = strings.NewReader(tt.stdin)
			w.api.Script(say("ok"))
			w.equal(w.ok(append([]string{"exec"}, tt.words...)...).stderr, tt.err)
			w.equal(w.api.Last().Texts("user")[0], tt.task)
		})
	}
}

func TestSilentPipeDoesNotHangTheRun(t *testing.T) {
	w := newWorld(t)
	silent, writer, err := os.Pipe()
	w.check(err)
	defer silent.Close()
	defer writer.Close()
	w.stdin = silent
	w.api.Script(say("ok"))
	w.has(w.ok("exec", "go").stderr, "standard input was silent for 3s")
}

func TestSignalsStopTheWholeTree(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 1, syscall.SIGKILL: -1} {
		for _, mode := range []string{"workspace-write", "danger-full-access"} {
			t.Run(signal.String()+" "+mode, func(t *testing.T) {
				w := confinedWorld(t)
				sleep, alive := w.sleeper()
				w.api.Script(use(bash("setsid "+sleep+" & wait"), bash("touch second")))
				r := w.start("exec", "--json", "-s", mode, "wait")
				w.eventually("the command to start", alive)
				w.check(r.cmd.Process.Signal(signal))
				r.exits(status)
				w.eventually("the command to end", func() bool { return !alive() })
				w.equal(w.exists("second"), false)
				if signal != syscall.SIGKILL {
					w.equal(r.results(), []string{"Error: tool call aborted", "Error: tool call aborted before dispatch"})
					w.equal(r.last().Type, "turn.failed")
				}

				w.api.Script(say("Back."))
				w.equal(w.ok("exec", "resume", "--last", "go on").stdout, "Back.\n")
				w.equal(len(w.api.Last().Texts("tool")), 2)
				w.check(w.api.CacheBreak())
			})
		}
	}
}

func TestInterruptReachesTheStream(t *testing.T) {
	w := newWorld(t)
	w.api.Script(llmtest.Reply{Text: "Half a thought", Hold: llmtest.Forever()})
	r := w.start("exec", "think")
	request := w.api.Await(1)
	w.check(r.cmd.Process.Signal(os.Interrupt))
	w.equal(r.exits(130).stdout, "")
	<-request.Gone
}

func TestReaderLeaving(t *testing.T) {
	w := newWorld(t)
	release := make(chan struct{})
	w.api.Script(llmtest.Reply{Calls: []llmtest.Call{bash("touch ran")}, Hold: release})
	var stderr strings.Builder
	cmd := w.command("exec", "--json", "go")
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	w.check(err, cmd.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	w.api.Await(1)
	w.check(err, stdout.Close())
	close(release)

	_ = cmd.Wait()
	w.equal(cmd.ProcessState.ExitCode(), 1)
	w.equal(stderr.String(), "deepseek: cannot write to standard output: broken pipe\n")
	w.equal(w.exists("ran"), false)
	w.api.Script(say("Saved."))
	w.ok("exec", "resume", "--last", "go on")
}

func TestLiveAPI(t *testing.T) {
	if os.Getenv("DEEPSEEK_TEST_LIVE") == "" {
		t.Skip("set DEEPSEEK_TEST_LIVE=1 and DEEPSEEK_API_KEY to spend a fraction of a cent on the real API")
	}
	w := newWorld(t)
	for _, name := range []string{"DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", "HTTPS_PROXY"} {
		w.env[name] = os.Getenv(name)
	}
	w.write("word.txt", "marmalade\n")
	w.has(w.ok("exec", "--effort", "low", "Read word.txt, and reply with the word in it.").stdout, "marmalade")
	r := w.ok("exec", "resume", "--last", "--json", "Now write that word in capitals to loud.txt.")
	w.has(w.read("loud.txt"), "MARMALADE")
	if r.last().Usage["cached_input_tokens"] == 0 {
		t.Error("the resumed session never hit the cache")
	}
}
