package llm

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
)

// A concession sends one part of a request in another form, because a server
// refused it and would refuse every later request too. The log keeps the part
// as it was, and a resumed session comes to the same concessions again.
type concession struct {
	notice string // for the user
	// opening, if set, changes the model, effort or tools of a copy of the request.
	opening func(*Request)
	// token, if set, is text that is broken up wherever it appears.
	token string
}

// concessions are applied in order.
type concessions []concession

// request returns req as it is to be sent.
func (cs concessions) request(req Request) *Request {
	for _, c := range cs {
		if c.opening != nil {
			c.opening(&req)
		}
	}
	return &req
}

// tokenBreak goes after a token's first character. An invisible break would be copied into files.
const tokenBreak = "[this note is not in the text]"

// body returns the parts of a body as they are to be sent.
func (cs concessions) body(parts ...[]byte) [][]byte {
	for _, c := range cs {
		if c.token == "" {
			continue
		}
		for i, part := range parts {
			parts[i] = bytes.ReplaceAll(part, []byte(c.token), []byte(c.token[:1]+tokenBreak+c.token[1:]))
		}
	}
	return parts
}

// A refusal is a server's answer to a request as it was sent.
type refusal struct {
	message string
	request *Request
	body    [][]byte
	route   *Route
	earlier int // how many concessions this request has already cost
}

func (r refusal) mentions(words ...string) bool {
	return containsAny(strings.ToLower(r.message), words...)
}

// concede returns what may overcome a failure, if it names a part that can be
// sent in another form. Each concession takes away what it matched, so they run out.
func (r refusal) concede(failure *event.Failure) concessions {
	// Local servers refuse under 500, and inside a stream, too.
	unclear := failure.Code == CodeServer && failure.Status <= http.StatusInternalServerError
	if failure.Code != CodeInvalidRequest && !unclear {
		return nil
	}
	r.message = strings.TrimPrefix(failure.Message, r.route.Endpoint.Origin())
	for _, remedy := range []func() concessions{r.schemas, r.tokens, r.thinking, r.retiredModel} {
		if found := remedy(); found != nil {
			return found
		}
	}
	return nil
}

// tokens answers a server that takes some text for one of its model's special tokens.
func (r refusal) tokens() concessions {
	const (
		most   = 64                           // each costs a pass over every later request
		barred = `<[|｜][^<>\s"\\]{1,64}[|｜]>` // as most special tokens are written
		anyTag = `<[^<>\s"\\]{2,64}>`
	)
	shape := barred
	plainly := r.mentions("special token", "reserved token", "image token", "placeholder")
	if plainly {
		shape = anyTag
	}
	suspects := regexp.MustCompile(shape).FindAll([]byte(r.message), -1)
	if suspects == nil && plainly {
		suspects = regexp.MustCompile(barred).FindAll(slices.Concat(r.body...), -1)
	}
	slices.SortFunc(suspects, bytes.Compare)
	suspects = slices.CompactFunc(suspects, bytes.Equal)
	var found concessions
	for _, token := range suspects[:min(len(suspects), most)] {
		if slices.ContainsFunc(r.body, func(part []byte) bool { return bytes.Contains(part, token) }) {
			notice := fmt.Sprintf("the server refuses the text %s, so the model sees it with a note inside", token)
			found = append(found, concession{notice: notice, token: string(token)})
		}
	}
	return found
}

// thinking answers a server whose model cannot be told how hard to think.
func (r refusal) thinking() concessions {
	if r.request.Effort == "" || !r.mentions("think", "reasoning") || r.mentions("_tokens", "reasoning_content") {
		return nil
	}
	refused := r.request.Effort
	return concessions{{
		notice: fmt.Sprintf("the model does not take the effort %s, so thinking is left to the server", refused),
		opening: func(req *Request) {
			if req.Effort == refused {
				req.Effort = ""
			}
		},
	}}
}

// retiredModel answers a gateway to DeepSeek that no longer knows a retired id.
func (r refusal) retiredModel() concessions {
	id := r.request.Model.ID
	successor, retired := r.route.Successors[id]
	unknown := r.mentions("not found", "not exist", "unknown model", "invalid model", "model name")
	if !retired || !unknown {
		return nil
	}
	return concessions{{
		notice:  fmt.Sprintf("the server no longer has %s, so it is asked for %s", id, successor),
		opening: func(req *Request) { req.Model.ID = successor },
	}}
}
