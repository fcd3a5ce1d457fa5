//go:build unix

package exec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// provide makes a route with these further keys the default, and leaves the official one a server with no script.
func provide(w *e2e.World, more string) {
	w.Env["DEEPSEEK_BASE_URL"] = llmtest.Start(w.TB).URL
	w.Write(w.DSHHome+"/settings.yaml", fmt.Sprintf("agent-default-model: {provider: mine, model: deepseek-flash}\n"+
		"llm-pi-ai: {providers: {mine: {baseURL: '%s', %s}}}\n", w.API.URL+"/v1", more))
}

func TestProviderGetsOnlyItsOwnKey(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Configure(llmtest.Options{Keyless: true})
	for _, more := range []string{"", "apiKeyEnv: UNSET", "api: anthropic-messages"} {
		provide(w, more)
		w.Begin("go")
		w.Lacks(fmt.Sprint(w.API.Last().Header), llmtest.Key)
	}

	w.API.Configure(llmtest.Options{})
	w.Env["DEEPSEEK_API_KEY"], w.Env["MINE"], w.Env["OTHER"] = "sk-for-deepseek-alone", llmtest.Key, "for-one-left-out"
	w.Patch("- {id: llm-pi-ai, config: {providers: {other: {apiKeyEnv: OTHER}, mine: {apiKeyEnv: MINE, headers: {X-Title: row, X-Team: a, X-None: !!js process.env.UNSET}}}}}")
	provide(w, "headers: {X-Title: settings}")
	w.Equal(w.Calls(bash(`echo "[$MINE$OTHER]"`)), []string{"[]\n"})
	sent := w.API.Last()
	w.Equal([]any{sent.Path, sent.Header.Get("X-Title"), sent.Header.Get("X-Team"), len(sent.Header.Values("X-None"))}, []any{"/v1/chat/completions", "settings", "a", 0})
}

func TestProviderThinkingFormats(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Configure(llmtest.Options{Keyless: true})
	switches := func(flags ...string) string {
		w.Begin(append(flags, "go")...)
		_, rest, _ := strings.Cut(string(w.API.Last().Body), `"include_usage":true},`)
		between, _, _ := strings.Cut(rest, `"tools"`)
		return strings.TrimSuffix(between, ",")
	}
	for format, want := range map[string][]string{
		"openai":     {`"reasoning_effort":"max"`, `"reasoning_effort":"none"`},
		"deepseek":   {`"thinking":{"type":"enabled"},"reasoning_effort":"max"`, `"thinking":{"type":"disabled"}`},
		"openrouter": {`"reasoning":{"effort":"xhigh"}`, `"reasoning":{"effort":"none"}`},
		"qwen":       {`"enable_thinking":true`, `"enable_thinking":false`},
		"chat-template": {
			`"chat_template_kwargs":{"thinking":true,"enable_thinking":true,"reasoning_effort":"max"}`,
			`"chat_template_kwargs":{"thinking":false,"enable_thinking":false}`,
		},
	} {
		provide(w, "reasoning: max, compat: {thinkingFormat: "+format+"}")
		w.Equal([]string{switches(), switches("--effort", "off")}, want)
	}
	provide(w, "")
	w.Equal(switches(), "")
}

func TestProviderModels(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Configure(llmtest.Options{Keyless: true})
	w.Write("a.png", e2e.Picture(2, 2))
	provide(w, "models: [{id: deepseek-v4-flash, name: Flash, maxTokens: 4000, input: [text, image], reasoningEfforts: false}]")
	look := call("read_image", args{"file_path": "a.png"})
	w.Equal(w.Calls(look), []string{"Error: this model does not take images"})
	w.Equal(w.API.Last().MaxTokens, (*int)(nil))
	w.CallsWith([]string{"-m", "deepseek-v4-flash"}, look)
	w.Equal([]any{*w.API.Last().MaxTokens, w.SentImages()}, []any{4000, []string{"png 2x2"}})

	provide(w, "api: anthropic-messages, reasoning: off, compat: {allowEmptySignature: false}")
	w.API.Script(use(read("a")), llmtest.Reply{Calls: []llmtest.Call{read("b")}}, say("Done."))
	w.OK("exec", "go")
	w.Equal([]any{w.API.Last().Path, *w.API.Last().MaxTokens, len(replies(w)[0].Signatures), len(replies(w)[1].Signatures)}, []any{"/v1/messages", 32000, 1, 0})
}

func TestProvidersThatCannotBeSpokenAreLeftOut(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(w.DSHHome+"/settings.yaml", fmt.Sprintf(`llm-pi-ai:
  providers:
    catalog: {apiKeyEnv: SOME_KEY, displayName: Some, modelOverrides: {a: {maxTokens: 1}}}
    responses: {api: openai-responses, baseURL: '%[1]s', compat: {supportsStore: false}}
    odd: {baseURL: '%[1]s', compat: {thinkingFormat: zai}}
    deepseek-official: {baseURL: '%[1]s/elsewhere'}
`, w.API.URL))
	w.API.Script(say("ok"))
	w.Has(w.OK("exec", "go").Stderr, `"catalog" is left out`, "give it a baseURL", `its api is "openai-responses"`, `"zai"`, "belongs to the row llm-deepseek")
	w.Equal(w.API.Last().Path, "/chat/completions")

	w.Patch("- {id: agent-default-model, config: {provider: catalog}}")
	w.Has(w.Fails("exec", "go").Stderr, `no provider "catalog"; it has: deepseek-official`)
	provide(w, "baseUrl: x")
	w.Has(w.Fails("exec", "go").Stderr, `settings.yaml:2: llm-pi-ai.providers.mine: unknown key "baseUrl"`)
}

func TestDefaultEffortStaysWithItsProvider(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(fmt.Sprintf("- {id: llm-pi-ai, config: {providers: {mine: {baseURL: '%s/v1', apiKeyEnv: DEEPSEEK_API_KEY, models: [{id: deepseek-flash}]}}}}", w.API.URL))
	for first, want := range map[string]string{"--json": "", "--effort=max": "max"} {
		w.Begin(first, "go")
		w.Begin("resume", "--last", "--provider", "mine", "-m", "deepseek-flash", "go on")
		w.Equal(w.API.Last().Effort, want)
	}

	e := w.ACP("acp", args{})
	id := e.Open()
	for _, c := range [][2]string{{"mine/deepseek-flash", ""}, {"deepseek-v4-flash", "high"}} {
		w.API.Script(llmtest.Say("Noted."))
		e.Do("session/set_config_option", args{"sessionId": id, "configId": "model", "value": c[0]})
		e.Converse(id, "go")
		w.Equal(w.API.Last().Effort, c[1])
	}
}
