package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/event"
)

// A tap lets a caller have results as the server wrote them. The SDK reads every
// number in a schema or in structured content as a float, which changes a long id.
type tap struct {
	sdk.Transport
	sdk.Connection
	// version is the protocol that the handshake agreed on. The SDK tells it only to its own connections.
	version atomic.Pointer[string]
	waiting sync.Map // from a request's id to the function that takes its result

	answered atomic.Bool  // the server has responded to something
	status   atomic.Int32 // of the latest HTTP response
}

type deliveredKey struct{}

// tracking returns a context that sets delivered once one of its requests may have reached the server.
func tracking(ctx context.Context, delivered *atomic.Bool) context.Context {
	return context.WithValue(ctx, deliveredKey{}, delivered)
}

type listenerKey struct{}

// verbatim returns a context whose requests have their results passed to listen,
// each before the SDK's method returns. The caller must cancel it.
func verbatim(ctx context.Context, listen func(jsontext.Value)) (context.Context, context.CancelFunc) {
	return context.WithCancel(context.WithValue(ctx, listenerKey{}, listen))
}

func (t *tap) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	t.Connection, err = t.Transport.Connect(ctx)
	return t, err
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		if request.Method == "initialize" {
			t.waiting.Store(request.ID, t.noteVersion)
		} else if listen := ctx.Value(listenerKey{}); listen != nil {
			t.waiting.Store(request.ID, listen)
			context.AfterFunc(ctx, func() { t.waiting.Delete(request.ID) })
		}
	}
	err := t.Connection.Write(ctx, message)
	if delivered, tracked := ctx.Value(deliveredKey{}).(*atomic.Bool); tracked && !errors.Is(err, sdk.ErrSessionMissing) {
		delivered.Store(true)
	}
	return err
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if response, ok := message.(*jsonrpc.Response); ok && err == nil {
		t.answered.Store(true)
		if listen, waits := t.waiting.LoadAndDelete(response.ID); waits {
			listen.(func(jsontext.Value))(jsontext.Value(response.Result))
		}
	}
	return message, err
}

func (t *tap) noteVersion(result jsontext.Value) {
	var agreed struct {
		Version string `json:"protocolVersion"`
	}
	if json.Unmarshal(result, &agreed, event.Lenient()) == nil {
		t.version.Store(&agreed.Version)
	}
}

// listTools returns a server's tools, whose schemas have lost no digit.
func listTools(ctx context.Context, session *sdk.ClientSession) ([]*sdk.Tool, error) {
	schemas := map[string]any{}
	ctx, cancel := verbatim(ctx, func(result jsontext.Value) {
		var page struct {
			Tools []struct {
				Name   string `json:"name"`
				Schema any    `json:"inputSchema"`
			} `json:"tools"`
		}
		_ = decode(result, &page) // The SDK reports a bad one.
		for _, listed := range page.Tools {
			schemas[listed.Name] = listed.Schema
		}
	})
	defer cancel()
	var tools []*sdk.Tool
	for remote, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		own := *remote // The SDK keeps the original.
		own.InputSchema = schemas[remote.Name]
		tools = append(tools, &own)
		if len(tools) > maxTools {
			return nil, fmt.Errorf("it offers more tools than the limit of %d", maxTools)
		}
	}
	return tools, nil
}

// callTool returns a result whose structured content has lost no digit.
func callTool(ctx context.Context, session *sdk.ClientSession, params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	var written jsontext.Value
	ctx, cancel := verbatim(ctx, func(result jsontext.Value) { written = result })
	defer cancel()
	result, err := session.CallTool(ctx, params)
	if err != nil || result.StructuredContent == nil {
		return result, err
	}
	var exact struct {
		Content any `json:"structuredContent"`
	}
	result.StructuredContent = nil // It may be large.
	err = decode(written, &exact)
	result.StructuredContent = exact.Content
	return result, err
}

// decode reads JSON. In an any, a number that a float might change stays a [jsontext.Value].
func decode(data []byte, target any) error {
	const safeLength = 15 // the digits that a float always keeps
	keepDigits := json.UnmarshalFromFunc(func(dec *jsontext.Decoder, into *any) error {
		if dec.PeekKind() != '0' {
			return errors.ErrUnsupported
		}
		number, err := dec.ReadValue()
		if err != nil || len(number) > safeLength || bytes.ContainsAny(number, "eE") {
			*into = number.Clone()
			return err
		}
		*into, err = strconv.ParseFloat(string(number), 64)
		return err
	})
	return json.Unmarshal(data, target, event.Lenient(), json.WithUnmarshalers(keepDigits))
}
