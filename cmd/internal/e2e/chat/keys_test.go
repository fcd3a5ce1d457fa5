//go:build unix

package chat_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestEscapeSendsWhatWasToSteer(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(llmtest.Reply{Text: "Half said", Hold: llmtest.Forever()}, say("Steered."))
	chat := w.Chat("Begin")
	chat.Shows("Half said") // If it were stopped before that, the next request would get its reply.
	chat.Run("use tbas", "next step: use tbas")
	chat.Press(e2e.Up)
	chat.Shows("> use tbas")
	chat.Press("\x17")
	chat.Run("tabs", "next step: use tabs")
	chat.Press(e2e.Esc)
	chat.Shows("Stopped", "Steered.")
	chat.Quit()
	w.Has(w.Told(), "use tabs")
	w.Lacks(w.Told(), "tbas")
}

func TestTranscriptOpensWhileTheAgentWorks(t *testing.T) {
	w := e2e.NewWorld(t)
	release := make(chan struct{})
	w.API.Script(use(bash("seq 1001 1012")), llmtest.Reply{Reasoning: "A private thought.", Calls: []llmtest.Call{bash("true")}, Hold: release}, say("Said meanwhile."))
	chat := w.Chat("Count")
	chat.Shows("1012", "(ctrl+o)")
	w.Lacks(chat.Screen(), "│ 1001")
	chat.Press("\x0f")
	chat.Run("", "│ 1001", "q closes")
	close(release)
	chat.Sent("Done · project")
	chat.Press("q")
	chat.Shows("Said meanwhile.\n\nDone in")
	chat.Quit()
	w.Equal(strings.Count(chat.Screen(), "Said meanwhile."), 1)
}

func TestChatCallsBackAUserWhoIsAway(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["TERM_PROGRAM"] = "WezTerm"
	chat := w.Chat()
	chat.Asks("Here", "Watched.")
	chat.Press("\x1b[O")
	chat.Asks("Away", "Unwatched.")
	chat.Sent("\x1b]9;deepseek: Done")
	chat.Quit()
	w.Equal(strings.Count(chat.Raw(), "\x1b]9;deepseek"), 1)
}

func TestEarlierAnswersCanBeChanged(t *testing.T) {
	w := e2e.NewWorld(t)
	options := []args{{"label": "tabs"}, {"label": "spaces"}}
	w.API.Script(use(call("ask_user_question", args{"questions": []args{
		{"id": "a", "header": "Style", "question": "Indent with?", "options": options}, {"id": "b", "header": "Also", "question": "Allow?", "options": options, "multi_select": true},
	}})), say("Thanks."))
	chat := w.Chat("Ask me")
	chat.Shows("[Style]  Also", "press a number")
	chat.Press("1")
	chat.Shows("Style ✓  [Also]")
	chat.Press("\x1b[D2\x1b[B " + e2e.Enter)
	chat.Shows("Indent with? → spaces", "Allow? → tabs", "Thanks.")
	chat.Quit()
	chat = w.Chat("--continue")
	chat.Shows("? Indent with? → spaces\n  ? Allow? → tabs\n\nThanks.")
	chat.Quit()
	w.Has(w.API.Last().Texts("tool")[0], `{"id":"a","selected":["spaces"]},{"id":"b","selected":["tabs"]}`)
}

func TestChatTakesImagesAndHugePastes(t *testing.T) {
	w := e2e.NewWorld(t)
	image := w.Write("shot.png", e2e.Picture(8, 8))
	chat := w.Chat()
	chat.Paste(image)
	chat.Shows("[image shot.png]")
	chat.Press("\x1bm")
	chat.Shows("Choose the model", "per million")
	chat.Run("v4-pro", "How hard should deepseek-v4-pro think?")
	chat.Run("", "From the next request")
	chat.Run("", "does not take images", "> [image shot.png]")

	chat.Press(e2e.CtrlC)
	chat.Paste(strings.Repeat(strings.Repeat("x", 95)+"\ufffd\x9d\n", 100_000))
	chat.Shows("[100000 lines]")
	chat.Press(e2e.CtrlC)
	chat.Run("/model deepseek-flash", "request: deepseek-flash")
	chat.Paste(image)
	chat.Asks(" what is it?", "A square.")
	chat.Quit()
	w.Has(string(w.API.Last().Body), "data:image/png;base64,")
}

func TestTypingNeverGrantsAccess(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.API.Script(use(bash("touch ../granted", args{"sandbox_permissions": "danger-full-access", "justification": "please"})), say("Refused."))
	chat := w.Chat("Go")
	for _, words := range []string{"wait, use 2 spaces", "1 moment"} {
		chat.Shows("press a number")
		chat.Press(words)
		chat.Shows("> "+words, "tab to answer")
		chat.Press(e2e.CtrlC)
	}
	chat.Shows("press a number")
	chat.Press(e2e.Up)
	chat.Shows("> 1 moment")
	chat.Press(e2e.CtrlC + "\t" + e2e.Esc)
	chat.Shows("→ Declined", "Refused.")
	chat.Quit()
	w.Equal(w.Exists("../granted"), false)
}

func TestLeavingDoesNotWaitForATurnToStop(t *testing.T) {
	const stubborn = "trap '' TERM; echo stub''born; sleep 600"
	for name, keys := range map[string][2]string{
		"turn": {"Go", e2e.CtrlC + e2e.CtrlC + e2e.CtrlC}, "after esc": {"Go", e2e.Esc + e2e.CtrlC + e2e.CtrlC}, "ctrl+d": {"Go", e2e.CtrlC + e2e.CtrlD}, "own command": {"!" + stubborn + "; : &", e2e.CtrlC + e2e.CtrlC + e2e.CtrlC},
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Patch("- {id: bash-sandbox, config: {graceMs: 1000}}") // The keys come within it.
			w.API.Script(use(bash(stubborn)))
			chat := w.Chat()
			chat.Run(keys[0], "stubborn")
			chat.Press(keys[1])
			chat.Ends(0)
		})
	}
}
