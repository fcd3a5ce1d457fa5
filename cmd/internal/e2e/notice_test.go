//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestEditorsAndTheChatShowWhatDidNotTakeEffect(t *testing.T) {
	w := newWorld(t)
	w.hooks("PreToolUse", "Bash", "echo broken >&2; exit 1")
	w.patch(w.read(w.dshHome+"/cordis.patch.yml") + "\n- {id: tool-weather, disabled: true}\n")
	want := []string{`"tool-weather"`, "about child: the PreToolUse hook"}
	script := []llmtest.Reply{use(delegate("subagent", "child", false)), use(bash("true")), say("Hello."), say("Done.")}

	w.api.Script(script...)
	e := w.acp("acp-editor", args{"session": args{"notices": args{}}})
	e.converse(e.open(), "Go")
	w.has(strings.Join(e.updates("notice", "title"), "\n"), want...)
	e.hangUp()

	w.api.Script(script...)
	chat := w.chat("Go")
	chat.shows(want...)
	chat.quit()
}

func TestUserIsToldOfAChangedHook(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.sh("git init -q")
		w.api.Script(use(bash("echo true >.git/hooks/pre-push")), say("Done."))
		told := strings.Contains(w.ok("exec", "--json", "go").stderr, "pre-push changed while a command was running")
		w.equal(told, w.rung == sandbox.Landlock)
	})
}

func TestUserIsToldWhyTheProjectIsFrozen(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.write(".env", "DEEPSEEK_API_KEY="+llmtest.Key)
		w.api.Script(use(bash("touch new")), say("Done."))
		told := strings.Contains(w.ok("exec", "--json", "go").stderr, "move the API key")
		w.equal(told, !w.exists("new"))
	})
}

func TestDamageToASubagentsLogIsReported(t *testing.T) {
	w := newWorld(t)
	w.patch(plainLogs)
	w.cast(map[string]role{
		"Do it": inTurn(use(delegate("subagent", "dig", true)), say("Waiting.")),
		"dig":   inTurn(say("Dug.")),
		"Again": func(r *llmtest.Request) llmtest.Reply {
			if heard(r, "message queued") {
				return say("Done.")
			}
			return use(call("send_message", args{"subagent_id": startedID(r), "message": "dig"}))
		},
	})
	w.ok("exec", "Do it")
	logs, err := filepath.Glob(w.dshHome + "/sessions/*/" + startedID(w.api.Last()) + "/session.jsonl")
	w.check(err)
	w.write(logs[0], w.read(logs[0])+`{"type":"torn`)
	w.has(w.ok("exec", "resume", "--last", "Again").stderr, "note: about dig: ")
}

func TestDeletingASessionRemovesWhatItSpilled(t *testing.T) {
	w := newWorld(t)
	spill := func() (id, path string) {
		w.api.Script(use(bash("seq 100000")), say("Done."))
		r := w.ok("exec", "--json", "go")
		_, path, _ = strings.Cut(r.results()[0], "full output: ")
		path, _, _ = strings.Cut(path, "]")
		return r.lines()[0].ThreadID, path
	}
	id, path := spill()
	_, other := spill()
	w.ok("sessions", "delete", id)
	w.equal([]bool{w.exists(path), w.exists(other)}, []bool{false, true})
}
