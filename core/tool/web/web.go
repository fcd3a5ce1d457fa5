// Package web is the web_search and web_fetch tools. DeepSeek's API does the
// searching and fetching, so neither connects to an address that a model chose.
package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
)

const (
	maxAnswerSize = 5 << 20
	maxURLLength  = 2048
	maxTitleSize  = 200
)

// Config chooses the tools, and bounds them.
type Config struct {
	Search, Fetch               bool
	Queries, Sources            int // in one search
	PageLength                  int // in characters
	SearchTimeout, FetchTimeout time.Duration
}

// DefaultConfig offers both tools.
func DefaultConfig() Config {
	return Config{Search: true, Fetch: true, Queries: 4, Sources: 8, PageLength: 100_000, SearchTimeout: time.Minute, FetchTimeout: 30 * time.Second}
}

type service struct {
	Config
	endpoint *llm.Endpoint
}

// Tools returns those that c chooses, served at endpoint.
func Tools(c Config, endpoint *llm.Endpoint) []tool.Tool {
	s := &service{c, endpoint}
	var tools []tool.Tool
	if c.Search {
		search := tool.New("web_search", s.search).Concurrent()
		search.Description = strings.Replace(search.Description, "{{queries}}", strconv.Itoa(c.Queries), 1)
		tools = append(tools, search)
	}
	if c.Fetch {
		tools = append(tools, tool.New("web_fetch", s.fetch).Concurrent())
	}
	return tools
}

// call uses one of the API's tools, and words any failure for the model.
func (s *service) call(ctx context.Context, name string, timeout time.Duration, request, answer any) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := s.endpoint.Call(limited, "v1/tools/"+name, request, answer, maxAnswerSize)
	failure, failed := errors.AsType[*event.Failure](err)
	if !failed {
		if err != nil && ctx.Err() == nil {
			return tool.Errorf("WebError", llm.CodeTimeout, "the %s took more than %s; try again, or do without", name, timeout)
		}
		return err
	}
	message, _, _ := strings.Cut(failure.Message, "; check the model's") // No model takes part.
	if failure.Status == http.StatusNotFound || failure.Status == http.StatusMethodNotAllowed {
		message += fmt.Sprintf("; if that server has no web %s, the user can set DEEPSEEK_SEARCH_BASE_URL to one that has", name)
	}
	return tool.Errorf("WebError", failure.Code, "the %s failed: %s", name, message)
}

// billed returns the result of a call for which some requests succeeded.
func billed(requests int, text string) tool.Result {
	const usdEach = 0.75 / 1000
	result := tool.Text(text)
	result.Meta.USD = usdEach * float64(requests)
	return result
}
