package chat_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/sandbox"
)

// As on Windows, there is no Bash and no sandbox.
func TestChatNeedsNeitherBashNorASandbox(t *testing.T) {
	w := e2e.PwshWorld(t, "- {id: tool-bash, disabled: true}\n- {id: pwsh-sandbox, disabled: false}\n- {id: tool-pwsh, disabled: false}\n")
	w.Sh("git init -q; echo fresh >added")
	w.LimitTo(sandbox.Unconfined)
	w.Has(w.Doctor(1)["shell"].Detail, "PowerShell 7")
	chat := w.Chat()
	chat.Run("!Write-Output ('mi' + 'ne')", "$ Write-Output", "│ mine\n")
	chat.Run("/diff", "1   fresh")
	chat.Press("q")
	chat.Shows("deepseek-flash high")
	chat.Quit()
}

func TestDiffCoversTheWholeRepository(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	chat := w.Chat()
	chat.Run("/diff", "/diff needs a Git repository")
	w.Sh("git init -q; mkdir sub")
	chat.Run("/diff", "Nothing has changed")
	chat.Quit()

	w.Sh(`echo dashed >-x; echo spaced >'a 界'; echo DEEPSEEK_API_KEY=$DEEPSEEK_API_KEY >.env; git init -q nested`)
	w.Dir += "/sub"
	chat = w.Chat()
	chat.Run("/diff", "1   dashed", "1   spaced", "a 界")
	w.Lacks(chat.Screen(), w.Env["DEEPSEEK_API_KEY"])
	chat.Press("q")
	chat.Shows("deepseek-flash high")
	chat.Quit()
}
