package sdk

import (
	"context"
	"errors"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/acp/internal/bridge"
	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	stored "github.com/deepseek/deepseek/core/session"
)

// A session is an agent, and its line to the client.
type session struct {
	*core.Agent
	*feed
	commands sync.WaitGroup
}

// Close lets a command record its end first.
func (s *session) Close() error {
	s.Dispose(event.Abort{Kind: "disposed"})
	s.commands.Wait()
	return s.Agent.Close()
}

type sessionParams struct {
	ID string `json:"sessionId"`
}

// obtain returns the session with an id: the open one, else the stored one, else a new one.
func (s *server) obtain(id string) (*session, error) {
	c := s.client.Load()
	if c == nil {
		return nil, bridge.ErrUninitialized
	}
	if open, err := s.sessions.Get(id); err == nil {
		return open, nil
	}
	if err := stored.CheckID(id); err != nil {
		return nil, rpc.Invalid("sessionId: %v", err)
	}
	if _, err := s.engine.Stored(id); errors.Is(err, stored.ErrNotFound) {
		return s.open(c, id, core.Options{ID: id})
	}
	return s.reopen(c, id, core.Permissions{})
}

func (s *server) reopen(c *client, id string, permissions core.Permissions) (*session, error) {
	if err := bridge.CheckStored(s.engine, id, c.base.Dir()); err != nil {
		return nil, err
	}
	return s.open(c, id, core.Options{Resume: id, Permissions: permissions})
}

func (s *server) open(c *client, id string, opts core.Options) (*session, error) {
	f := &feed{server: s, id: id, children: map[string]*child{}}
	opts.Dir, opts.Base, opts.Model, opts.Observe = c.base.Dir(), c.base, c.model, f.observe
	if c.approvals || c.questions {
		opts.Human = human{s, c, id}
	}
	agent, err := s.engine.Open(s.lifetime, opts)
	if err != nil {
		return nil, err
	}
	opened := &session{Agent: agent, feed: f}
	s.sessions.Put(id, opened)
	return opened, nil
}

// resume alone refuses unknown parameters, since one of them could be meant to restrict the session.
func (s *server) resume(_ context.Context, req *rpc.Request) (any, error) {
	var p struct {
		sessionParams
		Mode sandbox.Mode `json:"permissionMode"`
	}
	c := s.client.Load()
	if c == nil {
		return nil, bridge.ErrUninitialized
	}
	if err := json.Unmarshal(req.Params, &p, json.RejectUnknownMembers(true)); err != nil {
		return nil, rpc.Invalid("session/resume takes a sessionId and a permissionMode: %v", err)
	}
	if _, err := s.sessions.Get(p.ID); err == nil {
		return nil, rpc.Errorf(rpc.InvalidRequest, "the session %q is already open; send it a prompt, or close it first", p.ID)
	}
	var permissions core.Permissions
	if p.Mode != "" {
		permissions = core.Preset(p.Mode)
	}
	_, err := s.reopen(c, p.ID, permissions)
	return nil, err
}

func (s *server) wait(_ context.Context, req *rpc.Request, p sessionParams) (any, error) {
	open, err := s.sessions.Get(p.ID)
	if req.Release(); err != nil {
		return nil, err
	}
	return nil, open.Wait()
}

func (s *server) cancel(_ context.Context, _ *rpc.Request, p sessionParams) (any, error) {
	open, err := s.sessions.Get(p.ID)
	if err != nil {
		return nil, err
	}
	return nil, open.Halt()
}

func (s *server) close(_ context.Context, _ *rpc.Request, p sessionParams) (any, error) {
	if _, err := s.sessions.Get(p.ID); err != nil {
		return nil, err
	}
	return nil, s.sessions.Close(p.ID)
}
