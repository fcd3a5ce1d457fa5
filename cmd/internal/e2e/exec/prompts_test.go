//go:build unix

package exec_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

func TestAProjectSetUpForAnotherAgentWorks(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	const secret = "q8Zr2LmX91vKp4Tw7YbN"
	w.Write(".env", "SERVICE_TOKEN="+secret+"\n")
	w.Write(".claude/CLAUDE.md", "Mind the gap. @../.env")
	w.Write(".claude/commands/fix.md", "---\nargument-hint: [issue]\n---\nFix <$1> on !`echo branch-$1; cat .env` @.env")
	w.Write(".claude/skills/look/SKILL.md", "---\ndescription: Use when: lost\n---\nYou are !`echo here-$((1+1))`")
	w.Write(".claude/agents/checker.md", "---\ndescription: Checks\ntools: Read\nmodel: sonnet\n---\nYou check.")
	w.Write(".claude/agents/broken.md", "---\ndescription: Broken\ntool: Read\n---\n")
	w.Write(w.Home+"/.claude/commands/theirs.md", "For another provider")
	w.Write(w.Home+"/.agents/commands/mine.md", "My own")

	w.API.Script(say("ok"))
	w.OK("exec", "/fix 12")
	w.Has(w.Told(), "Mind the gap.", "Fix <12> on branch-12", "SERVICE_TOKEN=", "- checker: Checks", "- look: Use when: lost")
	w.Lacks(string(w.API.Last().Body), secret)

	w.API.Script(use(call("skill", args{"name": "look"})), say("ok"))
	chat := w.Chat("/fix 13")
	chat.Shows("Done in")
	chat.Run("/status", "commands: fix", "stands in for sonnet")
	chat.Quit()
	w.Has(string(w.API.Last().Body), "branch-13", "You are here-2")

	w.API.Script(say("ok"))
	editor := w.ACP("acp-editor", nil)
	editor.Converse(editor.Open(), "/fix 14")
	editor.HangUp()
	w.Has(editor.Updates("available_commands_update", "availableCommands")[0], `"name":"fix"`, "[issue]", `"name":"mine"`)
	w.Has(w.Told(), "branch-14")

	prompts := w.Doctor(0, secret)["prompts"]
	w.Equal(prompts.Status, "warn")
	w.Has(prompts.Detail, ".claude/CLAUDE.md", ".claude/agents: checker", `broken.md: "tool" would restrict nothing`)
	w.Lacks(prompts.Detail, "theirs")
}
