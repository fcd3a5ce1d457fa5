package web

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
	"github.com/deepseek/deepseek/core/tool"
)

type fetchParams struct {
	URL string `json:"url"`
}

func (p fetchParams) View(string) tool.View {
	return tool.View{Kind: tool.KindFetch, Verb: "Fetch", Subject: p.URL}
}

func (s *service) fetch(ctx context.Context, _ *tool.Call, p fetchParams) (tool.Result, error) {
	p.URL = strings.TrimSpace(p.URL)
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

// prepareFetch asks for the host unless it is granted, since a URL can carry data to anyone.
func prepareFetch(_ context.Context, call *tool.Call, p fetchParams) (tool.Intent, error) {
	host, err := hostOf(strings.TrimSpace(p.URL))
	if err != nil {
		return tool.Intent{}, err
	}
	intent := tool.Intent{Request: permit.Request{Host: host.Usual()}}
	covers := func(grant proxy.Host) bool { return grant.Covers(host) }
	if slices.ContainsFunc(call.Scope.Client(call.Hosts).Grants(), covers) {
		return intent, nil
	}
	intent.Grant, intent.Reason = permit.Reach, "to read a web page"
	intent.Explain = func(refusal error) error {
		return fmt.Errorf("%w. The user can allow it by passing --allow-host %s, or --network", refusal, host.Usual())
	}
	return intent, nil
}

// hostOf returns the host of a URL that can be fetched.
func hostOf(raw string) (host proxy.Host, err error) {
	if _, long := text.Characters(raw, maxURLLength); long {
		return host, tool.Invalid("the url is longer than %d characters", maxURLLength)
	}
	parsed, err := url.Parse(raw)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return host, tool.Invalid("the url must be a whole http or https address")
	case parsed.User != nil:
		return host, tool.Invalid("the url must not hold a user name or password")
	case local(parsed.Hostname()):
		return host, tool.Invalid("pages are fetched by a remote service, which cannot reach %s; "+
			"use a command for a local address", parsed.Hostname())
	}
	if host, err = proxy.HostOf(parsed); err != nil {
		return host, tool.Invalid("%v", err)
	}
	return host, nil
}

// local spares a request that is bound to fail; it is not a defence.
func local(host string) bool {
	ip := net.ParseIP(host)
	return strings.EqualFold(host, "localhost") || ip != nil && (ip.IsPrivate() || !ip.IsGlobalUnicast())
}
