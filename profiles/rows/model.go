package rows

import (
	"cmp"
	"time"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core/feature/prompt"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/home"
)

const (
	officialRoute  = "deepseek-official"
	defaultModel   = "deepseek-flash"
	officialKeyEnv = "DEEPSEEK_API_KEY"
)

// successors maps the ids that DeepSeek has retired to the model that serves them now.
func successors() map[string]string {
	return map[string]string{"deepseek-v4-flash": defaultModel, "deepseek-v4-flash-vision-exp": defaultModel}
}

func deepseekRoute(b *builder, configure reader) error {
	c := newRouteConfig(officialRoute, llm.Model{ContextWindow: 1_000_000, MaxTokens: 256_000, Images: true})
	c.keyName, c.Effort = officialKeyEnv, llm.EffortHigh
	c.models = []listedModel{{Model: llm.Model{ID: defaultModel}}, {Model: llm.Model{ID: "deepseek-v4-pro"}, modalities: []string{"text"}}}
	thinking := true
	err := configure(c.keys(keys{
		"reasoningEffort": &c.Effort, "maxTokens": &c.Unlisted.MaxTokens,
		"thinking": oneOf{"enabled": func() { thinking = true }, "disabled": func() { thinking = false }},
		"models": c.modelList("inputModalities", "name", "description", "imagePixelBudget", "imageMaxBytes", "imageDetail",
			"systemPromptUpdate", "toolUpdate"),
	}).Ignoring("maxRequestFilesBytes", "maxInlineRequestImageBytes", "maxImagesPerRequest", "imageOffloadByteQuantum",
		"inlineImageOffloadByteQuantum", "imageOffloadCountQuantum", "filesApiTimeoutMs", "fileExpiresAfterSeconds",
		"fileRefreshMarginSeconds", "fileQuotaCleanupBatch", "fileUploadConcurrency"))
	if err = cmp.Or(err, c.endpoint.orEnv(home.BaseURLEnv, home.OfficialURL)); err != nil {
		return err
	}
	if !thinking {
		c.Effort = llm.EffortOff
	}
	c.Successors = successors()
	c.Official = c.endpoint.Origin() == home.OfficialURL
	// What is said of a retired id holds for its successor, unless that has a listing of its own.
	var inherited []listedModel
	for _, m := range c.models {
		if successor, retired := c.Successors[m.ID]; retired {
			m.ID = successor
			inherited = append(inherited, m)
		}
	}
	c.models = append(inherited, c.models...)
	b.addRoute(c)
	return nil
}

func defaultChoice(b *builder, configure reader) error {
	choice := &b.Engine.Model
	return configure(keys{"provider": &choice.Provider, "model": &choice.Model, "reasoningEffort": &choice.Effort})
}

func agentLoop(b *builder, configure reader) error {
	return configure(keys{"maxParallelToolCalls": &b.Engine.MaxParallel, "agents": config.Unused})
}

func systemPrompt(b *builder, configure reader) error {
	c := prompt.Config{Guide: true, Runtime: true}
	snapshot, wait := true, 500*time.Millisecond
	known := promptKeys(b, &c)
	known["includeSnapshot"], known["snapshotWaitMs"] = &snapshot, &wait
	err := configure(known)
	b.add(prompt.Feature(c))
	if c.Runtime && snapshot {
		b.add(prompt.Snapshot(wait))
	}
	return err
}

func promptKeys(b *builder, c *prompt.Config) keys {
	return keys{
		"persona": &c.Persona, "personaPrefix": &c.Persona, "personaSuffix": &c.Closing,
		"includeHarnessIdentity": &c.Guide, "includeRuntimeContext": &c.Runtime, "toolOrder": &b.Engine.ToolOrder,
	}
}

func prices(b *builder, configure reader) error {
	b.Engine.Prices = llm.Prices{}
	table := named(func(model string) target {
		if b.Engine.Prices[model] == nil {
			b.Engine.Prices[model] = &llm.Price{}
		}
		p := b.Engine.Prices[model]
		return keys{"cacheHit": &p.CacheHit, "cacheMiss": &p.CacheMiss, "output": &p.Output, "offPeakDiscount": &p.OffPeakDiscount}
	})
	listed, err := config.Parse("prices.yml", assets.Prices())
	if err != nil {
		return err
	}
	if err := config.Decode(listed, table); err != nil {
		return err
	}
	for retired, successor := range successors() {
		b.Engine.Prices[retired] = b.Engine.Prices[successor] // Shared, so either id sets the price of both.
	}
	return configure(table)
}
