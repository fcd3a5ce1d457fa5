//go:build unix

package chat_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestChatAsksForTrust(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(".claude/settings.json", coretest.HooksFile("SessionStart", "", "echo from the hook"))
	w.API.Script(llmtest.Say("Hello there."))
	w.Write(w.Home+"/.codex/AGENTS.md", "Be kind.")
	w.Write(".claude/commands/export.md", "Export it.")
	chat := w.Chat()
	chat.Shows("run: deepseek import")
	chat.Run("/status", "type /project:export", "Left out")
	chat.Run("hello", "hook SessionStart: echo from the hook", "Trust this project's configuration?", "press a number")
	chat.Press("1")
	chat.Shows("Hello there.")
	w.Has(w.Told(), "from the hook")
}
