// Package web is the web_search and web_fetch tools. DeepSeek's API does the
// searching and fetching, so neither connects to an address that a model chose.
package web

import (
	"cmp"
	"context"
	"errors"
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
	maxRetries    = 3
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
		tools = append(tools, tool.NewPrepared("web_fetch", prepareFetch, s.fetch).Concurrent())
	}
	return tools
}

// call uses one of the API's tools, and words any failure for the model.
func (s *service) call(ctx context.Context, name string, timeout time.Duration, request, answer any) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := s.send(limited, name, request, answer)
	if failure, failed := errors.AsType[*event.Failure](err); failed && ctx.Err() == nil {
		return explain(name, failure)
	}
	if err != nil && ctx.Err() == nil {
		return tool.Errorf("WebError", llm.CodeTimeout, "the %s took more than %s; try again, or do without", name, timeout)
	}
	return cmp.Or(ctx.Err(), err)
}

// send retries while the API is busy or down, but briefly, as the model can do without.
func (s *service) send(ctx context.Context, name string, request, answer any) error {
	backoff := llm.Backoff{Policy: llm.DefaultRetry()}
	backoff.Policy.MaxRetries, backoff.Policy.Patience = maxRetries, 0
	for {
		err := s.endpoint.Call(ctx, "v1/tools/"+name, request, answer, maxAnswerSize)
		failure, failed := errors.AsType[*event.Failure](err)
		if !failed || !llm.Outage(failure) {
			return err
		}
		delay, again := backoff.Next(failure)
		if deadline, _ := ctx.Deadline(); !again || delay > time.Until(deadline) {
			return err
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return err
		}
	}
}

// explain replaces the advice that a failure has for a model's requests.
func explain(name string, failure *event.Failure) error {
	said := failure.Message
	if at := strings.LastIndex(said, "; "); at >= 0 {
		said = said[:at]
	}
	notFound := failure.Status == http.StatusNotFound
	// A server without the tool says no more than the status, or names the path.
	bare := strings.HasSuffix(said, "404: Not Found") || strings.HasSuffix(said, "404 page not found")
	unserved := notFound && (name == "search" || bare || strings.Contains(said, "/v1/tools/"))

	code, message := failure.Code, failure.Message
	switch {
	case unserved, failure.Status == http.StatusMethodNotAllowed:
		message = said + "; if it has no web " + name + ", the user can set DEEPSEEK_SEARCH_BASE_URL to one that has"
	case notFound:
		message = "the page is missing, blocks fetching, or has no readable text; check the URL, or try another source"
	case failure.Status == http.StatusForbidden && name == "fetch":
		code, message = llm.CodeInvalidRequest, said+"; this page may not be fetched, so try another source"
	case llm.Outage(failure):
		message = said + "; try again later, or do without"
	case strings.HasSuffix(message, "check the model's name and settings"): // No model takes part.
		message = said
	}
	return tool.Errorf("WebError", code, "the %s failed: %s", name, message)
}

// billed returns the result of a call for which some requests found something. The others are free.
func billed(requests int, text string) tool.Result {
	const usdEach = 0.75 / 1000
	result := tool.Text(text)
	result.Meta.USD = usdEach * float64(requests)
	return result
}
