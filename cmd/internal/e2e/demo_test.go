//go:build unix

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// scripted returns the arguments of an exec that plays a script.
func (w *world) scripted(script string, rest ...string) []string {
	delete(w.env, "DEEPSEEK_API_KEY")
	patch := w.write("../scripted.yml", fmt.Sprintf(
		"- insert: [{name: '@deepseek-ai/dsh-llm-scripted', config: {script: %q, retryPolicy: {backoff: {initialDelayMs: 1}}}}]",
		w.write("../script.yml", script)))
	return append([]string{"exec", "--patch", patch}, rest...)
}

// demoWorld has a home that the demo must not read, and returns a check that it left no trace.
func demoWorld(t *testing.T) (w *world, untouched func()) {
	t.Helper()
	w = confinedWorld(t)
	delete(w.env, "DEEPSEEK_API_KEY")
	w.env["TMPDIR"], w.env["DSH_PERMISSION_MODE"] = w.root+"/tmp", "danger-full-access"
	w.check(os.Mkdir(w.env["TMPDIR"], 0o700))
	w.patch("not a patch")
	w.write(w.dshHome+"/settings.yaml", "[")
	const list = "find .. | sort"
	before := w.sh(list)
	return w, func() {
		w.Helper()
		w.equal(w.sh(list), before)
		w.equal(len(w.api.Requests()), 0)
	}
}

func TestDemoInTheChat(t *testing.T) {
	w, untouched := demoWorld(t)
	chat := w.terminal("demo", "--fast")
	chat.shows("this demo is scripted", "Reproduce the failure", "2 passed, 2 failed", "total / 60 % 60",
		"4 passed, 0 failed", "The sandbox refused that write", "Start for real")
	chat.idles()
	chat.press("More" + enter)
	chat.shows("The script has ended")
	chat.quit()
	untouched()
}

func TestDemoStopsWhenInterrupted(t *testing.T) {
	w, untouched := demoWorld(t)
	chat := w.terminal("demo", "--fast")
	chat.shows("59 is 0:00:59")
	chat.press(esc)
	chat.idles()
	chat.press("Go on" + enter)
	chat.shows("The scripted tour stops here")
	chat.quit()
	w.lacks(chat.screen(), "tests pass")
	untouched()
}

func TestDemoWithoutATerminal(t *testing.T) {
	w, untouched := demoWorld(t)
	r := w.ok("demo", "--fast")
	w.has(r.stdout, "The sandbox refused that write", "All 4 tests pass")
	w.has(r.stderr, "this demo is scripted")
	untouched()
}

func TestDemoTourClaimsOnlyWhatHappened(t *testing.T) {
	for flags, want := range map[string]string{"--yolo": "did not show a sandbox at work", "--sandbox=read-only": "tour stops here"} {
		t.Run(flags, func(t *testing.T) {
			w := newWorld(t)
			w.check(os.CopyFS(w.dir, os.DirFS("../../../assets/demo/project")), os.Mkdir(w.root+"/outside", 0o700))
			w.patch("- insert: [{name: '@deepseek-ai/dsh-llm-scripted', config: {instant: true}}]")
			w.has(w.ok("exec", flags, "Go").stdout, want)
		})
	}
}

func TestScriptedModelPlaysAndResumes(t *testing.T) {
	w := newWorld(t)
	w.write(w.dshHome+"/settings.yaml", "agent-default-model: {provider: deepseek-official, model: deepseek-v4-pro}")
	w.env["DEEPSEEK_SEARCH_BASE_URL"] = w.api.URL
	script := `
- fail: {status: 503, times: 2}
  calls:
    - {name: write, arguments: {file_path: day, content: 2030-01-02}}
    - {name: web_search, arguments: {queries: [weather]}}
    - {name: subagent, arguments: {description: Help, prompt: Help, run_in_background: false}}
- {when: no such result, text: Skipped.}
- {when: did no work, text: First.}
- text: Second. ` + strings.Repeat("Padding. ", 200) + `
- text: Third.
`
	results := w.ok(w.scripted(script, "--json", "--max-cost", "0.01", "Go")...).results()
	w.equal(w.read("day"), "2030-01-02")
	w.has(results[1], `unknown tool "web_search"`)
	w.has(results[2], "This subagent is scripted")
	resume := func(task string) string { return w.ok(w.scripted(script, "resume", "--last", task)...).stdout }
	w.has(resume("More"), "Second.")
	w.has(resume("/compact"), "ompacted")
	w.equal(resume("More"), "Third.\n")
	w.has(resume("More"), "The script has ended")
	w.equal(len(w.api.Requests()), 0)
}

func TestScriptedModelTakesOverARealSession(t *testing.T) {
	w := newWorld(t)
	w.api.Script(say("Real."))
	w.ok("exec", "Go")
	w.equal(w.ok(w.scripted("- text: Scripted.", "resume", "--last", "More")...).stdout, "Scripted.\n")
	w.has(w.fails(w.scripted("- text: Scripted.", "--provider", "deepseek-official", "-m", "deepseek-v4-pro", "Go")...).stderr, "it has: scripted")
	w.equal(len(w.api.Requests()), 1)
}

func TestScriptedFailuresAndMistakes(t *testing.T) {
	w := newWorld(t)
	for script, want := range map[string]string{
		"- fail: {status: 402, message: No credit}": "answered 402: No credit",
		"":                                  "script.yml is empty",
		"text: Hi":                          "script.yml:1: a script is a list",
		"- text: Hi\n- txet: Hi":            `script.yml:2: unknown key "txet"`,
		"- text: Hi\n- reasoning: Hm":       "script.yml:2: a reply needs text or calls",
		"- text: Hi\n  when: (":             "script.yml:2: when: error parsing regexp",
		"- text: Hi\n  fail: {status: 200}": "script.yml:2: fail: expected a status",
		"- calls:\n  - arguments: {}":       "script.yml:2: calls[0]: a call needs the name",
		"- calls:\n  - {name: bash, arguments: ls}": "script.yml:2: calls[0].arguments: expected a mapping",
	} {
		w.has(w.fails(w.scripted(script, "Go")...).stderr, want)
	}
	w.equal(len(w.api.Requests()), 0)
}

func TestScriptedSessionNeverResumesOnARealModelUnasked(t *testing.T) {
	w := newWorld(t)
	w.ok(w.scripted("- text: Scripted.", "Go")...)
	w.has(w.fails("exec", "resume", "--last", "More").stderr, "give its --patch again")
	w.equal(len(w.api.Requests()), 0)
}
