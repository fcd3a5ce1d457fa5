package llm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// passBack sends a reply back as history, and returns the tokens that it was estimated to add.
func (c *client) passBack(reply llm.Reply) (tokens int) {
	before, _ := c.conversation.Size(&c.request)
	source := event.Source{Kind: event.FromModel, Replay: reply.Replay}
	c.request.History = append(c.request.History, event.NewMessage(source, reply.Content...), user("more"))
	after, _ := c.conversation.Size(&c.request)
	c.send(llmtest.Say("ok"))
	return after - before
}

func TestReasoningDetailsGoBackAsWholeBlocks(t *testing.T) {
	fragments := []string{
		`{"type":"reasoning.summary","summary":"In ","index":0}`,
		`{"type":"reasoning.summary","summary":"short","index":0}`,
		`{"type":"reasoning.encrypted","data":"A","index":0}`,
		`{"type":"reasoning.encrypted","data":"B","index":0}`,
		`{"type":"reasoning.text","text":"Say \"","signature":null,"index":0}`,
		`{"type":"reasoning.text","text":"界\"","index":0}`,
		`{"type":"reasoning.text","signature":"S","format":"f","index":0}`,
		`{"type":"reasoning.text","text":"After it","index":0}`,
		`{"type":"reasoning.text","text":"Next","index":1}`,
	}
	want := `[{"index":0,"summary":"In short","type":"reasoning.summary"},` + fragments[2] + "," + fragments[3] +
		`,{"format":"f","index":0,"signature":"S","text":"Say \"界\"","type":"reasoning.text"},` + fragments[7] + "," + fragments[8] + "]"
	var events []string
	for _, fragment := range fragments {
		events = append(events, delta(`"reasoning_details":[`+fragment+`]`))
	}
	c := newClient(t)
	reply, _ := c.send(llmtest.Raw(append(events, delta(`"content":"hi"`), "[DONE]")...))
	c.equal(string(reply.Replay), `{"reasoningDetails":`+want+`}`)
	c.passBack(reply)
	c.equal(string(c.api.Last().Messages[2].Details), want)

	// A log may hold the fragments themselves.
	c = newClient(t)
	reply.Replay = []byte(`{"reasoningDetails":[` + strings.Join(fragments, ",") + `]}`)
	c.passBack(reply)
	c.equal(string(c.api.Last().Messages[2].Details), want)
}

func TestReasoningGoesBackAsItCameAndCountsOnce(t *testing.T) {
	const words = 3000
	for format, want := range map[string]string{
		`"reasoning_content":"WORD"`: "reasoning_content",
		`"reasoning":"WORD"`:         "reasoning_content reasoning",
		`"reasoning":"WORD","reasoning_details":[{"type":"reasoning.text","text":"WORD"}]`: "reasoning_content text",
	} {
		var events []string
		for i := range words {
			events = append(events, delta(strings.ReplaceAll(format, "WORD", fmt.Sprintf("%03d", i%1000))))
		}
		c := newClient(t)
		reply, _ := c.send(llmtest.Raw(append(events, delta(`"content":"hi"`), "[DONE]")...))
		if tokens := c.passBack(reply); tokens < words || tokens > words+50 {
			t.Errorf("%s: %d tokens count as %d", format, words, tokens)
		}
		body, whole := string(c.api.Last().Body), reply.Content.Reasoning()
		c.equal(strings.Count(body, whole), len(strings.Fields(want)))
		for member := range strings.FieldsSeq(want) {
			c.equal(strings.Contains(body, `"`+member+`":"`+whole+`"`), true)
		}
	}
}
