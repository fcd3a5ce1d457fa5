//go:build unix

package chat_test

import (
	"encoding/base64"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestFirstRunAsksForTheKey(t *testing.T) {
	w := e2e.NewWorld(t)
	delete(w.Env, "DEEPSEEK_API_KEY")
	// Only a remote server needs a key, so the fake API stands in as the proxy for one.
	w.Env["HTTP_PROXY"], w.Env["DEEPSEEK_BASE_URL"] = w.API.URL, "http://api.invalid"
	declined := w.Terminal()
	declined.Shows("Paste your API key for http://api.invalid", "enter saves")
	declined.Press(e2e.Esc)
	declined.Ends(0)
	w.Equal(w.Exists(w.DSHHome+"/.credentials.yaml"), false)

	w.API.Script(say("Hello."), say("Again."))
	chat := w.Terminal("Hi")
	chat.Shows("enter saves")
	chat.Run("sk-wrong", "That key was refused")
	chat.Paste(" " + llmtest.Key + "\n")
	chat.Shows("> " + strings.Repeat("*", len(llmtest.Key)))
	chat.Run("", "Saved in ~/.dsh/.credentials.yaml", "Hello.")
	chat.Quit()
	w.Lacks(chat.Raw(), llmtest.Key, "sk-wrong")
	info, err := os.Stat(w.DSHHome + "/.credentials.yaml")
	w.Check(err)
	w.Equal(info.Mode().Perm(), os.FileMode(0o600))
	w.Equal(w.OK("exec", "Hi").Stdout, "Again.\n")
}

func TestReplacedKeyKeepsTheSessionAndStaysHidden(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	delete(w.Env, "DEEPSEEK_API_KEY")
	file := w.Write(w.DSHHome+"/.credentials.yaml", "version: 1\nrefs:\n  OTHER: kept # mine\n  DEEPSEEK_API_KEY: sk-stale\n")
	w.Check(os.Chmod(file, 0o600))
	chat := w.Chat()
	chat.Press("/credentials " + llmtest.Key + e2e.CtrlC)
	chat.Run("/credentials "+llmtest.Key, "enter saves")
	chat.Paste("\uFEFF" + llmtest.Key + "\r\n")
	chat.Run("", "Saved in")
	chat.Press("oops " + llmtest.Key + e2e.CtrlC + "a discarded draft" + e2e.CtrlC)
	chat.Asks("Look", "Looked.", use(bash("cat "+file+" $DSH_HOME/history.jsonl")))
	w.Has(w.Read(w.DSHHome+"/history.jsonl"), "a discarded draft")
	w.Lacks(string(w.API.Last().Body), "a discarded draft")
	chat.Shell("cat " + file)
	chat.Shows("OTHER: kept")
	chat.Asks("See?", "Seen.")
	chat.Quit()
	w.Has(w.Told(), "DEEPSEEK_API_KEY: [API key hidden by deepseek]")
	w.Lacks(string(w.API.Last().Body)+w.Read(w.DSHHome+"/history.jsonl"), llmtest.Key)
	w.Equal(w.Read(file), "version: 1\nrefs:\n  OTHER: kept # mine\n  DEEPSEEK_API_KEY: "+llmtest.Key+"\n")
}

func TestFooterFollowsACompaction(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: llm-deepseek, config: {models: [{id: deepseek-flash, contextWindow: 100000}]}}")
	chat := w.Chat()
	filled := func() int {
		percent, _ := strconv.Atoi(regexp.MustCompile(`ctx (\d+)%`).FindStringSubmatch(chat.Screen())[1])
		return percent
	}
	chat.Asks("Count", "Counted.", use(bash("seq 9000")))
	before := filled()
	w.API.Script(say("We counted."))
	chat.Run("/compact")
	w.Eventually("the footer to fall", func() bool { return filled() < before/2 })
	chat.Idles()
	chat.Quit()
}

func TestRewindKeepsTheModel(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Asks("one", "One.")
	chat.Run("/model deepseek-v4-pro", "From the next request")
	chat.Asks("two", "Two.")
	chat.Run("/rewind 2 conversation")
	chat.Reopens(2)
	chat.Asks("three", "Three.")
	chat.Quit()
	w.Has(string(w.API.Last().Body), `"model":"deepseek-v4-pro"`)
}

func TestChatMovesBetweenSessions(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Asks("First task", "One.")
	chat.Asks("about walruses", "Two.")
	chat.Run("/rename Zoo", "now called: Zoo")
	chat.Run("/clear the cache", "/clear takes nothing after it", "> /clear the cache")
	chat.Press(e2e.CtrlC)
	chat.Run("/permissions read-only", "Sandbox: read-only")
	chat.Idles()
	chat.Run("/model deepseek-v4-pro low", "From the next request: deepseek-v4-pro low")
	chat.Press("/new" + e2e.Enter)
	chat.Reopens(2)
	chat.Asks("Second task", "Three.")
	w.Equal([]any{w.API.Last().Model, len(w.API.Last().Texts("assistant"))}, []any{"deepseek-v4-pro", 0})

	chat.Run("/resume nope", "no such session")
	chat.Reopens(3)
	chat.Run("/resume", "› Zoo  just now")
	chat.Press("zebra")
	chat.Shows("Nothing here")
	chat.Press("\x15walrus" + e2e.Enter)
	chat.Reopens(4)
	chat.Press("/fork" + e2e.Enter)
	chat.Reopens(5)
	chat.Asks("In the fork", "Four.")
	w.Equal(w.API.Last().Texts("assistant"), []string{"One.", "Two."})
	w.Equal(len(w.Logs()), 3)

	chat.Run("/delete", "› No, keep it")
	chat.Press("yes" + e2e.Enter)
	chat.Reopens(6)
	w.Has(strings.Split(chat.Screen(), "? for keys")[6], "read-only · ")
	chat.Quit()
	w.Equal(len(w.Logs()), 2)
	w.Has(w.OK("sessions", "list").Stdout, "Zoo", "Second task")
}

func TestChatRewinds(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Asks("Make a", "Made a.", use(write("a", "a")))
	chat.Asks("Make b", "Made b.", use(write("b", "b")))
	chat.Press(e2e.Esc)
	chat.Shows("esc again to rewind")
	chat.Press(e2e.Esc)
	chat.Shows("› 2 Make b")
	chat.Run("", "delete  b", "› Nothing")
	chat.Press("files and" + e2e.Enter)
	chat.Reopens(2)
	w.Equal([]bool{w.Exists("a"), w.Exists("b")}, []bool{true, false})

	chat.Asks(" again", "Made again.")
	w.Equal(w.API.Last().Texts("assistant"), []string{"", "Made a."})
	w.Has(w.Told(), "Make b again")
	chat.Run("/rewind", "  The last rewind", "› 2 Make b again")
	chat.Run(e2e.Up, "write   b", "› No, stay here")
	w.Equal(w.Exists("b"), false)
	chat.Press("yes" + e2e.Enter)
	chat.Reopens(3)
	chat.Quit()
	w.Equal(w.Exists("b"), true)
	w.API.Script(say("Yes."))
	w.OK("exec", "resume", "--last", "Is b there?")
	w.Has(strings.Join(w.API.Last().Texts("assistant"), " "), "Made b.")
}

func TestChatSharesItsWork(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["SSH_TTY"] = "/dev/null"
	w.Write("AGENTS.md", "Be brief.")
	w.Sh("git init -q -b trunk . && echo old >kept && git add . && git -c user.name=t -c user.email=t@example.com commit -qm start")
	w.API.Script(use(bash("echo new >kept; echo fresh >added")), say("Run it:\n\n```sh\n\tmake 界\n```"))
	chat := w.Chat("Change it")
	chat.Shows("(trunk)", "Done in")
	chat.Idles()

	chat.Run("/copy", "Code block 1")
	chat.Run("1", "OSC 52")
	chat.Sent("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte("\tmake 界")))
	chat.Run("/export notes.md", "Saved as")
	w.Has(w.Read("notes.md"), "Change it", "\tmake 界")
	chat.Run("/export kept", "kept: file exists")
	w.Equal(w.Read("kept"), "new\n")
	chat.Run("/status", "9.50 USD", "AGENTS.md", "tokens in")
	chat.Run("/diff", "1 − old", "1 + new")
	chat.Press("q")
	chat.Shows("deepseek-flash high")

	w.API.Script(say("An **aside**."))
	chat.Run("/side why?", "An aside.")
	w.Lacks(chat.Screen(), "✓ Subagent /side")
	chat.Shell("echo mine$DEEPSEEK_API_KEY; exit 4")
	chat.Shows("\nmine\n")
	chat.Asks("Next", "Fine.")
	w.Has(w.Told(), "It printed:\nmine\n[exit code: 4]")
	w.Lacks(string(w.API.Last().Body), "**aside", "why?")
	chat.Run("/nonesuch words", "There is no command /nonesuch", "> /nonesuch words")
	chat.Quit()
}

func TestChatKeepsItsSettings(t *testing.T) {
	w := e2e.NewWorld(t)
	settings := w.Write(w.DSHHome+"/settings.yaml", "\uFEFF# Mine.\r\nother: [1, 2]\r\nterminal:\r\n  keys: {mode: f2}\r\n")
	chat := w.Chat()
	chat.Press("?")
	chat.Shows("f2 ", "write, plan, read or ask")
	chat.Press("\x7f")
	for _, mode := range []string{"plan · ", "read-only · ", "ask-edits · ", "workspace-write · "} {
		chat.Press("\x1bOQ")
		chat.Shows("\n  " + mode)
	}
	chat.Run("/settings", "notifications: on")
	chat.Run("notif", "notifications: off")
	chat.Run("/language zh", "界面语言为简体中文")
	chat.Quit()
	w.Has(w.Read(settings), "# Mine.", "other: [1, 2]", "notifications: false", "language: zh")

	w.API.Script(say("好的。"))
	chat = w.Chat("你好")
	chat.Shows("按 ? 查看快捷键", "完成，用时")
	chat.Run("/exit", "继续此会话")
	chat.Ends(0)

	const anchored = "terminal: {vim: &off false, animation: *off}"
	w.Write(settings, anchored)
	chat = w.Chat()
	chat.Run("/vim", "change it by hand")
	chat.Quit()
	w.Equal(w.Read(settings), anchored)

	w.Write(settings, "terminal: {keys: {transcrypt: f2}}")
	w.Has(w.Terminal().Ends(1), `unknown action "transcrypt"`)
}
