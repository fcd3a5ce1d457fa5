//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

// scripted returns the arguments of an exec that plays a script.
func scripted(w *e2e.World, script string, rest ...string) []string {
	delete(w.Env, "DEEPSEEK_API_KEY")
	patch := w.Write("../scripted.yml", fmt.Sprintf(
		"- insert: [{name: '@deepseek-ai/dsh-llm-scripted', config: {script: %q, retryPolicy: {backoff: {initialDelayMs: 1}}}}]",
		w.Write("../script.yml", script)))
	return append([]string{"exec", "--patch", patch}, rest...)
}

// demoWorld has a home that the demo must not read, and returns a check that it left no trace.
func demoWorld(t *testing.T) (w *e2e.World, untouched func()) {
	t.Helper()
	w = e2e.ConfinedWorld(t)
	delete(w.Env, "DEEPSEEK_API_KEY")
	w.Env["TMPDIR"], w.Env["DSH_PERMISSION_MODE"] = w.Root+"/tmp", "danger-full-access"
	w.Check(os.Mkdir(w.Env["TMPDIR"], 0o700))
	w.Patch("not a patch")
	w.Write(w.DSHHome+"/settings.yaml", "[")
	const list = "find .. | sort"
	before := w.Sh(list)
	return w, func() {
		w.Helper()
		w.Equal(w.Sh(list), before)
		w.Equal(len(w.API.Requests()), 0)
	}
}

func TestDemoInTheChat(t *testing.T) {
	w, untouched := demoWorld(t)
	chat := w.Terminal("demo", "--fast")
	chat.Shows("this demo is scripted", "Reproduce the failure", "2 passed, 2 failed", "total / 60 % 60",
		"4 passed, 0 failed", "The sandbox refused that write", "Start for real")
	chat.Idles()
	chat.Press("More" + e2e.Enter)
	chat.Shows("The script has ended")
	chat.Quit()
	untouched()
}

func TestDemoStopsWhenInterrupted(t *testing.T) {
	w, untouched := demoWorld(t)
	chat := w.Terminal("demo", "--fast")
	chat.Shows("59 is 0:00:59")
	chat.Press(e2e.Esc)
	chat.Idles()
	chat.Press("Go on" + e2e.Enter)
	chat.Shows("The scripted tour stops here")
	chat.Quit()
	w.Lacks(chat.Screen(), "tests pass")
	untouched()
}

func TestDemoWithoutATerminal(t *testing.T) {
	w, untouched := demoWorld(t)
	r := w.OK("demo", "--fast")
	w.Has(r.Stdout, "The sandbox refused that write", "All 4 tests pass")
	w.Has(r.Stderr, "this demo is scripted")
	untouched()
}

func TestDemoTourClaimsOnlyWhatHappened(t *testing.T) {
	for flags, want := range map[string]string{"--yolo": "did not show a sandbox at work", "--sandbox=read-only": "tour stops here"} {
		t.Run(flags, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Check(os.CopyFS(w.Dir, os.DirFS(e2e.Source("assets/demo/project"))), os.Mkdir(w.Root+"/outside", 0o700))
			w.Patch("- insert: [{name: '@deepseek-ai/dsh-llm-scripted', config: {instant: true}}]")
			w.Has(w.OK("exec", flags, "Go").Stdout, want)
		})
	}
}

func TestScriptedModelPlaysAndResumes(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(w.DSHHome+"/settings.yaml", "agent-default-model: {provider: deepseek-official, model: deepseek-v4-pro}")
	w.Env["DEEPSEEK_SEARCH_BASE_URL"] = w.API.URL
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
	results := w.OK(scripted(w, script, "--json", "--max-cost", "0.01", "Go")...).Results()
	w.Equal(w.Read("day"), "2030-01-02")
	w.Has(results[1], `unknown tool "web_search"`)
	w.Has(results[2], "This subagent is scripted")
	resume := func(task string) string { return w.OK(scripted(w, script, "resume", "--last", task)...).Stdout }
	w.Has(resume("More"), "Second.")
	w.Has(resume("/compact"), "ompacted")
	w.Equal(resume("More"), "Third.\n")
	w.Has(resume("More"), "The script has ended")
	w.Equal(len(w.API.Requests()), 0)
}

func TestScriptedModelTakesOverARealSession(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(say("Real."))
	w.OK("exec", "Go")
	w.Equal(w.OK(scripted(w, "- text: Scripted.", "resume", "--last", "More")...).Stdout, "Scripted.\n")
	w.Has(w.Fails(scripted(w, "- text: Scripted.", "--provider", "deepseek-official", "-m", "deepseek-v4-pro", "Go")...).Stderr, "it has: scripted")
	w.Equal(len(w.API.Requests()), 1)
}

func TestScriptedFailuresAndMistakes(t *testing.T) {
	w := e2e.NewWorld(t)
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
		w.Has(w.Fails(scripted(w, script, "Go")...).Stderr, want)
	}
	w.Equal(len(w.API.Requests()), 0)
}

func TestScriptedSessionNeverResumesOnARealModelUnasked(t *testing.T) {
	w := e2e.NewWorld(t)
	w.OK(scripted(w, "- text: Scripted.", "Go")...)
	w.Has(w.Fails("exec", "resume", "--last", "More").Stderr, "give its --patch again")
	w.Equal(len(w.API.Requests()), 0)
}
