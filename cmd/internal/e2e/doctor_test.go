//go:build unix

package e2e

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

type diagnosis struct {
	Check  string        `json:"check"`
	Status string        `json:"status"`
	Detail string        `json:"detail"`
	Fix    string        `json:"fix"`
	Rung   sandbox.Rung  `json:"rung"`
	Gaps   []sandbox.Gap `json:"gaps"`
}

// doctor returns the last finding of each check. Neither form of the report may hold a secret.
func (w *world) doctor(status int, secrets ...string) map[string]diagnosis {
	w.Helper()
	plain, r := w.start("doctor").exits(status), w.start("doctor", "--json").exits(status)
	w.lacks(plain.stdout+r.stdout, append(secrets, llmtest.Key)...)
	w.equal(plain.stderr+r.stderr, "")
	var report struct {
		OK     bool        `json:"ok"`
		Checks []diagnosis `json:"checks"`
	}
	w.check(json.Unmarshal([]byte(r.stdout), &report))
	w.equal(report.OK, status == 0)
	found := map[string]diagnosis{}
	for _, d := range report.Checks {
		if found[d.Check] = d; d.Status == "fail" && d.Fix == "" {
			w.Errorf("no fix is given for %s", d.Detail)
		}
		w.has(plain.stdout, d.Fix)
	}
	w.equal(len(found), 8)
	return found
}

func TestDoctorNamesTheRungAndItsGaps(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.write(".env", "DEEPSEEK_API_KEY="+llmtest.Key)
		found := w.doctor(0)["sandbox"]
		w.equal(found.Rung, w.rung)
		gaps := map[string]string{}
		for _, gap := range found.Gaps {
			gaps[gap.ID] = gap.What
		}
		w.equal(gaps["git"] != "", w.rung == sandbox.Landlock)
		w.equal(strings.Contains(gaps["frozen"], w.dir), w.rung == sandbox.Landlock)

		chat := w.chat()
		chat.press("/status" + enter)
		chat.shows("Sandbox", string(w.rung))
		if w.rung == sandbox.Landlock {
			chat.shows("Commands can change the hooks")
		}
		chat.quit()
	})
}

func TestDoctorTracesTheKey(t *testing.T) {
	w := newWorld(t)
	w.equal(w.doctor(0)["key"].Detail, "from the environment (DEEPSEEK_API_KEY)")
	delete(w.env, "DEEPSEEK_API_KEY")
	w.has(w.doctor(1)["key"].Detail, "wants a key")
	path := w.write(w.dshHome+"/.env", "DEEPSEEK_API_KEY="+llmtest.Key)
	w.equal(w.doctor(0)["key"].Detail, "from "+path)
	path = w.write(".env", "DEEPSEEK_API_KEY=wrong-0123456789abcdef")
	found := w.doctor(1, "0123456789abcdef")
	w.has(found["key"].Detail, "refused the key from "+path)
	w.equal(found["endpoint"].Status, "ok")
	w.equal(len(w.api.Requests())+len(w.logs()), 0)
}

func TestDoctorHidesCredentialsInURLs(t *testing.T) {
	w := newWorld(t)
	rude, err := net.Listen("tcp", "127.0.0.1:0")
	w.check(err)
	defer rude.Close()
	go func() {
		for conn, err := rude.Accept(); err == nil; conn, err = rude.Accept() {
			_ = conn.Close()
		}
	}()
	url := "http://someone:hunter2@" + rude.Addr().String() + "/v1?token=opensesame"
	w.env["DEEPSEEK_BASE_URL"] = url
	w.ok("mcp", "add", "remote", "--url", url)
	found := w.doctor(1, "someone", "hunter2", "opensesame")
	w.equal([]string{found["endpoint"].Status, found["mcp"].Status}, []string{"fail", "fail"})
	w.has(found["endpoint"].Detail, rude.Addr().String())
}

func TestDoctorStartsServersButNoHooks(t *testing.T) {
	w := newWorld(t)
	w.hooks("SessionStart", "", "touch ran")
	w.ok("mcp", "add", "t", "--startup-timeout-ms", "60000", "--", w.mcpProgram())
	w.has(w.doctor(0)["mcp"].Detail, "t: ", " tools")
	w.ok("mcp", "add", "unknown", "--", "no-such-program")
	found := w.doctor(1)["mcp"]
	w.has(found.Detail+found.Fix, "not on the PATH", "mcp disable unknown")
	w.equal(w.exists("ran"), false)
	w.calls(bash("true"))
	w.equal(w.exists("ran"), true)
}

func TestDoctorWorksWhenLittleElseDoes(t *testing.T) {
	w := confinedWorld(t)
	for _, patch := range []string{"- {id: [", "- {id: llm-deepseek, config: {reasoningEffort: sk-pasted0123456789}}"} {
		w.patch(patch)
		found := w.doctor(1, "pasted0123456789")
		w.has(found["config"].Detail, "cordis.patch.yml")
		w.equal([]string{found["endpoint"].Status, found["shell"].Status}, []string{"skip", "ok"})
		w.equal(found["sandbox"].Rung, rungs[0])
	}

	w.check(os.RemoveAll(w.dshHome))
	w.write(w.dshHome, "a file")
	w.env["PATH"] = w.home
	found := w.doctor(1)
	w.equal([]string{found["home"].Status, found["shell"].Status, found["ripgrep"].Status}, []string{"fail", "fail", "warn"})
}
