package profiles

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/chat"
	"github.com/deepseek/deepseek/core/llm/messages"
)

// The protocols, as a route's api names them.
const (
	apiChat     = "openai-completions"
	apiMessages = "anthropic-messages"
)

// A routeConfig is what the official route and the named ones have in common.
type routeConfig struct {
	llm.Route
	endpoint         endpointURL
	api, keyName     string
	headers          map[string]*string
	chat             chat.Codec
	messages         messages.Codec
	firstToken, idle time.Duration
	retries          uint
	models           []listedModel
}

func newRouteConfig(name string, unlisted llm.Model) *routeConfig {
	retry := llm.DefaultRetry()
	return &routeConfig{Route: llm.Route{Name: name, Retry: retry, Unlisted: unlisted}, idle: 5 * time.Minute, retries: uint(retry.MaxRetries)}
}

// keys returns a row's own keys together with those that every route has.
func (c *routeConfig) keys(own keys) keys {
	policy := &c.Retry
	maps.Copy(own, keys{
		"baseURL": &c.endpoint, "apiKeyEnv": &c.keyName, "defaultContextWindow": &c.Unlisted.ContextWindow,
		"firstTokenTimeoutMs": &c.firstToken, "streamIdleTimeoutMs": &c.idle,
		"retryPolicy": keys{
			"mode":       oneOf{"normal": func() { policy.Always = false }, "always": func() { policy.Always = true }},
			"maxRetries": &c.retries, "retryableCodes": &policy.Codes,
			"backoff": keys{"initialDelayMs": &policy.Initial, "maxDelayMs": &policy.Max, "jitterRatio": &policy.Jitter},
		},
	})
	return own
}

// modelList is the target of a list of models, which each row words a little differently.
func (c *routeConfig) modelList(modalitiesKey string, ignored ...string) each {
	return func() target {
		m := appended(&c.models, listedModel{})
		return keys{"id": &m.ID, "contextWindow": &m.ContextWindow, "maxTokens": &m.MaxTokens, modalitiesKey: &m.modalities}.ignoring(ignored...)
	}
}

func (c *routeConfig) speaksMessages() bool {
	return c.api == apiMessages || c.api == "" && messages.ServedAt(c.endpoint.Endpoint)
}

func (b *builder) addRoute(c *routeConfig) {
	route := &c.Route
	route.Endpoint, route.Codec = c.endpoint.Endpoint, c.chat
	if c.speaksMessages() {
		route.Endpoint, route.Codec = messages.Connect(route.Endpoint), c.messages
	}
	// The API may queue a request for ten minutes, which is twice the default silence.
	route.Endpoint.FirstToken, route.Endpoint.Idle = cmp.Or(c.firstToken, 2*c.idle), c.idle
	if c.keyName != "" {
		route.Endpoint.Key, route.Endpoint.SaveKey = b.credentials.source(c.keyName, route.Endpoint.Origin()), b.credentials.saver(c.keyName)
	}
	for name, value := range c.headers {
		if *value != "" {
			route.Endpoint.Header.Set(name, *value)
		}
	}
	route.Retry.MaxRetries = int(c.retries)
	if !b.present["llm-retry"] {
		route.Retry = llm.RetryPolicy{}
	}
	// Later entries come first, so that settings win over the row, and both over what we know.
	for _, m := range c.models {
		route.Models = slices.Insert(route.Models, 0, m.over(route.Model(m.ID)))
	}
	b.Engine.Routes[route.Name] = route
}

type endpointURL struct{ *llm.Endpoint }

func (e *endpointURL) UnmarshalText(text []byte) (err error) {
	e.Endpoint, err = llm.NewEndpoint(string(text))
	return err
}

// orEnv takes a URL that was not configured from a variable, or else the fallback, if any.
func (e *endpointURL) orEnv(variable, fallback string) error {
	url := cmp.Or(strings.TrimSpace(os.Getenv(variable)), fallback)
	if e.Endpoint != nil || url == "" {
		return nil
	}
	if err := e.UnmarshalText([]byte(url)); err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	return nil
}

type listedModel struct {
	llm.Model
	modalities []string
}

// over fills in from known what the listing leaves unsaid.
func (m *listedModel) over(known llm.Model) llm.Model {
	known.ContextWindow, known.MaxTokens = cmp.Or(m.ContextWindow, known.ContextWindow), cmp.Or(m.MaxTokens, known.MaxTokens)
	if m.modalities != nil {
		known.Images = slices.Contains(m.modalities, "image")
	}
	return known
}
