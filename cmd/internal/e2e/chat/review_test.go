//go:build unix

package chat_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestReviewACommitAndSeeWhatItUsed(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Sh("git init -q && git -c user.name=T -c user.email=t@example.invalid commit -q --allow-empty -m 'Add the parser'")
	w.API.Script(llmtest.Use(llmtest.Write("fix.txt", "x")), llmtest.Say("No findings."))
	chat := w.Chat()
	chat.Run("/review", "What should be reviewed?")
	chat.Run("", "Which commit?", "Add the parser")
	chat.Run("", "No findings.", "Done in")
	chat.Idles()
	w.Has(w.Told(), "/review commit ", "git show ")
	w.Equal(w.Exists("fix.txt"), false)

	chat.Run("/context", "of 1000000 tokens", "System prompt", "The largest")
	chat.Run("/usage", "This session", "Since ")
	chat.Quit()
	w.Has(w.OK("usage").Stdout, w.Dir, "deepseek-flash", "% cached")
	w.Has(w.OK("usage", "--json", "--days", "all").Stdout, `{"total":{"requests":2,`)
}
