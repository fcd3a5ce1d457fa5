package llm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/chat"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

const (
	imageToken = "<｜deepseek_image｜>"
	plainTool  = `{"type":"object","properties":{"a":{"type":"string"}},"required":["a"]}`
	oddTool    = `{"type":"object","properties":{"a":{"type":"string","pattern":"^[\\0]$"},"b":{"type":"array"},"c":true}}`
	outlined   = `{"type":"object","properties":{"a":{"type":"string"},"b":{"type":"array","items":{}},"c":{}}}`
)

// refuses has the API answer any request that holds some text with a refusal.
func (c *client) refuses(text string, refusal llmtest.Reply) (notices *[]string) {
	notices = new([]string)
	c.conversation.Notify = func(notice string) { *notices = append(*notices, notice) }
	c.api.Configure(llmtest.Options{Lenient: true, Respond: func(req *llmtest.Request) llmtest.Reply {
		if strings.Contains(string(req.Body), text) {
			return refusal
		}
		return llmtest.Say("ok")
	}})
	return notices
}

func TestARefusedPartIsSentInAnotherForm(t *testing.T) {
	const pattern, broken = `"pattern":"`, "<[this note is not in the text]｜deepseek_image｜>"
	bad := func(message string) llmtest.Reply { return llmtest.Refuse(400, message) }
	passedOn := llmtest.Reply{Status: 400, Body: `{"error":{"message":"Provider returned error","code":400,` +
		`"metadata":{"raw":"{\"error\":{\"message\":\"Invalid schema for function 'make_image'\"}}"}}}`}
	for name, tt := range map[string]struct {
		refused  string
		refusal  llmtest.Reply
		want     string
		requests int // of the first step
	}{
		"schema by name":     {pattern, bad(`Invalid schema for function 'make_image': "^[\\0]$" is not a "regex"`), outlined, 2},
		"schema by index":    {pattern, bad("tools.1.custom.input_schema: JSON schema is invalid"), outlined, 2},
		"schema unnamed":     {pattern, llmtest.Refuse(500, "JSON schema conversion failed"), outlined, 3},
		"schema passed on":   {pattern, passedOn, outlined, 2},
		"tool in any form":   {"make_image", bad("Invalid 'tools[1].function': too long"), plainTool + `}}],"messages"`, 3},
		"token by name":      {imageToken, bad("Message text contains image special token '" + imageToken + "'"), broken, 2},
		"token unnamed":      {imageToken, bad("More image placeholders than images"), broken, 2},
		"thinking":           {"reasoning_effort", bad(`"llama3.2" does not support thinking`), `"include_usage":true},"tools"`, 2},
		"a retired model id": {"deepseek-v4-flash", llmtest.Refuse(404, "Model not found"), `"model":"deepseek-flash"`, 2},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t)
			successors := map[string]string{"deepseek-v4-flash": "deepseek-flash"}
			c.conversation = (&llm.Route{Endpoint: c.endpoint, Codec: chat.Codec{}, Successors: successors}).Converse(nil)
			c.request.Model.ID, c.request.Effort = "deepseek-v4-flash", llm.EffortHigh
			c.request.Tools = []event.ToolSpec{{Name: "f", Parameters: []byte(plainTool)}, {Name: "make_image", Parameters: []byte(oddTool)}}
			c.request.History = []*event.Message{user("it says " + imageToken)}
			notices := c.refuses(tt.refused, tt.refusal)

			c.equal(outline(c.send()), "ok")
			first := string(c.api.Last().Body)
			if !strings.Contains(first, tt.want) || !strings.Contains(first, plainTool) {
				t.Errorf("%s, or the plain tool, is missing from %s", tt.want, first)
			}
			c.equal(outline(c.send()), "ok")
			c.equal(string(c.api.Last().Body), first)
			concessions := tt.requests - 1
			if tt.refusal.Status == 500 {
				concessions-- // The request was first repeated as it was.
			}
			c.equal([]int{len(c.api.Requests()), len(*notices)}, []int{tt.requests + 1, concessions})
		})
	}
}

func TestManyRefusedSchemasCostFewRequests(t *testing.T) {
	c := newClient(t)
	for i := range 100 {
		c.request.Tools = append(c.request.Tools, event.ToolSpec{Name: fmt.Sprint("odd", i), Parameters: []byte(oddTool)})
	}
	c.api.Configure(llmtest.Options{Respond: func(req *llmtest.Request) llmtest.Reply {
		for _, tool := range req.Tools {
			if string(tool.Function.Parameters) == oddTool {
				return llmtest.Refuse(400, "Invalid schema for function '"+tool.Function.Name+"'")
			}
		}
		return llmtest.Say("ok")
	}})
	c.equal(outline(c.send()), "ok")
	c.equal([]int{len(c.api.Requests()), len(c.api.Last().Tools)}, []int{5, 101})
	c.equal(strings.Count(string(c.api.Last().Body), `\"pattern\":`), 100) // The model still has every schema.
}

func TestConcessionsThatDoNotHelpAreTakenBack(t *testing.T) {
	c := newClient(t)
	notices := c.refuses("hello", llmtest.Refuse(400, "Invalid schema for function 'f'"))
	c.equal(outline(c.send()), llm.CodeInvalidRequest)
	c.api.Configure(llmtest.Options{})
	c.equal(outline(c.send(llmtest.Say("ok"))), "ok")
	c.equal(c.api.Last().Body, c.api.Await(1).Body)
	c.equal(len(*notices), 0)
}

func TestAPassingErrorCostsNoConcession(t *testing.T) {
	c := newClient(t)
	c.request.Effort = llm.EffortHigh
	c.equal(outline(c.send(llmtest.Refuse(500, "the reasoning backend crashed"), llmtest.Say("ok"))), "ok")
	c.equal(c.api.Last().Body, c.api.Await(1).Body)
}

func TestDeepSeekIsAskedForARetiredModelsSuccessor(t *testing.T) {
	c := newClient(t)
	route := llm.Route{Endpoint: c.endpoint, Codec: chat.Codec{}, Official: true}
	route.Successors = map[string]string{"old": "deepseek-flash"}
	c.conversation, c.request.Model.ID = route.Converse(nil), "old"
	c.equal(outline(c.send(llmtest.Say("ok"))), "ok")
	c.equal(c.api.Await(1).Model, "deepseek-flash")
}
