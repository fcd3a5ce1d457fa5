//go:build unix

package bridges_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// residentMB returns what a process holds in memory, or 0 where that is not listed.
func residentMB(pid int) float64 {
	var total, resident int
	listed, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(listed), &total, &resident)
	return float64(resident*os.Getpagesize()) / (1 << 20)
}

// A bridgeWork prepares a world, and returns one run: it sends what is not timed, and then what is.
type bridgeWork func(w *e2e.World) (run func(start func()) *e2e.Peer)

func sdkSessions(profile string, n int, script ...llmtest.Reply) bridgeWork {
	return func(w *e2e.World) func(func()) *e2e.Peer {
		round := 0
		return func(start func()) *e2e.Peer {
			w.API.Script(slices.Concat(script, slices.Repeat([]llmtest.Reply{say("Done.")}, n))...)
			p := w.SDK(profile, nil)
			round++
			start()
			for i := range n {
				p.Request("session/prompt", e2e.Input(fmt.Sprint(round, "-", i), e2e.Words("Go")))
			}
			for range n {
				p.Next("params.status", "idle")
			}
			return p
		}
	}
}

func acpPrompt(profile string, script ...llmtest.Reply) bridgeWork {
	return func(w *e2e.World) func(func()) *e2e.Peer {
		return func(start func()) *e2e.Peer {
			w.API.Script(script...)
			e := e2e.Editor{Peer: w.Connect("--profile", profile).Listen()}
			e.Do("initialize", args{"protocolVersion": 1})
			id := e.Open()
			start()
			e.Converse(id, "Go")
			return e.Peer
		}
	}
}

func acpLoad(messages int) bridgeWork {
	return func(w *e2e.World) func(func()) *e2e.Peer {
		for _, name := range []string{"a.txt", "b.txt"} {
			w.Write(name, strings.Repeat("a line of text\n", 20))
		}
		w.API.Script(append(slices.Repeat([]llmtest.Reply{use(read("a.txt")), use(read("b.txt"))}, messages/4), say("Done."))...)
		id := w.OK("exec", "--json", "Go").Lines()[0].ThreadID
		return func(start func()) *e2e.Peer {
			e := e2e.Editor{Peer: w.Connect("--profile", "acp").Listen()}
			e.Do("initialize", args{"protocolVersion": 1})
			start()
			e.Do("session/load", e.Place(id))
			return e.Peer
		}
	}
}

// BenchmarkBridges reports work-ms, which includes this client's decoding, and the bridge's memory at its end.
func BenchmarkBridges(b *testing.B) {
	initialize := func(profile string) bridgeWork {
		return func(w *e2e.World) func(func()) *e2e.Peer {
			return func(start func()) *e2e.Peer {
				start()
				p := w.Connect("--profile", profile).Listen()
				p.Do("initialize", args{"cwd": w.Dir, "protocolVersion": 1})
				return p
			}
		}
	}
	commands, deltas := e2e.StepsOf("echo step", 100), say(strings.Repeat("word", 50_000))
	for _, bench := range []struct {
		name string
		work bridgeWork
	}{
		{"sdk/initialize", initialize("sdk")},
		{"sdk/sessions=200", sdkSessions("sdk", 200)},
		{"sdk/sessions=2000", sdkSessions("sdk", 2000)},
		{"sdk/commands=100", sdkSessions("sdk", 1, commands...)},
		{"sdk/deltas=50000", sdkSessions("sdk", 1, deltas)},
		{"minimal/initialize", initialize("sdk-minimal")},
		{"minimal/sessions=200", sdkSessions("sdk-minimal", 200)},
		{"minimal/commands=100", sdkSessions("sdk-minimal", 1, commands...)},
		{"acp/initialize", initialize("acp")},
		{"acp/commands=100", acpPrompt("acp", append(slices.Clip(commands), say("Done."))...)},
		{"acp/deltas=50000", acpPrompt("acp", deltas)},
		{"editor/deltas=50000", acpPrompt("acp-editor", deltas)},
		{"acp/load=2000", acpLoad(2000)},
		{"acp/load=20000", acpLoad(20_000)},
	} {
		b.Run(bench.name, func(b *testing.B) {
			w := e2e.NewWorld(b)
			w.API.Configure(llmtest.Options{Trusting: true})
			run := bench.work(w)
			var began time.Time
			var work time.Duration
			for b.Loop() {
				p := run(func() { began = time.Now() })
				work += time.Since(began)
				b.ReportMetric(residentMB(p.Cmd.Process.Pid), "resident-MB")
				p.HangUp()
			}
			b.ReportMetric(work.Seconds()*1000/float64(b.N), "work-ms")
		})
	}
}
