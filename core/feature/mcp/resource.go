package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
)

const (
	listName = "list_mcp_resources"
	readName = "read_mcp_resource"
)

type listParams struct {
	Server string `json:"server,omitzero" jsonschema:"Needed if several have resources"`
	Cursor string `json:"cursor,omitzero"`
}

func (p listParams) View(string) tool.View {
	return tool.View{Kind: tool.KindOther, Verb: "List MCP resources", Subject: p.Server}
}

type readParams struct {
	Server string `json:"server,omitzero" jsonschema:"Needed if several have resources"`
	URI    string `json:"uri"`
}

func (p readParams) View(string) tool.View {
	return tool.View{Kind: tool.KindOther, Verb: "Read MCP resource", Subject: strings.TrimSpace(p.Server + " " + p.URI)}
}

func (g *group) resourceTools() []tool.Tool {
	prepareList := func(_ context.Context, _ *tool.Call, p listParams) (tool.Intent, error) {
		return g.intentAt(p.Server, listName)
	}
	prepareRead := func(_ context.Context, _ *tool.Call, p readParams) (tool.Intent, error) {
		return g.intentAt(p.Server, readName)
	}
	return []tool.Tool{
		tool.NewPrepared(listName, prepareList, g.listResources).Concurrent(),
		tool.NewPrepared(readName, prepareRead, g.readResource).Concurrent(),
	}
}

// intentAt names a call as if it were of one of the server's tools, so that a rule about the server covers it.
func (g *group) intentAt(server, name string) (intent tool.Intent, err error) {
	members, _ := g.now()
	if server == "" {
		members = slices.DeleteFunc(slices.Clone(members), func(m *member) bool {
			return m.Broken != nil || m.known.Load() != nil && !m.hasResources()
		})
	}
	if server == "" && len(members) == 1 {
		server = members[0].Name
	}
	m, err := choose(members, server)
	if err == nil {
		intent.Alias = m.prefix() + name
	}
	return intent, err
}

// permitted returns the server that a call was allowed for.
func (g *group) permitted(call *tool.Call) *client {
	members, _ := g.now()
	return named(members, strings.TrimSuffix(call.Permitted.Alias[len(namePrefix):], "__"+call.Name)).client
}

func (g *group) listResources(ctx context.Context, call *tool.Call, p listParams) (tool.Result, error) {
	list := func(ctx context.Context, conn *connection, _ sdk.Meta) (string, error) {
		if offers := conn.session.InitializeResult().Capabilities; offers == nil || offers.Resources == nil {
			return "", nil
		}
		return resourcePage(ctx, conn.session, p.Cursor)
	}
	page, err := request[string]{send: list}.to(ctx, g.permitted(call))
	return tool.Text(cmp.Or(text.Valid(page), "It has no resources.")), err
}

// resourcePage gives a line to each resource of a page. The first page has the templates too.
func resourcePage(ctx context.Context, session *sdk.ClientSession, cursor string) (string, error) {
	const mostTemplates = 200
	var lines []string
	add := func(uri string, about ...string) {
		about = slices.DeleteFunc(about, func(part string) bool { return part == "" })
		lines = append(lines, uri+"  "+text.Brief(strings.Join(about, "; "), 300))
	}
	for template, err := range session.ResourceTemplates(ctx, nil) {
		if cursor != "" || err != nil || template == nil || len(lines) == mostTemplates { // Not every server has the method.
			break
		}
		add(template.URITemplate, "a template", template.Name, template.MIMEType, template.Description)
	}
	page, err := session.ListResources(ctx, &sdk.ListResourcesParams{Cursor: cursor})
	if err != nil && lines == nil {
		return "", err
	}
	page = cmp.Or(page, &sdk.ListResourcesResult{})
	for _, resource := range page.Resources {
		if resource != nil {
			add(resource.URI, resource.Name, resource.MIMEType, resource.Description)
		}
	}
	if page.NextCursor != "" {
		lines = append(lines, fmt.Sprintf("[There are more; give the cursor %q.]", page.NextCursor))
	}
	return strings.Join(lines, "\n"), nil
}

func (g *group) readResource(ctx context.Context, call *tool.Call, p readParams) (tool.Result, error) {
	read := func(ctx context.Context, conn *connection, meta sdk.Meta) (*sdk.ReadResourceResult, error) {
		return conn.session.ReadResource(ctx, &sdk.ReadResourceParams{Meta: meta, URI: p.URI})
	}
	answer, err := request[*sdk.ReadResourceResult]{send: read}.to(ctx, g.permitted(call))
	if err != nil {
		return tool.Result{}, err
	}
	var asResult sdk.CallToolResult
	for _, part := range answer.Contents {
		asResult.Content = append(asResult.Content, &sdk.EmbeddedResource{Resource: part})
	}
	return convert(&asResult, g.top.Attachments(), call.SeesImages)
}
