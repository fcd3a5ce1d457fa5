package llm

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/deepseek/deepseek/core/event"
)

// minOutput is the least room worth asking a model to reply in.
const minOutput = 1024

// A Conversation sends one agent's requests along a route. It is not safe for
// concurrent use.
type Conversation struct {
	// Notify, if set, is told when part of a request has to be left out.
	Notify func(string)

	route      *Route
	transcript transcript
	opening    opening

	// What the server has taught us about the current model.
	model       string
	window      int
	refusesMax  bool // it does not accept our max_tokens
	promptError int  // its count of a request's tokens, less our estimate
	conceded    concessions
}

// Converse starts a conversation whose images are read by load.
func (r *Route) Converse(load func(event.Attachment) ([]byte, error)) *Conversation {
	return &Conversation{route: r, transcript: transcript{codec: r.Codec, load: load, refused: map[string]bool{}}}
}

// Send makes one attempt at a request and passes each chunk of the reply to
// emit, ending with an [event.Finish]. Where a refusal says how the request
// must change, it is changed and sent again at once.
//
// An error is an [*event.Failure], or the context's. With it comes whatever
// text had arrived.
func (c *Conversation) Send(ctx context.Context, req *Request, emit func(event.Chunk)) (Reply, error) {
	const maxAdjustments = 16
	// A refusal may be misread, so concessions are on trial until the server takes a request with them.
	var trial concessions
	repeated := false
	for adjustments := 0; ; adjustments++ {
		path, start, estimate := c.encode(req)
		sent := trial.request(*c.opening.sent)
		if trial != nil {
			path, start = c.route.Codec.Open(sent)
		}
		maxTokens := c.maxTokens(req.Model, estimate)
		body := slices.Concat(c.conceded, trial).body(start, c.transcript.encoded, c.route.Codec.Close(maxTokens))

		builder := &Builder{emit: emit}
		err := c.route.Endpoint.stream(ctx, path, req.Header, body, builder, c.route.Codec.Reader(builder))
		if err == nil || len(builder.blocks) > 0 {
			c.keep(trial)
		} else if failure, ok := errors.AsType[*event.Failure](err); ok && adjustments < maxAdjustments {
			refused := refusal{request: sent, body: body, route: c.route, earlier: len(trial)}
			if more := refused.concede(failure); more != nil {
				// A server's error may only be passing, and then any change would seem to cure it.
				if failure.Code != CodeServer || repeated {
					trial = append(trial, more...)
				}
				repeated = true
				continue
			}
			if c.adjust(failure, estimate) && (c.transcript.messages == nil || c.maxTokens(req.Model, estimate) != maxTokens) {
				trial = nil
				continue
			}
		}
		reply, err := builder.end(err)
		if reply.Usage.Prompt() > 0 {
			c.promptError = reply.Usage.Prompt() - estimate
		}
		return reply, err
	}
}

// keep applies some concessions to every later request, and tells the user.
func (c *Conversation) keep(proven concessions) {
	for _, concession := range proven {
		c.conceded = append(c.conceded, concession)
		c.opening = opening{}
		if c.Notify != nil {
			c.Notify(concession.notice)
		}
	}
}

// Size returns the tokens that a request would take, and the model's window,
// as best they are known.
func (c *Conversation) Size(req *Request) (used, window int) {
	_, _, estimate := c.encode(req)
	return estimate + c.promptError, c.window
}

// encode brings the transcript up to date, and estimates the request's tokens.
func (c *Conversation) encode(req *Request) (path string, start []byte, estimate int) {
	if req.Model.ID != c.model {
		c.model, c.window, c.refusesMax = req.Model.ID, req.Model.ContextWindow, false
		c.conceded = nil
		c.transcript.forgetRefusals()
	}
	if c.transcript.update(req.History, req.Model.Images) {
		c.promptError = 0
	}
	if o := &c.opening; !o.serves(req) {
		o.of = Request{Model: req.Model, Effort: req.Effort, System: req.System, Tools: req.Tools}
		o.sent = c.conceded.request(o.of)
		o.sent.Model.ID = c.route.Served(o.sent.Model.ID)
		o.path, o.start = c.route.Codec.Open(o.sent)
	}
	return c.opening.path, c.opening.start, len(c.opening.start)/bytesPerToken + c.transcript.tokens()
}

// An opening is the start of a body, which seldom changes from step to step.
type opening struct {
	of    Request  // as it was asked for
	sent  *Request // as the server takes it
	path  string
	start []byte
}

func (o *opening) serves(req *Request) bool {
	return o.start != nil && o.of.Model == req.Model && o.of.Effort == req.Effort && o.of.System == req.System &&
		slices.EqualFunc(o.of.Tools, req.Tools, event.ToolSpec.Equal)
}

// maxTokens fits the reply into what the prompt leaves of the window.
func (c *Conversation) maxTokens(model Model, estimate int) int {
	if c.refusesMax {
		return 0
	}
	margin := c.window / 100
	return min(model.MaxTokens, max(c.window-(estimate+c.promptError)-margin, minOutput))
}

// adjust learns from a refusal, and reports whether it learnt anything.
func (c *Conversation) adjust(failure *event.Failure, estimate int) bool {
	// Gateways and local servers say such things under 404, 500 and 200 too.
	if !slices.Contains([]string{CodeInvalidRequest, CodeOverflow, CodeServer}, failure.Code) {
		return false
	}
	number := func(pattern string) int {
		match := regexp.MustCompile(pattern).FindStringSubmatch(failure.Message)
		if match == nil {
			return 0
		}
		n, _ := strconv.Atoi(match[1])
		return n
	}
	window, prompt := number(`maximum context length is (\d+)`), number(`(\d+) (?:in the messages|input tokens|of text input)`)
	switch message := strings.ToLower(strings.TrimPrefix(failure.Message, c.route.Endpoint.Origin())); {
	case window > 0 && prompt > 0:
		c.window, c.promptError = window, prompt-estimate
		return prompt+minOutput <= window
	case containsAny(message, "max_tokens", "max_completion_tokens", "max_new_tokens"):
		c.refusesMax = true
		return true
	case strings.Contains(message, "image"):
		if c.transcript.capImages(message) {
			if c.Notify != nil {
				c.Notify("the model will see only the newest images, because " + failure.Message)
			}
			return true
		}
		refused := c.transcript.refuseImages()
		if refused && c.Notify != nil {
			c.Notify("the model will not see an image, because " + failure.Message)
		}
		return refused
	}
	return false
}
