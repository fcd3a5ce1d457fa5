package core_test

import (
	"context"
	"errors"
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

// awkward is text with everything that an encoder might treat in two ways.
var awkward = rapid.Custom(func(t *rapid.T) (text string) {
	for _, piece := range rapid.SliceOfN(rapid.SampledFrom([]string{"word ", "界", "😀", "\n", `"`, `\`, "<&>", "\x00", "\u2028", "]}"}), 1, 6).Draw(t, "pieces") {
		text += piece
	}
	return text + "."
})

var awkwardCall = rapid.Custom(func(t *rapid.T) llmtest.Call {
	return llmtest.Call{
		ID:        rapid.SampledFrom([]string{"", "", "same"}).Draw(t, "id"),
		Name:      rapid.SampledFrom([]string{"echo", "broken", "fail", "not a tool!"}).Draw(t, "name"),
		Arguments: rapid.SampledFrom([]string{"", "{}", `{ "a" : "界" }`, `{"cut`, `[]`, `{"a":"\ud800"}`}).Draw(t, "arguments"),
	}
})

// Whatever happens to a session, each request extends the one before byte for
// byte, and the strict API accepts it.
func TestRequestsOnlyGrow(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" { // Pass -rapid.seed to explore further.
		_ = flag.Set("rapid.seed", "1")
	}
	interrupt := make(chan struct{})
	tools := []tool.Tool{
		newTool("echo", echo).Concurrent(),
		newTool("broken", func(context.Context, *tool.Call) (tool.Result, error) { return tool.Text("\xff\xe7\x95"), nil }),
		newTool("fail", func(context.Context, *tool.Call) (tool.Result, error) { return tool.Result{}, errors.New("no") }),
		newTool("hang", func(ctx context.Context, _ *tool.Call) (tool.Result, error) {
			interrupt <- struct{}{}
			<-ctx.Done()
			return tool.Result{}, ctx.Err()
		}),
	}
	rapid.Check(t, func(t2 *rapid.T) {
		r := newRig(struct{ testing.TB }{t}, tools...) // Given t itself, each rig would make it parallel.
		r.Engine.Store.Plain = rapid.Bool().Draw(t2, "plain")
		agent := r.Open(core.Options{})
		defer func() { r.Check(agent.Close()) }()

		for range rapid.IntRange(1, 5).Draw(t2, "turns") {
			script, ending := drawTurn(t2)
			r.API.Script(script...)
			last := len(r.API.Requests()) + len(script)
			r.Start(awkward.Draw(t2, "prompt") + "\xff")
			if r.API.Await(last); ending == "interrupted call" {
				<-interrupt
			}
			if ending == "interrupted call" || ending == "interrupted reply" {
				agent.Interrupt(core.AndInbox)
			}
			r.Check(agent.Wait(t.Context()))

			if rapid.Bool().Draw(t2, "resume") {
				r.Check(agent.Close())
				mode := rapid.SampledFrom([]sandbox.Mode{"", sandbox.WorkspaceWrite, sandbox.ReadOnly}).Draw(t2, "mode")
				agent = r.Open(core.Options{Resume: agent.ID(), Permissions: core.Permissions{Mode: mode}})
			}
		}
		if err := r.API.CacheBreak(); err != nil {
			t2.Fatal(err)
		}
	})
}

func drawTurn(t *rapid.T) (script []llmtest.Reply, ending string) {
	for range rapid.IntRange(0, 3).Draw(t, "steps") {
		step := llmtest.Reply{Calls: rapid.SliceOfN(awkwardCall, 1, 3).Draw(t, "calls")}
		if rapid.Bool().Draw(t, "talks") {
			step.Reasoning, step.Text = awkward.Draw(t, "reasoning"), awkward.Draw(t, "text")
		}
		cut := step
		cut.Cut = true
		setbacks := []llmtest.Reply{llmtest.Refuse(503, "busy"), cut, {Reasoning: "nothing else"}, llmtest.Say("<｜DSML｜tool_calls>")}
		script = append(append(script, rapid.SliceOfN(rapid.SampledFrom(setbacks), 0, 2).Draw(t, "setbacks")...), step)
	}
	text := awkward.Draw(t, "final")
	ending = rapid.SampledFrom([]string{"reply", "interrupted reply", "interrupted call", "refusal", "only thought"}).Draw(t, "ending")
	return append(script, map[string]llmtest.Reply{
		"reply":             llmtest.Say(text),
		"interrupted reply": {Reasoning: text, Text: text, Calls: []llmtest.Call{{Name: "echo"}}, Hold: llmtest.Forever()},
		"interrupted call":  llmtest.Use(llmtest.Call{Name: "hang"}, llmtest.Call{Name: "echo"}),
		"refusal":           llmtest.Refuse(402, "Insufficient Balance"),
		"only thought":      {Reasoning: text, Finish: "length"},
	}[ending]), ending
}
