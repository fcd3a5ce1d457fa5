// Package coretest runs an engine in a test's own process, on a scripted API, with only the
// features that the test names:
//
//	r := coretest.New(t, coretest.Files, syntax.Feature)
//	r.Calls(llmtest.Write("a.json", `{"a": }`))
//	r.Has(r.Told(), "a.json:1: ")
//
// Logs, files, processes, the sandbox and HTTP are real. A package whose tests use the rig calls
// [Main] from its TestMain.
package coretest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/git/worktree"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/chat"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/session/attachment"
	"github.com/deepseek/deepseek/core/view"
)

// Main runs a package's tests, and exits. It lets the test binary serve as the sandbox's helper.
func Main(m *testing.M) {
	sandbox.ServeIfHelper()
	// Git gets an identity, and none of the settings of whoever runs the tests.
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_AUTHOR_NAME": "Test", "GIT_COMMITTER_NAME": "Test",
		"EMAIL": "test@example.invalid",
	} {
		_ = os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

// A Rig is an engine, and one session of it at a time. Only its test's goroutine may use it.
type Rig struct {
	*Project
	// Engine and its only Route may be changed while no session is open. At first, a session is in
	// workspace-write, or has full access if the machine has no sandbox.
	Engine *core.Engine
	Route  *llm.Route

	session      *core.Session // the latest to be opened
	subscription *core.Subscription
	updates      []view.Update // taken from the subscription so far
	answered     int           // how many requests Answer has settled
}

// New returns a rig with these features, and makes its test parallel.
func New(tb testing.TB, features ...core.Feature) *Rig {
	tb.Helper()
	root, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	r := &Rig{Project: NewProject(tb, root)}
	r.Route = r.newRoute()
	r.Engine = &core.Engine{
		Routes:      map[string]*llm.Route{r.Route.Name: r.Route},
		Model:       core.Choice{Provider: r.Route.Name, Model: "deepseek-flash"},
		Permissions: core.Permissions{Mode: sandbox.WorkspaceWrite, Approval: core.Ask},
		Store:       &session.Store{Root: filepath.Join(r.DSHHome, "sessions")},
		Attachments: &attachment.Store{Limits: attachment.DefaultLimits()},
		SpillDir:    filepath.Join(r.DSHHome, "spill"),
		Sandbox: sandbox.Config{
			UserHome: r.Home, Home: r.DSHHome, Worktrees: worktree.Store(filepath.Join(r.Home, "worktrees")),
			Keys: func() []string { return []string{llmtest.Key} },
		},
		Features:    features,
		MaxParallel: 10,
	}
	if SandboxProblem() != nil {
		r.Engine.Permissions.Mode = sandbox.FullAccess
	}
	r.Cleanup(func() { r.Check(r.Engine.Close()) })
	return r
}

// newRoute returns a route to the API that retries without waiting.
func (r *Rig) newRoute() *llm.Route {
	endpoint, err := llm.NewEndpoint(r.API.URL)
	r.Check(err)
	endpoint.FirstToken, endpoint.Idle = Patience, Patience
	endpoint.Key = func() (string, error) { return llmtest.Key, nil }
	retry := llm.DefaultRetry()
	retry.Initial, retry.Patience = time.Microsecond, 0
	return &llm.Route{
		Name: "test", Endpoint: endpoint, Codec: chat.Codec{}, Retry: retry,
		Unlisted: llm.Model{ContextWindow: 1_000_000, MaxTokens: 256_000, Images: true},
	}
}

// Mount adds features to the engine. It is for those whose configuration needs the rig's paths.
func (r *Rig) Mount(features ...core.Feature) {
	r.Engine.Features = append(r.Engine.Features, features...)
}

// Open closes the rig's session, forgets its updates, and opens another in the project.
func (r *Rig) Open(opts core.Options) *core.Session {
	r.Helper()
	r.Close()
	opts.Dir = r.Dir
	opened, subscription, err := r.Engine.Open(context.Background(), opts)
	r.Check(err)
	r.session, r.subscription = opened, subscription
	r.updates = nil
	r.answered = 0
	return opened
}

// Restart opens a new session, with nobody to answer its requests.
func (r *Rig) Restart() {
	r.Helper()
	r.Open(core.Options{})
}

// Attend opens a new session whose approvals and questions wait for [Rig.Answer].
func (r *Rig) Attend() {
	r.Helper()
	r.Open(core.Options{Attendance: core.Attendance{Approvals: true, Questions: true}})
}

// Resume closes the session, and opens it again from its log, as a later run would.
func (r *Rig) Resume() {
	r.Helper()
	r.Open(core.Options{Resume: r.Session().ID()})
}

// Session returns the latest session. If there has been none, it calls [Rig.Restart].
func (r *Rig) Session() *core.Session {
	r.Helper()
	if r.session == nil {
		r.Restart()
	}
	return r.session
}

// Close closes the session, if there is one. Its updates can still be read.
func (r *Rig) Close() {
	r.Helper()
	if r.session != nil {
		r.Check(r.session.Close())
	}
}

// Sh runs a script in the project as the user, outside the agent, and returns its output.
func (r *Rig) Sh(script string) string {
	r.Helper()
	if strings.Contains(script, "git ") {
		r.Needs("git")
	}
	cmd := exec.CommandContext(r.Context(), "sh", "-ec", script)
	cmd.Dir = r.Dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}
