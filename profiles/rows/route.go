package rows

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/chat"
	"github.com/deepseek/deepseek/core/llm/messages"
	"github.com/deepseek/deepseek/profiles/config"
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
	schedule         schedule
	models           []listedModel
}

func newRouteConfig(name string, unlisted llm.Model) *routeConfig {
	return &routeConfig{
		Route: llm.Route{Name: name, Retry: llm.DefaultRetry(), Unlisted: unlisted},
		idle:  5 * time.Minute, schedule: schedule{retries: unsetRetries},
	}
}

// A schedule is what a retryPolicy says of how often and when to retry.
type schedule struct {
	retries      uint
	initial, max time.Duration
}

const unsetRetries = math.MaxUint

// apply puts a configured schedule in a policy. It is kept to even in an outage.
func (s schedule) apply(policy *llm.RetryPolicy) {
	if s != (schedule{retries: unsetRetries}) {
		policy.Patience = 0
	}
	if s.retries != unsetRetries {
		policy.MaxRetries = int(s.retries)
	}
	policy.Initial = cmp.Or(s.initial, policy.Initial)
	policy.Max = cmp.Or(s.max, policy.Max)
}

// keys returns a row's own keys together with those that every route has.
func (c *routeConfig) keys(own keys) keys {
	policy := &c.Retry
	maps.Copy(own, keys{
		"baseURL": &c.endpoint, "apiKeyEnv": &c.keyName, "defaultContextWindow": &c.Unlisted.ContextWindow,
		"firstTokenTimeoutMs": &c.firstToken, "streamIdleTimeoutMs": &c.idle,
		"retryPolicy": keys{
			"mode":       oneOf{"normal": func() { policy.Always = false }, "always": func() { policy.Always = true }},
			"maxRetries": &c.schedule.retries, "retryableCodes": &policy.Codes,
			"backoff": keys{"initialDelayMs": &c.schedule.initial, "maxDelayMs": &c.schedule.max, "jitterRatio": &policy.Jitter},
		},
	})
	return own
}

// modelList is the target of a list of models, which each row words a little differently.
func (c *routeConfig) modelList(modalitiesKey string, ignored ...string) each {
	return func() target {
		m := config.Appended(&c.models, listedModel{})
		return keys{"id": &m.ID, "contextWindow": &m.ContextWindow, "maxTokens": &m.MaxTokens, modalitiesKey: &m.modalities}.Ignoring(ignored...)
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
		route.Endpoint.Key = b.credentials.Source(c.keyName, route.Endpoint.Origin())
		route.Endpoint.SaveKey = b.credentials.Saver(c.keyName)
	}
	for name, value := range c.headers {
		if *value != "" {
			route.Endpoint.Header.Set(name, *value)
		}
	}
	c.schedule.apply(&route.Retry)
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
