package llmtest

import (
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

const webPath = "/v1/tools/"

// A WebRequest is a search, or a fetch.
type WebRequest struct {
	Query string `json:"query"`
	Count int    `json:"count"`
	URL   string `json:"url"`
}

// JSON returns an answer that is not streamed.
func JSON(body Args) Reply { return Reply{Status: http.StatusOK, Body: encode(body)} }

func (s *Server) serveWeb(req *Request, options Options) Reply {
	const maxQuery, maxCount = 128, 50
	var web WebRequest
	refusal := req.checkKey(options)
	valid := json.Unmarshal(req.Body, &web, json.RejectUnknownMembers(true)) == nil
	switch strings.TrimPrefix(req.Path, webPath) {
	case "search":
		valid = valid && web.Query != "" && utf8.RuneCountInString(web.Query) <= maxQuery && web.Count >= 1 && web.Count <= maxCount
	case "fetch":
		valid = valid && web.URL != ""
	default:
		valid = false
	}
	if refusal == nil && valid {
		return options.Web(web)
	}
	if refusal == nil {
		refusal = new(Refuse(http.StatusBadRequest, "Invalid request to "+req.Path))
	}
	if !options.Lenient {
		s.tb.Errorf("the API refused %s: %s", req.Body, refusal.Body)
	}
	return *refusal
}

// TinyWeb is an Options.Web that has ten results for any query, the first of them always the same,
// and a page at any URL.
func TinyWeb(req WebRequest) Reply {
	if req.URL != "" {
		return JSON(Args{"title": "Guide", "content": "Текст of " + req.URL})
	}
	results := []Args{{
		"title": "All [x]\nof it", "url": "https://a.test/(1)",
		"summary": "Common\n ground", "snippet": "Com", "date": "2026-05-01",
	}}
	for i := range 9 {
		url := fmt.Sprintf("https://a.test/%.9s/%d", req.Query, i)
		results = append(results, Args{"title": fmt.Sprint(req.Query, i), "url": url, "snippet": "s", "date": nil})
	}
	return JSON(Args{"results": results})
}
