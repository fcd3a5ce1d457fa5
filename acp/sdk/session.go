package sdk

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/acp/internal/bridge"
	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	stored "github.com/deepseek/deepseek/core/session"
)

// A session is one that the client has open. It is the [bridge.Translator] of its own feed.
type session struct {
	*server
	*bridge.Feed
	providers map[string]string // of the subagents that the client knows of, by id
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
		return s.open(c, core.Options{ID: id})
	}
	return s.reopen(c, id, core.Permissions{})
}

func (s *server) reopen(c *client, id string, permissions core.Permissions) (*session, error) {
	if err := bridge.CheckStored(s.engine, id, c.workspace.Dir()); err != nil {
		return nil, err
	}
	return s.open(c, core.Options{Resume: id, Permissions: permissions})
}

func (s *server) open(c *client, opts core.Options) (*session, error) {
	opts.Dir = cmp.Or(opts.Dir, c.workspace.Dir())
	opts.Model = cmp.Or(opts.Model, c.model)
	opts.Attendance = c.attendance
	opts.Subscriber = core.Subscriber{Paced: true}
	live, updates, err := s.engine.Open(s.lifetime, opts)
	if err != nil {
		return nil, err
	}
	opened := &session{server: s, providers: map[string]string{}}
	opened.Feed = bridge.NewFeed(live, updates, s.conn, opened)
	opened.Flush()
	opened.Start()
	s.sessions.Put(live.ID(), opened)
	return opened, nil
}

// resume alone refuses unknown parameters, since one of them could be meant to restrict the session.
func (s *server) resume(_ context.Context, req *rpc.Request) (any, error) {
	var p struct {
		sessionParams
		Mode *string `json:"permissionMode"`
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
	if p.Mode != nil {
		if err := permissions.Mode.UnmarshalText([]byte(*p.Mode)); err != nil {
			return nil, rpc.Invalid("permissionMode: %v", err)
		}
		permissions = core.Preset(permissions.Mode)
	}
	_, err := s.reopen(c, p.ID, permissions)
	return nil, err
}

func (s *server) wait(ctx context.Context, req *rpc.Request, p sessionParams) (any, error) {
	open, err := s.sessions.Get(p.ID)
	if err != nil {
		return nil, err
	}
	req.Release()
	defer open.Flush()
	return nil, open.Session.Wait(context.WithoutCancel(ctx)) // At shutdown, the turn's end comes first.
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
