package secret

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

// Config says where the user's own secrets are, and when to hide any.
type Config struct {
	// Sandbox knows the API keys and the user's home.
	Sandbox *sandbox.Config
	// Files are the user's own that may hold secrets, besides the shells' start-up files. They need not exist.
	Files []string
	// OnlyConfined leaves everything as it is under full access.
	OnlyConfined bool
}

// A Guard learns and hides the secrets of a session and its subagents. It is safe for concurrent use.
type Guard struct {
	config Config
	dir    string
	set    *set

	mu       sync.Mutex // No agent is called while it is held.
	sources  *sources   // nil until they are needed
	top      string     // of the repository that dir is in
	surveyed bool       // the far folders have been, since the last turn
}

// Feature returns the feature that hides secrets.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		g, inherited := core.Find[*Guard](a.Parent())
		if !inherited {
			g = newGuard(a, config)
		}
		return core.Parts{Handle: g, Censor: g.censor, Call: g.around(a), AfterTurn: g.afterTurn}
	}
}

func newGuard(a *core.Agent, config Config) *Guard {
	return &Guard{config: config, dir: a.Dir(), set: newSet()}
}

// Hider returns a function that hides a session's secrets in any text, even one that the user typed.
// It works without [Feature], but then knows only the keys, the environment and the project's files.
func Hider(a *core.Agent, config Config) func(string) string {
	g, mounted := core.Find[*Guard](a)
	if !mounted {
		g = newGuard(a, config)
	}
	return func(text string) string {
		g.learn(search{far: true})
		return g.set.hide(text, false, "")
	}
}

func (g *Guard) applies(policy sandbox.Policy) bool {
	return !g.config.OnlyConfined || policy.Mode != sandbox.FullAccess
}

func (g *Guard) afterTurn(event.Reason) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.surveyed = false
}

// A search says where to look for sources, besides the near folders and those that are known.
type search struct {
	roots []string
	far   bool     // in the far folders, unless this turn has
	words []string // in the folders that these name
	// scope is the call's, if there is one. Without it, only files in the project are read.
	scope *sandbox.Scope
}

func (g *Guard) readable(where search, path string) bool {
	if where.scope != nil {
		return where.scope.CheckMode(path) == nil
	}
	holds := func(root string) bool { return fspath.Within(path, root) }
	return holds(g.top) || slices.ContainsFunc(where.roots, holds)
}

// learn brings the set up to date.
func (g *Guard) learn(where search) {
	g.discover(where)
	for again := true; again; {
		g.mu.Lock()
		changes := g.sources.changes()
		g.mu.Unlock()
		// The sandbox may warn the agent, whose lock is taken before ours.
		changes = slices.DeleteFunc(changes, func(c change) bool { return !c.own && !g.readable(where, c.target) })

		g.mu.Lock()
		watched := len(g.sources.files)
		for _, c := range changes {
			g.set.add(g.sources.read(c))
		}
		again = len(g.sources.files) > watched // One file has included another.
		g.mu.Unlock()
	}
}

// discover watches the sources that a search finds.
func (g *Guard) discover(where search) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.begin()
	g.set.add(apiKeys(g.config.Sandbox.Keys())) // One may be entered at any time.
	folders := nearFolders
	if where.far && !g.surveyed || slices.ContainsFunc(where.words, seeksSources) {
		folders, g.surveyed = farFolders, true
	}
	g.sources.survey(append([]string{g.dir}, where.roots...), folders)
	g.sources.surveyAbove(g.dir, g.top)
	if named := g.sources.named(g.dir, where.words); where.scope != nil {
		g.sources.watch(named)
	} else {
		g.sources.watchOwn(named)
	}
}

// begin learns what does not change, the first time that it is called. It needs g.mu.
func (g *Guard) begin() {
	if g.sources != nil {
		return
	}
	g.top = fspath.ProjectRoot(g.dir)
	g.sources = &sources{home: g.config.Sandbox.UserHome, watched: map[string]*file{}, folders: map[string]*folder{}}
	g.sources.watchOwn(append(g.config.Sandbox.ShellFiles(), g.config.Files...))
	found := apiKeys(g.config.Sandbox.Keys())
	for _, entry := range os.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		found.variable(name, text)
	}
	g.set.add(found)
}

func apiKeys(keys []string) (found findings) {
	for _, key := range keys {
		if len(key) >= shortestStrong {
			found = append(found, value{text: key, label: "API key"})
		}
	}
	return found
}

// Ran learns the secrets that a command of the user's own may have printed.
func (g *Guard) Ran(command, output string) {
	g.learn(search{far: true, words: append(wordsIn(command), cited(output)...)})
}

// censor returns the function that hides the secrets in a message.
// Those that the user typed in it are theirs to send.
func (g *Guard) censor(policy sandbox.Policy, message *event.Message) func(string) string {
	fromUser := message.Source.Kind == event.FromUser
	if !g.applies(policy) || fromUser && strings.Contains(message.Typed, message.Content.Text()) {
		return nil
	}
	if message.Source.Kind != event.FromTool { // Its call has seen to that.
		g.learn(search{roots: policy.Roots, far: fromUser})
	}
	return func(text string) string { return g.set.hide(text, false, message.Typed) }
}

// around learns from what each call names and prints, and keeps placeholders out of files and commands.
func (g *Guard) around(a *core.Agent) tool.Middleware {
	return func(next tool.Runner) tool.Runner {
		return func(ctx context.Context, call *tool.Call) (tool.Result, error) {
			_, policy := a.Permissions()
			if !g.applies(policy) {
				return next(ctx, call)
			}
			where := search{roots: policy.Roots, far: true, words: pathsIn(call), scope: call.Scope}
			g.learn(where) // The call may show a file and then remove it.
			if err := g.settlePlaceholders(call); err != nil {
				return tool.Result{}, err
			}
			call.Hide = func(excerpt string) string { return g.set.hide(excerpt, true, "") }

			result, err := next(ctx, call)
			output := result.Content.Text()
			where.words = append(where.words, cited(output)...)
			g.learn(where)
			g.set.add(inResult(call, output))
			result.Meta.Diffs = slices.Clone(result.Meta.Diffs)
			for i := range result.Meta.Diffs {
				diff := &result.Meta.Diffs[i]
				diff.OldText = g.set.hide(diff.OldText, false, "")
				diff.NewText = g.set.hide(diff.NewText, false, "")
			}
			return result, err
		}
	}
}
