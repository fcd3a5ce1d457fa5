package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
)

type fetchParams struct {
	URL string `json:"url"`
}

func (p fetchParams) View(string) tool.View {
	return tool.View{Kind: tool.KindFetch, Verb: "Fetch", Subject: p.URL}
}

func (s *service) fetch(ctx context.Context, call *tool.Call, p fetchParams) (tool.Result, error) {
	p.URL = strings.TrimSpace(p.URL)
	if err := checkURL(p.URL); err != nil {
		return tool.Result{}, err
	}
	if err := permit(ctx, call, p); err != nil {
		return tool.Result{}, err
	}
	var page struct {
		Title   string `json:"title"`
		Content string `json:"content"`
	}
	if err := s.call(ctx, "fetch", s.FetchTimeout, p, &page); err != nil {
		return tool.Result{}, err
	}
	content := cmp.Or(strings.TrimSpace(page.Content), "(the page has no text)")
	if title := text.Brief(page.Title, maxTitleSize); title != "" && !strings.HasPrefix(content, "# ") {
		content = "# " + title + "\n\n" + content
	}
	if start, cut := text.Characters(content, s.PageLength); cut {
		content = fmt.Sprintf("%s\n\n[The page is cut off here, at %d characters.]", start, s.PageLength)
	}
	return billed(1, "Fetched "+p.URL+"\n\n"+content), nil
}

// permit asks for the network, since a URL can carry data to anyone.
func permit(ctx context.Context, call *tool.Call, p fetchParams) error {
	if call.Scope.Online() {
		return nil
	}
	_, err := call.Permit(ctx, tool.Approval{
		CallID: call.ID, Tool: call.Name, View: p.View(call.Dir), Dir: call.Dir, Grant: tool.Network, Reason: "to read a web page",
	})
	if refusal, ok := errors.AsType[*tool.Error](err); ok {
		return &tool.Error{ToolError: refusal.ToolError, Message: refusal.Message + ". The user can allow the network by passing --network"}
	}
	return err
}

func checkURL(raw string) error {
	if _, long := text.Characters(raw, maxURLLength); long {
		return tool.Invalid("the url is longer than %d characters", maxURLLength)
	}
	parsed, err := url.Parse(raw)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return tool.Invalid("the url must be a whole http or https address")
	case parsed.User != nil:
		return tool.Invalid("the url must not hold a user name or password")
	case local(parsed.Hostname()):
		return tool.Invalid("pages are fetched by a remote service, which cannot reach %s; use a command for a local address", parsed.Hostname())
	}
	return nil
}

// local spares a request that is bound to fail; it is not a defence.
func local(host string) bool {
	ip := net.ParseIP(host)
	return strings.EqualFold(host, "localhost") || ip != nil && (ip.IsPrivate() || !ip.IsGlobalUnicast())
}
