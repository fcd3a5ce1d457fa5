//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestFilteredAnswerOfASubagentIsSetAside(t *testing.T) {
	w := newWorld(t)
	w.write("AGENTS.md", "Standing orders.")
	parent := inTurn(use(delegate("subagent", "look", true)), say("Waiting."))
	w.api.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		switch {
		case heard(r, "forbidden words"):
			return llmtest.Refuse(400, "Content Exists Risk")
		case heard(r, "hand it over"):
			return parent(r)
		}
		return say("forbidden words")
	}})
	w.fails("exec", "say forbidden words")
	w.has(w.fails("exec", "resume", "--last", "hand it over").stderr, "has been set aside")
	w.ok("exec", "resume", "--last", "never mind")
	sent := string(w.api.Last().Body)
	w.has(sent, "never mind")
	w.equal(strings.Count(sent, "Standing orders."), 1)
}

func TestInputTooLargeForAnUnknownWindowIsSetAside(t *testing.T) {
	for name, refusal := range map[string]llmtest.Reply{
		"named":   llmtest.Refuse(400, "This model's maximum context length is 32768 tokens. However, you requested 61000 tokens (60000 in the messages, 1000 in the completion)."),
		"unnamed": llmtest.Refuse(413, "Too large"),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.api.Script(refusal)
			w.stdin = strings.NewReader(strings.Repeat("enormous ", 22_000))
			w.has(w.fails("exec", "-").stderr, "has been set aside")
			w.stdin = nil
			w.resumed("--last")
			w.lacks(string(w.api.Last().Body), "enormous enormous")
		})
	}
}

func TestRetryingAlwaysSparesWhatCannotSucceed(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: llm-deepseek, config: {retryPolicy: {mode: always, backoff: {initialDelayMs: 1}}}}")
	for code, message := range map[string]string{"CONTEXT_WINDOW_EXCEEDED": "prompt is too long", "CONTENT_FILTER": "Content Exists Risk"} {
		w.api.Script(llmtest.Refuse(400, message), say("Retried."))
		w.has(w.fails("exec", "go").stderr, code)
	}
}

func TestAnotherModelIsOfferedARefusedImage(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: llm-deepseek, config: {models: [{id: deepseek-v4-flash, inputModalities: [text, image]}, {id: deepseek-flash, inputModalities: [text, image]}]}}")
	w.api.Script(llmtest.Refuse(400, "This model does not support image input"), say("I cannot see it."), say("Now I can."))
	e := w.acp("acp", args{})
	id := e.open()
	e.stops(e.ask(id, words("look"), imageBlock(picture(2, 2))), "end_turn")
	w.equal(len(w.sentImages()), 0)
	e.do("session/set_config_option", args{"sessionId": id, "configId": "model", "value": "deepseek-flash"})
	e.converse(id, "look again")
	w.equal(w.sentImages(), []string{"png 2x2"})
}
