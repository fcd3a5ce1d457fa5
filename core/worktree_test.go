//go:build unix

package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/git/worktree"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/commands"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// A repo is a rig whose project has one commit.
type repo struct {
	*coretest.Rig
	checkout string
}

func newRepo(t *testing.T, features ...core.Feature) repo {
	r := coretest.New(t, features...)
	r.Write("api/a.txt", "a\n")
	r.Write(".gitignore", "*.log\nnode_modules\n")
	r.Sh("git init -q -b main && git add . && git commit -qm first")
	return repo{r, r.Dir}
}

// worktree returns one that nothing is using.
func (r repo) worktree(from, name string) *core.Workspace {
	r.Helper()
	made, err := r.Engine.OpenWorktree(r.Context(), from, name)
	r.Check(err)
	made.Close()
	return made
}

func (r repo) refusal(from, name string) string {
	_, err := r.Engine.OpenWorktree(r.Context(), from, name)
	return fmt.Sprint(err)
}

func TestAWorktreeIsRemovedOnlyIfItHoldsNothing(t *testing.T) {
	r := newRepo(t)
	r.Sh("git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib && git commit -qm submodule && mkdir lib")
	const commit = "git commit -q --allow-empty -m "
	for i, c := range []struct{ script, kept string }{
		{"true", ""},
		{"mkdir -p node_modules/x .cache && touch node_modules/x/y .cache/CACHEDIR.TAG && echo '*' >.cache/.gitignore", ""},
		{commit + "merged && git branch mine", ""},
		{commit + "one", "commits: 1"},
		{"git switch -q --detach && " + commit + "detached", "commits: 1"},
		{commit + "left && git switch -q --detach HEAD~", "commits: 1"},
		{"echo b >api/a.txt", "uncommitted files: 1"},
		{"git config status.showUntrackedFiles no && touch new", "uncommitted files: 1"},
		{"touch results.log", "ignored files: 1"},
		{"git update-index --assume-unchanged api/a.txt && echo b >api/a.txt", "uncommitted files: 1"},
		{"touch lib/unseen", "uncommitted files: 1"},
		{"git worktree lock .", "it is locked"},
		{"git bisect start", "a bisect is unfinished"},
	} {
		made := r.worktree(r.Dir, fmt.Sprint("case ", i))
		r.Sh("cd " + made.Dir() + " && " + c.script)
		work := made.Tidy(t.Context())
		r.Has(c.script+": "+work.Describe(filepath.Clean).Error(), c.kept)
		hasBranch := r.Sh("git branch --list "+made.Worktree().Branch()) != ""
		kept := c.kept != ""
		r.Equal([]any{c.script, !work.Removed, r.Exists(made.Dir()), hasBranch}, []any{c.script, kept, kept, kept})
	}
	r.Equal(r.Sh("git status --porcelain -unormal --ignored; git worktree prune -nv"), "")
}

func TestAWorktreeInUseIsNeitherSharedNorRemoved(t *testing.T) {
	r := newRepo(t)
	var mu sync.Mutex
	var made []*core.Workspace
	var opening sync.WaitGroup
	for _, name := range []string{"same", "same", "", ""} {
		opening.Go(func() {
			w, err := r.Engine.OpenWorktree(t.Context(), r.Dir, name)
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				r.Has(err.Error(), "another session is using the worktree same")
				return
			}
			made = append(made, w)
		})
	}
	opening.Wait()
	r.Equal(len(made), 3)
	for _, w := range made {
		r.Equal(w.Tidy(t.Context()).Removed, false)
		w.Close()
		r.Equal(w.Tidy(t.Context()).Removed, true)
	}
}

func TestAWorktreesNameIsOnlyText(t *testing.T) {
	for words, want := range map[string]string{
		"Fix login": "fix-login", "../../x": "x", "--force": "force", "a/b.lock": "a-b-lock", "修复 $(id)\n": "修复-id",
		"..": "", "\x00": "", strings.Repeat("x", 61): "",
	} {
		if name, err := worktree.Name(words); name != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v", words, name, err)
		}
	}
}

func TestWhereAWorktreeCanBeMadeFrom(t *testing.T) {
	r := newRepo(t)
	r.Sh(`cd .. && mkdir plain && git init -q unborn && git clone -q --bare project bare.git
		git init -q super && cd super && git -c protocol.file.allow=always submodule -q add ../project lib
		git commit -qm lib && mkdir ../project/untracked`)
	r.Has(r.refusal(r.Root+"/plain", ""), "needs a Git repository")
	r.Has(r.refusal(r.Root+"/unborn", ""), "commit first")

	first := r.worktree(r.Dir+"/api", "sub")
	r.Equal(first.Dir(), first.Worktree().Top+"/api")
	r.Equal(filepath.Base(r.worktree(r.Dir+"/untracked", "new").Dir()), "untracked")
	r.Equal(r.worktree(first.Dir(), "nested").Worktree().Checkout, r.Dir)
	for _, from := range []string{"/bare.git", "/super/lib"} {
		made := r.worktree(r.Root+from, "")
		r.Equal(r.Read(made.Dir()+"/api/a.txt"), "a\n")
		r.Equal(made.Tidy(t.Context()).Removed, true)
	}
	r.Equal(r.Read(r.Root+"/super/lib/api/a.txt"), "a\n")

	r.Sh("ln -s " + r.Home + " link && git add link && git commit -qm link && rm link && mkdir link")
	linked := r.worktree(r.Dir+"/link", "link")
	r.Equal(linked.Dir(), linked.Worktree().Top)
}

func TestAFailedCheckoutLeavesNothing(t *testing.T) {
	r := newRepo(t)
	r.Sh("git config filter.x.smudge false && git config filter.x.required true && echo '* filter=x' >.git/info/attributes")
	r.Has(r.refusal(r.Dir, "x"), "cannot make the worktree x", "filter")
	r.Equal(r.Sh("git branch --list 'dsh/*'; git worktree prune -nv"), "")
	r.Sh("rm .git/info/attributes")
	r.Equal(r.Read(r.worktree(r.Dir, "x").Dir()+"/api/a.txt"), "a\n")
}

func TestASessionGetsItsWorktreeBack(t *testing.T) {
	r := newRepo(t)
	made := r.worktree(r.Dir+"/api", "fix")
	r.Dir = made.Dir()
	r.Chat("Begin")
	r.Sh("touch done && git add . && git commit -qm done && touch staged && git add .")
	r.Dir = r.checkout + "/api"
	latest, err := r.Engine.Latest(r.Dir)
	r.Check(err)
	r.Equal(latest, r.Session().ID())

	for _, c := range []struct{ then, has string }{{"true", "staged"}, {"git worktree prune", "done"}} {
		r.Close()
		r.Check(os.RemoveAll(made.Worktree().Top))
		r.Sh(c.then)
		r.Resume()
		r.Equal([]any{r.Session().Dir(), r.Exists(made.Dir() + "/" + c.has)}, []any{made.Dir(), true})
		r.Has(r.Notices(), "has been made again")
	}
}

func TestListsSpanTheUsersOwnWorktreesButContinuingDoesNot(t *testing.T) {
	r := newRepo(t)
	r.Chat("In the checkout")
	inCheckout := r.Session().ID()
	r.Sh("git worktree add -q ../theirs")
	r.Dir = r.Root + "/theirs"
	r.Restart()
	r.Chat("In theirs")
	for _, dir := range []string{r.checkout, r.Dir} {
		headers, err := r.Engine.List(dir)
		r.Check(err)
		r.Equal(len(headers), 2)
	}
	latest, err := r.Engine.Latest(r.checkout)
	r.Check(err)
	r.Equal(latest, inCheckout)
}

func TestTheProjectsRulesHoldInBothTrees(t *testing.T) {
	r := newRepo(t, coretest.Files, commands.Feature)
	r.Engine.Rules.Store = r.DSHHome + "/permissions"
	r.OK("/permissions deny Read(./api/**)")
	r.Dir = r.worktree(r.Dir, "").Dir()
	r.Restart()
	r.Equal(r.Read("api/a.txt"), "a\n")
	for _, result := range r.Calls(llmtest.Read("api/a.txt"), llmtest.Read(r.checkout+"/api/a.txt")) {
		r.Has(result, "forbidden")
	}
}

func TestAMovedSessionKeepsItsCacheAndItsNewDirectory(t *testing.T) {
	persona := func(*core.Agent) core.Parts { return core.Parts{Prompt: "You are in {{cwd}}."} }
	r := coretest.New(t, persona, coretest.Files)
	r.Chat("Begin")
	before := r.API.Last()
	other := filepath.Dir(r.Write(r.Root+"/other/a", ""))
	opts, err := r.Session().Move(other)
	r.Check(err)
	r.Open(opts)
	r.Resume()
	r.Calls(llmtest.Write("b", "new"))
	r.Equal(r.Read(other+"/b"), "new")
	r.Equal(r.API.Last().Messages[:len(before.Messages)], before.Messages)
	r.Has(r.Told(), "Your working directory is now "+other)

	r.Check(os.RemoveAll(other))
	r.Resume()
	r.Chat("And now?")
	r.Has(r.Told(), "Your working directory is now "+r.Dir)
}
