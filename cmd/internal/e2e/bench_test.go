//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// A workload prepares a world, and returns the flags and replies of one run.
type workload func(w *world) (flags []string, script []llmtest.Reply)

func repeated(n int, command string) workload {
	return func(*world) ([]string, []llmtest.Reply) {
		return nil, slices.Repeat([]llmtest.Reply{use(bash(command))}, n)
	}
}

// searching makes one call in a tree of source files.
func searching(files int, search llmtest.Call) workload {
	return func(w *world) ([]string, []llmtest.Reply) {
		for i := range files {
			w.write(fmt.Sprintf("pkg%d/sub%d/file%d.go", i%50, i%37, i), strings.Repeat(fmt.Sprintf("func handle%d(w Writer) error { return nil }\n", i), 45))
		}
		return nil, []llmtest.Reply{use(search)}
	}
}

// onFile makes calls on a file of numbered lines.
func onFile(lines int, calls ...llmtest.Call) workload {
	return func(w *world) ([]string, []llmtest.Reply) {
		w.sh(fmt.Sprintf("seq -f 'line %%.0f of a rather large file, padded out' %d >large", lines))
		return nil, []llmtest.Reply{use(calls...)}
	}
}

// BenchmarkExec times whole runs of exec --json, with the sandbox and the log
// on, against an API that answers at once. first-ms is the time to the first
// request, and step-ms the mean time from one request to the next.
func BenchmarkExec(b *testing.B) {
	for _, bench := range []struct {
		name    string
		prepare workload
	}{
		{"hello", repeated(0, "")},
		{"commands=100", repeated(100, "echo step")},
		{"long-history=250", repeated(250, "seq 1000000 1000799")},
		{"flood=200MB", repeated(1, "yes 0123456789abcdef | head -c 200000000")},
		{"deltas=50000", func(*world) ([]string, []llmtest.Reply) {
			return nil, []llmtest.Reply{{Text: strings.Repeat("word", 50_000), Calls: []llmtest.Call{call("glob", args{"pattern": "*"})}}}
		}},
		{"resume=2MB", func(w *world) ([]string, []llmtest.Reply) {
			w.calls(slices.Repeat([]llmtest.Call{bash("seq 1000000 1000999")}, 250)...)
			return []string{"resume", "--last"}, nil
		}},
		{"last-of=10000", func(w *world) ([]string, []llmtest.Reply) {
			w.begin("first")
			log, project := w.read(w.logs()[0]), filepath.Dir(filepath.Dir(w.logs()[0]))
			for i := range 10_000 {
				w.write(fmt.Sprintf("%s/copy-%d/session.jsonl.zstd", project, i), log)
			}
			return []string{"resume", "--last"}, nil
		}},
		{"images=20", func(w *world) ([]string, []llmtest.Reply) {
			return slices.Repeat([]string{"-i", w.write("a.png", picture(2560, 1440))}, 20), nil
		}},
		{"glob=50000", searching(50_000, call("glob", args{"pattern": "*7.go"}))},
		{"grep=50000", searching(50_000, grep(`func \w+e4999\d\(`, "", ""))},
		{"read=1GB", onFile(22_000_000, call("read", args{"file_path": "large", "offset": 21_000_000}))},
		{"edit=20MB", onFile(450_000, read("large"), edit("large", "line 400000 of", "LINE"), edit("large", "LINE", "line 400000 of"))},
	} {
		b.Run(bench.name, func(b *testing.B) { measure(b, bench.prepare) })
	}
}

func measure(b *testing.B, prepare workload) {
	w := newWorld(b)
	defer os.RemoveAll(w.root) //nolint:errcheck // The stage goes at the end in any case.
	w.api.Configure(llmtest.Options{Trusting: true})
	flags, script := prepare(w)
	// A child's peak memory starts from its parent's, so a small one stands in between.
	peakFile := w.root + "/peak"
	if runtime.GOOS == "linux" && w.exists("/usr/bin/time") {
		w.prepare = func(cmd *exec.Cmd) {
			cmd.Path, cmd.Args = "/usr/bin/time", append([]string{"time", "-f", "%M", "-o", peakFile}, cmd.Args...)
		}
	}
	var first, steps time.Duration
	for b.Loop() {
		w.api.Script(append(script, say("Done."))...)
		before, began := len(w.api.Requests()), time.Now()
		if r := w.ok(slices.Concat([]string{"exec", "--json"}, flags, []string{"go"})...); strings.Contains(r.stdout, `"status":"failed"`) {
			b.Fatalf("a call failed:\n%.2000s", r.stdout)
		}
		requests := w.api.Requests()[before:]
		first, steps = first+requests[0].Arrived.Sub(began), steps+requests[len(script)].Arrived.Sub(requests[0].Arrived)
	}
	b.ReportMetric(first.Seconds()*1000/float64(b.N), "first-ms")
	if len(script) > 0 {
		b.ReportMetric(steps.Seconds()*1000/float64(b.N*len(script)), "step-ms")
	}
	if w.exists(peakFile) {
		kilobytes, err := strconv.ParseFloat(strings.TrimSpace(w.read(peakFile)), 64)
		w.check(err)
		b.ReportMetric(kilobytes/1024, "peak-MB")
	}
}

// BenchmarkChat times the chat from its launch until it shows what was asked for.
func BenchmarkChat(b *testing.B) {
	opens := func(b *testing.B, w *world, shown string, args ...string) {
		b.Helper()
		for b.Loop() {
			chat := w.terminal(args...)
			chat.shows(shown)
			b.StopTimer()
			w.check(chat.cmd.Process.Signal(syscall.SIGTERM))
			chat.ends(0)
			b.StartTimer()
		}
	}
	b.Run("launch", func(b *testing.B) { opens(b, newWorld(b), "deepseek-v4-flash high") })
	b.Run("messages=2000", func(b *testing.B) {
		w := newWorld(b)
		w.api.Configure(llmtest.Options{Trusting: true})
		w.api.Script(append(slices.Repeat([]llmtest.Reply{use(bash("seq 20"))}, 1000), say("The last word."))...)
		w.ok("exec", "go")
		opens(b, w, "The last word.", "--continue")
	})
	b.Run("sessions=5000", func(b *testing.B) {
		w := newWorld(b)
		w.begin("first")
		log, project := w.read(w.logs()[0]), filepath.Dir(filepath.Dir(w.logs()[0]))
		for i := range 5000 {
			w.write(fmt.Sprintf("%s/copy-%d/session.jsonl.zstd", project, i), log)
		}
		opens(b, w, "› first", "--resume")
	})
}
