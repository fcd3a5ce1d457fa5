package e2e

import (
	"testing"

	"github.com/deepseek/deepseek/core/sandbox"
)

// As on Windows, there is no Bash and no sandbox.
func TestChatNeedsNeitherBashNorASandbox(t *testing.T) {
	w := pwshWorld(t, "- {id: tool-bash, disabled: true}\n- {id: pwsh-sandbox, disabled: false}\n- {id: tool-pwsh, disabled: false}\n")
	w.sh("git init -q; echo fresh >added")
	w.limitTo(sandbox.Unconfined)
	w.has(w.doctor(1)["shell"].Detail, "PowerShell 7")
	chat := w.chat()
	chat.run("!Write-Output ('mi' + 'ne')", "$ Write-Output", "    mine\n")
	chat.run("/diff", "+fresh")
	chat.press("q")
	chat.shows("deepseek-flash high")
	chat.quit()
}

func TestDiffCoversTheWholeRepository(t *testing.T) {
	w := confinedWorld(t)
	chat := w.chat()
	chat.run("/diff", "/diff needs a Git repository")
	w.sh("git init -q; mkdir sub")
	chat.run("/diff", "Nothing has changed")
	chat.quit()

	w.sh(`echo dashed >-x; echo spaced >'a 界'; echo DEEPSEEK_API_KEY=$DEEPSEEK_API_KEY >.env; git init -q nested`)
	w.dir += "/sub"
	chat = w.chat()
	chat.run("/diff", "+dashed", "+spaced", "a 界")
	w.lacks(chat.screen(), w.env["DEEPSEEK_API_KEY"])
	chat.press("q")
	chat.shows("deepseek-flash high")
	chat.quit()
}
