//go:build unix

package commands_test

import (
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/commands"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

var write = llmtest.Write

func TestPromptCommandsExpandOnlyAtTheStart(t *testing.T) {
	r := coretest.New(t, commands.Feature)
	r.Chat("/etc/hosts is broken, as is /init")
	r.Lacks(r.Told(), "The user ran")
	r.Chat("/review the last commit")
	r.Has(r.Told(), "/review the last commit", "The user ran /review")
	r.Chat("/init")
	r.Has(r.Told(), "Write an AGENTS.md")
}

func TestRename(t *testing.T) {
	r := coretest.New(t, commands.Feature)
	r.Has(r.Fails("/rename"), "give the title")
	r.Has(r.OK("/rename The parser"), "now called: The parser")
	r.Chat("Something else")
	r.Resume()
	r.Equal(r.Session().Snapshot().Title, "The parser")
}

func TestPermissions(t *testing.T) {
	r := coretest.New(t, commands.Feature, coretest.Files)
	r.NeedsSandbox()
	r.Has(r.OK("/permissions"), "Sandbox: workspace-write · network: granted hosts", "Writable: "+r.Dir)
	r.Has(r.OK("/permissions network"), "network: allowed")
	r.Has(r.OK("/permissions revoke"), "network: granted hosts")
	r.Has(r.Fails("/permissions wide"), "give a mode")

	r.Has(r.OK("/permissions read-only"), "Sandbox: read-only")
	r.Has(r.Calls(write("f", ""))[0], "denied under read-only")
}

func TestModel(t *testing.T) {
	r := coretest.New(t, commands.Feature)
	r.Has(r.OK("/model"), "deepseek-flash")
	r.Has(r.OK("/model deepseek-v4-pro max"), "From the next request: ", "deepseek-v4-pro")
	r.Chat("go")
	r.Equal([]string{r.API.Last().Model, r.API.Last().Effort}, []string{"deepseek-v4-pro", "max"})

	r.Open(core.Options{Batch: &core.Batch{}})
	r.Has(r.Fails("/model deepseek-v4-pro"), "give --model")
}

func TestStatus(t *testing.T) {
	r := coretest.New(t, commands.Feature)
	r.Chat("go")
	r.Has(r.OK("/status"), r.Session().ID(), r.Dir, "deepseek-flash")
	r.Has(r.Fails("/status now"), "takes nothing after it")
	r.Equal(len(r.API.Requests()), 1)
}

func TestDiff(t *testing.T) {
	r := coretest.New(t, commands.Feature)
	r.Needs("git")
	r.Has(r.Fails("/diff"), "needs a Git repository")
	r.Sh("git init -q; echo one >a; git add a; git commit -qm first")
	r.Has(r.OK("/diff"), "Nothing has changed")
	r.Write("a", "two\n")
	r.Has(r.OK("/diff"), "\n-one\n+two\n")
}

func TestForkGoesOnByItself(t *testing.T) {
	r := coretest.New(t, commands.Feature)
	r.Chat("Before the fork")
	receipt, err := r.Session().Send(t.Context(), core.Typed("/fork"))
	r.Check(err)
	r.Chat("In the original")

	r.Open(core.Options{Resume: receipt.Command.Switch, Subscriber: core.Subscriber{Replay: true}})
	answers := coretest.Seen[event.CommandDone](r)
	r.Equal(len(answers), 1)
	r.Equal(answers[0].ID, receipt.Command.ID)
	r.Chat("In the copy")
	r.Equal(r.API.Last().Texts("user"), []string{"Before the fork", "In the copy"})
}

func TestWhatACommandSaysCanBeTranslated(t *testing.T) {
	r := coretest.New(t, commands.Feature)
	r.Fails("/rename")
	r.OK("/rename Parser")
	var said []string
	for _, done := range coretest.Seen[event.CommandDone](r) {
		r.Equal(done.Phrase.In(phrase.English), done.Text)
		said = append(said, done.Phrase.In(phrase.Chinese))
	}
	r.Equal(said, []string{"请在 /rename 后面给出标题", "会话已改名为：Parser"})
}

func TestModelCompletesWhatItHasNotBeenGiven(t *testing.T) {
	r := coretest.New(t, commands.Feature)
	model, _ := r.Session().Command(core.Typed("/model"))
	r.Equal(model.Complete([]string{"max"})[0].Word, "deepseek-flash")
	r.Equal(model.Complete([]string{"deepseek-flash"})[0].Word, "off")
	r.Equal(len(model.Complete([]string{"deepseek-flash", "max"})), 0)
}

func TestAddDirLastsUntilItIsRemoved(t *testing.T) {
	r := coretest.New(t, commands.Feature)
	r.Write(r.Home+"/my lib/a", "")
	roots := func() []string { return r.Session().Snapshot().Settings.Permissions.Roots }
	r.Has(r.Fails("/add-dir nowhere"), "name a directory that exists")
	for _, typed := range []string{`~/my lib`, `"../home/my lib"`, `~/my\ lib/`} {
		r.Has(r.OK("/add-dir "+typed), r.Home+"/my lib")
	}
	r.Chat("Go on")
	r.Resume()
	r.Equal(roots(), []string{r.Home + "/my lib"})
	r.Has(r.Fails("/add-dir remove ~"), "was not added")
	r.OK("/add-dir remove ~/my lib")
	r.Resume()
	r.Equal(len(roots()), 0)
}
