package rows

import (
	"cmp"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool/web"
	"github.com/deepseek/deepseek/profiles/home"
)

const searchURLEnv = "DEEPSEEK_SEARCH_BASE_URL"

// A webService is where the web tools send their requests.
type webService struct {
	endpoint endpointURL
	keyName  string
}

func webEndpoint(b *builder, configure reader) error {
	s, literal := &b.web, ""
	err := configure(keys{"baseURL": &s.endpoint, "apiKeyEnv": &s.keyName, "apiKey": &literal}.Ignoring("model", "apiVersion", "maxTokens", "maxUses"))
	if literal != "" {
		b.Warn("web-search-deepseek: apiKey is not used, as commands could read it there; put the key in a variable, and name that in apiKeyEnv")
	}
	return cmp.Or(err, s.endpoint.orEnv(searchURLEnv, ""))
}

func webTools(b *builder, configure reader) error {
	c := web.DefaultConfig()
	err := configure(keys{
		"search": &c.Search, "searchMaxQueries": &c.Queries, "searchMaxResults": &c.Sources, "searchTimeoutMs": &c.SearchTimeout,
		"fetch": &c.Fetch, "fetchMaxOutputChars": &c.PageLength, "fetchTimeoutMs": &c.FetchTimeout,
	})
	c.Fetch = c.Fetch && b.present["web-fetch-http"]
	if endpoint := b.web.connect(b); endpoint != nil {
		b.add(core.Tools(web.Tools(c, endpoint)...))
	}
	return err
}

// connect returns nil if the profile names no server at all.
func (s *webService) connect(b *builder) (endpoint *llm.Endpoint) {
	official := b.Engine.Routes[officialRoute]
	switch {
	case s.endpoint.Endpoint != nil:
		// Harness searches through Messages, so its users' URLs end in /anthropic/v1.
		endpoint = s.endpoint.At(strings.TrimSuffix(strings.TrimSuffix(s.endpoint.Path(), "/v1"), "/anthropic"))
		endpoint.Key = b.credentials.Source(cmp.Or(s.keyName, officialKeyEnv), endpoint.Origin())
	case official != nil:
		endpoint = official.Endpoint.At("")
		endpoint.Key = official.Endpoint.Key
		if s.keyName == "" {
			break
		}
		// A key that was named without a URL is for DeepSeek, and not for a gateway.
		if own := b.credentials.Source(s.keyName, home.OfficialURL); endpoint.Origin() == home.OfficialURL {
			endpoint.Key = own
		}
	}
	return endpoint
}
