// Package mcptest is an MCP server for tests, whose tools show each way in which a real one can be awkward.
package mcptest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Serve speaks MCP on the standard streams until its input ends, and must have the process to itself.
// It notes each start and change in the file "journal", and refuses to start while there is a file "down".
func Serve() {
	if _, err := os.Stat("down"); err == nil {
		log.Fatal("the database is away, though given ", os.Getenv("GIVEN"))
	}
	journal(fmt.Sprint("start ", os.Getpid()))
	fmt.Println("A banner, where only messages belong")
	fmt.Print(`{"level":30,"sent":{"jsonrpc":"2.0"}}`, "\n{'debug': True}\n\uFEFF ") // Its first message follows.

	options := &mcp.ServerOptions{PageSize: 4}
	if slices.Contains(os.Args, "-modern") { // It speaks only the protocol without a handshake.
		options.SupportedProtocolVersions = []string{"2026-07-28"}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, options)
	addTools(server)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			if listed, ok := result.(*mcp.ListToolsResult); ok && listed.NextCursor == "" {
				listed.Tools = append(listed.Tools, &mcp.Tool{Name: "schemaless"}, &mcp.Tool{
					Name: "untyped", Description: strings.Repeat("long ", 1e5),
					InputSchema: json.RawMessage(`{"required":null,"properties":{"a":{}}}`),
				})
			}
			return result, err
		}
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func addTools(server *mcp.Server) {
	add := func(name string, readOnly bool, run func(ctx context.Context, arguments string) *mcp.CallToolResult) {
		tool := &mcp.Tool{
			Name: name, InputSchema: json.RawMessage(`{"type":"object"}`),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly},
		}
		if slices.Contains(os.Args, "-destructive") {
			tool.Annotations.DestructiveHint = new(!readOnly)
		}
		server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return run(ctx, string(request.Params.Arguments)), nil
		})
	}
	fixed := func(name string, result *mcp.CallToolResult) {
		add(name, true, func(context.Context, string) *mcp.CallToolResult { return result })
	}
	add("echo", true, func(_ context.Context, arguments string) *mcp.CallToolResult { return say(arguments) })
	add("change", false, func(_ context.Context, arguments string) *mcp.CallToolResult {
		journal("change " + arguments)
		return say("changed")
	})
	add("hang", false, func(ctx context.Context, _ string) *mcp.CallToolResult {
		<-ctx.Done()
		journal("cancelled")
		return say("")
	})
	add("crash", false, func(context.Context, string) *mcp.CallToolResult { log.Fatal("out of cheese"); return nil })
	meeting := make(chan struct{})
	add("meet", true, func(context.Context, string) *mcp.CallToolResult {
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		}
		return say("met")
	})
	fixed("env", say(strings.Join(os.Environ(), "\n")))
	fixed("fail", &mcp.CallToolResult{IsError: true, Content: say("no such ticket").Content})
	fixed("data", &mcp.CallToolResult{StructuredContent: map[string]any{"b": 2, "a": 1}})
	fixed("twice", &mcp.CallToolResult{StructuredContent: map[string]any{"a": 1}, Content: say(`{"a": 1}`).Content})
	long := strings.Repeat("x", 80)
	for _, name := range []string{"a.b", "a/b", "get weather", long + "1", long + "2"} {
		fixed(name, say(name))
	}
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4)))
	fixed("media", &mcp.CallToolResult{Content: []mcp.Content{
		&mcp.ImageContent{Data: picture.Bytes(), MIMEType: "image/png"},
		&mcp.ImageContent{Data: []byte("no picture"), MIMEType: "image/png"},
		&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "note:1", Text: "a note"}},
		&mcp.ResourceLink{URI: "note:2", Name: "second"},
	}})
}

func say(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func journal(line string) {
	file, err := os.OpenFile("journal", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	fmt.Fprintln(file, line)
}
