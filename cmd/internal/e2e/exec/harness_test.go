//go:build unix

package exec_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

// harnessLog returns a log in format 4, of a read-only session with a turn for each prompt.
func harnessLog(dir string, prompts ...string) string {
	log := fmt.Sprintf(`{"type":"session","version":4,"id":"theirs","createdAt":1,"cwd":%q,"isSeeded":false}`+"\n", dir)
	add := func(eventType, data string) {
		log += fmt.Sprintf(`{"type":%q,"seq":%d,"time":1,"data":%s}`+"\n", eventType, strings.Count(log, "\n")-1, data)
	}
	const message = `{"id":%[1]q,"role":%[2]q,"source":{"kind":%[3]q},"content":[{"type":"text","text":%[1]q}]}`
	add("sandbox/mode", `{"mode":"read-only"}`)
	add("session/title", `{"title":"Begun in Harness"}`)
	for i, prompt := range prompts {
		add("turn/start", fmt.Sprintf(`{"turn":%d}`, i+1))
		add("system/message", `{"message":`+fmt.Sprintf(message, "its own prompt", "system", "system-prompt")+"}")
		add("user/message", fmt.Sprintf(message, prompt, "user", "user"))
		add("assistant/message", `{"message":`+fmt.Sprintf(message, "done", "assistant", "model")+"}")
		add("turn/end", fmt.Sprintf(`{"turn":%d,"reason":{"kind":"completed"}}`, i+1))
	}
	return log
}

func TestAHomeSharedWithHarness(t *testing.T) {
	w := e2e.NewWorld(t)
	settings := w.Write(w.DSHHome+"/settings.yaml", "permission: {deny: [Read(diary)]}")
	w.Check(os.Rename(settings, settings+".imported")) // as any start of Harness does
	path := w.Write(w.DSHHome+"/sessions/x/theirs/session.v4.jsonl", harnessLog(w.Dir, "first there"))
	w.Has(w.OK("sessions", "list", "--all").Stdout, "Begun in Harness")

	w.API.Script(say("ok"), say("ok"))
	w.Has(w.OK("exec", "resume", "theirs", "then here").Stderr, "a copy of Harness's log")
	w.Equal(w.Read(path), harnessLog(w.Dir, "first there"))
	w.Write(path, harnessLog(w.Dir, "first there", "there again"))
	w.Has(w.OK("exec", "resume", "theirs", "here again").Stderr, "has also gone on in Harness")
	w.Has(strings.Join(w.API.Last().Texts("user"), "\n"), "first there", "then here", "there again", "here again")
	w.Lacks(strings.Join(w.API.Last().Texts("system"), ""), "its own prompt")
	w.Has(w.OK("exec", "resume", "theirs", "/permissions").Stdout, "read-only", "deny Read(diary)")
	w.Equal(strings.Count(w.OK("sessions", "list", "--all").Stdout, "\n"), 1)
}
