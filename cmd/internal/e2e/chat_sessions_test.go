//go:build unix

package e2e

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

// stores makes a session with exec, and returns its id.
func (w *world) stores(flags ...string) string {
	w.Helper()
	w.api.Script(say("Stored."))
	return w.ok(append([]string{"exec", "--json", "Store"}, flags...)...).lines()[0].ThreadID
}

// permitted returns what /permissions says in the nth session.
func (t *terminal) permitted(nth int) (said string) {
	t.Helper()
	t.reopens(nth)
	t.press("/permissions" + enter)
	t.eventually("the permissions", func() bool {
		said = regexp.MustCompile(`(?s)Sandbox: .*`).FindString(strings.Split(t.screen(), "? for keys")[nth])
		return said != "" && !strings.Contains(t.screen(), "esc stops")
	})
	return said
}

func TestResumeWidensNothing(t *testing.T) {
	w := confinedWorld(t)
	w.write("../mine/file", "")
	w.write("../theirs/file", "")
	reading, writing, free := w.stores("-s", "read-only"), w.stores("--add-dir", "../theirs"), w.stores("--yolo")

	chat := w.chat("--yolo", "--network", "--add-dir", "../mine")
	chat.run("/resume "+writing, "keeps its own mode, workspace-write")
	said := chat.permitted(2)
	w.has(said, "workspace-write · network: none", "theirs")
	w.lacks(said, "mine")

	chat.press("/new" + enter)
	said = chat.permitted(3)
	w.has(said, "workspace-write", "mine")
	w.lacks(said, "theirs")

	chat.press("/resume " + free + enter)
	w.has(chat.permitted(4), "Sandbox: workspace-write")
	chat.press("/resume " + reading + enter)
	w.has(chat.permitted(5), "Sandbox: read-only")
	chat.quit()

	// Flags are meant for the session that --resume is to choose.
	reading = w.stores("-s", "read-only")
	chat = w.chat("--resume", "-s", "workspace-write", "--network")
	chat.press(reading)
	chat.shows("1 of 1")
	chat.press(enter)
	w.has(chat.permitted(2), "workspace-write · network: allowed")
	chat.quit()
}

func TestModelCanBeSaved(t *testing.T) {
	w := newWorld(t)
	settings := w.write(w.dshHome+"/settings.yaml", "agent-default-model:\n  model: deepseek-flash # cheap\n")
	chat := w.chat()
	chat.run("/model pro", "> /model pro\n\n! pro is not a model that /model lists")
	chat.run("/model deepseek-v4-pro", "> /model deepseek-v4-pro\n\nFrom the next request", "/model save keeps it")
	w.lacks(w.read(settings), "v4-pro")
	chat.run("/model low save", "Saved: new sessions")
	chat.quit()
	w.has(w.read(settings), "model: deepseek-v4-pro # cheap")
	chat = w.terminal()
	chat.shows("deepseek-v4-pro low")
	chat.quit()
}

func TestUncheckedKeyIsSavedOnlyOnASecondEnter(t *testing.T) {
	w := newWorld(t)
	delete(w.env, "DEEPSEEK_API_KEY")
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	w.env["HTTP_PROXY"], w.env["DEEPSEEK_BASE_URL"] = down.URL, "http://api.invalid"
	chat := w.terminal()
	chat.shows("enter saves")
	chat.run("sk-unchecked", "enter saves it anyway")
	w.equal(w.exists(w.dshHome+"/.credentials.yaml"), false)
	chat.run("", "Saved in", "? for keys")
	chat.quit()
	w.has(w.read(w.dshHome+"/.credentials.yaml"), "sk-unchecked")
}

func TestEveryCommandIsAlwaysThere(t *testing.T) {
	w := newWorld(t)
	chat := w.chat()
	chat.run("/help", "run a shell command")
	for name := range strings.FieldsSeq(`help new exit compact init review plan permissions skills credentials rename model resume rewind
		status diff copy export mcp ps stop fork side goal agent hooks delete vim language settings`) {
		w.has(chat.screen(), "\n/"+name+" ")
	}
	chat.run("/hooks", "No hooks are set up")
	chat.quit()
}

func TestResumeListShowsTheBranch(t *testing.T) {
	w := newWorld(t)
	w.write(".git/HEAD", "ref: refs/heads/teal-fix\n")
	w.begin("Earlier work")
	w.write(".git/HEAD", "ref: refs/heads/main\n")
	chat := w.terminal("--resume")
	chat.shows("Earlier work", "teal-fix")
	chat.press(esc)
	chat.quit()
}
