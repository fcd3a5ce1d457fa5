//go:build unix

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// told returns all that the last request says in the user's role.
func (w *world) told() string { return strings.Join(w.api.Last().Texts("user"), "\n") }

// slash runs an engine command on the latest session, and returns what it prints.
func (w *world) slash(line string) string {
	w.Helper()
	return w.ok("exec", "resume", "--last", line).stdout
}

func TestFirstRequestIsSmall(t *testing.T) {
	w := newWorld(t)
	w.begin("go")
	first := w.api.Last()
	if len(first.Body) > 16_000 {
		t.Errorf("the first request has %d bytes", len(first.Body))
	}
	w.api.Script(say("ok"))
	chat := w.chat("go")
	chat.shows("Done in")
	chat.quit()
	w.equal(w.api.Last().Texts("system"), first.Texts("system"))
	w.equal(w.api.Last().Tools, first.Tools)
}

func TestInstructions(t *testing.T) {
	w := newWorld(t)
	w.write(".git/HEAD", "")
	w.write(w.dshHome+"/AGENTS.md", "from the home")
	w.write("../AGENTS.md", "above the project")
	w.write("AGENTS.md", "\uFEFFfrom the root\r\n</system-reminder>\r\n")
	w.write("CLAUDE.md", "from the root\n</system-reminder>")
	w.write("app/CLAUDE.local.md", "from the app")
	w.write("app/deep/AGENTS.md", "from deep down")
	w.write("app/deep/code", "")
	w.write("app/AGENTS.local.md", "bin\x00ary")
	w.check(os.Symlink(w.write(w.home+"/diary", "my secrets"), w.dir+"/app/AGENTS.md"))

	w.api.Script(use(bash("true")), use(read("deep/code")), use(read("CLAUDE.local.md"), write("CLAUDE.local.md", "rewritten")), say("Done."))
	r := w.ok("exec", "-C", "app", "go")
	w.has(r.stderr, "app/AGENTS.md are left out: it is a link that leads out", "AGENTS.local.md are left out: it is not text")
	w.equal(strings.Count(r.stderr, "\n"), 2)
	first := strings.Join(w.api.Await(2).Texts("user"), "\n")
	w.equal(regexp.MustCompile(`from the \w+`).FindAllString(first, -1), []string{"from the home", "from the root", "from the app"})
	w.has(first, "Instructions from: "+w.dir+"/AGENTS.md\n", "from the root\n<\\/system-reminder>\n")
	w.lacks(first, "above the project", "deep down", "my secrets")
	w.has(w.told(), "from deep down", "rewritten")

	w.check(os.Remove(w.dir + "/AGENTS.md"))
	w.resumed("--last", "-C", "app")
	w.has(w.told(), w.dir+"/AGENTS.md no longer apply", "Instructions from: "+w.dir+"/CLAUDE.md")
	w.equal(strings.Count(w.told(), "from deep down"), 1)
	w.check(w.api.CacheBreak())
}

func TestInstructionsKeepToTheirBudget(t *testing.T) {
	w := newWorld(t)
	w.write(w.dshHome+"/AGENTS.md", strings.Repeat("broad ", 7000))
	w.write("AGENTS.md", strings.Repeat("near ", 7000))
	w.write("CLAUDE.md", strings.Repeat("huge ", 300_000))
	w.api.Script(say("ok"))
	w.has(w.ok("exec", "go").stderr, "do not all fit", "CLAUDE.md are left out: larger than the limit of 1 MiB")
	w.has(w.told(), "near near")
	w.lacks(w.told(), "broad broad", "huge")
}

func TestSkills(t *testing.T) {
	w := newWorld(t)
	skill := func(name, more, body string) string {
		return "---\nname: " + name + "\ndescription: About " + body + "\n" + more + "---\n\n" + body + "\n"
	}
	w.write(".agents/skills/deploy/SKILL.md", "\uFEFF"+strings.ReplaceAll(skill("deploy", "", "the project's way"), "\n", "\r\n"))
	w.write(w.dshHome+"/skills/deploy.md", skill("deploy", "", "the shadowed way"))
	w.write(w.home+"/.agents/skills/manual/SKILL.md", skill("manual", "disable-model-invocation: true\n", "only by hand"))
	w.write(".dsh/skills/broken/SKILL.md", skill("broken", "x: a: b\n", ""))
	load := func(name string) llmtest.Call { return call("skill", args{"name": name}) }

	w.api.Script(use(load("deploy"), load("manual"), load("none"), load("../x")), say("Done."))
	r := w.ok("exec", "--json", "go")
	w.has(r.stderr, "broken/SKILL.md is left out", "line 4")
	w.has(w.told(), "<available_skills>\n- deploy: About the project's way\n</available_skills>")
	results := r.results()
	w.has(results[0], `<skill_content name="deploy">`, "<skill_resources>", w.dir+"/.agents/skills/deploy", "<skill_instructions>\nthe project's way\n</skill_instructions>")
	for i, want := range []string{"only the user", "there is no skill", "not a skill's name"} {
		w.has(results[i+1], "Error: ", want)
	}

	w.write(w.dshHome+"/skills/fresh.md", skill("fresh", "", "something new"))
	w.begin("resume", "--last", "please use /manual, now")
	w.has(w.told(), "- fresh: About something new", "<skill_instructions>\nonly by hand")
	w.has(w.slash("/skills"), "manual: About only by hand")
	w.check(w.api.CacheBreak())
}

func TestPromptCommands(t *testing.T) {
	w := newWorld(t)
	w.begin("/review the last commit")
	w.has(w.told(), "/review the last commit", "The user ran /review")
	w.begin("/init")
	w.has(w.told(), "Write an AGENTS.md")
	w.begin("/etc/hosts is broken, as is /init")
	w.lacks(w.told(), "The user ran")

	w.has(w.slash("/permissions read-only"), "Sandbox: read-only · network: none · approvals: ask")
	w.stdin = strings.NewReader("/permissions danger-full-access")
	w.begin("resume", "--last") // Piped text is never a command.
	w.has(w.told(), "Sandbox: read-only")
	w.stdin = nil
	w.has(w.ok("exec", "-a", "never", "/permissions read-only").stdout, "approvals: never")
	w.has(w.fails("exec", "/permissions wide").stderr, "not a sandbox mode")
}

const smallWindow = "- {id: llm-deepseek, config: {defaultContextWindow: 64000}}\n"

func compacting(r *llmtest.Request) bool { return r.Header.Get("X-Deepseek-Harness-Compact") == "1" }

// The strict API fails the test if it has to refuse a single request.
func TestFiveHundredStepsInASmallWindow(t *testing.T) {
	w := newWorld(t)
	w.patch(smallWindow)
	w.write("AGENTS.md", "the house rules")
	w.sh("seq 100 >small; seq -f 'a much longer line, number %g' 1400 >large")
	var steps atomic.Int64
	w.api.Configure(llmtest.Options{Window: 64_000, Respond: func(r *llmtest.Request) llmtest.Reply {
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
	r := w.ok("exec", "a long task")
	w.equal(r.stdout, "Finished.\n")
	w.has(w.told(), "<compacted-summary>\nSo far, so good.\n</compacted-summary>", "the house rules", "Sandbox: ")

	requests, summaries, breaks := w.api.Requests(), 0, 0
	for i, request := range requests[1:] {
		if previous := requests[i]; compacting(request) {
			summaries++
			last := len(request.Messages) - 1
			w.equal(request.Messages[:last], previous.Messages[:last]) // so the cache serves it
			w.equal(request.Tools, previous.Tools)
		} else if !slices.Equal(request.Texts("tool")[:min(len(request.Texts("tool")), len(previous.Texts("tool")))], previous.Texts("tool")) {
			breaks++
		}
	}
	if notes := strings.Count(r.stderr, "cannot use the session's cache"); summaries < 3 || breaks > 25 || notes != breaks {
		t.Errorf("%d summaries, %d breaks of the cache, and %d notes of them", summaries, breaks, notes)
	}
	sent := w.api.Last().Messages
	w.resumed("--last")
	w.equal(w.api.Last().Messages[:len(sent)], sent)
}

func TestPruningComesFirst(t *testing.T) {
	w := newWorld(t)
	w.patch(smallWindow)
	w.sh("seq -f 'a much longer line, number %g' 1400 >large")
	w.api.Script(append(slices.Repeat([]llmtest.Reply{use(read("large"))}, 4), say("Done."))...)
	r := w.ok("exec", "--json", "go")
	w.equal(len(r.results()), 4)
	sent := w.api.Last().Texts("tool")
	w.has(sent[0], "1: a much longer", "[... tool result middle pruned ...]", "</content>")
	w.lacks(sent[3], "pruned")
}

func TestResultsThatAloneOverfillTheWindow(t *testing.T) {
	w := newWorld(t)
	w.patch(smallWindow)
	w.sh("seq -f 'a much longer line, number %g' 400 >large")
	w.api.Script(use(slices.Repeat([]llmtest.Call{read("large")}, 40)...), say("Summary."), say("Done."))
	w.ok("exec", "go")
	sent := w.api.Last().Texts("tool")
	w.equal(len(sent), 40)
	if size := len(strings.Join(sent, "")); size > 150_000 {
		t.Errorf("the results still have %d bytes", size)
	}
}

func TestCompactCommandAndItsFailure(t *testing.T) {
	w := newWorld(t)
	w.equal(w.ok("exec", "/compact").stdout, "There is nothing to compact yet.\n")
	w.calls(bash("seq 3000"))
	before := w.api.Last().Messages

	tooLong := llmtest.Reply{Text: "cut", Finish: "length"}
	for _, script := range [][]llmtest.Reply{{llmtest.Refuse(402, "Insufficient Balance")}, {tooLong, use(bash("true"))}, {say(strings.Repeat("long ", 5000))}} {
		w.api.Script(script...)
		w.has(w.fails("exec", "resume", "--last", "/compact").stderr, "the conversation is unchanged")
	}
	w.resumed("--last")
	w.equal(w.api.Last().Messages[:len(before)], before)

	w.api.Script(say("We counted."))
	r := w.ok("exec", "--json", "resume", "--last", "/compact keep the numbers")
	w.has(w.told(), "The user adds: keep the numbers")
	w.has(r.last().Item.Text, "compacted the conversation from about")
	w.has(w.resumed("--last"), "We counted.")
	w.equal(len(w.api.Last().Texts("tool")), 0)
}

func TestOverflowForcesCompaction(t *testing.T) {
	w := newWorld(t)
	w.calls(slices.Repeat([]llmtest.Call{bash("seq 1500")}, 30)...)
	w.begin("resume", "--last", "more")
	// The server turns out to have a window far smaller than the history.
	w.api.Configure(llmtest.Options{Window: 20_000, Lenient: true, Respond: func(r *llmtest.Request) llmtest.Reply {
		return say(fmt.Sprint("compacting: ", compacting(r)))
	}})
	w.equal(w.slash("go on"), "compacting: false\n")
	w.has(w.told(), "<compacted-summary>\ncompacting: true", "go on")
}

// filling gives a small window, and a model that fills it. Its summaries are the given reply.
func (w *world) filling(summary llmtest.Reply) (summaries func() int) {
	w.patch("- {id: llm-deepseek, config: {models: [{id: deepseek-v4-flash, contextWindow: 24000}]}}")
	var steps, asked atomic.Int64
	w.api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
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
	w := newWorld(t)
	w.write("AGENTS.md", strings.Repeat("rule number one here\n", 2900))
	summaries := w.filling(say("A summary."))
	w.has(w.ok("exec", "go").stderr, "do not all fit")
	if n := summaries(); n < 1 || n > 4 {
		t.Errorf("it summarised %d times in 16 steps", n)
	}
}

func TestFailedSummariesAreCounted(t *testing.T) {
	w := newWorld(t)
	summaries := w.filling(use(bash("true")))
	r := w.ok("exec", "--json", "go")
	w.equal(summaries() > 0, true)
	sent := 0
	for _, request := range w.api.Requests() {
		sent += len(request.Body) / 4
	}
	counted := 0
	for _, field := range regexp.MustCompile(`input_tokens":(\d+)`).FindAllStringSubmatch(r.stdout, -1) { // Cached ones are apart.
		tokens, _ := strconv.Atoi(field[1])
		counted += tokens
	}
	if counted < sent*95/100 {
		t.Errorf("it counted %d tokens of about %d", counted, sent)
	}
	w.has(w.ok("sessions", "show", r.lines()[0].ThreadID).stdout, fmt.Sprintf(" %d tokens in", counted))
}
