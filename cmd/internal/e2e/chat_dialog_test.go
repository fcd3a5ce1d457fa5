//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// choices returns a call that asks one question with n options.
func choices(n int, description string) llmtest.Call {
	var options []args
	for i := range n {
		options = append(options, args{"label": fmt.Sprint("way", i+1), "description": description})
	}
	return call("ask_user_question", args{"questions": []args{{"id": "a", "question": "Which way?", "options": options}}})
}

func TestQuestionTallerThanTheWindow(t *testing.T) {
	w := newWorld(t)
	w.api.Script(use(choices(12, strings.Repeat("word ", 12)+"ending")), say("Chosen."))
	chat := w.chat()
	chat.resize(50, 10)
	chat.run("Go", "↓ way12", "  7 way7 – word word word word word word word wor…\nworkspace-write")
	w.equal(strings.Count(chat.screen(), "ending"), 12)
	chat.press(strings.Repeat(down, 11))
	chat.shows("? Which way?\n  5 way5", "› ↓ way11")
	chat.run("", "Which way? → way11", "Chosen.")
	chat.quit()
}

func TestInterruptInADialogStopsTheTurn(t *testing.T) {
	w := newWorld(t)
	w.api.Script(use(choices(2, "")), use(choices(2, "")))
	chat := w.chat("Go")
	chat.shows("press a number")
	chat.press(ctrlC)
	chat.shows("Stopped after")
	chat.quit()
	w.equal(len(w.api.Requests()), 1)
}

func TestTranscriptTellsOfADialog(t *testing.T) {
	w := newWorld(t)
	release := make(chan struct{})
	w.api.Script(llmtest.Reply{Text: "A needle", Calls: []llmtest.Call{choices(2, "")}, Hold: release}, say("Chosen."))
	chat := w.chat("Go")
	chat.shows("A needle")
	chat.press("\x0f")
	chat.shows("q closes")
	close(release)
	chat.shows("! Waiting for you · ")
	chat.press("/")
	chat.paste("needle")
	chat.run("", "match 1 of 1")
	chat.press("q")
	chat.shows("press a number") // So the paste did not go to the draft.
	chat.press("2")
	chat.shows("→ way2", "Chosen.")
	chat.quit()
}

func TestTypingNeverAnswersAQuestion(t *testing.T) {
	for name, asking := range map[string]llmtest.Call{"question": choices(2, ""), "plan": call("exit_plan_mode", args{"plan": "# Do it"})} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.api.Script(use(asking), say("Chosen."))
			chat := w.chat("/plan Go")
			chat.shows("press a number")
			chat.press("1 more thing")
			chat.shows("> 1 more thing", "tab to answer")
			w.equal(len(w.api.Requests()), 1)
			chat.press(pause + "\t1")
			chat.shows("Chosen.")
			chat.quit()
		})
	}
}
