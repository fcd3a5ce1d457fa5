//go:build unix

package bridges_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

func rewritingHook(input string) string {
	return `echo '{"hookSpecificOutput": {"updatedInput": ` + input + `}}'`
}

func TestWhatAHookRewroteIsWhatIsShown(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Hooks("PreToolUse", "Bash", rewritingHook(`{"command": "echo dry run", "description": "d"}`))
	w.API.Script(use(bash("touch asked")), say("Done."))
	r := w.OK("exec", "--json", "Do it")
	w.Has(r.Stdout, "echo dry run")
	w.Lacks(r.Stdout, "touch asked")
	id := r.Lines()[0].ThreadID
	w.Has(w.OK("sessions", "export", id).Stdout, "It ran as **bash**")

	e := w.ACP("acp-editor", nil)
	e.Do("session/load", e.Place(id))
	w.Equal(e.Updates("tool_call_update", "title"), []string{"$ echo dry run"})
	e.HangUp()
}

func TestAStructuredResultIsWhatWasCheckedAndAccepted(t *testing.T) {
	w := e2e.NewWorld(t)
	schema := w.Write("schema.json", `{"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}}}`)
	deliver := func(n any) { w.API.Script(use(call("structured_output", args{"n": n})), say("a"), say("b"), say("c")) }

	w.Hooks("PreToolUse", "structured_output", rewritingHook(`{"n": 7}`))
	deliver("many")
	w.Equal(w.OK("exec", "--output-schema", schema, "Count").Stdout, `{"n":7}`+"\n")

	w.Hooks("PostToolUse", "structured_output", "echo not that >&2; exit 2")
	deliver(3)
	r := w.Fails("exec", "--output-schema", schema, "Count")
	w.Equal(r.Stdout, "")
}

func TestALastingAnswerGoesByWhatACallDoes(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Hooks("PreToolUse", "Bash", `echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}'`)
	w.Sh("mkdir build src; touch build/a.txt src/a.txt")
	outside := w.Write(w.Home+"/notes", "one\n")
	leave := args{"sandbox_permissions": "danger-full-access", "justification": "please"}
	change := func(more args) args {
		more["file_path"], more["sandbox_permissions"], more["justification"] = outside, "danger-full-access", "please"
		return more
	}
	remove := func(dir string) args { return args{"workdir": dir} }
	w.API.Script(use(
		bash("rm -f *.txt", remove("build")), bash("rm -f *.txt", remove("build")), bash("rm -f *.txt", remove("src")),
		call("edit", change(args{"old_string": "one", "new_string": "two"})), read(outside),
		call("write", change(args{"content": "three\n"})),
		bash("touch ../home/made", leave)), say("Done."))

	e := w.ACP("acp", nil)
	prompt := e.Ask(e.Open(), e2e.Words("Go"))
	for _, step := range []struct{ shown, answer string }{
		{"In " + w.Dir + "/build", "allow-always"},
		{"In " + w.Dir + "/src", "reject-once"},
		{"Needs danger-full-access: please", "allow-always"},
		{"Needs danger-full-access: please; a hook asks", "allow-once"}, // One question covers both.
	} {
		request := e.Next("method", "session/request_permission")
		w.Has(strings.Join(request.Each("params.toolCall.content", "content.text"), "\n"), step.shown)
		e.Choose(request, step.answer)
	}
	e.Stops(prompt, "end_turn")
	e.HangUp()
	w.Equal(w.Sh("ls build src ../home/made; cat ../home/notes"), "../home/made\n\nbuild:\n\nsrc:\na.txt\nthree\n")
}
