//go:build unix

package cli_test

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestDoctorNamesTheRungAndItsGaps(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Write(".env", "DEEPSEEK_API_KEY="+llmtest.Key)
		found := w.Doctor(0)["sandbox"]
		w.Equal(found.Rung, w.Rung)
		gaps := map[string]string{}
		for _, gap := range found.Gaps {
			gaps[gap.ID] = gap.What
		}
		w.Equal(gaps["git"] != "", w.Rung == sandbox.Landlock)
		w.Equal(strings.Contains(gaps["frozen"], w.Dir), w.Rung == sandbox.Landlock)

		chat := w.Chat()
		chat.Press("/status" + e2e.Enter)
		chat.Shows("Sandbox", string(w.Rung))
		if w.Rung == sandbox.Landlock {
			chat.Shows("Commands can change the hooks")
		}
		chat.Quit()
	})
}

func TestDoctorTracesTheKey(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Equal(w.Doctor(0)["key"].Detail, "from the environment (DEEPSEEK_API_KEY)")
	delete(w.Env, "DEEPSEEK_API_KEY")
	w.Has(w.Doctor(1)["key"].Detail, "wants a key")
	path := w.Write(w.DSHHome+"/.env", "DEEPSEEK_API_KEY="+llmtest.Key)
	w.Equal(w.Doctor(0)["key"].Detail, "from "+path)
	path = w.Write(".env", "DEEPSEEK_API_KEY=wrong-0123456789abcdef")
	found := w.Doctor(1, "0123456789abcdef")
	w.Has(found["key"].Detail, "refused the key from "+path)
	w.Equal(found["endpoint"].Status, "ok")
	w.Equal(len(w.API.Requests())+len(w.Logs()), 0)
}

func TestDoctorHidesCredentialsInURLs(t *testing.T) {
	w := e2e.NewWorld(t)
	rude, err := net.Listen("tcp", "127.0.0.1:0")
	w.Check(err)
	defer rude.Close()
	go func() {
		for conn, err := rude.Accept(); err == nil; conn, err = rude.Accept() {
			_ = conn.Close()
		}
	}()
	url := "http://someone:hunter2@" + rude.Addr().String() + "/v1?token=opensesame"
	w.Env["DEEPSEEK_BASE_URL"] = url
	w.OK("mcp", "add", "remote", "--url", url)
	found := w.Doctor(1, "someone", "hunter2", "opensesame")
	w.Equal([]string{found["endpoint"].Status, found["mcp"].Status}, []string{"fail", "fail"})
	w.Has(found["endpoint"].Detail, rude.Addr().String())
}

func TestDoctorStartsServersButNoHooks(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Hooks("SessionStart", "", "touch ran")
	w.OK("mcp", "add", "t", "--startup-timeout-ms", "60000", "--", w.MCPProgram())
	w.Has(w.Doctor(0)["mcp"].Detail, "t: ", " tools")
	w.OK("mcp", "add", "unknown", "--", "no-such-program")
	found := w.Doctor(1)["mcp"]
	w.Has(found.Detail+found.Fix, "not on the PATH", "mcp disable unknown")
	w.Equal(w.Exists("ran"), false)
	w.Calls(bash("true"))
	w.Equal(w.Exists("ran"), true)
}

func TestDoctorWorksWhenLittleElseDoes(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	for _, patch := range []string{"- {id: [", "- {id: llm-deepseek, config: {reasoningEffort: sk-pasted0123456789}}"} {
		w.Patch(patch)
		found := w.Doctor(1, "pasted0123456789")
		w.Has(found["config"].Detail, "cordis.patch.yml")
		w.Equal([]string{found["endpoint"].Status, found["shell"].Status}, []string{"skip", "ok"})
		w.Equal(found["sandbox"].Rung, e2e.Rungs[0])
	}

	w.Check(os.RemoveAll(w.DSHHome))
	w.Write(w.DSHHome, "a file")
	w.Env["PATH"] = w.Home
	found := w.Doctor(1)
	w.Equal([]string{found["home"].Status, found["shell"].Status, found["ripgrep"].Status}, []string{"fail", "fail", "warn"})
}
