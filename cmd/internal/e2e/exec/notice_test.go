//go:build unix

package exec_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestEditorsAndTheChatShowWhatDidNotTakeEffect(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Hooks("PreToolUse", "Bash", "echo broken >&2; exit 1")
	w.Patch(w.Read(w.DSHHome+"/cordis.patch.yml") + "\n- {id: tool-weather, disabled: true}\n")
	want := []string{`"tool-weather"`, "about child: the PreToolUse hook"}
	script := []llmtest.Reply{use(llmtest.Delegate("subagent", "child", false)), use(bash("true")), say("Hello."), say("Done.")}

	w.API.Script(script...)
	e := w.ACP("acp-editor", args{"session": args{"notices": args{}}})
	e.Converse(e.Open(), "Go")
	w.Has(strings.Join(e.Updates("notice", "title"), "\n"), want...)
	e.HangUp()

	w.API.Script(script...)
	chat := w.Chat("Go")
	chat.Shows(want...)
	chat.Quit()
}

func TestUserIsToldOfAChangedHook(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Sh("git init -q")
		w.API.Script(use(bash("echo true >.git/hooks/pre-push")), say("Done."))
		told := strings.Contains(w.OK("exec", "--json", "go").Stderr, "pre-push changed while a command was running")
		w.Equal(told, w.Rung == sandbox.Landlock)
	})
}

func TestUserIsToldWhyTheProjectIsFrozen(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Write(".env", "DEEPSEEK_API_KEY="+llmtest.Key)
		w.API.Script(use(bash("touch new")), say("Done."))
		told := strings.Contains(w.OK("exec", "--json", "go").Stderr, "move the API key")
		w.Equal(told, !w.Exists("new"))
	})
}

func TestDamageToASubagentsLogIsReported(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(e2e.PlainLogs)
	w.API.Cast(map[string]llmtest.Role{
		"Do it": llmtest.InTurn(use(llmtest.Delegate("subagent", "dig", true)), say("Waiting.")),
		"dig":   llmtest.InTurn(say("Dug.")),
		"Again": func(r *llmtest.Request) llmtest.Reply {
			if r.Mentions("message queued") {
				return say("Done.")
			}
			return use(call("send_message", args{"subagent_id": r.SubagentID(), "message": "dig"}))
		},
	})
	w.OK("exec", "Do it")
	logs, err := filepath.Glob(w.DSHHome + "/sessions/*/" + w.API.Last().SubagentID() + "/session.jsonl")
	w.Check(err)
	w.Write(logs[0], w.Read(logs[0])+`{"type":"torn`)
	w.Has(w.OK("exec", "resume", "--last", "Again").Stderr, "note: about dig: ")
}

func TestDeletingASessionRemovesWhatItSpilled(t *testing.T) {
	w := e2e.NewWorld(t)
	spill := func() (id, path string) {
		w.API.Script(use(bash("seq 100000")), say("Done."))
		r := w.OK("exec", "--json", "go")
		_, path, _ = strings.Cut(r.Results()[0], "full output: ")
		path, _, _ = strings.Cut(path, "]")
		return r.Lines()[0].ThreadID, path
	}
	id, path := spill()
	_, other := spill()
	w.OK("sessions", "delete", id)
	w.Equal([]bool{w.Exists(path), w.Exists(other)}, []bool{false, true})
}
