//go:build unix

package e2e

import (
	"encoding/base64"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// run enters a line, and waits for what it should bring.
func (t *terminal) run(line string, shown ...string) {
	t.Helper()
	t.press(line + enter)
	t.shows(shown...)
}

// asks sends a prompt, and waits for its turn to end.
func (t *terminal) asks(prompt, reply string, before ...llmtest.Reply) {
	t.Helper()
	t.api.Script(append(before, say(reply))...)
	t.run(prompt, reply+"\n\nDone in")
	t.idles()
}

// reopens waits until the chat has begun its nth session, and takes keys.
func (t *terminal) reopens(nth int) {
	t.Helper()
	t.eventually("another session", func() bool {
		sessions := strings.Split(t.screen(), "? for keys")
		return len(sessions) > nth && strings.Contains(sessions[nth], "deepseek-")
	})
}

func (t *terminal) sent(sequence string) {
	t.Helper()
	t.eventually("the sequence "+strings.TrimLeft(sequence, "\x1b"), func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return strings.Contains(t.raw.String(), sequence)
	})
}

func TestFirstRunAsksForTheKey(t *testing.T) {
	w := newWorld(t)
	delete(w.env, "DEEPSEEK_API_KEY")
	// Only a remote server needs a key, so the fake API stands in as the proxy for one.
	w.env["HTTP_PROXY"], w.env["DEEPSEEK_BASE_URL"] = w.api.URL, "http://api.invalid"
	declined := w.terminal()
	declined.shows("Paste your API key for http://api.invalid", "enter saves")
	declined.press(esc)
	declined.ends(0)
	w.equal(w.exists(w.dshHome+"/.credentials.yaml"), false)

	w.api.Script(say("Hello."), say("Again."))
	chat := w.terminal("Hi")
	chat.shows("enter saves")
	chat.run("sk-wrong", "That key was refused")
	chat.paste(" " + llmtest.Key + "\n")
	chat.shows("> " + strings.Repeat("*", len(llmtest.Key)))
	chat.run("", "Saved in ~/.dsh/.credentials.yaml", "Hello.")
	chat.quit()
	w.lacks(chat.raw.String(), llmtest.Key, "sk-wrong")
	info, err := os.Stat(w.dshHome + "/.credentials.yaml")
	w.check(err)
	w.equal(info.Mode().Perm(), os.FileMode(0o600))
	w.equal(w.ok("exec", "Hi").stdout, "Again.\n")
}

func TestReplacedKeyKeepsTheSessionAndStaysHidden(t *testing.T) {
	w := confinedWorld(t)
	delete(w.env, "DEEPSEEK_API_KEY")
	file := w.write(w.dshHome+"/.credentials.yaml", "version: 1\nrefs:\n  OTHER: kept # mine\n  DEEPSEEK_API_KEY: sk-stale\n")
	w.check(os.Chmod(file, 0o600))
	chat := w.chat()
	chat.press("/credentials " + llmtest.Key + ctrlC)
	chat.run("/credentials "+llmtest.Key, "enter saves")
	chat.paste("\uFEFF" + llmtest.Key + "\r\n")
	chat.run("", "Saved in")
	chat.reopens(2)
	chat.press("oops " + llmtest.Key + ctrlC + "a discarded draft" + ctrlC)
	chat.asks("Look", "Looked.", use(bash("cat "+file+" $DSH_HOME/history.jsonl")))
	w.has(w.read(w.dshHome+"/history.jsonl"), "a discarded draft")
	w.lacks(string(w.api.Last().Body), "a discarded draft")
	chat.run("!cat "+file, "OTHER: kept")
	chat.idles()
	chat.asks("See?", "Seen.")
	chat.quit()
	w.has(w.told(), "DEEPSEEK_API_KEY: [API key hidden by deepseek]")
	w.lacks(string(w.api.Last().Body)+w.read(w.dshHome+"/history.jsonl"), llmtest.Key)
	w.equal(w.read(file), "version: 1\nrefs:\n  OTHER: kept # mine\n  DEEPSEEK_API_KEY: "+llmtest.Key+"\n")
}

func TestFooterFollowsACompaction(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: llm-deepseek, config: {models: [{id: deepseek-flash, contextWindow: 100000}]}}")
	chat := w.chat()
	filled := func() int {
		percent, _ := strconv.Atoi(regexp.MustCompile(`ctx (\d+)%`).FindStringSubmatch(chat.screen())[1])
		return percent
	}
	chat.asks("Count", "Counted.", use(bash("seq 9000")))
	before := filled()
	w.api.Script(say("We counted."))
	chat.run("/compact")
	w.eventually("the footer to fall", func() bool { return filled() < before/2 })
	chat.idles()
	chat.quit()
}

func TestRewindKeepsTheModel(t *testing.T) {
	w := newWorld(t)
	chat := w.chat()
	chat.asks("one", "One.")
	chat.run("/model deepseek-v4-pro", "From the next request")
	chat.asks("two", "Two.")
	chat.run("/rewind 2 conversation")
	chat.reopens(2)
	chat.asks("three", "Three.")
	chat.quit()
	w.has(string(w.api.Last().Body), `"model":"deepseek-v4-pro"`)
}

func TestChatMovesBetweenSessions(t *testing.T) {
	w := newWorld(t)
	chat := w.chat()
	chat.asks("First task", "One.")
	chat.asks("about walruses", "Two.")
	chat.run("/rename Zoo", "now called: Zoo")
	chat.run("/clear the cache", "/clear takes nothing after it", "> /clear the cache")
	chat.press(ctrlC)
	chat.run("/permissions read-only", "Sandbox: read-only")
	chat.idles()
	chat.run("/model deepseek-v4-pro low", "From the next request: deepseek-v4-pro low")
	chat.press("/new" + enter)
	chat.reopens(2)
	chat.asks("Second task", "Three.")
	w.equal([]any{w.api.Last().Model, len(w.api.Last().Texts("assistant"))}, []any{"deepseek-v4-pro", 0})

	chat.run("/resume nope", "no such session")
	chat.reopens(3)
	chat.run("/resume", "› Zoo  just now")
	chat.press("zebra")
	chat.shows("Nothing here")
	chat.press("\x15walrus" + enter)
	chat.reopens(4)
	chat.press("/fork" + enter)
	chat.reopens(5)
	chat.asks("In the fork", "Four.")
	w.equal(w.api.Last().Texts("assistant"), []string{"One.", "Two."})
	w.equal(len(w.logs()), 3)

	chat.run("/delete", "› No, keep it")
	chat.press("yes" + enter)
	chat.reopens(6)
	w.has(strings.Split(chat.screen(), "? for keys")[6], "read-only · ")
	chat.quit()
	w.equal(len(w.logs()), 2)
	w.has(w.ok("sessions", "list").stdout, "Zoo", "Second task")
}

func TestChatRewinds(t *testing.T) {
	w := newWorld(t)
	chat := w.chat()
	chat.asks("Make a", "Made a.", use(write("a", "a")))
	chat.asks("Make b", "Made b.", use(write("b", "b")))
	chat.press(esc)
	chat.shows("esc again to rewind")
	chat.press(esc)
	chat.shows("› 2 Make b")
	chat.run("", "delete  b", "› Nothing")
	chat.press("files and" + enter)
	chat.reopens(2)
	w.equal([]bool{w.exists("a"), w.exists("b")}, []bool{true, false})

	chat.asks(" again", "Made again.")
	w.equal(w.api.Last().Texts("assistant"), []string{"", "Made a."})
	w.has(w.told(), "Make b again")
	chat.run("/rewind", "  The last rewind", "› 2 Make b again")
	chat.run(up, "write   b", "› No, stay here")
	w.equal(w.exists("b"), false)
	chat.press("yes" + enter)
	chat.reopens(3)
	chat.quit()
	w.equal(w.exists("b"), true)
	w.api.Script(say("Yes."))
	w.ok("exec", "resume", "--last", "Is b there?")
	w.has(strings.Join(w.api.Last().Texts("assistant"), " "), "Made b.")
}

func TestChatSharesItsWork(t *testing.T) {
	w := newWorld(t)
	w.env["SSH_TTY"] = "/dev/null"
	w.write("AGENTS.md", "Be brief.")
	w.sh("git init -q -b trunk . && echo old >kept && git add . && git -c user.name=t -c user.email=t@example.com commit -qm start")
	w.api.Script(use(bash("echo new >kept; echo fresh >added")), say("Run it:\n\n```sh\n\tmake 界\n```"))
	chat := w.chat("Change it")
	chat.shows("(trunk)", "Done in")
	chat.idles()

	chat.run("/copy", "Code block 1")
	chat.run("1", "OSC 52")
	chat.sent("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte("\tmake 界")))
	chat.run("/export notes.md", "Saved as")
	w.has(w.read("notes.md"), "Change it", "\tmake 界")
	chat.run("/export kept", "kept: file exists")
	w.equal(w.read("kept"), "new\n")
	chat.run("/status", "9.50 USD", "AGENTS.md", "tokens in")
	chat.run("/diff", "-old", "+new", "+fresh")
	chat.press("q")
	chat.shows("deepseek-flash high")

	w.api.Script(say("An **aside**."))
	chat.run("/side why?", "An aside.")
	chat.run("!echo mine$DEEPSEEK_API_KEY; exit 4", "✗ $ echo mine", "    mine\n")
	chat.asks("Next", "Fine.")
	w.has(w.told(), "It printed:\nmine\n[exit code: 4]")
	w.lacks(string(w.api.Last().Body), "**aside", "why?")
	chat.run("/nonesuch words", "There is no command /nonesuch", "> /nonesuch words")
	chat.quit()
}

func TestChatKeepsItsSettings(t *testing.T) {
	w := newWorld(t)
	settings := w.write(w.dshHome+"/settings.yaml", "\uFEFF# Mine.\r\nother: [1, 2]\r\nterminal:\r\n  keys: {mode: f2}\r\n")
	chat := w.chat()
	chat.press("?")
	chat.shows("f2 ", "write, plan or read")
	chat.press("\x7f")
	for _, mode := range []string{"plan · ", "read-only · ", "workspace-write · "} {
		chat.press("\x1bOQ")
		chat.shows("\n" + mode)
	}
	chat.run("/settings", "notifications: on")
	chat.run("notif", "notifications: off")
	chat.run("/language zh", "界面语言为简体中文")
	chat.quit()
	w.has(w.read(settings), "# Mine.", "other: [1, 2]", "notifications: false", "language: zh")

	w.api.Script(say("好的。"))
	chat = w.chat("你好")
	chat.shows("按 ? 查看快捷键", "完成，用时")
	chat.run("/exit", "继续此会话")
	chat.ends(0)

	const anchored = "terminal: {vim: &off false, animation: *off}"
	w.write(settings, anchored)
	chat = w.chat()
	chat.run("/vim", "change it by hand")
	chat.quit()
	w.equal(w.read(settings), anchored)

	w.write(settings, "terminal: {keys: {transcrypt: f2}}")
	w.has(w.terminal().ends(1), `unknown action "transcrypt"`)
}
