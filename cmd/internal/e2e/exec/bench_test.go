//go:build unix

package exec_test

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

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// A workload prepares a world for work of some size, and returns the flags and
// replies of one run.
type workload func(w *e2e.World, n int) (flags []string, script []llmtest.Reply)

func repeated(command string) workload {
	return func(_ *e2e.World, n int) ([]string, []llmtest.Reply) { return nil, e2e.StepsOf(command, n) }
}

// oneStep makes the calls that prepare returns.
func oneStep(prepare func(w *e2e.World, n int) []llmtest.Call) workload {
	return func(w *e2e.World, n int) ([]string, []llmtest.Reply) {
		return nil, []llmtest.Reply{use(prepare(w, n)...)}
	}
}

// searching makes one call in a tree of source files.
func searching(search llmtest.Call) workload {
	return oneStep(func(w *e2e.World, files int) []llmtest.Call {
		for i := range files {
			w.Write(fmt.Sprintf("pkg%d/sub%d/file%d.go", i%50, i%37, i), strings.Repeat(fmt.Sprintf("func handle%d(w Writer) error { return nil }\n", i), 45))
		}
		return []llmtest.Call{search}
	})
}

// onFile makes calls on a file of numbered lines, given the number of one near its end.
func onFile(calls func(line int) []llmtest.Call) workload {
	return oneStep(func(w *e2e.World, megabytes int) []llmtest.Call {
		lines := megabytes * 22_000
		w.Sh(fmt.Sprintf("seq -f 'line %%.0f of a rather large file, padded out' %d >large", lines))
		return calls(lines * 9 / 10)
	})
}

// manySessions stores a session, and then many more like it.
func manySessions(w *e2e.World, n int) {
	w.Begin("first")
	log, project := w.Read(w.Logs()[0]), filepath.Dir(filepath.Dir(w.Logs()[0]))
	for i := range n {
		w.Write(fmt.Sprintf("%s/copy-%d/session.jsonl.zstd", project, i), log)
	}
}

func history(w *e2e.World, megabytes int) {
	w.Calls(slices.Repeat([]llmtest.Call{bash("seq 1000000 1000999")}, 125*megabytes)...)
}

type benchmark struct {
	name    string
	sizes   []int
	prepare workload
}

func launches() []benchmark {
	prepared := func(flags func(w *e2e.World, n int) []string) workload {
		return func(w *e2e.World, n int) ([]string, []llmtest.Reply) { return flags(w, n), nil }
	}
	return []benchmark{
		{"hello", []int{0}, repeated("")},
		{"https", []int{0}, prepared(func(w *e2e.World, _ int) []string { w.Secure(); return nil })},
		{"mcp-servers", []int{1, 10}, prepared(func(w *e2e.World, n int) []string {
			var rows string
			for i := range n {
				rows += strings.Replace(w.MCPRow(""), "serverName: t", fmt.Sprint("serverName: t", i), 1)
			}
			w.Patch(rows)
			return nil
		})},
		{"resume-MB", []int{2, 20}, prepared(func(w *e2e.World, n int) []string {
			w.Patch("- {id: llm-deepseek, config: {defaultContextWindow: 100000000}}")
			history(w, n)
			return []string{"resume", "--last"}
		})},
		{"last-of", []int{1000, 10_000}, prepared(func(w *e2e.World, n int) []string { manySessions(w, n); return []string{"resume", "--last"} })},
		{"images", []int{2, 20}, prepared(func(w *e2e.World, n int) []string {
			return slices.Repeat([]string{"-i", w.Write("a.png", e2e.Picture(2560, 1440))}, n)
		})},
	}
}

func steps() []benchmark {
	return []benchmark{
		{"commands", []int{100, 1000}, repeated("echo step")},
		{"long-history", []int{25, 250}, repeated("seq 1000000 1000799")},
		{"flood-MB", []int{200, 2000}, oneStep(func(_ *e2e.World, n int) []llmtest.Call {
			return []llmtest.Call{bash(fmt.Sprintf("yes 0123456789abcdef | head -c %d000000", n))}
		})},
		{"deltas", []int{50_000, 500_000}, func(_ *e2e.World, n int) ([]string, []llmtest.Reply) {
			return nil, []llmtest.Reply{{Text: strings.Repeat("word", n), Calls: []llmtest.Call{call("glob", args{"pattern": "*"})}}}
		}},
		{"write-KB", []int{200, 2000}, oneStep(func(_ *e2e.World, n int) []llmtest.Call {
			return []llmtest.Call{write("made", strings.Repeat("a line of the file\n", n*54)), bash("rm made")}
		})},
		{"glob-files", []int{5000, 50_000}, searching(call("glob", args{"pattern": "*7.go"}))},
		{"grep-files", []int{5000, 50_000}, searching(llmtest.Grep(`func \w+e4999\d?\(`, "", ""))},
		{"read-MB", []int{100, 1000}, onFile(func(line int) []llmtest.Call {
			return []llmtest.Call{call("read", args{"file_path": "large", "offset": line})}
		})},
		{"edit-MB", []int{2, 20}, onFile(func(line int) []llmtest.Call {
			old := fmt.Sprint("line ", line, " of")
			return []llmtest.Call{read("large"), edit("large", old, "LINE"), edit("large", "LINE", old)}
		})},
		{"subagents", []int{10, 100}, func(_ *e2e.World, n int) ([]string, []llmtest.Reply) {
			calls := slices.Repeat([]llmtest.Call{llmtest.Delegate("subagent", "help", false)}, n)
			return nil, append([]llmtest.Reply{use(calls...)}, slices.Repeat([]llmtest.Reply{say("Helped.")}, n)...)
		}},
	}
}

// BenchmarkExec times whole runs of exec --json, with the sandbox and the log
// on, against an API that answers at once; most at two sizes, to show how cost
// grows. first-ms is the time to the first request, and step-ms the mean time
// from one request to the next.
func BenchmarkExec(b *testing.B) {
	for _, bench := range slices.Concat(launches(), steps()) {
		for _, size := range bench.sizes {
			b.Run(fmt.Sprint(bench.name, "=", size), func(b *testing.B) { measure(b, bench.prepare, size) })
		}
	}
}

// BenchmarkCompaction times a whole run of /compact.
func BenchmarkCompaction(b *testing.B) {
	for _, megabytes := range []int{2, 20} {
		b.Run(fmt.Sprint("MB=", megabytes), func(b *testing.B) {
			w := e2e.NewWorld(b)
			w.API.Configure(llmtest.Options{Trusting: true})
			w.Patch("- {id: llm-deepseek, config: {defaultContextWindow: 100000000}}")
			history(w, megabytes)
			log := w.Read(w.Logs()[0])
			for b.Loop() {
				w.Write(w.Logs()[0], log)
				w.API.Script(say("A summary."))
				w.OK("exec", "resume", "--last", "/compact")
			}
		})
	}
}

func measure(b *testing.B, prepare workload, size int) {
	w := e2e.NewWorld(b)
	defer os.RemoveAll(w.Root) //nolint:errcheck // The stage goes at the end in any case.
	w.API.Configure(llmtest.Options{Trusting: true})
	flags, script := prepare(w, size)
	// A child's peak memory starts from its parent's, so a small one stands in between.
	peakFile := w.Root + "/peak"
	if runtime.GOOS == "linux" && w.Exists("/usr/bin/time") {
		w.Prepare = func(cmd *exec.Cmd) {
			cmd.Path, cmd.Args = "/usr/bin/time", append([]string{"time", "-f", "%M", "-o", peakFile}, cmd.Args...)
		}
	}
	var first, steps time.Duration
	for b.Loop() {
		w.API.Script(append(script, say("Done."))...)
		before, began := len(w.API.Requests()), time.Now()
		if r := w.OK(slices.Concat([]string{"exec", "--json"}, flags, []string{"go"})...); strings.Contains(r.Stdout, `"status":"failed"`) {
			b.Fatalf("a call failed:\n%.2000s", r.Stdout)
		}
		requests := w.API.Requests()[before:]
		first, steps = first+requests[0].Arrived.Sub(began), steps+requests[len(script)].Arrived.Sub(requests[0].Arrived)
	}
	b.ReportMetric(first.Seconds()*1000/float64(b.N), "first-ms")
	if len(script) > 0 {
		b.ReportMetric(steps.Seconds()*1000/float64(b.N*len(script)), "step-ms")
	}
	if w.Exists(peakFile) {
		kilobytes, err := strconv.ParseFloat(strings.TrimSpace(w.Read(peakFile)), 64)
		w.Check(err)
		b.ReportMetric(kilobytes/1024, "peak-MB")
	}
}

// BenchmarkChat times the chat from its launch until it shows what was asked for.
func BenchmarkChat(b *testing.B) {
	opens := func(b *testing.B, w *e2e.World, shown string, args ...string) {
		b.Helper()
		for b.Loop() {
			chat := w.Terminal(args...)
			chat.Shows(shown)
			b.StopTimer()
			w.Check(chat.Cmd.Process.Signal(syscall.SIGTERM))
			chat.Ends(0)
			b.StartTimer()
		}
	}
	b.Run("launch", func(b *testing.B) { opens(b, e2e.NewWorld(b), "deepseek-flash high") })
	b.Run("messages=2000", func(b *testing.B) {
		w := e2e.NewWorld(b)
		w.API.Configure(llmtest.Options{Trusting: true})
		w.API.Script(append(e2e.StepsOf("seq 20", 1000), say("The last word."))...)
		w.OK("exec", "go")
		opens(b, w, "The last word.", "--continue")
	})
	b.Run("sessions=5000", func(b *testing.B) {
		w := e2e.NewWorld(b)
		manySessions(w, 5000)
		opens(b, w, "› first", "--resume")
	})
}
