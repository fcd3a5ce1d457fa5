//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// provide makes a route with these further keys the default, and leaves the official one a server with no script.
func (w *world) provide(more string) {
	w.env["DEEPSEEK_BASE_URL"] = llmtest.Start(w.TB).URL
	w.write(w.dshHome+"/settings.yaml", fmt.Sprintf("agent-default-model: {provider: mine, model: deepseek-flash}\n"+
		"llm-pi-ai: {providers: {mine: {baseURL: '%s', %s}}}\n", w.api.URL+"/v1", more))
}

func TestProviderGetsOnlyItsOwnKey(t *testing.T) {
	w := newWorld(t)
	w.api.Configure(llmtest.Options{Keyless: true})
	for _, more := range []string{"", "apiKeyEnv: UNSET", "api: anthropic-messages"} {
		w.provide(more)
		w.begin("go")
		w.lacks(fmt.Sprint(w.api.Last().Header), llmtest.Key)
	}

	w.api.Configure(llmtest.Options{})
	w.env["DEEPSEEK_API_KEY"], w.env["MINE"], w.env["OTHER"] = "sk-for-deepseek-alone", llmtest.Key, "for-one-left-out"
	w.patch("- {id: llm-pi-ai, config: {providers: {other: {apiKeyEnv: OTHER}, mine: {apiKeyEnv: MINE, headers: {X-Title: row, X-Team: a, X-None: !!js process.env.UNSET}}}}}")
	w.provide("headers: {X-Title: settings}")
	w.equal(w.calls(bash(`echo "[$MINE$OTHER]"`)), []string{"[]\n"})
	sent := w.api.Last()
	w.equal([]any{sent.Path, sent.Header.Get("X-Title"), sent.Header.Get("X-Team"), len(sent.Header.Values("X-None"))}, []any{"/v1/chat/completions", "settings", "a", 0})
}

func TestProviderThinkingFormats(t *testing.T) {
	w := newWorld(t)
	w.api.Configure(llmtest.Options{Keyless: true})
	switches := func(flags ...string) string {
		w.begin(append(flags, "go")...)
		_, rest, _ := strings.Cut(string(w.api.Last().Body), `"include_usage":true},`)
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
		w.provide("reasoning: max, compat: {thinkingFormat: " + format + "}")
		w.equal([]string{switches(), switches("--effort", "off")}, want)
	}
	w.provide("")
	w.equal(switches(), "")
}

func TestProviderModels(t *testing.T) {
	w := newWorld(t)
	w.api.Configure(llmtest.Options{Keyless: true})
	w.write("a.png", picture(2, 2))
	w.provide("models: [{id: deepseek-v4-flash, name: Flash, maxTokens: 4000, input: [text, image], reasoningEfforts: false}]")
	look := call("read_image", args{"file_path": "a.png"})
	w.equal(w.calls(look), []string{"Error: this model does not take images"})
	w.equal(w.api.Last().MaxTokens, (*int)(nil))
	w.callsWith([]string{"-m", "deepseek-v4-flash"}, look)
	w.equal([]any{*w.api.Last().MaxTokens, w.sentImages()}, []any{4000, []string{"png 2x2"}})

	w.provide("api: anthropic-messages, reasoning: off, compat: {allowEmptySignature: false}")
	w.api.Script(use(read("a")), llmtest.Reply{Calls: []llmtest.Call{read("b")}}, say("Done."))
	w.ok("exec", "go")
	w.equal([]any{w.api.Last().Path, *w.api.Last().MaxTokens, len(w.replies()[0].Signatures), len(w.replies()[1].Signatures)}, []any{"/v1/messages", 32000, 1, 0})
}

func TestProvidersThatCannotBeSpokenAreLeftOut(t *testing.T) {
	w := newWorld(t)
	w.write(w.dshHome+"/settings.yaml", fmt.Sprintf(`llm-pi-ai:
  providers:
    catalog: {apiKeyEnv: SOME_KEY, displayName: Some, modelOverrides: {a: {maxTokens: 1}}}
    responses: {api: openai-responses, baseURL: '%[1]s', compat: {supportsStore: false}}
    odd: {baseURL: '%[1]s', compat: {thinkingFormat: zai}}
    deepseek-official: {baseURL: '%[1]s/elsewhere'}
`, w.api.URL))
	w.api.Script(say("ok"))
	w.has(w.ok("exec", "go").stderr, `"catalog" is left out`, "give it a baseURL", `its api is "openai-responses"`, `"zai"`, "belongs to the row llm-deepseek")
	w.equal(w.api.Last().Path, "/chat/completions")

	w.patch("- {id: agent-default-model, config: {provider: catalog}}")
	w.has(w.fails("exec", "go").stderr, `no provider "catalog"; it has: deepseek-official`)
	w.provide("baseUrl: x")
	w.has(w.fails("exec", "go").stderr, `settings.yaml:2: llm-pi-ai.providers.mine: unknown key "baseUrl"`)
}
