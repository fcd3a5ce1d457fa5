package rows

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/chat"
)

// What is assumed of a model that nobody has described. Too small a window only
// compacts early, and Chat Completions can leave the reply's limit to the server.
const (
	assumedWindow    = 128_000
	assumedMaxTokens = 32_000
)

// A provider is a named route, as it is configured.
type provider struct {
	*routeConfig
	input          []string
	thinkingFormat string
	unsigned       bool
}

func namedRoutes(b *builder, configure reader) error {
	providers := map[string]*provider{}
	err := configure(keys{"providers": named(func(name string) target {
		if providers[name] == nil {
			providers[name] = &provider{routeConfig: newRouteConfig(name, llm.Model{ContextWindow: assumedWindow}), thinkingFormat: "openai", unsigned: true}
		}
		return providers[name].target()
	})})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		p := providers[name]
		obstacle := p.settle()
		if obstacle == "" {
			b.addRoute(p.routeConfig)
			continue
		}
		b.Warn(fmt.Sprintf("llm-pi-ai: the provider %q is left out: %s", name, obstacle))
		if p.keyName != "" { // Its key is still kept from commands.
			b.credentials.Note(p.keyName)
		}
	}
	return nil
}

func (p *provider) target() keys {
	effort := func(level llm.Effort) func() { return func() { p.Effort = level } }
	return p.keys(keys{
		"api": &p.api, "defaultMaxTokens": &p.Unlisted.MaxTokens, "defaultInput": &p.input,
		"models": p.modelList("input", "name", "reasoningEfforts", "compat"),
		"reasoning": oneOf{
			"off": effort(llm.EffortOff), "minimal": effort(llm.EffortLow), "low": effort(llm.EffortLow), "medium": effort(llm.EffortHigh),
			"high": effort(llm.EffortHigh), "xhigh": effort(llm.EffortMax), "max": effort(llm.EffortMax),
		},
		"headers": named(func(name string) target {
			if p.headers == nil {
				p.headers = map[string]*string{}
			}
			p.headers[name] = cmp.Or(p.headers[name], new(string))
			return p.headers[name]
		}),
		"compat": keys{"thinkingFormat": &p.thinkingFormat, "allowEmptySignature": &p.unsigned}.Ignoring(
			"supportsStore", "supportsDeveloperRole", "supportsReasoningEffort", "supportsUsageInStreaming", "maxTokensField",
			"requiresToolResultName", "requiresAssistantAfterToolResult", "requiresThinkingAsText",
			"requiresReasoningContentOnAssistantMessages", "chatTemplateKwargs", "supportsStrictMode", "cacheControlFormat",
			"supportsLongCacheRetention", "supportsEagerToolInputStreaming", "supportsCacheControlOnTools", "supportsTemperature",
			"forceAdaptiveThinking", "supportsStrictTools", "supportsFinishReason", "chatTemplateArgs",
			"supportsThinkingTokenBudget", "thinkingTokenBudgetField", "vllmPriority", "supportsMaxOutputTokens"),
	}).Ignoring("displayName", "modelOverrides", "thinkingBudgets", "cacheRetention", "transport", "timeoutMs",
		"websocketConnectTimeoutMs", "maxRequestImageBytes", "requestImagePixelBudget", "requestImageMaxBytes")
}

// settle completes the route, or returns why it cannot be used.
func (p *provider) settle() (obstacle string) {
	thinking, known := map[string]chat.Thinking{
		"deepseek": chat.DeepSeek, "openai": chat.OpenAI, "openrouter": chat.OpenRouter, "qwen": chat.Qwen,
		"chat-template": chat.ChatTemplate, "qwen-chat-template": chat.ChatTemplate,
	}[p.thinkingFormat]
	switch {
	case p.Name == officialRoute:
		return "that name belongs to the row llm-deepseek; choose another"
	case p.api != "" && p.api != apiChat && p.api != apiMessages:
		return fmt.Sprintf("its api is %q; use %s or %s", p.api, apiChat, apiMessages)
	case p.endpoint.Endpoint == nil:
		return "no provider's address is built in; give it a baseURL"
	case !known:
		return fmt.Sprintf("its thinkingFormat is %q; use openai, deepseek, openrouter, chat-template or qwen", p.thinkingFormat)
	}
	p.chat.Thinking, p.messages.SignedOnly, p.Unlisted.Images = thinking, !p.unsigned, slices.Contains(p.input, "image")
	if p.speaksMessages() {
		p.Unlisted.MaxTokens = cmp.Or(p.Unlisted.MaxTokens, assumedMaxTokens)
	}
	return ""
}
