//go:build unix

package exec_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestResume(t *testing.T) {
	for name, patch := range map[string]string{"session.jsonl.zstd": "[]", "session.jsonl": e2e.PlainLogs} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Patch(patch)
			w.API.Script(use(bash("printf 'caf\\351 \\0'")), say("First."))
			id := w.OK("exec", "--json", "-m", "deepseek-v4-pro", "--effort", "low", "begin").Lines()[0].ThreadID
			w.Equal(filepath.Base(w.Logs()[0]), name)

			w.API.Script(say("Second."))
			r := w.OK("exec", "--json", "resume", id, "continue")
			w.Equal(r.Lines()[0].ThreadID, id)
			w.Lacks(r.Stdout, "First.")
			w.Equal(*w.API.Last().Messages[3].Reasoning, "I need a tool.")
			w.Check(w.API.CacheBreak())
		})
	}
}

func TestResumeLast(t *testing.T) {
	w := e2e.NewWorld(t)
	// These two directories share a folder of sessions.
	w.Write("a-b/x", "")
	w.Write("a/b/x", "")
	older := w.Begin("-C", "a-b", "older")
	w.Begin("-C", "a-b", "newer")
	w.Begin("-C", "a/b", "elsewhere")
	w.Write(filepath.Dir(filepath.Dir(w.Logs()[0]))+"/child/session.jsonl",
		fmt.Sprintf(`{"type":"session","version":0,"id":"child","createdAt":99999999999999,"cwd":%q,"origin":"subagent","delegationDepth":1}`+"\n", w.Dir+"/a-b"))
	w.Write(filepath.Dir(filepath.Dir(w.Logs()[0]))+"/corrupt/session.jsonl.zstd", "junk")

	w.Equal(w.Resumed(older), "older")
	w.Equal(w.Resumed("--last", "-C", "a-b"), "newer")
	w.Equal(w.Resumed("--last", "--all"), "elsewhere")
	w.Has(w.Fails("exec", "resume", "--last", "continue").Stderr, "no session has been started in "+w.Dir+";")

	w.API.Script(use(bash("pwd")), say("ok"))
	r := w.OK("exec", "resume", older, "--json", "where?")
	w.Equal(r.Results(), []string{w.Dir + "/a-b\n"})
	w.Has(r.Stderr, "continues in its own directory")
}

func TestEphemeralLeavesNothing(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("a.png", e2e.Picture(2, 2))
	w.Has(w.CallsWith([]string{"--ephemeral", "-i", "a.png"}, bash("seq 100000"))[0], w.DSHHome+"/spill/")
	w.Equal(w.SentImages(), []string{"png 2x2"})
	w.Equal(w.Sh("cd "+w.DSHHome+" && find . -type f | sort"), "./profiles/headless/cordis.patch.yml\n./profiles/headless/package.json\n")
}

func TestOneWriterAtATime(t *testing.T) {
	w := e2e.NewWorld(t)
	id := w.Begin("begin")
	w.API.Script(llmtest.Reply{Hold: llmtest.Forever()})
	holder := w.Start("exec", "resume", id, "hold on")
	w.API.Await(2)
	w.Has(w.Fails("exec", "resume", id, "me too").Stderr, "open in another process")

	w.Check(holder.Cmd.Process.Kill())
	holder.Exits(-1)
	w.Resumed(id)
	w.Lacks(string(w.API.Last().Body), "me too")
	w.Has(string(w.API.Last().Body), "hold on")
}

func TestTornTailIsRepairedOnce(t *testing.T) {
	w := e2e.NewWorld(t)
	id := w.Begin("begin")
	log := w.Read(w.Logs()[0])
	w.Write(w.Logs()[0], log[:len(log)-5])
	w.API.Script(say("One."), say("Two."))
	w.Has(w.OK("exec", "resume", id, "continue").Stderr, "last record was cut short")
	w.Equal(w.OK("exec", "resume", id, "continue").Stderr, "")
	w.Equal(w.API.Last().Texts("assistant"), []string{"Noted.", "One."})
}

func TestUnreadableSessionsAreRefusedUntouched(t *testing.T) {
	w := e2e.NewWorld(t)
	id := w.Begin("begin")
	path := w.Write(w.Logs()[0], "junk")
	w.Has(w.Fails("exec", "resume", id, "continue").Stderr, "nothing in "+path+" can be read", "start a new session")

	w.Write(filepath.Dir(path)+"/session.v5.jsonl", `{"type":"session","version":5,"id":"`+id+`"}`+"\n")
	w.Has(w.Fails("exec", "resume", id, "continue").Stderr, "in format 5")
	w.Equal(w.Read(path), "junk")
}

// The log has Harness's packed rows, ranges of sources, a compaction, types we
// do not know, a directory that is gone, and a call that a crash left open.
func TestResumesALogInHarnessShapes(t *testing.T) {
	w := e2e.NewWorld(t)
	log, err := os.ReadFile("testdata/harness.jsonl")
	w.Check(err)
	path := w.Write(w.DSHHome+"/sessions/--gone-project--/from-harness/session.jsonl", string(log))
	w.API.Script(say("Carrying on."))
	w.Has(w.OK("exec", "resume", "from-harness", "continue").Stderr, "/gone/project is gone")

	sent := w.API.Last()
	w.Equal(sent.Texts("user")[:3], []string{"<compacted-summary>We counted files.</compacted-summary>", "Now delete them", "continue"})
	w.Has(sent.Texts("tool")[0], "interrupted while this call ran")
	w.Has(sent.Texts("user")[3], "Sandbox: read-only")
	if !strings.HasPrefix(w.Read(path), string(log)) {
		t.Error("the stored events were altered")
	}
}

func TestSessionsCommand(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("other/x", "")
	w.API.Script(use(bash("echo '```'")), say("It is a \x1b[2Jfence."))
	id := w.OK("exec", "--json", "Show \x1b[2Ja fence").Lines()[0].ThreadID
	elsewhere := w.Begin("-C", "other", "Elsewhere")
	w.Write(w.DSHHome+"/sessions/x/future/session.v5.jsonl", `{"type":"session","version":5,"id":"future"}`+"\n")

	listed := w.OK("sessions", "list").Stdout
	w.Has(listed, id, "Show ␛[2Ja fence")
	w.Lacks(listed, elsewhere)
	w.Has(w.OK("sessions", "list", "--all").Stdout, elsewhere, w.Dir+"/other", "(format 5, which this program cannot open)")
	w.Has(w.OK("--json", "sessions", "list", "--all", "-n", "1").Stdout, `{"id":"`+elsewhere+`","title":"Elsewhere"`)
	w.Has(w.OK("sessions", "show", id).Stdout, "deepseek-flash", " tokens in, ", "≈$")
	w.Has(w.OK("sessions", "show", id, "--json").Stdout, `"turns":1,"usage":{"inputTokens":`, `"cost_usd":`)
	w.Has(w.OK("sessions", "export", id).Stdout, "## User\n\nShow", "**bash**", "````\n```\n````", "## Assistant\n\nIt is a \x1b[2Jfence.")

	// An exported log is a session again.
	exported := w.OK("sessions", "export", "--json", id).Stdout
	w.OK("sessions", "delete", id)
	w.Has(w.Fails("sessions", "show", id).Stderr, "no such session", "deepseek sessions list --all")
	w.Write(w.DSHHome+"/sessions/imported/"+id+"/session.jsonl", exported)
	w.API.Script(llmtest.Reply{Hold: llmtest.Forever()})
	holder := w.Start("exec", "resume", id, "hold on")
	w.Has(strings.Join(w.API.Await(4).Texts("tool"), ""), "```")
	w.Has(w.Fails("sessions", "delete", id).Stderr, "open in another process")
	w.Has(w.OK("sessions", "export", id).Stdout, "hold on")
	w.Check(holder.Cmd.Process.Kill())
	holder.Exits(-1)
}

func TestChangingTheModelSaysWhyTheCacheIsLost(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Begin("go")
	w.API.Script(say("ok"))
	w.Equal(w.OK("exec", "resume", "--last", "-m", "deepseek-v4-pro", "go").Stderr, "note: the model has changed, so this request cannot use the session's cache\n")
}
