//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestEscapeSendsWhatWasToSteer(t *testing.T) {
	w := newWorld(t)
	w.api.Script(llmtest.Reply{Text: "Half said", Hold: llmtest.Forever()}, say("Steered."))
	chat := w.chat("Begin")
	chat.shows("Half said") // If it were stopped before that, the next request would get its reply.
	chat.run("use tbas", "next step: use tbas")
	chat.press(up)
	chat.shows("> use tbas")
	chat.press("\x17")
	chat.run("tabs", "next step: use tabs")
	chat.press(esc)
	chat.shows("Stopped", "Steered.")
	chat.quit()
	w.has(w.told(), "use tabs")
	w.lacks(w.told(), "tbas")
}

func TestTranscriptOpensWhileTheAgentWorks(t *testing.T) {
	w := newWorld(t)
	release := make(chan struct{})
	w.api.Script(use(bash("seq 1001 1012")), llmtest.Reply{Reasoning: "A private thought.", Calls: []llmtest.Call{bash("true")}, Hold: release}, say("Said meanwhile."))
	chat := w.chat("Count")
	chat.shows("1012", "(ctrl+o)")
	w.lacks(chat.screen(), "    1001")
	chat.press("\x0f")
	chat.shows("    1001", "q closes")
	close(release)
	chat.sent("Done · project")
	chat.press("q")
	chat.shows("Said meanwhile.\n\nDone in")
	chat.quit()
	w.equal(strings.Count(chat.screen(), "Said meanwhile."), 1)
}

func TestChatCallsBackAUserWhoIsAway(t *testing.T) {
	w := newWorld(t)
	w.env["TERM_PROGRAM"] = "WezTerm"
	chat := w.chat()
	chat.asks("Here", "Watched.")
	chat.press("\x1b[O")
	chat.asks("Away", "Unwatched.")
	chat.sent("\x1b]9;deepseek: Done")
	chat.quit()
	w.equal(strings.Count(chat.raw.String(), "\x1b]9;deepseek"), 1)
}

func TestEarlierAnswersCanBeChanged(t *testing.T) {
	w := newWorld(t)
	options := []args{{"label": "tabs"}, {"label": "spaces"}}
	w.api.Script(use(call("ask_user_question", args{"questions": []args{
		{"id": "a", "header": "Style", "question": "Indent with?", "options": options}, {"id": "b", "header": "Also", "question": "Allow?", "options": options, "multi_select": true},
	}})), say("Thanks."))
	chat := w.chat("Ask me")
	chat.shows("[Style]  Also", "press a number")
	chat.press("1")
	chat.shows("Style ✓  [Also]")
	chat.press("\x1b[D2\x1b[B " + enter)
	chat.shows("Indent with? → spaces", "Allow? → tabs", "Thanks.")
	chat.quit()
	chat = w.chat("--continue")
	chat.shows("? Indent with? → spaces\n? Allow? → tabs\n\nThanks.")
	chat.quit()
	w.has(w.api.Last().Texts("tool")[0], `{"id":"a","selected":["spaces"]},{"id":"b","selected":["tabs"]}`)
}

func TestChatTakesImagesAndHugePastes(t *testing.T) {
	w := newWorld(t)
	image := w.write("shot.png", picture(8, 8))
	chat := w.chat()
	chat.paste(image)
	chat.shows("[image shot.png]")
	chat.press("\x1bm")
	chat.shows("Choose the model", "per million")
	chat.run("v4-pro", "How hard should deepseek-v4-pro think?")
	chat.run("", "From the next request")
	chat.run("", "does not take images", "> [image shot.png]")

	chat.press(ctrlC)
	chat.paste(strings.Repeat(strings.Repeat("x", 95)+"\ufffd\x9d\n", 100_000))
	chat.shows("[100000 lines]")
	chat.press(ctrlC)
	chat.run("/model deepseek-flash", "request: deepseek-flash")
	chat.paste(image)
	chat.asks(" what is it?", "A square.")
	chat.quit()
	w.has(string(w.api.Last().Body), "data:image/png;base64,")
}

func TestTypingNeverGrantsAccess(t *testing.T) {
	w := confinedWorld(t)
	w.api.Script(use(bash("touch ../granted", args{"sandbox_permissions": "danger-full-access", "justification": "please"})), say("Refused."))
	chat := w.chat("Go")
	for _, words := range []string{"wait, use 2 spaces", "1 moment"} {
		chat.shows("press a number")
		chat.press(words)
		chat.shows("> "+words, "tab to answer")
		chat.press(ctrlC)
	}
	chat.shows("press a number")
	chat.press(up)
	chat.shows("> 1 moment")
	chat.press(ctrlC + "\t" + esc)
	chat.shows("→ Declined", "Refused.")
	chat.quit()
	w.equal(w.exists("../granted"), false)
}

func TestLeavingDoesNotWaitForATurnToStop(t *testing.T) {
	const stubborn = "trap '' TERM; echo stub''born; while :; do sleep 0.01; done"
	for name, keys := range map[string][2]string{
		"turn": {"Go", ctrlC + ctrlC + ctrlC}, "after esc": {"Go", esc + ctrlC + ctrlC}, "ctrl+d": {"Go", ctrlC + ctrlD}, "own command": {"!" + stubborn, ctrlC + ctrlC + ctrlC},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.api.Script(use(bash(stubborn)))
			chat := w.chat()
			chat.run(keys[0], "stubborn")
			chat.press(keys[1])
			chat.ends(0)
		})
	}
}
