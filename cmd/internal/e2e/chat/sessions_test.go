//go:build unix

package chat_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

// stores makes a session with exec, and returns its id.
func stores(w *e2e.World, flags ...string) string {
	w.Helper()
	w.API.Script(say("Stored."))
	return w.OK(append([]string{"exec", "--json", "Store"}, flags...)...).Lines()[0].ThreadID
}

// permitted returns what /permissions says in the nth session.
func permitted(t *e2e.Terminal, nth int) (said string) {
	t.Helper()
	t.Reopens(nth)
	t.Press("/permissions" + e2e.Enter)
	t.Eventually("the permissions", func() bool {
		said = regexp.MustCompile(`(?s)Sandbox: .*`).FindString(strings.Split(t.Screen(), "? for keys")[nth])
		return said != "" && !strings.Contains(t.Screen(), "esc stops")
	})
	return said
}

func TestResumeWidensNothing(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write("../mine/file", "")
	w.Write("../theirs/file", "")
	reading, writing, free := stores(w, "-s", "read-only"), stores(w, "--add-dir", "../theirs"), stores(w, "--yolo")

	chat := w.Chat("--yolo", "--network", "--add-dir", "../mine")
	chat.Run("/resume "+writing, "keeps its own mode, workspace-write")
	said := permitted(chat, 2)
	w.Has(said, "workspace-write · network: asks for each new host", "theirs")
	w.Lacks(said, "mine")

	chat.Press("/new" + e2e.Enter)
	said = permitted(chat, 3)
	w.Has(said, "workspace-write", "mine")
	w.Lacks(said, "theirs")

	chat.Press("/resume " + free + e2e.Enter)
	w.Has(permitted(chat, 4), "Sandbox: workspace-write")
	chat.Press("/resume " + reading + e2e.Enter)
	w.Has(permitted(chat, 5), "Sandbox: read-only")
	chat.Quit()

	// Flags are meant for the session that --resume is to choose.
	reading = stores(w, "-s", "read-only")
	chat = w.Chat("--resume", "-s", "workspace-write", "--network")
	chat.Press(reading)
	chat.Shows("1 of 1")
	chat.Press(e2e.Enter)
	w.Has(permitted(chat, 2), "workspace-write · network: allowed")
	chat.Quit()
}

func TestModelCanBeSaved(t *testing.T) {
	w := e2e.NewWorld(t)
	settings := w.Write(w.DSHHome+"/settings.yaml", "agent-default-model:\n  model: deepseek-flash # cheap\n")
	chat := w.Chat()
	chat.Run("/model pro", "> /model pro\n\n! pro is not a model that /model lists")
	chat.Run("/model deepseek-v4-pro", "> /model deepseek-v4-pro\n\nFrom the next request", "/model save keeps it")
	w.Lacks(w.Read(settings), "v4-pro")
	chat.Run("/model low save", "Saved: new sessions")
	chat.Quit()
	w.Has(w.Read(settings), "model: deepseek-v4-pro # cheap")
	chat = w.Terminal()
	chat.Shows("deepseek-v4-pro low")
	chat.Quit()
}

func TestUncheckedKeyIsSavedOnlyOnASecondEnter(t *testing.T) {
	w := e2e.NewWorld(t)
	delete(w.Env, "DEEPSEEK_API_KEY")
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	w.Env["HTTP_PROXY"], w.Env["DEEPSEEK_BASE_URL"] = down.URL, "http://api.invalid"
	chat := w.Terminal()
	chat.Shows("enter saves")
	chat.Run("sk-unchecked", "enter saves it anyway")
	w.Equal(w.Exists(w.DSHHome+"/.credentials.yaml"), false)
	chat.Run("", "Saved in", "? for keys")
	chat.Quit()
	w.Has(w.Read(w.DSHHome+"/.credentials.yaml"), "sk-unchecked")
}

func TestEveryCommandIsAlwaysThere(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Run("/help", "run a shell command")
	for name := range strings.FieldsSeq(`help new exit compact init review plan permissions skills credentials rename model resume rewind
		status diff copy export mcp ps stop fork side goal agents hooks delete vim language settings`) {
		w.Has(chat.Screen(), "\n/"+name+" ")
	}
	chat.Run("/hooks", "No hooks are set up")
	chat.Quit()
}

func TestResumeListShowsTheBranch(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(".git/HEAD", "ref: refs/heads/teal-fix\n")
	w.Begin("Earlier work")
	w.Write(".git/HEAD", "ref: refs/heads/main\n")
	chat := w.Terminal("--resume")
	chat.Shows("Earlier work", "teal-fix")
	chat.Press(e2e.Esc)
	chat.Quit()
}
