package mcp

import (
	"context"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/base/version"
)

const (
	maxTools   = 1000
	maxPrompts = 1000
	// extrasTime is what a server gets to list its prompts and resources in. Its tools do not depend on them.
	extrasTime = 10 * time.Second
)

// An inventory is what a server had to offer when a connection began.
type inventory struct {
	instructions string
	tools        []*sdk.Tool
	prompts      []*sdk.Prompt
	hasResources bool
}

func (conn *connection) handshake(ctx context.Context, transport sdk.Transport, protocol string) (err error) {
	self := &sdk.Implementation{Name: "deepseek", Version: version.String()}
	peer := sdk.NewClient(self, &sdk.ClientOptions{
		Capabilities:                &sdk.ClientCapabilities{},
		ProgressNotificationHandler: conn.noteProgress,
	})
	conn.session, err = peer.Connect(ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		return err
	}
	conn.inventory, err = takeInventory(ctx, conn.session)
	conn.tools = slices.DeleteFunc(conn.tools, conn.client.withholds)
	return err
}

func takeInventory(ctx context.Context, session *sdk.ClientSession) (found inventory, err error) {
	greeting := session.InitializeResult()
	found.instructions = greeting.Instructions
	offers := greeting.Capabilities
	extras, cancel := context.WithTimeout(ctx, extrasTime)
	defer cancel()

	var lists []func()
	if offers == nil || offers.Tools != nil {
		lists = append(lists, func() { found.tools, err = listTools(ctx, session) })
	}
	if offers != nil && offers.Prompts != nil {
		lists = append(lists, func() { found.prompts = listPrompts(extras, session) })
	}
	if offers != nil && offers.Resources != nil {
		lists = append(lists, func() { found.hasResources = hasResources(extras, session) })
	}
	atOnce(lists, func(list func()) { list() })
	return found, err
}

func listPrompts(ctx context.Context, session *sdk.ClientSession) (prompts []*sdk.Prompt) {
	for prompt, err := range session.Prompts(ctx, nil) {
		if err != nil || len(prompts) == maxPrompts {
			break
		}
		if prompt != nil && !slices.Contains(prompt.Arguments, nil) {
			prompts = append(prompts, prompt)
		}
	}
	return prompts
}

// hasResources looks, as the official SDKs declare resources for servers that have none.
func hasResources(ctx context.Context, session *sdk.ClientSession) bool {
	if listed, err := session.ListResources(ctx, nil); err == nil && len(listed.Resources) > 0 {
		return true
	}
	listed, err := session.ListResourceTemplates(ctx, nil)
	return ctx.Err() != nil || err == nil && len(listed.ResourceTemplates) > 0
}
