//go:build unix

package chat_test

import (
	"regexp"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestWebSharesTheSession(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(e2e.PlainLogs)
	chat := w.Chat()
	chat.Run("/web", "whoever has this link")
	link := regexp.MustCompile(`http://127\.0\.0\.1:\d+/\?token=(\w{26})`)
	w.Eventually("the link", func() bool { return link.MatchString(chat.Screen()) })
	found := link.FindStringSubmatch(chat.Screen())

	w.API.Script(llmtest.Say("Heard from afar."))
	w.Browser(found[0]).Sends("From the browser")
	chat.Shows("From the browser", "Heard from afar.", "Done in")
	chat.Asks("From the terminal", "Heard close by.")
	chat.Quit()
	w.Lacks(w.Read(w.Logs()[0])+string(w.API.Last().Body), found[1])
}
