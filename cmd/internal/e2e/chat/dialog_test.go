//go:build unix

package chat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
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
	w := e2e.NewWorld(t)
	w.API.Script(use(choices(12, strings.Repeat("word ", 12)+"ending")), say("Chosen."))
	chat := w.Chat()
	chat.Resize(50, 10)
	chat.Run("Go", "↓ way12", "  6 way6 – word word word word word word word w…\n  workspace-write")
	w.Equal(strings.Count(chat.Screen(), "ending"), 12)
	chat.Press(strings.Repeat(e2e.Down, 11))
	chat.Shows("Which way?\n  6 way6", "› ↓ way11")
	chat.Run("", "Which way? → way11", "Chosen.")
	chat.Quit()
}

func TestAnApprovalTooTallForItsPanelIsPrintedWhole(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(w.DSHHome+"/settings.yaml", "permission: {ask: [Bash(echo *)]}")
	w.API.Script(use(bash(repeatf("echo step%d.\n", 12))), say("Left it."))
	chat := w.Chat("--yolo", "Go")
	chat.Shows("step1.", "step12.", "press a number")
	chat.Resize(100, 12)
	w.Eventually("the whole command, above the panel", func() bool {
		_, below, _ := strings.Cut(chat.Screen(), repeatf("echo step%d.\n  ", 11)+"echo step12.")
		return strings.Contains(below, "Allow this call?") && strings.Contains(below, "press a number")
	})
	chat.Press(e2e.Esc)
	chat.Shows("Left it.")
	chat.Quit()
}

func TestInterruptInADialogStopsTheTurn(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(use(choices(2, "")), use(choices(2, "")))
	chat := w.Chat("Go")
	chat.Shows("press a number")
	chat.Press(e2e.CtrlC)
	chat.Shows("Stopped after")
	chat.Quit()
	w.Equal(len(w.API.Requests()), 1)
}

func TestTranscriptTellsOfADialog(t *testing.T) {
	w := e2e.NewWorld(t)
	release := make(chan struct{})
	w.API.Script(llmtest.Reply{Text: "A needle", Calls: []llmtest.Call{choices(2, "")}, Hold: release}, say("Chosen."))
	chat := w.Chat("Go")
	chat.Shows("A needle")
	chat.Press("\x0f")
	chat.Shows("q closes")
	close(release)
	chat.Shows("! Waiting for you · ")
	chat.Press("/")
	chat.Paste("needle")
	chat.Run("", "n next match")
	chat.Press("q")
	chat.Shows("press a number") // So the paste did not go to the draft.
	chat.Press("2")
	chat.Shows("→ way2", "Chosen.")
	chat.Quit()
}

func TestTypingNeverAnswersAQuestion(t *testing.T) {
	for name, asking := range map[string]llmtest.Call{"question": choices(2, ""), "plan": call("exit_plan_mode", args{"plan": "# Do it"})} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.API.Script(use(asking), say("Chosen."))
			chat := w.Chat("/plan Go")
			chat.Shows("press a number")
			chat.Press("1 more thing")
			chat.Shows("> 1 more thing", "tab to answer")
			w.Equal(len(w.API.Requests()), 1)
			chat.Press(e2e.Pause + "\t1")
			chat.Shows("Chosen.")
			chat.Quit()
		})
	}
}
