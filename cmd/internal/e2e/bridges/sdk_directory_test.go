//go:build unix

package bridges_test

import (
	"os"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestSDKMovesASession(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	const get, set = "session/working-directory/get", "session/working-directory/set"
	other, s := w.Root+"/other", args{"sessionId": "s"}
	w.Write(other+"/AGENTS.md", "The other project's rules")
	p := w.SDK("sdk", nil)
	w.Equal(p.Do(get, s).Text("cwd"), w.Dir)
	p.Refuses(set, s, -32602, "path is required")
	p.Refuses(set, args{"sessionId": "s", "path": "nowhere"}, -32602, "name a directory that exists")
	w.Equal(p.Do(set, args{"sessionId": "s", "path": "../other"}).Text("cwd"), other)
	w.Equal(p.Do(get, args{"sessionId": "second"}).Text("cwd"), w.Dir)

	w.API.Script(llmtest.Use(llmtest.Bash("touch here "+w.Dir+"/there")), llmtest.Say("Done."))
	w.Equal(p.Turn("s", "Go"), "completed")
	w.Has(w.Told(), "The other project's rules")
	w.Equal([]bool{w.Exists(other + "/here"), w.Exists("there")}, []bool{true, false})
	p.HangUp()

	p = w.SDK("sdk", nil)
	w.Equal(p.Do(get, s).Text("cwd"), other)
	w.Check(os.RemoveAll(other))
	w.Equal(p.Do(get, s).Text("cwd"), w.Dir)
	p.HangUp()
}
