package rows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/llm/scripted"
	"github.com/deepseek/deepseek/profiles/config"
)

var errWasScripted = errors.New("this session's model was scripted; give its --patch again, or choose a real one with --provider and --model")

// scriptedRoute takes the place of every other route and of the web service,
// so that no flag, setting or resumed session can reach a real one.
func scriptedRoute(b *builder, configure reader) error {
	c := newRouteConfig(scripted.Name, llm.Model{ContextWindow: 1_000_000, Images: true})
	var path string
	var instant bool
	if err := configure(keys{"script": &path, "instant": &instant, "retryPolicy": c.keys(keys{})["retryPolicy"]}); err != nil {
		return err
	}
	script, err := b.readScript(path)
	if err != nil {
		return err
	}
	if instant {
		for i := range script {
			script[i].Pace = 0
		}
	}
	c.api, c.Effort, c.endpoint.Endpoint = apiChat, llm.EffortHigh, llm.InProcess(scripted.Name, script)
	c.Retry.Patience = 0 // A scripted failure does not pass with time.
	clear(b.Engine.Routes)
	b.addRoute(c)
	b.web = webService{}
	b.Engine.Model = core.Choice{Provider: scripted.Name, Model: scripted.Name}
	if b.Engine.Prices == nil {
		b.Engine.Prices = llm.Prices{}
	}
	b.Engine.Prices[scripted.Name] = &llm.Price{}
	b.add(func(a *core.Agent) core.Parts {
		return core.Parts{Request: func(next core.Requester) core.Requester {
			return func(ctx context.Context) (llm.Reply, error) { return next(scripted.WithStep(ctx, a.Depth() > 0)) }
		}}
	})
	return nil
}

// readScript reads a file, or without one the tour.
func (b *builder) readScript(path string) (script scripted.Script, err error) {
	content := assets.Tour()
	if path != "" {
		path = b.path(path)
		if content, err = text.ReadFile(path, config.MaxFileSize); err != nil {
			return nil, fmt.Errorf("cannot read the script %s: %w; check its path", path, err)
		}
	}
	list, err := config.Parse(cmp.Or(path, "tour.yml"), content)
	switch {
	case err != nil:
		return nil, err
	case list.Node == nil:
		return nil, fmt.Errorf(`%s is empty; a script is a list of replies, such as "- text: Hello"`, path)
	case list.Kind != yaml.SequenceNode:
		return nil, list.Errorf(`a script is a list of replies; start each with "- "`)
	}
	script = make(scripted.Script, len(list.Content))
	for i, item := range list.Items() {
		if err := decodeReply(item, &script[i]); err != nil {
			return nil, err
		}
	}
	return script, nil
}

func decodeReply(v value, r *scripted.Reply) error {
	f := &r.Failure
	err := config.Decode(v, keys{
		"when": pattern{&r.When}, "unless": pattern{&r.Unless}, "end": &r.End,
		"reasoning": &r.Reasoning, "text": &r.Text, "paceMs": &r.Pace,
		"calls": each(func() target { return new(value) }), // each is decoded below
		"fail":  keys{"status": &f.Status, "message": &f.Message, "times": &f.Times},
	})
	if err != nil {
		return err
	}
	if calls := v.Member("calls"); calls.Node != nil {
		for _, item := range calls.Items() {
			if err := decodeCall(item, config.Appended(&r.Calls, scripted.Call{})); err != nil {
				return err
			}
		}
	}
	alwaysFails := f.Status != 0 && f.Times == 0
	switch fail := v.Member("fail"); {
	case fail.Node != nil && (f.Status < 400 || f.Status > 599):
		return fail.Errorf("expected a status from 400 to 599")
	case strings.TrimSpace(r.Text) == "" && r.Calls == nil && !alwaysFails:
		return v.Errorf("a reply needs text or calls, unless it always fails")
	}
	return nil
}

func decodeCall(v value, call *scripted.Call) error {
	if err := config.Decode(v, keys{"name": &call.Name, "arguments": new(value)}); err != nil {
		return err
	}
	if call.Name == "" {
		return v.Errorf("a call needs the name of a tool")
	}
	fields := map[string]any{}
	arguments := v.Member("arguments")
	if arguments.Node != nil {
		keepDatesAsText(arguments.Node)
		if arguments.Decode(&fields) != nil {
			return arguments.Errorf("expected a mapping of names to values, with each name once")
		}
	}
	encoded, err := json.Marshal(fields, json.Deterministic(true))
	if err != nil {
		return arguments.Errorf("a key or value here has no form in JSON; put it in quotes")
	}
	call.Arguments = string(encoded)
	return nil
}

func keepDatesAsText(node *yaml.Node) {
	if node.Tag == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepDatesAsText(child)
	}
}

// A pattern is the target of a regular expression.
type pattern struct{ into **regexp.Regexp }

func (p pattern) UnmarshalText(text []byte) (err error) {
	*p.into, err = regexp.Compile(string(text))
	return err
}
