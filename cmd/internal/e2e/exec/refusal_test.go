//go:build unix

package exec_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestFilteredAnswerOfASubagentIsSetAside(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("AGENTS.md", "Standing orders.")
	parent := llmtest.InTurn(use(llmtest.Delegate("subagent", "look", true)), say("Waiting."))
	w.API.Configure(llmtest.Options{Respond: func(r *llmtest.Request) llmtest.Reply {
		switch {
		case r.Mentions("forbidden words"):
			return llmtest.Refuse(400, "Content Exists Risk")
		case r.Mentions("hand it over"):
			return parent(r)
		}
		return say("forbidden words")
	}})
	w.Fails("exec", "say forbidden words")
	w.Has(w.Fails("exec", "resume", "--last", "hand it over").Stderr, "has been set aside")
	w.OK("exec", "resume", "--last", "never mind")
	sent := string(w.API.Last().Body)
	w.Has(sent, "never mind")
	w.Equal(strings.Count(sent, "Standing orders."), 1)
}

func TestInputTooLargeForAnUnknownWindowIsSetAside(t *testing.T) {
	for name, refusal := range map[string]llmtest.Reply{
		"named":   llmtest.Refuse(400, "This model's maximum context length is 32768 tokens. However, you requested 61000 tokens (60000 in the messages, 1000 in the completion)."),
		"unnamed": llmtest.Refuse(413, "Too large"),
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.API.Script(refusal)
			w.Stdin = strings.NewReader(strings.Repeat("enormous ", 22_000))
			w.Has(w.Fails("exec", "-").Stderr, "has been set aside")
			w.Stdin = nil
			w.Resumed("--last")
			w.Lacks(string(w.API.Last().Body), "enormous enormous")
		})
	}
}

func TestRetryingAlwaysSparesWhatCannotSucceed(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: llm-deepseek, config: {retryPolicy: {mode: always, backoff: {initialDelayMs: 1}}}}")
	for code, message := range map[string]string{"CONTEXT_WINDOW_EXCEEDED": "prompt is too long", "CONTENT_FILTER": "Content Exists Risk"} {
		w.API.Script(llmtest.Refuse(400, message), say("Retried."))
		w.Has(w.Fails("exec", "go").Stderr, code)
	}
}

func TestAnotherModelIsOfferedARefusedImage(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: llm-deepseek, config: {models: [{id: deepseek-v4-flash, inputModalities: [text, image]}, {id: deepseek-flash, inputModalities: [text, image]}]}}")
	w.API.Script(llmtest.Refuse(400, "This model does not support image input"), say("I cannot see it."), say("Now I can."))
	e := w.ACP("acp", args{})
	id := e.Open()
	e.Stops(e.Ask(id, e2e.Words("look"), e2e.ImageBlock(e2e.Picture(2, 2))), "end_turn")
	w.Equal(len(w.SentImages()), 0)
	e.Do("session/set_config_option", args{"sessionId": id, "configId": "model", "value": "deepseek-flash"})
	e.Converse(id, "look again")
	w.Equal(w.SentImages(), []string{"png 2x2"})
}
