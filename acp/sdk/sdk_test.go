package sdk_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/acp/sdk"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/profiles"
)

func TestMain(m *testing.M) {
	sandbox.ServeIfHelper()
	os.Exit(m.Run())
}

// descriptors counts those that are open, where the system lists them.
func descriptors() int {
	open, _ := os.ReadDir("/proc/self/fd")
	return len(open)
}

// It runs in this process, as goroutines cannot be seen from another.
func TestClosedSessionsLeaveNothingBehind(t *testing.T) {
	const sessions, withCommands = 200, 5
	for _, profile := range []string{profiles.SDK, profiles.SDKMinimal} {
		t.Run(profile, func(t *testing.T) {
			api, together := llmtest.Start(t), new(sync.WaitGroup)
			together.Add(sessions)
			api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
				if len(r.Texts("tool")) > 0 {
					return llmtest.Say("Ran it.")
				}
				together.Done()
				if together.Wait(); r.Texts("user")[0] == "true" {
					return llmtest.Use(llmtest.Bash("echo hello"))
				}
				return llmtest.Say("Hello.")
			}})
			send, await := serve(t, profile, api.URL)
			send("initialize", `{"cwd":"."}`)
			await(1, `"result"`)
			running, before := goleak.IgnoreCurrent(), descriptors()

			for i := range sessions {
				send("session/prompt", fmt.Sprintf(`{"sessionId":"s%d","contentBlocks":[{"type":"text","text":"%t"}]}`, i, i < withCommands))
			}
			await(sessions, `"reason":{"kind":"completed"}`)
			for i := range sessions {
				send("session/close", fmt.Sprintf(`{"sessionId":"s%d"}`, i))
			}
			await(sessions, `"result":{}`)

			api.Disconnect() // Idle connections belong to the process.
			goleak.VerifyNone(t, running)
			for deadline := time.Now().Add(time.Minute); descriptors() > before; time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("%d descriptors are open, and %d were", descriptors(), before)
				}
			}
		})
	}
}

// serve runs a bridge until the test ends. Its await reads until so many frames have held some text.
func serve(t *testing.T, name, url string) (send func(method, params string), await func(n int, text string)) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("DSH_HOME", t.TempDir())
	t.Setenv("DSH_PERMISSION_MODE", "danger-full-access")
	t.Setenv("DEEPSEEK_BASE_URL", url)
	t.Setenv("DEEPSEEK_API_KEY", llmtest.Key)
	warn := func(warning string) { t.Error(warning) }
	profile, err := profiles.Load(profiles.Options{Profile: name, Dir: dir, Warn: warn})
	if err != nil {
		t.Fatal(err)
	}
	built, err := profile.Assemble(dir)
	if err != nil {
		t.Fatal(err)
	}

	in, requests := io.Pipe()
	replies, out := io.Pipe()
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() {
		served <- sdk.Serve(ctx, built.Engine, rpc.NewConn(in, out, stop), sdk.Options{Dir: dir, Warn: warn})
	}()
	t.Cleanup(func() {
		_, _ = requests.Close(), replies.Close()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	frames, id := bufio.NewReader(replies), 0
	send = func(method, params string) {
		id++
		fmt.Fprintf(requests, `{"id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
	}
	return send, func(n int, text string) {
		for n > 0 {
			frame, err := frames.ReadString('\n')
			if err != nil || strings.Contains(frame, `"error":`) {
				t.Fatal(frame, err)
			}
			n -= strings.Count(frame, text)
		}
	}
}
