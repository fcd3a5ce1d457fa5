// Package acp is the bridge for clients of the Agent Client Protocol, version
// 1: editors, and programs that drive an agent.
package acp

import (
	"context"
	"sync"
	"sync/atomic"

	protocol "github.com/coder/acp-go-sdk"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/acp/internal/bridge"
	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
)

// LoginFlag, added to the bridge's command line, must ask for a key at the terminal.
const LoginFlag = "login"

// Options configure the bridge.
type Options struct {
	Version string
	// Live sends text as it arrives, for a person to read. Otherwise it is sent
	// once its step commits, so that a retry cannot repeat any.
	Live bool
	// Buffers reads and writes files through the editor, if it offers that.
	Buffers bool
	// Warn reports what the client has no way to show.
	Warn func(string)
}

type server struct {
	Options
	lifetime context.Context //nolint:containedctx // Sessions outlast the requests that open them.
	engine   *core.Engine
	conn     *rpc.Conn
	client   atomic.Pointer[protocol.ClientCapabilities] // nil until it has initialized
	sessions bridge.Sessions[*session]
	issued   sync.Map // the ids of new sessions, which are not stored until their first prompt
}

// Serve runs the bridge until the client leaves or ctx ends, and then saves every session.
func Serve(ctx context.Context, engine *core.Engine, conn *rpc.Conn, opts Options) error {
	s := &server{Options: opts, lifetime: ctx, engine: engine, conn: conn}
	return conn.Serve(ctx, rpc.Methods{
		protocol.AgentMethodInitialize:             rpc.Handle(s.initialize),
		protocol.AgentMethodAuthenticate:           rpc.Handle(authenticate),
		protocol.AgentMethodSessionNew:             rpc.Handle(s.create),
		protocol.AgentMethodSessionLoad:            rpc.Handle(s.load),
		protocol.AgentMethodSessionResume:          rpc.Handle(s.resume),
		protocol.AgentMethodSessionList:            rpc.Handle(s.list),
		protocol.AgentMethodSessionClose:           rpc.Handle(s.close),
		protocol.AgentMethodSessionDelete:          rpc.Handle(s.delete),
		protocol.AgentMethodSessionPrompt:          rpc.Handle(s.prompt),
		protocol.AgentMethodSessionCancel:          rpc.Handle(s.cancel),
		protocol.AgentMethodSessionSetMode:         rpc.Handle(s.setMode),
		protocol.AgentMethodSessionSetConfigOption: rpc.Handle(s.setOption),
		protocol.ProtocolMethodCancelRequest:       rpc.Handle(s.cancelRequest),
	}, s.sessions.CloseAll)
}

func (s *server) initialize(_ context.Context, _ *rpc.Request, p protocol.InitializeRequest) (any, error) {
	s.client.Store(&p.ClientCapabilities)
	response := protocol.InitializeResponse{
		ProtocolVersion: protocol.ProtocolVersionNumber,
		AgentInfo:       &protocol.Implementation{Name: "deepseek", Title: new("DeepSeek"), Version: s.Version},
		AgentCapabilities: protocol.AgentCapabilities{
			PromptCapabilities: protocol.PromptCapabilities{Image: s.engine.Attachments != nil, EmbeddedContext: true},
			McpCapabilities:    protocol.McpCapabilities{Http: true},
			SessionCapabilities: protocol.SessionCapabilities{
				Close: &protocol.SessionCloseCapabilities{}, AdditionalDirectories: &protocol.SessionAdditionalDirectoriesCapabilities{},
			},
		},
	}
	if can := &response.AgentCapabilities; s.engine.Sessions != nil {
		can.LoadSession, can.SessionCapabilities.Resume = true, &protocol.SessionResumeCapabilities{}
		can.SessionCapabilities.List, can.SessionCapabilities.Delete = &protocol.SessionListCapabilities{}, &protocol.SessionDeleteCapabilities{}
	}
	if route := s.engine.Routes[s.engine.Model.Provider]; p.ClientCapabilities.Auth.Terminal && route != nil && route.Endpoint.SaveKey != nil {
		response.AuthMethods = []protocol.AuthMethod{{Terminal: &protocol.AuthMethodTerminalInline{
			Id: "api-key", Name: "Enter an API key", Description: new("It is checked, and stored where only you can read it"), Args: []string{"--" + LoginFlag},
		}}}
	}
	return response, nil
}

func authenticate(context.Context, *rpc.Request, protocol.AuthenticateRequest) (any, error) {
	return nil, rpc.Invalid("no method signs in over this connection; run this command in a terminal with --%s added, or set the key in its environment", LoginFlag)
}

type cancelParams struct {
	ID jsontext.Value `json:"requestId"`
}

func (s *server) cancelRequest(_ context.Context, _ *rpc.Request, p cancelParams) (any, error) {
	s.conn.Cancel(p.ID)
	return nil, nil
}

// call asks something of the client, and withdraws the request if ctx ends.
func (s *server) call(ctx context.Context, method string, params, result any) error {
	return s.conn.Call(ctx, method, params, result, func(id int) {
		_ = s.conn.Notify(protocol.ProtocolMethodCancelRequest, map[string]int{"requestId": id}) // A number is always encodable.
	})
}
