//go:build unix

package e2e

import (
	"strings"
	"testing"
)

func rewritingHook(input string) string {
	return `echo '{"hookSpecificOutput": {"updatedInput": ` + input + `}}'`
}

func TestWhatAHookRewroteIsWhatIsShown(t *testing.T) {
	w := newWorld(t)
	w.hooks("PreToolUse", "Bash", rewritingHook(`{"command": "echo dry run", "description": "d"}`))
	w.api.Script(use(bash("touch asked")), say("Done."))
	r := w.ok("exec", "--json", "Do it")
	w.has(r.stdout, "echo dry run")
	w.lacks(r.stdout, "touch asked")
	id := r.lines()[0].ThreadID
	w.has(w.ok("sessions", "export", id).stdout, "It ran as **bash**")

	e := w.acp("acp-editor", nil)
	e.do("session/load", e.place(id))
	w.equal(e.updates("tool_call_update", "title"), []string{"$ echo dry run"})
	e.hangUp()
}

func TestAStructuredResultIsWhatWasCheckedAndAccepted(t *testing.T) {
	w := newWorld(t)
	schema := w.write("schema.json", `{"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}}}`)
	deliver := func(n any) { w.api.Script(use(call("structured_output", args{"n": n})), say("a"), say("b"), say("c")) }

	w.hooks("PreToolUse", "structured_output", rewritingHook(`{"n": 7}`))
	deliver("many")
	w.equal(w.ok("exec", "--output-schema", schema, "Count").stdout, `{"n":7}`+"\n")

	w.hooks("PostToolUse", "structured_output", "echo not that >&2; exit 2")
	deliver(3)
	r := w.fails("exec", "--output-schema", schema, "Count")
	w.equal(r.stdout, "")
}

func TestALastingAnswerGoesByWhatACallDoes(t *testing.T) {
	w := confinedWorld(t)
	w.hooks("PreToolUse", "Bash", `echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}'`)
	w.sh("mkdir build src; touch build/a.txt src/a.txt")
	outside := w.write(w.home+"/notes", "one\n")
	leave := args{"sandbox_permissions": "danger-full-access", "justification": "please"}
	change := func(more args) args {
		more["file_path"], more["sandbox_permissions"], more["justification"] = outside, "danger-full-access", "please"
		return more
	}
	remove := func(dir string) args { return args{"workdir": dir} }
	w.api.Script(use(
		bash("rm -f *.txt", remove("build")), bash("rm -f *.txt", remove("build")), bash("rm -f *.txt", remove("src")),
		call("edit", change(args{"old_string": "one", "new_string": "two"})), read(outside),
		call("write", change(args{"content": "three\n"})),
		bash("touch ../home/made", leave)), say("Done."))

	e := w.acp("acp", nil)
	prompt := e.ask(e.open(), words("Go"))
	for _, step := range []struct{ shown, answer string }{
		{"In " + w.dir + "/build", "allow-always"},
		{"In " + w.dir + "/src", "reject-once"},
		{"Needs danger-full-access: please", "allow-always"},
		{"Needs danger-full-access: please; a hook asks", "allow-once"}, // One question covers both.
	} {
		request := e.next("method", "session/request_permission")
		w.has(strings.Join(request.each("params.toolCall.content", "content.text"), "\n"), step.shown)
		e.choose(request, step.answer)
	}
	e.stops(prompt, "end_turn")
	e.hangUp()
	w.equal(w.sh("ls build src ../home/made; cat ../home/notes"), "../home/made\n\nbuild:\n\nsrc:\na.txt\nthree\n")
}
