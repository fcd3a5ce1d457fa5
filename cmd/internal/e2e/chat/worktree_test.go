//go:build unix

package chat_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestTwoTasksInWorktrees(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Sh("git init -q && git -c user.name=T -c user.email=t@example.invalid commit -q --allow-empty -m first")
	chat := w.Chat("--worktree=one")
	chat.Asks("Write the notes", "Written.", llmtest.Use(llmtest.Write("notes.txt", "x")))
	chat.Idles()
	chat.Run("/worktree two", "The work is in ~/.dsh-worktrees/", "uncommitted files: 1")
	chat.Reopens(2)
	chat.Run("/exit")
	w.Has(chat.Ends(0), "and was removed")
	w.Equal(w.Sh("git status --porcelain; git branch --list 'dsh/*'"), "+ dsh/one\n")

	chat = w.Chat()
	chat.Run("/resume", "Write the notes")
	chat.Press(e2e.Enter)
	chat.Shows("Written.", "continues in its own directory")
	chat.Reopens(2)
	chat.Quit()
}
