package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/tool"
)

// tool returns one of the server's tools, which people know by label.
func (c *client) tool(a *core.Agent, spec event.ToolSpec, label string, parallel bool) tool.Tool {
	describe := func(_, arguments string) tool.View {
		// The arguments stay whole, as a user who is asked must see them all.
		subject := tool.Compact(arguments)
		if subject == "{}" {
			subject = ""
		}
		return tool.View{Kind: tool.KindOther, Verb: text.Brief(c.Name+": "+label, 2*maxName), Subject: subject}
	}
	prepare := func(ctx context.Context, call *tool.Call) (intent tool.Intent, err error) {
		if err := tool.Validate(call.Arguments, func(any) []string { return nil }); err != nil { // The server checks the rest.
			return intent, err
		}
		_, remote, err := c.reach(ctx, spec.Name)
		if err != nil {
			return intent, err
		}
		intent.Alias = c.prefix() + remote.Name // The model's name for it may be cut short.
		intent.Effect = effectOf(remote)
		return intent, nil
	}
	run := func(ctx context.Context, call *tool.Call) (tool.Result, error) {
		conn, remote, err := c.reach(ctx, spec.Name)
		if err != nil {
			return tool.Result{}, err
		}
		params := &sdk.CallToolParams{Name: remote.Name, Arguments: jsontext.Value(tool.Compact(call.Arguments))}
		result, err := c.call(ctx, conn, params)
		if errors.Is(err, errUnsent) {
			if conn, _, err = c.reach(ctx, spec.Name); err == nil {
				result, err = c.call(ctx, conn, params)
			}
		}
		if err != nil {
			return tool.Result{}, err
		}
		return convert(result, a.Attachments(), call.SeesImages)
	}
	return tool.Tool{ToolSpec: spec, Parallel: parallel, Describe: describe, Prepare: prepare, Run: run}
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

// reach returns a live connection, and the tool that the model knows by name.
func (c *client) reach(ctx context.Context, name string) (*connection, *sdk.Tool, error) {
	bounded, cancel := context.WithTimeoutCause(ctx, max(c.CallTimeout, c.StartupTimeout), errors.New("it is still starting"))
	defer cancel()
	conn := c.connection(!c.NoReconnect)
	if err := conn.await(bounded); err != nil {
		return nil, nil, cmp.Or(ctx.Err(), failure("MCP_UNAVAILABLE", "the MCP server %q is not available, so do without it or tell the user: %v", c.Name, err))
	}
	at := slices.IndexFunc(conn.tools, func(remote *sdk.Tool) bool {
		plain, hashed := c.names(remote.Name)
		return name == plain || name == hashed
	})
	if at < 0 {
		return nil, nil, failure("MCP_UNAVAILABLE", "the MCP server %q no longer has this tool; do without it", c.Name)
	}
	return conn, conn.tools[at], nil
}

// errUnsent is for the one kind of failure after which a call is safe to repeat.
var errUnsent = errors.New("the connection to the MCP server had ended, so the call was not run")

func (c *client) call(ctx context.Context, conn *connection, params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	if closed(conn.ended) { // while the user was deciding
		return nil, errUnsent
	}
	bounded, cancel := context.WithTimeout(ctx, c.CallTimeout)
	defer cancel()
	result, err := conn.call(bounded, params)
	switch refusal, refused := errors.AsType[*jsonrpc.Error](err); {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case bounded.Err() != nil:
		return nil, failure("MCP_TIMEOUT", "the MCP server %q did not answer in %v, so the call was cancelled; it may have had an effect", c.Name, c.CallTimeout)
	case errors.Is(err, sdk.ErrSessionMissing):
		conn.hangUp()
		<-conn.ended
		return nil, errUnsent
	case refused && len(refusal.Data) > 0:
		err = fmt.Errorf("%w\n%s", err, refusal.Data) // The details are often there alone.
	case !refused:
		select {
		case <-conn.ended: // Its end has the better story.
			return nil, failure("MCP_UNAVAILABLE", "the MCP server %q ended during the call, which may have had an effect: %v", c.Name, conn.err)
		case <-bounded.Done():
		case <-time.After(4 * partingTime):
		}
	}
	return nil, failure("MCP_FAILED", "the call to the MCP server %q failed: %s", c.Name, c.redact(fmt.Sprint(err)))
}

func failure(code, format string, args ...any) error {
	return tool.Errorf("McpError", code, format, args...)
}
