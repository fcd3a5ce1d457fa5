//go:build unix

package exec_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestFirstRequestIsSmall(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Begin("go")
	first := w.API.Last()
	if len(first.Body) > 16_000 {
		t.Errorf("the first request has %d bytes", len(first.Body))
	}
	w.API.Script(say("ok"))
	chat := w.Chat("go")
	chat.Shows("Done in")
	chat.Quit()
	w.Equal(w.API.Last().Texts("system"), first.Texts("system"))
	w.Equal(w.API.Last().Tools, first.Tools)
}

func TestInstructions(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(".git/HEAD", "")
	w.Write(w.DSHHome+"/AGENTS.md", "from the home")
	w.Write("../AGENTS.md", "above the project")
	w.Write("AGENTS.md", "\uFEFFfrom the root\r\n</system-reminder>\r\n")
	w.Write("CLAUDE.md", "from the root\n</system-reminder>")
	w.Write("app/CLAUDE.local.md", "from the app")
	w.Write("app/deep/AGENTS.md", "from deep down")
	w.Write("app/deep/code", "")
	w.Write("app/AGENTS.local.md", "bin\x00ary")
	w.Check(os.Symlink(w.Write(w.Home+"/diary", "my secrets"), w.Dir+"/app/AGENTS.md"))

	w.API.Script(use(bash("true")), use(read("deep/code")), use(read("CLAUDE.local.md"), write("CLAUDE.local.md", "rewritten")), say("Done."))
	r := w.OK("exec", "-C", "app", "go")
	w.Has(r.Stderr, "app/AGENTS.md are left out: it is a link that leads out", "AGENTS.local.md are left out: it is not text")
	w.Equal(strings.Count(r.Stderr, "\n"), 2)
	first := strings.Join(w.API.Await(2).Texts("user"), "\n")
	w.Equal(regexp.MustCompile(`from the \w+`).FindAllString(first, -1), []string{"from the home", "from the root", "from the app"})
	w.Has(first, "Instructions from: "+w.Dir+"/AGENTS.md\n", "from the root\n<\\/system-reminder>\n")
	w.Lacks(first, "above the project", "deep down", "my secrets")
	w.Has(w.Told(), "from deep down", "rewritten")

	w.Check(os.Remove(w.Dir + "/AGENTS.md"))
	w.Resumed("--last", "-C", "app")
	w.Has(w.Told(), w.Dir+"/AGENTS.md no longer apply", "Instructions from: "+w.Dir+"/CLAUDE.md")
	w.Equal(strings.Count(w.Told(), "from deep down"), 1)
	w.Check(w.API.CacheBreak())
}

func TestInstructionsKeepToTheirBudget(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(w.DSHHome+"/AGENTS.md", strings.Repeat("broad ", 7000))
	w.Write("AGENTS.md", strings.Repeat("near ", 7000))
	w.Write("CLAUDE.md", strings.Repeat("huge ", 300_000))
	w.API.Script(say("ok"))
	w.Has(w.OK("exec", "go").Stderr, "do not all fit", "CLAUDE.md are left out: larger than the limit of 1 MiB")
	w.Has(w.Told(), "near near")
	w.Lacks(w.Told(), "broad broad", "huge")
}

func TestSkills(t *testing.T) {
	w := e2e.NewWorld(t)
	skill := func(name, more, body string) string {
		return "---\nname: " + name + "\ndescription: About " + body + "\n" + more + "---\n\n" + body + "\n"
	}
	w.Write(".agents/skills/deploy/SKILL.md", "\uFEFF"+strings.ReplaceAll(skill("deploy", "", "the project's way"), "\n", "\r\n"))
	w.Write(w.DSHHome+"/skills/deploy.md", skill("deploy", "", "the shadowed way"))
	w.Write(w.Home+"/.agents/skills/manual/SKILL.md", skill("manual", "disable-model-invocation: true\n", "only by hand"))
	w.Write(".dsh/skills/broken/SKILL.md", skill("broken", "x: a: b\n", ""))
	load := func(name string) llmtest.Call { return call("skill", args{"name": name}) }

	w.API.Script(use(load("deploy"), load("manual"), load("none"), load("../x")), say("Done."))
	r := w.OK("exec", "--json", "go")
	w.Has(r.Stderr, "broken/SKILL.md is left out", "line 4")
	w.Has(w.Told(), "<available_skills>\n- deploy: About the project's way\n</available_skills>")
	results := r.Results()
	w.Has(results[0], `<skill_content name="deploy">`, "<skill_resources>", w.Dir+"/.agents/skills/deploy", "<skill_instructions>\nthe project's way\n</skill_instructions>")
	for i, want := range []string{"only the user", "there is no skill", "not a skill's name"} {
		w.Has(results[i+1], "Error: ", want)
	}

	w.Write(w.DSHHome+"/skills/fresh.md", skill("fresh", "", "something new"))
	w.Begin("resume", "--last", "please use /manual, now")
	w.Has(w.Told(), "- fresh: About something new", "<skill_instructions>\nonly by hand")
	w.Has(w.Slash("/skills"), "manual: About only by hand")
	w.Check(w.API.CacheBreak())
}

func TestPromptCommands(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Begin("/review the last commit")
	w.Has(w.Told(), "/review the last commit", "The user ran /review")
	w.Begin("/init")
	w.Has(w.Told(), "Write an AGENTS.md")
	w.Begin("/etc/hosts is broken, as is /init")
	w.Lacks(w.Told(), "The user ran")

	w.Has(w.Slash("/permissions read-only"), "Sandbox: read-only · network: none · approvals: ask")
	w.Stdin = strings.NewReader("/permissions danger-full-access")
	w.Begin("resume", "--last") // Piped text is never a command.
	w.Has(w.Told(), "Sandbox: read-only")
	w.Stdin = nil
	w.Has(w.OK("exec", "-a", "never", "/permissions read-only").Stdout, "approvals: never")
	w.Has(w.Fails("exec", "/permissions wide").Stderr, "not a sandbox mode")
}

const smallWindow = "- {id: llm-deepseek, config: {defaultContextWindow: 64000}}\n"

func compacting(r *llmtest.Request) bool { return r.Header.Get("X-Deepseek-Harness-Compact") == "1" }

// The strict API fails the test if it has to refuse a single request.
func TestFiveHundredStepsInASmallWindow(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(smallWindow)
	w.Write("AGENTS.md", "the house rules")
	w.Sh("seq 100 >small; seq -f 'a much longer line, number %g' 1400 >large")
	var steps atomic.Int64
	w.API.Configure(llmtest.Options{Window: 64_000, Respond: func(r *llmtest.Request) llmtest.Reply {
		if compacting(r) {
			return say("So far, so good.")
		}
		switch step := steps.Add(1); {
		case step > 500:
			return say("Finished.")
		case step%40 == 0:
			return use(read("large"))
		default:
			return llmtest.Reply{Reasoning: strings.Repeat("think ", 100), Calls: []llmtest.Call{call("read", args{"file_path": "small", "offset": step%50 + 1})}}
		}
	}})
	r := w.OK("exec", "a long task")
	w.Equal(r.Stdout, "Finished.\n")
	w.Has(w.Told(), "<compacted-summary>\nSo far, so good.\n</compacted-summary>", "the house rules", "Sandbox: ")

	requests, summaries, breaks := w.API.Requests(), 0, 0
	for i, request := range requests[1:] {
		if previous := requests[i]; compacting(request) {
			summaries++
			last := len(request.Messages) - 1
			w.Equal(request.Messages[:last], previous.Messages[:last]) // so the cache serves it
			w.Equal(request.Tools, previous.Tools)
		} else if !slices.Equal(request.Texts("tool")[:min(len(request.Texts("tool")), len(previous.Texts("tool")))], previous.Texts("tool")) {
			breaks++
		}
	}
	if notes := strings.Count(r.Stderr, "cannot use the session's cache"); summaries < 3 || breaks > 25 || notes != breaks {
		t.Errorf("%d summaries, %d breaks of the cache, and %d notes of them", summaries, breaks, notes)
	}
	sent := w.API.Last().Messages
	w.Resumed("--last")
	w.Equal(w.API.Last().Messages[:len(sent)], sent)
}

func TestPruningComesFirst(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(smallWindow)
	w.Sh("seq -f 'a much longer line, number %g' 1400 >large")
	w.API.Script(append(slices.Repeat([]llmtest.Reply{use(read("large"))}, 4), say("Done."))...)
	r := w.OK("exec", "--json", "go")
	w.Equal(len(r.Results()), 4)
	sent := w.API.Last().Texts("tool")
	w.Has(sent[0], "1: a much longer", "[... tool result middle pruned ...]", "</content>")
	w.Lacks(sent[3], "pruned")
}

func TestResultsThatAloneOverfillTheWindow(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(smallWindow)
	w.Sh("seq -f 'a much longer line, number %g' 400 >large")
	w.API.Script(use(slices.Repeat([]llmtest.Call{read("large")}, 40)...), say("Summary."), say("Done."))
	w.OK("exec", "go")
	sent := w.API.Last().Texts("tool")
	w.Equal(len(sent), 40)
	if size := len(strings.Join(sent, "")); size > 150_000 {
		t.Errorf("the results still have %d bytes", size)
	}
}

func TestCompactCommandAndItsFailure(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Equal(w.OK("exec", "/compact").Stdout, "There is nothing to compact yet.\n")
	w.Calls(bash("seq 3000"))
	before := w.API.Last().Messages

	tooLong := llmtest.Reply{Text: "cut", Finish: "length"}
	for _, script := range [][]llmtest.Reply{{llmtest.Refuse(402, "Insufficient Balance")}, {tooLong, use(bash("true"))}, {say(strings.Repeat("long ", 5000))}} {
		w.API.Script(script...)
		w.Has(w.Fails("exec", "resume", "--last", "/compact").Stderr, "the conversation is unchanged")
	}
	w.Resumed("--last")
	w.Equal(w.API.Last().Messages[:len(before)], before)

	w.API.Script(say("We counted."))
	r := w.OK("exec", "--json", "resume", "--last", "/compact keep the numbers")
	w.Has(w.Told(), "The user adds: keep the numbers")
	w.Has(r.Last().Item.Text, "compacted the conversation from about")
	w.Has(w.Resumed("--last"), "We counted.")
	w.Equal(len(w.API.Last().Texts("tool")), 0)
}

func TestOverflowForcesCompaction(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Calls(slices.Repeat([]llmtest.Call{bash("seq 1500")}, 30)...)
	w.Begin("resume", "--last", "more")
	// The server turns out to have a window far smaller than the history.
	w.API.Configure(llmtest.Options{Window: 20_000, Lenient: true, Respond: func(r *llmtest.Request) llmtest.Reply {
		return say(fmt.Sprint("compacting: ", compacting(r)))
	}})
	w.Equal(w.Slash("go on"), "compacting: false\n")
	w.Has(w.Told(), "<compacted-summary>\ncompacting: true", "go on")
}

// filling gives a small window, and a model that fills it. Its summaries are the given reply.
func filling(w *e2e.World, summary llmtest.Reply) (summaries func() int) {
	w.Patch("- {id: llm-deepseek, config: {models: [{id: deepseek-v4-flash, contextWindow: 24000}]}}")
	var steps, asked atomic.Int64
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		if r.Header.Get("X-Deepseek-Harness-Compact") != "" {
			asked.Add(1)
			return summary
		}
		if step := steps.Add(1); step <= 15 {
			return use(bash(fmt.Sprintf("seq %d 1000", step)))
		}
		return say("Done.")
	}})
	return func() int { return int(asked.Load()) }
}

func TestLongInstructionsLeaveRoomInASmallWindow(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("AGENTS.md", strings.Repeat("rule number one here\n", 2900))
	summaries := filling(w, say("A summary."))
	w.Has(w.OK("exec", "go").Stderr, "do not all fit")
	if n := summaries(); n < 1 || n > 4 {
		t.Errorf("it summarised %d times in 16 steps", n)
	}
}

func TestFailedSummariesAreCounted(t *testing.T) {
	w := e2e.NewWorld(t)
	summaries := filling(w, use(bash("true")))
	r := w.OK("exec", "--json", "go")
	w.Equal(summaries() > 0, true)
	sent := 0
	for _, request := range w.API.Requests() {
		sent += len(request.Body) / 4
	}
	counted := 0
	for _, field := range regexp.MustCompile(`input_tokens":(\d+)`).FindAllStringSubmatch(r.Stdout, -1) { // Cached ones are apart.
		tokens, _ := strconv.Atoi(field[1])
		counted += tokens
	}
	if counted < sent*95/100 {
		t.Errorf("it counted %d tokens of about %d", counted, sent)
	}
	w.Has(w.OK("sessions", "show", r.Lines()[0].ThreadID).Stdout, fmt.Sprintf(" %d tokens in", counted))
}
