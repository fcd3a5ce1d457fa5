//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

const plainLogs = "- {id: session-persistence-jsonl, config: {compression: none}}\n"

// begin runs one turn, and returns the session's id.
func (w *world) begin(args ...string) string {
	w.Helper()
	w.api.Script(say("Noted."))
	return w.ok(append([]string{"exec", "--json"}, args...)...).lines()[0].ThreadID
}

// resumed continues a session, and returns its first prompt.
func (w *world) resumed(args ...string) string {
	w.Helper()
	w.begin(append(append([]string{"resume"}, args...), "continue")...)
	return w.api.Last().Texts("user")[0]
}

func TestResume(t *testing.T) {
	for name, patch := range map[string]string{"session.jsonl.zstd": "[]", "session.jsonl": plainLogs} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.patch(patch)
			w.api.Script(use(bash("printf 'caf\\351 \\0'")), say("First."))
			id := w.ok("exec", "--json", "-m", "deepseek-v4-pro", "--effort", "low", "begin").lines()[0].ThreadID
			w.equal(filepath.Base(w.logs()[0]), name)

			w.api.Script(say("Second."))
			r := w.ok("exec", "--json", "resume", id, "continue")
			w.equal(r.lines()[0].ThreadID, id)
			w.lacks(r.stdout, "First.")
			w.equal(*w.api.Last().Messages[3].Reasoning, "I need a tool.")
			w.check(w.api.CacheBreak())
		})
	}
}

func TestResumeLast(t *testing.T) {
	w := newWorld(t)
	// These two directories share a folder of sessions.
	w.write("a-b/x", "")
	w.write("a/b/x", "")
	older := w.begin("-C", "a-b", "older")
	w.begin("-C", "a-b", "newer")
	w.begin("-C", "a/b", "elsewhere")
	w.write(filepath.Dir(filepath.Dir(w.logs()[0]))+"/child/session.jsonl",
		fmt.Sprintf(`{"type":"session","version":0,"id":"child","createdAt":99999999999999,"cwd":%q,"origin":"subagent","delegationDepth":1}`+"\n", w.dir+"/a-b"))
	w.write(filepath.Dir(filepath.Dir(w.logs()[0]))+"/corrupt/session.jsonl.zstd", "junk")

	w.equal(w.resumed(older), "older")
	w.equal(w.resumed("--last", "-C", "a-b"), "newer")
	w.equal(w.resumed("--last", "--all"), "elsewhere")
	w.has(w.fails("exec", "resume", "--last", "continue").stderr, "no session has been started in "+w.dir+";")

	w.api.Script(use(bash("pwd")), say("ok"))
	r := w.ok("exec", "resume", older, "--json", "where?")
	w.equal(r.results(), []string{w.dir + "/a-b\n"})
	w.has(r.stderr, "continues in its own directory")
}

func TestEphemeralLeavesNothing(t *testing.T) {
	w := newWorld(t)
	w.write("a.png", picture(2, 2))
	w.has(w.callsWith([]string{"--ephemeral", "-i", "a.png"}, bash("seq 100000"))[0], w.dshHome+"/spill/")
	w.equal(w.sentImages(), []string{"png 2x2"})
	w.equal(w.sh("cd "+w.dshHome+" && find . -type f | sort"), "./profiles/headless/cordis.patch.yml\n./profiles/headless/package.json\n")
}

func TestOneWriterAtATime(t *testing.T) {
	w := newWorld(t)
	id := w.begin("begin")
	w.api.Script(llmtest.Reply{Hold: llmtest.Forever()})
	holder := w.start("exec", "resume", id, "hold on")
	w.api.Await(2)
	w.has(w.fails("exec", "resume", id, "me too").stderr, "open in another process")

	w.check(holder.cmd.Process.Kill())
	holder.exits(-1)
	w.resumed(id)
	w.lacks(string(w.api.Last().Body), "me too")
	w.has(string(w.api.Last().Body), "hold on")
}

func TestTornTailIsRepairedOnce(t *testing.T) {
	w := newWorld(t)
	id := w.begin("begin")
	log := w.read(w.logs()[0])
	w.write(w.logs()[0], log[:len(log)-5])
	w.api.Script(say("One."), say("Two."))
	w.has(w.ok("exec", "resume", id, "continue").stderr, "last record was cut short")
	w.equal(w.ok("exec", "resume", id, "continue").stderr, "")
	w.equal(w.api.Last().Texts("assistant"), []string{"Noted.", "One."})
}

func TestUnreadableSessionsAreRefusedUntouched(t *testing.T) {
	w := newWorld(t)
	id := w.begin("begin")
	path := w.write(w.logs()[0], "junk")
	w.has(w.fails("exec", "resume", id, "continue").stderr, "nothing in "+path+" can be read", "start a new session")

	w.write(filepath.Dir(path)+"/session.v3.jsonl", `{"type":"session","version":3,"id":"`+id+`"}`+"\n")
	w.has(w.fails("exec", "resume", id, "continue").stderr, "in format 3")
	w.equal(w.read(path), "junk")
}

// The log has Harness's packed rows, ranges of sources, a compaction, types we
// do not know, a directory that is gone, and a call that a crash left open.
func TestResumesALogInHarnessShapes(t *testing.T) {
	w := newWorld(t)
	log, err := os.ReadFile("testdata/harness.jsonl")
	w.check(err)
	path := w.write(w.dshHome+"/sessions/--gone-project--/from-harness/session.jsonl", string(log))
	w.api.Script(say("Carrying on."))
	w.has(w.ok("exec", "resume", "from-harness", "continue").stderr, "/gone/project is gone")

	sent := w.api.Last()
	w.equal(sent.Texts("user")[:3], []string{"<compacted-summary>We counted files.</compacted-summary>", "Now delete them", "continue"})
	w.has(sent.Texts("tool")[0], "interrupted while this call ran")
	w.has(sent.Texts("user")[3], "Sandbox: read-only")
	if !strings.HasPrefix(w.read(path), string(log)) {
		t.Error("the stored events were altered")
	}
}

func TestSessionsCommand(t *testing.T) {
	w := newWorld(t)
	w.write("other/x", "")
	w.api.Script(use(bash("echo '```'")), say("It is a \x1b[2Jfence."))
	id := w.ok("exec", "--json", "Show \x1b[2Ja fence").lines()[0].ThreadID
	elsewhere := w.begin("-C", "other", "Elsewhere")
	w.write(w.dshHome+"/sessions/x/future/session.v4.jsonl", `{"type":"session","version":4,"id":"future"}`+"\n")

	listed := w.ok("sessions", "list").stdout
	w.has(listed, id, "Show ␛[2Ja fence")
	w.lacks(listed, elsewhere)
	w.has(w.ok("sessions", "list", "--all").stdout, elsewhere, w.dir+"/other", "(format 4, which this program cannot open)")
	w.has(w.ok("--json", "sessions", "list", "--all", "-n", "1").stdout, `{"id":"`+elsewhere+`","title":"Elsewhere"`)
	w.has(w.ok("sessions", "show", id).stdout, "deepseek-flash", " tokens in, ", "≈$")
	w.has(w.ok("sessions", "show", id, "--json").stdout, `"turns":1,"usage":{"inputTokens":`, `"cost_usd":`)
	w.has(w.ok("sessions", "export", id).stdout, "## User\n\nShow", "**bash**", "````\n```\n````", "## Assistant\n\nIt is a \x1b[2Jfence.")

	// An exported log is a session again.
	exported := w.ok("sessions", "export", "--json", id).stdout
	w.ok("sessions", "delete", id)
	w.has(w.fails("sessions", "show", id).stderr, "no such session", "deepseek sessions list --all")
	w.write(w.dshHome+"/sessions/imported/"+id+"/session.jsonl", exported)
	w.api.Script(llmtest.Reply{Hold: llmtest.Forever()})
	holder := w.start("exec", "resume", id, "hold on")
	w.has(strings.Join(w.api.Await(4).Texts("tool"), ""), "```")
	w.has(w.fails("sessions", "delete", id).stderr, "open in another process")
	w.has(w.ok("sessions", "export", id).stdout, "hold on")
	w.check(holder.cmd.Process.Kill())
	holder.exits(-1)
}
