package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/base/schema"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
)

// tool returns the tool for an offer. Its calls look the name up again, as the server may have restarted since.
func (g *group) tool(o *offer) tool.Tool {
	describe := func(_, arguments string) tool.View {
		// The arguments stay whole, as a user who is asked must see them all.
		subject := tool.Compact(arguments)
		if subject == "{}" {
			subject = ""
		}
		verb := text.Brief(o.server.Name+": "+o.label(), 2*maxName)
		return tool.View{Kind: tool.KindOther, Verb: verb, Subject: subject}
	}
	return tool.Tool{
		ToolSpec: o.ToolSpec, Parallel: readOnly(o.remote),
		Describe: describe, Prepare: g.prepare, Run: g.run,
	}
}

func (g *group) prepare(ctx context.Context, call *tool.Call) (intent tool.Intent, err error) {
	if err := tool.Validate(call.Arguments, func(any) []string { return nil }); err != nil {
		return intent, err
	}
	conn, err := g.offer(call.Name).server.reach(ctx)
	if err != nil {
		return intent, err
	}
	o := g.offer(call.Name)
	if !conn.has(o) {
		return intent, g.unknown(call.Name)
	}
	if _, r := g.now(); !r.lists(o.Name) { // The model may be guessing. Otherwise the server is the judge.
		if err := tool.Validate(call.Arguments, o.misfits); err != nil {
			return intent, o.withDefinition(err)
		}
	}
	intent.Alias = o.server.prefix() + o.remote.Name // The model's name for it may be cut short.
	intent.Effect = effectOf(o.remote)
	return intent, nil
}

func (conn *connection) has(o *offer) bool {
	return o.remote != nil && slices.ContainsFunc(conn.tools, func(t *sdk.Tool) bool { return t.Name == o.remote.Name })
}

func (g *group) run(ctx context.Context, call *tool.Call) (result tool.Result, err error) {
	o := g.offer(call.Name)
	answer, err := request[*sdk.CallToolResult]{
		send: func(ctx context.Context, conn *connection, meta sdk.Meta) (*sdk.CallToolResult, error) {
			arguments := jsontext.Value(tool.Compact(call.Arguments))
			return callTool(ctx, conn.session, &sdk.CallToolParams{Meta: meta, Name: o.remote.Name, Arguments: arguments})
		},
		show: func(report string) { call.Signal(event.Output{CallID: call.ID, Tail: call.Hide.Secrets(report)}) },
	}.to(ctx, o.server.client)
	if err == nil {
		result, err = convert(answer, g.top.Attachments(), call.SeesImages)
	}
	if _, r := g.now(); err != nil && !r.lists(o.Name) && o.violatedBy(call.Arguments) {
		err = o.withDefinition(err)
	}
	return result, err
}

// misfits names the arguments that are missing, and those that the server would probably drop in silence.
func (o *offer) misfits(arguments any) (found []string) {
	given, _ := arguments.(map[string]any)
	root, _ := o.remote.InputSchema.(map[string]any)
	required, _ := root["required"].([]any)
	for _, name := range required {
		if _, present := given[fmt.Sprint(name)]; !present {
			found = append(found, fmt.Sprintf("%q is required", name))
		}
	}
	properties, _ := root["properties"].(map[string]any)
	widening := []string{"additionalProperties", "patternProperties", "anyOf", "oneOf", "allOf", "if", "$ref"}
	isSet := func(key string) bool { return root[key] != nil && root[key] != false }
	if properties == nil || slices.ContainsFunc(widening, isSet) {
		return found
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if properties[name] == nil {
			found = append(found, fmt.Sprintf("%q is not a parameter", text.Brief(name, maxName)))
		}
	}
	return found
}

func (o *offer) violatedBy(arguments string) bool {
	document, err := schema.Parse(string(o.Parameters))
	return err == nil && len(document.Violations(tool.Compact(arguments))) > 0
}

// withDefinition adds to an error what the next try needs, and so saves a search.
func (o *offer) withDefinition(err error) error {
	if known, ok := errors.AsType[*tool.Error](err); ok {
		return tool.Errorf(known.Name, known.Code, "%v\n\n%s", err, o.definition())
	}
	return err
}

// effectOf goes by explicit marks. The protocol would take a tool with none for destructive, and most have none.
func effectOf(remote *sdk.Tool) permit.Effect {
	switch marks := remote.Annotations; {
	case readOnly(remote):
		return permit.ChangesNothing
	case marks != nil && marks.DestructiveHint != nil && *marks.DestructiveHint:
		return permit.MayDestroy
	}
	return permit.MayChange
}

func readOnly(remote *sdk.Tool) bool {
	return remote != nil && remote.Annotations != nil && remote.Annotations.ReadOnlyHint
}
