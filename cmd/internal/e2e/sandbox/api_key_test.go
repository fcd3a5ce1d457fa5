//go:build unix

package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// keyThen prints conf.txt, and then as much as leaves the key's last 20 bytes in a tail of this size.
func keyThen(tail int) string {
	return fmt.Sprintf(`cat conf.txt; printf '%%%ds\n' done`, tail-21)
}

func TestKeyIsHiddenInLiveOutput(t *testing.T) {
	for name, patch := range map[string]string{
		"bash":       "[]",
		"persistent": e2e.PersistentRows("bash", ""),
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.ConfinedWorld(t)
			w.Patch(patch)
			w.Write("conf.txt", llmtest.Key)
			e := w.ACP("acp-editor", nil)
			for i, command := range []string{"cat conf.txt; echo", keyThen(2 << 10), "head -c 30 conf.txt"} {
				mark := fmt.Sprint("seen-", i)
				w.API.Script(use(bash(command+"; until test -e "+mark+"; do sleep 0.01; done")), say("Done."))
				before := len(e.Updates("tool_call_update", "content"))
				prompt := e.Ask(e.Open(), e2e.Words("Go"))
				w.Eventually("some output", func() bool { return len(e.Updates("tool_call_update", "content")) > before })
				live := e.Updates("tool_call_update", "content")[before]
				w.Has(live, "API key hidden by deepseek]")
				w.Lacks(live, "89abcdef")
				w.Write(mark, "")
				e.Stops(prompt, "end_turn")
			}
			e.HangUp()
		})
	}
}

func TestKeyIsHiddenInTheListOfJobs(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write("conf.txt", llmtest.Key)
	w.API.Script(use(llmtest.Background("cat conf.txt"), llmtest.AwaitJob("bash-1"), llmtest.Background(keyThen(1<<10)), llmtest.AwaitJob("bash-2")), say("Done."), say("Noted."), say("Noted."))
	e := w.ACP("acp-editor", nil)
	id := e.Open()
	e.Converse(id, "Go")
	e.Converse(id, "/ps")
	e.HangUp()
	shown := strings.Join(e.Updates("agent_message_chunk", "content.text"), "")
	w.Equal(strings.Count(shown, "API key hidden by deepseek]"), 2)
	w.Lacks(shown+w.OK("sessions", "export", id).Stdout, "89abcdef")
}

func TestKeyIsHiddenWhereOutputIsCut(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Patch("- {id: bash-sandbox, config: {maxOutputBytes: 100}}")
	w.Write("conf.txt", llmtest.Key)
	results := w.Calls(bash(keyThen(100)), bash("exec >&2; "+keyThen(100)), llmtest.Background(keyThen(40_000)), llmtest.AwaitJob("bash-1"))
	for _, result := range []string{results[0], results[1], results[2] + results[3]} {
		w.Has(result, "API key hidden by deepseek]")
		w.Lacks(result, "89abcdef", llmtest.Key[:6])
	}
}
