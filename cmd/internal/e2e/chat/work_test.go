//go:build unix

package chat_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestASubagentsWorkIsShownWhenItEnds(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("a.txt", "before\n")
	w.API.Cast(map[string]llmtest.Role{
		"Go": llmtest.InTurn(use(llmtest.Delegate("subagent", "audit", false)), say("Over.")),
		"audit": llmtest.InTurn(
			use(read("a.txt"), edit("a.txt", "before", "after"), bash("echo hid''den; exit 3")), say("Mended it.")),
	})
	chat := w.Chat("Go")
	chat.Shows("3 calls", "Edited a.txt", "1 + after", "exit 3  exit 3", "Mended it.", "Over.", "· a.txt +1 −1 ·")
	chat.Idles()
	w.Lacks(chat.Screen(), "Delegate", "hidden")
	chat.Press("\x0f/hidden" + e2e.Enter)
	chat.Shows("│ hidden")
	chat.Press("q")
	chat.Quit()
}

func TestDiffReviewsATurnASessionAndAllThatIsUncommitted(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Sh("git init -q . && seq 9 >kept && echo x >gone && git add . && " +
		"git -c user.name=t -c user.email=t@example.com commit -qm start && git config diff.noprefix true && echo >mine")
	chat := w.Chat()
	chat.Asks("One", "First.", use(bash("rm gone; printf '\\0' >blob")))
	chat.Asks("Two", "Second.", use(bash("seq 8 >kept; echo nine >>kept")))
	chat.Run("/diff", "1 file changed", "9 − 9", "9 + nine")
	chat.Press("\t")
	chat.Shows("3 files changed", "blob  new · binary", "gone  −1 · deleted")
	chat.Press("\t")
	chat.Shows("4 files changed", "  kept  +1 −1", "  mine  +1 · new")
	chat.Press("q")

	chat.Run("/undo", "What should go back?")
	chat.Run("show me", "What would be taken back", "9 + nine")
	chat.Press("q")
	chat.Shows("What should go back?")
	chat.Press(e2e.Esc)
	chat.Quit()
}

// After a print, Bubble Tea leaves the cursor at the top of the live area until that changes.
func TestTheCursorReturnsToTheDraftAfterAPrint(t *testing.T) {
	w := e2e.NewWorld(t)
	chat := w.Chat()
	chat.Run("/vim", "vim: on")
	w.Eventually("the cursor in the draft", func() bool { return strings.Contains(chat.CursorRow(), "Ask anything") })
	chat.Quit()
}

func TestARefusedRequestNamesTheNextStepInAChat(t *testing.T) {
	w := e2e.NewWorld(t)
	busy := llmtest.Refuse(http.StatusTooManyRequests, "Slow down")
	w.API.Script(busy, llmtest.Refuse(http.StatusUnauthorized, "Bad key"))
	chat := w.Chat("Go")
	chat.Shows("Bad key\n", "/credentials replaces it", "Failed after")
	chat.Press("\x0f" + e2e.Enter)
	chat.Shows("Tried again: ", "Slow down\n")
	w.Lacks(chat.Raw(), "resume the session")
	chat.Press("q")
	chat.Quit()
}
