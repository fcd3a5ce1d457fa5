//go:build unix

package bridges_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// eachBridge runs a test on both. Its begin sends a session's first prompt, and reads nothing.
func eachBridge(t *testing.T, test func(w *e2e.World, profile string, begin func(*e2e.Peer))) {
	t.Helper()
	t.Parallel()
	t.Run("sdk", func(t *testing.T) {
		w := e2e.NewWorld(t)
		test(w, "sdk", func(p *e2e.Peer) {
			p.Request("initialize", args{"cwd": w.Dir})
			p.Request("session/prompt", args{"sessionId": "s", "contentBlocks": []args{e2e.Words("Go")}})
		})
	})
	t.Run("acp", func(t *testing.T) {
		w := e2e.NewWorld(t)
		id := w.Begin("Earlier")
		test(w, "acp-editor", func(p *e2e.Peer) {
			p.Request("initialize", args{"protocolVersion": 1})
			p.Request("session/resume", args{"sessionId": id, "cwd": w.Dir})
			p.Request("session/prompt", args{"sessionId": id, "prompt": []args{e2e.Words("Go")}})
		})
	})
}

func TestBridgeHelpNamesItsProfileAndLeavesStdinAlone(t *testing.T) {
	w := e2e.NewWorld(t)
	for _, profile := range []string{"sdk", "sdk-minimal", "acp", "acp-editor"} {
		help := w.Sh("echo unread | { " + e2e.Stage() + "/dsh --profile " + profile + " --help; cat; }")
		w.Has(help, "dsh --profile "+profile+" [flags]", "\nunread\n")
		w.Equal(strings.HasPrefix(help, "This profile is danger-full-access"), profile == "sdk-minimal")
		w.Has(w.Fails("--profile", profile, "stray").Stderr, "stray")
	}
}

func TestBridgesOutliveBadLines(t *testing.T) {
	eachBridge(t, func(w *e2e.World, profile string, begin func(*e2e.Peer)) {
		p := w.Connect("--profile", profile).Listen()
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
			p.SendLine(bad[0])
			p.Next("id", bad[1], "error.code", bad[2])
		}
		answered := len(p.Seen("id"))
		for _, ignored := range []string{"", "  ", `{"method":"nope"}`, `{"id":99,"result":{}}`, `{"id":1,"error":"no"}`, `{"method":"session/cancel"}`, `{"method":"$/cancel_request","params":{"requestId":5}}`} {
			p.SendLine(ignored)
		}
		p.Refuses("session/prompt", args{"sessionId": "x"}, -32600, "initialize first")
		w.Equal(len(p.Seen("id")), answered+1)

		w.API.Script(say("Alive."))
		begin(p)
		p.Result(len(p.Methods))
		p.HangUp()
	})
}

func TestBridgesDrainWhenTheClientGoes(t *testing.T) {
	for name, leave := range map[string]func(*e2e.Peer) (status int){
		"eof":  func(p *e2e.Peer) int { p.Check(p.In.Close()); return 0 },
		"term": func(p *e2e.Peer) int { p.Check(p.Cmd.Process.Signal(syscall.SIGTERM)); return 0 },
		"int":  func(p *e2e.Peer) int { p.Check(p.Cmd.Process.Signal(os.Interrupt)); return 130 },
		"unread": func(p *e2e.Peer) int {
			p.Check(p.Out.Close())
			p.Request("nope", nil)
			return 0
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachBridge(t, func(w *e2e.World, profile string, begin func(*e2e.Peer)) {
				sleep, alive := w.Sleeper()
				w.API.Script(use(bash(sleep + " & wait")))
				p := w.Connect("--profile", profile).Listen()
				begin(p)
				w.Eventually("the command", alive)
				p.Ends(leave(p))
				w.Equal(alive(), false)
				w.Has(w.OK("sessions", "export", filepath.Base(filepath.Dir(w.Logs()[0]))).Stdout, "Error: tool call aborted", "ABORTED")
			})
		})
	}
}

func TestAClientThatStopsReadingLosesNothingAndCanStillLeave(t *testing.T) {
	long := strings.Repeat("word", 20_000)
	for _, returns := range []bool{true, false} {
		t.Run(map[bool]string{true: "returns", false: "leaves"}[returns], func(t *testing.T) {
			eachBridge(t, func(w *e2e.World, profile string, begin func(*e2e.Peer)) {
				before := len(w.API.Requests())
				w.API.Script(llmtest.Reply{Text: long})
				p := w.Connect("--profile", profile)
				begin(p)
				w.API.Await(before + 1)
				if !returns {
					w.Check(p.In.Close())
					p.Exits(0)
					return
				}
				p.Listen().Result(len(p.Methods))
				path, delta := "params.update.content.text", []string{"params.update.sessionUpdate", "agent_message_chunk"}
				if profile == "sdk" {
					p.Next("params.status", "idle")
					path, delta = "params.event.data.chunk.text", []string{"params.event.type", "assistant/chunk"}
				}
				w.Equal(strings.Join(p.HangUp().Seen(path, delta...), "") == long, true)
			})
		})
	}
}

func TestAClientThatStopsReadingCanStillStopTheTurn(t *testing.T) {
	for _, method := range []string{"session/cancel", "session/close", "$/cancel_request"} {
		t.Run(method, func(t *testing.T) {
			eachBridge(t, func(w *e2e.World, profile string, begin func(*e2e.Peer)) {
				params := args{"sessionId": "s", "requestId": 3}
				if profile != "sdk" {
					params["sessionId"] = filepath.Base(filepath.Dir(w.Logs()[0]))
				} else if method == "$/cancel_request" {
					return // The SDK's wire has none.
				}
				before := len(w.API.Requests())
				w.API.Script(llmtest.Reply{Text: strings.Repeat("word", 20_000), Hold: llmtest.Forever()})
				p := w.Connect("--profile", profile)
				begin(p)
				request := w.API.Await(before + 1)
				time.Sleep(time.Second) // Nothing shows when the backlog is full.
				p.Notify(method, params)
				select {
				case <-request.Gone:
				case <-time.After(30 * time.Second):
					w.Error("the model's request goes on")
				}
				p.Listen().HangUp()
			})
		})
	}
}
