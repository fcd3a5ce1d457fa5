// Package sdk is the bridge for DeepSeek Harness's Python and TypeScript
// clients: they send prompts, and are told each event of every session.
package sdk

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/deepseek/deepseek/acp/internal/bridge"
	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm"
)

// Options configure the bridge.
type Options struct {
	// Dir is what a relative cwd starts from.
	Dir     string
	Version string
	// MaxTokensAsSuccess reports a subagent as ok if it only ran out of tokens.
	MaxTokensAsSuccess bool
	// Warn reports what the wire has no place for.
	Warn func(string)
}

type server struct {
	Options
	lifetime context.Context //nolint:containedctx // Sessions outlast the requests that open them.
	engine   *core.Engine
	conn     *rpc.Conn
	client   atomic.Pointer[client] // nil until it has initialized
	sessions bridge.Sessions[*session]
}

// A client is what initialize settles.
type client struct {
	workspace  *core.Workspace // held open, so that all the sessions use the same servers
	model      core.Choice
	attendance core.Attendance
}

// Serve runs the bridge until the client leaves or ctx ends, and then saves every session.
func Serve(ctx context.Context, engine *core.Engine, conn *rpc.Conn, opts Options) error {
	s := &server{Options: opts, lifetime: ctx, engine: engine, conn: conn}
	return conn.Serve(ctx, rpc.Methods{
		"initialize":     rpc.Handle(s.initialize),
		"shutdown":       s.shutdown,
		"session/prompt": rpc.Handle(s.prompt),
		"session/query":  rpc.Handle(s.query),
		"session/resume": s.resume,
		"session/wait":   rpc.Handle(s.wait),
		"session/cancel": rpc.Handle(s.cancel),
		"session/close":  rpc.Handle(s.close),

		"session/working-directory/get": rpc.Handle(s.directory),
		"session/working-directory/set": rpc.Handle(s.setDirectory),
	}, s.drain)
}

func (s *server) drain() error {
	err := s.sessions.CloseAll(s.engine)
	if c := s.client.Load(); c != nil {
		c.workspace.Close()
	}
	return err
}

type initializeParams struct {
	Cwd               string     `json:"cwd"`
	Provider          string     `json:"provider"`
	Model             string     `json:"model"`
	Effort            llm.Effort `json:"reasoningEffort"`
	MaxTokens         *int       `json:"maxTokens"`
	MCPStartupTimeout float64    `json:"mcpStartupTimeoutMs"`
	Approvals         bool       `json:"approvalRequests"`
	Capabilities      struct {
		Questions bool `json:"userQuestions"`
	} `json:"capabilities"`
}

func (p initializeParams) Validate() error {
	switch {
	case p.Cwd == "":
		return errors.New("cwd is required")
	case p.MaxTokens != nil && *p.MaxTokens <= 0:
		return errors.New("maxTokens must be more than 0; leave it out for the model's own limit")
	case p.MCPStartupTimeout < 0:
		return errors.New("mcpStartupTimeoutMs cannot be negative")
	}
	return nil
}

func (s *server) initialize(ctx context.Context, _ *rpc.Request, p initializeParams) (any, error) {
	if s.client.Load() != nil {
		return nil, rpc.Errorf(rpc.InvalidRequest, "initialize has already been sent; start another process for other settings")
	}
	if !filepath.IsAbs(p.Cwd) {
		p.Cwd = filepath.Join(s.Dir, p.Cwd)
	}
	c := &client{attendance: core.Attendance{Approvals: p.Approvals, Questions: p.Capabilities.Questions}}
	c.model = core.Choice{Provider: p.Provider, Model: p.Model, Effort: p.Effort, MaxTokens: *cmp.Or(p.MaxTokens, new(0))}
	err := s.engine.CheckModel(c.model)
	if err == nil {
		c.workspace, err = s.engine.Workspace(p.Cwd)
	}
	if err != nil {
		return nil, rpc.Invalid("%v", err)
	}
	patience := time.Duration(min(p.MCPStartupTimeout, float64(24*time.Hour/time.Millisecond))) * time.Millisecond
	if err := c.workspace.Start(ctx, patience, s.Warn); err != nil {
		c.workspace.Close()
		return nil, err
	}
	s.client.Store(c)
	return map[string]any{"serverInfo": map[string]string{"name": "deepseek-harness-sdk-runtime", "version": s.Version}}, nil
}

func (s *server) shutdown(_ context.Context, req *rpc.Request) (any, error) {
	req.AfterReply = s.conn.Quit
	return nil, nil
}

func (s *server) notify(method string, params any) {
	if err := s.conn.Notify(method, params); err != nil {
		s.Warn("cannot send " + method + ": " + err.Error())
	}
}
