package exec_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

var (
	kills    = flag.Int("kills", 12, "how often TestSoak kills the program")
	killSeed = flag.Uint64("seed", 1, "the seed of TestSoak's moments")
)

// Whenever the program is killed, what it had reported survives, no call runs
// twice, no process is left, and the API accepts the next request.
func TestSoak(t *testing.T) {
	killsEach := min(25, (*kills+1)/2)
	for done := 0; done < *kills; done += killsEach {
		t.Run(fmt.Sprint(done), func(t *testing.T) {
			s := &soak{World: e2e.NewWorld(t), random: rand.New(rand.NewPCG(*killSeed, uint64(done)))}
			s.Patch([]string{"[]", e2e.PlainLogs}[done/killsEach%2])
			s.run(min(killsEach, *kills-done))
		})
	}
}

// A soak is one session that is killed again and again.
type soak struct {
	*e2e.World
	random           *rand.Rand
	steps            atomic.Int64
	finishing        atomic.Bool // a prompt left waiting by the last kill must end too
	prompts, results []string    // that the program has reported
}

func (s *soak) run(kills int) {
	// Under a name of its own, the program's helpers can be told from other tests'.
	s.Check(os.Link(filepath.Join(e2e.Stage(), s.Program), filepath.Join(s.Root, s.Program)))
	s.Program = filepath.Join(filepath.Base(s.Root), s.Program)
	id := s.Begin("begin")
	s.API.Configure(llmtest.Options{Respond: s.respond})
	for n := range kills {
		s.killOnce(id, fmt.Sprintf("work %d.", n))
		s.Eventually("every process to end", func() bool { return !s.survivors() })
	}

	s.finishing.Store(true)
	r := s.OK("exec", "resume", id, "finish")
	s.Lacks(r.Stderr, "damaged", "lost its end")
	for _, prompt := range s.prompts {
		s.Equal(strings.Count(s.Told(), prompt), 1)
	}
	sent := s.API.Last().Texts("tool")
	for _, result := range s.results {
		at := slices.Index(sent, result)
		if at < 0 {
			s.Fatalf("the result %q is lost, or out of order", result)
		}
		sent = sent[at+1:]
	}
	s.Equal(s.Sh("touch ran; sort ran | uniq -d"), "")
	s.Logf("%d prompts and %d results survived %d kills", len(s.prompts), len(s.results), kills)
}

func (s *soak) respond(r *llmtest.Request) llmtest.Reply {
	step := s.steps.Add(1)
	mark := fmt.Sprintf("echo %d | tee -a ran", step)
	switch prompts := r.Texts("user"); {
	case prompts[0] == "help" || s.finishing.Load():
		return say("Finished.")
	case step%5 == 0:
		return use(llmtest.Delegate("subagent", "help", false), read("none"))
	case step%5 == 1:
		return use(bash("sleep 999", args{"run_in_background": true}), write(fmt.Sprint("file", step), strings.Repeat("text\n", 200)))
	}
	return use(bash("setsid sleep 999 >/dev/null 2>&1 & "+mark), read("ran"))
}

// killOnce kills a run while it starts, or else soon after one of its requests.
func (s *soak) killOnce(id, prompt string) {
	before, requests := len(s.API.Requests()), s.random.IntN(4)
	r := s.Start("exec", "--json", "resume", id, prompt)
	if requests > 0 {
		s.API.Await(before + requests)
	}
	time.Sleep(time.Duration(s.random.Int64N(int64(30 * time.Millisecond))))
	s.Check(r.Cmd.Process.Kill())
	if r.Exits(-1); r.Stdout != "" {
		s.prompts, s.results = append(s.prompts, prompt), append(s.results, r.Results()...)
	}
	s.Lacks(r.Stderr, "damaged", "lost its end")
}

// survivors reports whether any process runs this world's program, or works in its directories.
func (s *soak) survivors() bool {
	links, _ := filepath.Glob("/proc/[0-9]*/[ce][wx][de]") // cwd and exe
	return slices.ContainsFunc(links, func(link string) bool {
		target, _ := os.Readlink(link)
		return strings.HasPrefix(target, s.Root+"/")
	})
}
