//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// keyThen prints conf.txt, and then as much as leaves the key's last 20 bytes in a tail of this size.
func keyThen(tail int) string {
	return fmt.Sprintf(`cat conf.txt; printf '%%%ds\n' done`, tail-21)
}

func TestKeyIsHiddenInLiveOutput(t *testing.T) {
	for name, patch := range map[string]string{
		"bash":       "[]",
		"persistent": persistentRows("bash", ""),
	} {
		t.Run(name, func(t *testing.T) {
			w := confinedWorld(t)
			w.patch(patch)
			w.write("conf.txt", llmtest.Key)
			e := w.acp("acp-editor", nil)
			for i, command := range []string{"cat conf.txt; echo", keyThen(2 << 10), "head -c 30 conf.txt"} {
				mark := fmt.Sprint("seen-", i)
				w.api.Script(use(bash(command+"; until test -e "+mark+"; do sleep 0.01; done")), say("Done."))
				before := len(e.updates("tool_call_update", "content"))
				prompt := e.ask(e.open(), words("Go"))
				w.eventually("some output", func() bool { return len(e.updates("tool_call_update", "content")) > before })
				live := e.updates("tool_call_update", "content")[before]
				w.has(live, "API key hidden by deepseek]")
				w.lacks(live, "89abcdef")
				w.write(mark, "")
				e.stops(prompt, "end_turn")
			}
			e.hangUp()
		})
	}
}

func TestKeyIsHiddenInTheListOfJobs(t *testing.T) {
	w := confinedWorld(t)
	w.write("conf.txt", llmtest.Key)
	w.api.Script(use(background("cat conf.txt"), jobEnd("bash-1"), background(keyThen(1<<10)), jobEnd("bash-2")), say("Done."), say("Noted."), say("Noted."))
	e := w.acp("acp-editor", nil)
	id := e.open()
	e.converse(id, "Go")
	e.converse(id, "/ps")
	e.hangUp()
	shown := strings.Join(e.updates("agent_message_chunk", "content.text"), "")
	w.equal(strings.Count(shown, "API key hidden by deepseek]"), 2)
	w.lacks(shown+w.ok("sessions", "export", id).stdout, "89abcdef")
}

func TestKeyIsHiddenWhereOutputIsCut(t *testing.T) {
	w := confinedWorld(t)
	w.patch("- {id: bash-sandbox, config: {maxOutputBytes: 100}}")
	w.write("conf.txt", llmtest.Key)
	results := w.calls(bash(keyThen(100)), bash("exec >&2; "+keyThen(100)), background(keyThen(40_000)), jobEnd("bash-1"))
	for _, result := range []string{results[0], results[1], results[2] + results[3]} {
		w.has(result, "API key hidden by deepseek]")
		w.lacks(result, "89abcdef", llmtest.Key[:6])
	}
}

func jobEnd(id string) llmtest.Call { return call("job_output", args{"job_id": id, "wait": true}) }
