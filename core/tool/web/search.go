package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
)

const (
	maxQueryLength, maxCount = 128, 50 // the API's limits
	maxSummaryLength         = 1000    // in characters; most have 600 to 800
	maxDateSize              = 40
)

type searchParams struct {
	Queries []string `json:"queries"`
}

func (p searchParams) View(string) tool.View {
	return tool.View{Kind: tool.KindFetch, Verb: "Search the web for", Subject: strings.Join(p.Queries, "; ")}
}

type source struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Snippet string `json:"snippet"`
	Summary string `json:"summary"`
	Date    string `json:"date"`
}

func (s *service) search(ctx context.Context, _ *tool.Call, p searchParams) (tool.Result, error) {
	queries, notes, err := s.prepare(p.Queries)
	if err != nil {
		return tool.Result{}, err
	}
	found, errs := make([][]source, len(queries)), make([]error, len(queries))
	var group sync.WaitGroup
	for i, query := range queries {
		group.Go(func() {
			defer crash.Guard()
			found[i], errs[i] = s.lookUp(ctx, query)
		})
	}
	group.Wait()
	if !slices.Contains(errs, nil) || ctx.Err() != nil {
		return tool.Result{}, cmp.Or(ctx.Err(), errs[0])
	}
	answered := 0
	for i, err := range errs {
		if len(found[i]) > 0 {
			answered++
		}
		if err != nil {
			notes += fmt.Sprintf("[For %q, %v.]\n", queries[i], err)
		}
	}

	sources := merge(found, s.Sources)
	if len(sources) == 0 {
		return billed(answered, notes+"No results found."), nil
	}
	rows := make([]string, len(sources))
	for i, source := range sources {
		rows[i] = source.row()
	}
	return billed(answered, notes+"Sources:\n"+strings.Join(rows, "\n")+"\n\nCite the sources that you use, as Markdown links."), nil
}

// prepare returns the distinct queries as the API takes them, with a line on each that it shortened.
func (s *service) prepare(asked []string) (queries []string, notes string, err error) {
	if len(asked) == 0 || len(asked) > s.Queries {
		return nil, "", tool.Invalid("give from 1 to %d queries", s.Queries)
	}
	for _, query := range asked {
		if query = strings.Join(strings.Fields(query), " "); query == "" {
			return nil, "", tool.Invalid("a query must not be blank")
		}
		if start, cut := text.Characters(query, maxQueryLength); cut {
			// Half a word would spoil the search, but not every language has spaces.
			if space := strings.LastIndexByte(query[:len(start)+1], ' '); space > len(start)/2 {
				start = start[:space]
			}
			query = start
			notes += fmt.Sprintf("[A query can have %d characters, so one was cut to %q.]\n", maxQueryLength, query)
		}
		if !slices.Contains(queries, query) {
			queries = append(queries, query)
		}
	}
	return queries, notes, nil
}

func (s *service) lookUp(ctx context.Context, query string) ([]source, error) {
	request := struct {
		Query string `json:"query"`
		Count int    `json:"count"`
	}{query, min(s.Sources, maxCount)}
	var answer struct {
		Results []source `json:"results"`
	}
	if err := s.call(ctx, "search", s.SearchTimeout, request, &answer); err != nil {
		return nil, err
	}
	return answer.Results[:min(len(answer.Results), maxCount)], nil
}

// merge takes from each query's results in turn, so that all are represented.
func merge(found [][]source, limit int) []source {
	var merged []source
	seen := map[string]bool{"": true}
	for rank := range maxCount {
		for _, results := range found {
			if rank < len(results) && len(merged) < limit && !seen[results[rank].URL] && len(results[rank].URL) <= maxURLLength {
				merged, seen[results[rank].URL] = append(merged, results[rank]), true
			}
		}
	}
	return merged
}

// row is one line, whatever the page put in its title or address.
func (s source) row() string {
	title := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text.Brief(cmp.Or(s.Title, s.URL), maxTitleSize))
	link := strings.NewReplacer("(", "%28", ")", "%29").Replace(strings.Join(strings.Fields(s.URL), "%20"))
	row := fmt.Sprintf("- [%s](%s)", title, link)
	about := cmp.Or(strings.TrimSpace(s.Summary), strings.TrimSpace(s.Snippet)) // The summary is the one meant for a model.
	if start, _ := text.Characters(about, maxSummaryLength); start != "" {
		row += " — " + text.Brief(about, len(start))
	}
	if date := text.Brief(s.Date, maxDateSize); date != "" {
		row += " (" + date + ")"
	}
	return row
}
