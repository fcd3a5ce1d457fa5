package profiles

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/chat"
	"github.com/deepseek/deepseek/core/prompt"
)

const (
	officialRoute = "deepseek-official"
	officialURL   = "https://api.deepseek.com"
	defaultModel  = "deepseek-v4-flash"
	baseURLEnv    = "DEEPSEEK_BASE_URL"
)

func deepseekRoute(b *builder, configure config) error {
	route := &llm.Route{
		Name: officialRoute, Codec: chat.Codec{}, Effort: llm.EffortHigh, Retry: llm.DefaultRetry(),
		Unlisted: llm.Model{ContextWindow: 1_000_000, MaxTokens: 256_000, Images: true},
	}
	keyName, thinking := "DEEPSEEK_API_KEY", true
	firstToken, idle := time.Duration(0), 5*time.Minute
	var endpoint endpointURL
	var models []listedModel
	retries := uint(route.Retry.MaxRetries)
	err := configure(keys{
		"apiKeyEnv": &keyName, "baseURL": &endpoint, "reasoningEffort": &route.Effort,
		"thinking":  oneOf{"enabled": func() { thinking = true }, "disabled": func() { thinking = false }},
		"maxTokens": &route.Unlisted.MaxTokens, "defaultContextWindow": &route.Unlisted.ContextWindow,
		"firstTokenTimeoutMs": &firstToken, "streamIdleTimeoutMs": &idle,
		"models":      each(func() target { return appended(&models, listedModel{}).keys() }),
		"retryPolicy": retryKeys(&route.Retry, &retries),
	}.ignoring("maxRequestFilesBytes", "maxInlineRequestImageBytes", "maxImagesPerRequest", "imageOffloadByteQuantum",
		"inlineImageOffloadByteQuantum", "imageOffloadCountQuantum", "filesApiTimeoutMs", "fileExpiresAfterSeconds",
		"fileRefreshMarginSeconds", "fileQuotaCleanupBatch"))
	if err != nil {
		return err
	}
	if endpoint.Endpoint == nil {
		if err := endpoint.UnmarshalText([]byte(cmp.Or(strings.TrimSpace(os.Getenv(baseURLEnv)), officialURL))); err != nil {
			return fmt.Errorf("%s: %w", baseURLEnv, err)
		}
	}

	// The API may queue a request for ten minutes, which is twice the default silence.
	route.Endpoint = endpoint.Endpoint
	route.Endpoint.FirstToken, route.Endpoint.Idle = cmp.Or(firstToken, 2*idle), idle
	route.Endpoint.Key = b.credentials.source(keyName, route.Endpoint.Origin())
	if route.Retry.MaxRetries = int(retries); !b.present["llm-retry"] {
		route.Retry = llm.RetryPolicy{}
	}
	if !thinking {
		route.Effort = llm.EffortOff
	}
	// Later entries come first, so that settings win over the row, and both over what we know.
	models = slices.Insert(models, 0, listedModel{Model: llm.Model{ID: "deepseek-v4-pro"}, modalities: []string{"text"}})
	for _, m := range models {
		route.Models = slices.Insert(route.Models, 0, m.over(route.Model(m.ID)))
	}
	b.engine.Routes[route.Name] = route
	return nil
}

type endpointURL struct{ *llm.Endpoint }

func (e *endpointURL) UnmarshalText(text []byte) (err error) {
	e.Endpoint, err = llm.NewEndpoint(string(text))
	return err
}

type listedModel struct {
	llm.Model
	modalities []string
}

func (m *listedModel) keys() keys {
	return keys{"id": &m.ID, "contextWindow": &m.ContextWindow, "maxTokens": &m.MaxTokens, "inputModalities": &m.modalities}.
		ignoring("name", "description", "imagePixelBudget", "imageMaxBytes", "imageDetail")
}

// over fills in from known what the listing leaves unsaid.
func (m *listedModel) over(known llm.Model) llm.Model {
	known.ContextWindow, known.MaxTokens = cmp.Or(m.ContextWindow, known.ContextWindow), cmp.Or(m.MaxTokens, known.MaxTokens)
	if m.modalities != nil {
		known.Images = slices.Contains(m.modalities, "image")
	}
	return known
}

func retryKeys(policy *llm.RetryPolicy, retries *uint) keys {
	return keys{
		"mode":       oneOf{"normal": func() { policy.Always = false }, "always": func() { policy.Always = true }},
		"maxRetries": retries, "retryableCodes": &policy.Codes,
		"backoff": keys{"initialDelayMs": &policy.Initial, "maxDelayMs": &policy.Max, "jitterRatio": &policy.Jitter},
	}
}

func defaultChoice(b *builder, configure config) error {
	choice := &b.engine.Model
	return configure(keys{"provider": &choice.Provider, "model": &choice.Model, "reasoningEffort": &choice.Effort})
}

func agentLoop(b *builder, configure config) error {
	return configure(keys{"maxParallelToolCalls": &b.engine.MaxParallel, "agents": unused})
}

func systemPrompt(b *builder, configure config) error {
	c := prompt.Config{Guide: true, Runtime: true}
	err := configure(keys{
		"persona": &c.Persona, "personaPrefix": &c.Persona, "personaSuffix": &c.Closing,
		"includeHarnessIdentity": &c.Guide, "includeRuntimeContext": &c.Runtime, "toolOrder": &b.engine.ToolOrder,
	})
	b.add(prompt.Feature(c))
	return err
}

func prices(b *builder, configure config) error {
	b.engine.Prices = llm.Prices{}
	table := named(func(model string) target {
		if b.engine.Prices[model] == nil {
			b.engine.Prices[model] = &llm.Price{}
		}
		p := b.engine.Prices[model]
		return keys{"cacheHit": &p.CacheHit, "cacheMiss": &p.CacheMiss, "output": &p.Output, "offPeakDiscount": &p.OffPeakDiscount}
	})
	listed, err := parseYAML("prices.yml", assets.Prices())
	return cmp.Or(err, decoder{}.decode(listed, table), configure(table))
}
