//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// eachBridge runs a test on both. Its begin sends a session's first prompt, and reads nothing.
func eachBridge(t *testing.T, test func(w *world, profile string, begin func(*peer))) {
	t.Helper()
	t.Parallel()
	t.Run("sdk", func(t *testing.T) {
		w := newWorld(t)
		test(w, "sdk", func(p *peer) {
			p.request("initialize", args{"cwd": w.dir})
			p.request("session/prompt", args{"sessionId": "s", "contentBlocks": []args{words("Go")}})
		})
	})
	t.Run("acp", func(t *testing.T) {
		w := newWorld(t)
		id := w.begin("Earlier")
		test(w, "acp-editor", func(p *peer) {
			p.request("initialize", args{"protocolVersion": 1})
			p.request("session/resume", args{"sessionId": id, "cwd": w.dir})
			p.request("session/prompt", args{"sessionId": id, "prompt": []args{words("Go")}})
		})
	})
}

func TestBridgeHelpNamesItsProfileAndLeavesStdinAlone(t *testing.T) {
	w := newWorld(t)
	for _, profile := range []string{"sdk", "sdk-minimal", "acp", "acp-editor"} {
		help := w.sh("echo unread | { " + stage + "/dsh --profile " + profile + " --help; cat; }")
		w.has(help, "dsh --profile "+profile+" [flags]", "\nunread\n")
		w.equal(strings.HasPrefix(help, "This profile is danger-full-access"), profile == "sdk-minimal")
		w.has(w.fails("--profile", profile, "stray").stderr, "stray")
	}
}

func TestBridgesOutliveBadLines(t *testing.T) {
	eachBridge(t, func(w *world, profile string, begin func(*peer)) {
		p := w.connect("--profile", profile).listen()
		for _, bad := range [][3]string{
			{"{", "", "-32700"},
			{"\xff\xfe\x00", "", "-32700"},
			{`{"id":"cut","method":"initialize"`, "", "-32700"},
			{`[{"id":1,"method":"initialize"}]`, "", "-32600"},
			{`42`, "", "-32600"},
			{`{"id":{},"method":"initialize"}`, "", "-32600"},
			{`{"id":"a","method":7}`, "a", "-32600"},
			{"\uFEFF" + `{"id":-1.5,"method":"nope"}` + "\r", "-1.5", "-32601"},
			{`{"id":"b","method":"initialize","params":{"cwd":7,"protocolVersion":"one"}}`, "b", "-32602"},
			{`{"id":"c","method":"session/resume","params":[1]}`, "c", "-32600"},
			{`{"id":"d","method":"session/prompt","params":"` + strings.Repeat("x", 129<<20) + `"}`, "d", "-32600"},
		} {
			p.sendLine(bad[0])
			p.next("id", bad[1], "error.code", bad[2])
		}
		answered := len(p.seen("id"))
		for _, ignored := range []string{"", "  ", `{"method":"nope"}`, `{"id":99,"result":{}}`, `{"id":1,"error":"no"}`, `{"method":"session/cancel"}`, `{"method":"$/cancel_request","params":{"requestId":5}}`} {
			p.sendLine(ignored)
		}
		p.refuses("session/prompt", args{"sessionId": "x"}, -32600, "initialize first")
		w.equal(len(p.seen("id")), answered+1)

		w.api.Script(say("Alive."))
		begin(p)
		p.result(len(p.methods))
		p.hangUp()
	})
}

func TestBridgesDrainWhenTheClientGoes(t *testing.T) {
	for name, leave := range map[string]func(*peer) (status int){
		"eof":  func(p *peer) int { p.check(p.stdin.Close()); return 0 },
		"term": func(p *peer) int { p.check(p.cmd.Process.Signal(syscall.SIGTERM)); return 0 },
		"int":  func(p *peer) int { p.check(p.cmd.Process.Signal(os.Interrupt)); return 130 },
		"unread": func(p *peer) int {
			p.check(p.output.Close())
			p.request("nope", nil)
			return 0
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachBridge(t, func(w *world, profile string, begin func(*peer)) {
				sleep, alive := w.sleeper()
				w.api.Script(use(bash(sleep + " & wait")))
				p := w.connect("--profile", profile).listen()
				begin(p)
				w.eventually("the command", alive)
				p.ends(leave(p))
				w.equal(alive(), false)
				w.has(w.ok("sessions", "export", filepath.Base(filepath.Dir(w.logs()[0]))).stdout, "Error: tool call aborted", "ABORTED")
			})
		})
	}
}

func TestAClientThatStopsReadingLosesNothingAndCanStillLeave(t *testing.T) {
	long := strings.Repeat("word", 20_000)
	for _, returns := range []bool{true, false} {
		t.Run(map[bool]string{true: "returns", false: "leaves"}[returns], func(t *testing.T) {
			eachBridge(t, func(w *world, profile string, begin func(*peer)) {
				before := len(w.api.Requests())
				w.api.Script(llmtest.Reply{Text: long})
				p := w.connect("--profile", profile)
				begin(p)
				w.api.Await(before + 1)
				if !returns {
					w.check(p.stdin.Close())
					p.exits(0)
					return
				}
				p.listen().result(len(p.methods))
				path, delta := "params.update.content.text", []string{"params.update.sessionUpdate", "agent_message_chunk"}
				if profile == "sdk" {
					p.next("params.status", "idle")
					path, delta = "params.event.data.chunk.text", []string{"params.event.type", "assistant/chunk"}
				}
				w.equal(strings.Join(p.hangUp().seen(path, delta...), "") == long, true)
			})
		})
	}
}

func TestAClientThatStopsReadingCanStillStopTheTurn(t *testing.T) {
	for _, method := range []string{"session/cancel", "session/close", "$/cancel_request"} {
		t.Run(method, func(t *testing.T) {
			eachBridge(t, func(w *world, profile string, begin func(*peer)) {
				params := args{"sessionId": "s", "requestId": 3}
				if profile != "sdk" {
					params["sessionId"] = filepath.Base(filepath.Dir(w.logs()[0]))
				} else if method == "$/cancel_request" {
					return // The SDK's wire has none.
				}
				before := len(w.api.Requests())
				w.api.Script(llmtest.Reply{Text: strings.Repeat("word", 20_000), Hold: llmtest.Forever()})
				p := w.connect("--profile", profile)
				begin(p)
				request := w.api.Await(before + 1)
				time.Sleep(time.Second) // Nothing shows when the backlog is full.
				p.notify(method, params)
				select {
				case <-request.Gone:
				case <-time.After(30 * time.Second):
					w.Error("the model's request goes on")
				}
				p.listen().hangUp()
			})
		})
	}
}
