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
	// Warned is what was amiss at start-up. An editor does not show our standard
	// error, so where text is Live each session repeats it.
	Warned []string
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
	methods := rpc.Methods{
		protocol.AgentMethodAuthenticate:           rpc.Handle(s.authenticate),
		protocol.AgentMethodSessionNew:             rpc.Handle(s.create),
		protocol.AgentMethodSessionClose:           rpc.Handle(s.close),
		protocol.AgentMethodSessionPrompt:          rpc.Handle(s.prompt),
		protocol.AgentMethodSessionCancel:          rpc.Handle(s.cancel),
		protocol.AgentMethodSessionSetMode:         rpc.Handle(s.setMode),
		protocol.AgentMethodSessionSetConfigOption: rpc.Handle(s.setOption),
		protocol.ProtocolMethodCancelRequest:       rpc.Handle(s.cancelRequest),
	}
	if engine.Store != nil {
		methods[protocol.AgentMethodSessionLoad], methods[protocol.AgentMethodSessionResume] = rpc.Handle(s.load), rpc.Handle(s.resume)
		methods[protocol.AgentMethodSessionList], methods[protocol.AgentMethodSessionDelete] = rpc.Handle(s.list), rpc.Handle(s.delete)
	}
	for name, handler := range methods {
		methods[name] = func(ctx context.Context, req *rpc.Request) (any, error) {
			if s.client.Load() == nil {
				return nil, bridge.ErrUninitialized
			}
			return handler(ctx, req)
		}
	}
	methods[protocol.AgentMethodInitialize] = rpc.Handle(s.initialize)
	return conn.Serve(ctx, methods, func() error { return s.sessions.CloseAll(engine) })
}

func (s *server) initialize(_ context.Context, _ *rpc.Request, p protocol.InitializeRequest) (any, error) {
	s.client.Store(&p.ClientCapabilities)
	response := protocol.InitializeResponse{
		ProtocolVersion: protocol.ProtocolVersionNumber,
		AgentInfo:       &protocol.Implementation{Name: "deepseek", Title: new("DeepSeek"), Version: s.Version},
		AgentCapabilities: protocol.AgentCapabilities{
			PromptCapabilities: protocol.PromptCapabilities{Image: s.engine.Attachments != nil, EmbeddedContext: true},
			McpCapabilities:    protocol.McpCapabilities{Http: true, Sse: true},
			SessionCapabilities: protocol.SessionCapabilities{
				Close: &protocol.SessionCloseCapabilities{}, AdditionalDirectories: &protocol.SessionAdditionalDirectoriesCapabilities{},
			},
		},
	}
	if can := &response.AgentCapabilities; s.engine.Store != nil {
		can.LoadSession, can.SessionCapabilities.Resume = true, &protocol.SessionResumeCapabilities{}
		can.SessionCapabilities.List, can.SessionCapabilities.Delete = &protocol.SessionListCapabilities{}, &protocol.SessionDeleteCapabilities{}
	}
	response.AuthMethods = s.authMethods(p.ClientCapabilities.Auth.Terminal)
	return response, nil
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
