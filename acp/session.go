package acp

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync/atomic"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/deepseek/deepseek/acp/internal/bridge"
	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	stored "github.com/deepseek/deepseek/core/session"
)

// A session is one that the client has open. It is the [bridge.Translator] of its own feed.
type session struct {
	*server
	*bridge.Feed
	can     *protocol.ClientCapabilities
	folders []folder // the first is the session's directory
	running atomic.Pointer[exchange]

	// Only Translate uses these, once the session is open.
	replay   bool
	settings core.Settings // as the client knows them
	draft    string        // the id of the message that is being streamed
}

func (s *session) id() protocol.SessionId { return protocol.SessionId(s.Session.ID()) }

// Close answers a running prompt as cancelled first.
func (s *session) Close() error {
	s.interrupt()
	return s.Feed.Close()
}

type sessionParams struct {
	ID string `json:"sessionId"`
}

func (p sessionParams) Validate() error {
	if p.ID == "" {
		return errors.New("sessionId is required")
	}
	return nil
}

// A setup is what the requests that open a session have in common.
type setup struct {
	cwd     string
	roots   []string
	servers []protocol.McpServer
}

func (s *server) create(ctx context.Context, req *rpc.Request, p protocol.NewSessionRequest) (any, error) {
	opened, err := s.open(ctx, req, setup{p.Cwd, p.AdditionalDirectories, p.McpServers}, core.Options{})
	if err != nil {
		return nil, err
	}
	id := opened.Session.ID()
	if err := opened.Session.Ready(); err != nil {
		req.AfterReply = nil
		return nil, errors.Join(failure(err), opened.Session.Close())
	}
	s.sessions.Put(id, opened)
	s.issued.Store(id, true)
	now := opened.settings
	return protocol.NewSessionResponse{
		SessionId: opened.id(), Modes: opened.modes(now), ConfigOptions: opened.options(now),
	}, nil
}

func (s *server) load(ctx context.Context, req *rpc.Request, p protocol.LoadSessionRequest) (any, error) {
	opts := core.Options{Resume: string(p.SessionId), Subscriber: core.Subscriber{Replay: true}}
	return s.reopen(ctx, req, setup{p.Cwd, p.AdditionalDirectories, p.McpServers}, opts)
}

func (s *server) resume(ctx context.Context, req *rpc.Request, p protocol.ResumeSessionRequest) (any, error) {
	opts := core.Options{Resume: string(p.SessionId)}
	return s.reopen(ctx, req, setup{p.Cwd, p.AdditionalDirectories, p.McpServers}, opts)
}

func (s *server) reopen(ctx context.Context, req *rpc.Request, where setup, opts core.Options) (any, error) {
	if opts.Resume == "" {
		return nil, rpc.Invalid("sessionId is required")
	}
	opened, err := s.open(ctx, req, where, opts)
	if err != nil {
		return nil, err
	}
	s.sessions.Put(opened.Session.ID(), opened)
	now := opened.settings
	return protocol.LoadSessionResponse{Modes: opened.modes(now), ConfigOptions: opened.options(now)}, nil
}

// open checks all that it can before it replaces a session that is already open.
func (s *server) open(ctx context.Context, req *rpc.Request, where setup, opts core.Options) (*session, error) {
	folders, err := resolve(slices.Concat([]string{where.cwd}, where.roots))
	if err != nil {
		return nil, err
	}
	opts.Dir = folders[0].resolved
	if opts.Servers, err = mcpServers(where.servers); err != nil {
		return nil, err
	}
	if opts.Resume != "" {
		if err := s.makeWay(&opts); err != nil {
			return nil, err
		}
	}

	opened := &session{server: s, can: s.client.Load(), folders: folders, replay: opts.Subscriber.Replay}
	opts.Subscriber.Paced = true
	opts.Subscriber.SkipDeltas = !s.Live
	opts.Attendance = core.Attendance{Approvals: true, Questions: true, Trust: s.Live}
	if s.Buffers && opened.can.Fs.ReadTextFile { // Writing alone could overwrite unsaved work.
		opts.Buffers = buffers{opened}
	}
	live, updates, err := s.engine.Open(s.lifetime, opts)
	if err != nil {
		return nil, err
	}
	roots := []string{} // The client's list replaces any that the session had.
	for _, folder := range folders[1:] {
		roots = append(roots, folder.resolved)
	}
	if err := live.Set(core.Change{Roots: roots}); err != nil {
		return nil, errors.Join(err, live.Close())
	}

	opened.Feed = bridge.NewFeed(live, updates, s.conn, opened)
	opened.settings = live.Snapshot().Settings
	if opened.replay { // Notices may be text, which may not come after the reply.
		opened.Replay(ctx)
		opened.repeatWarnings()
	}
	req.AfterReply = opened.greet // A client drops updates for a session that it has not heard of.
	return opened, nil
}

// makeWay checks that a session can be resumed, and closes it if it is open.
// One that was issued but never used is not stored, so it begins anew under its id.
func (s *server) makeWay(opts *core.Options) error {
	id := opts.Resume
	_, unused := s.issued.Load(id)
	if _, err := s.engine.Stored(id); unused && errors.Is(err, stored.ErrNotFound) {
		opts.ID = id
		opts.Resume = ""
	} else if err := bridge.CheckStored(s.engine, id, opts.Dir); err != nil {
		return err
	}
	return s.sessions.Close(id)
}

// greet sends what a client needs of a session that has just opened, and all that follows.
func (s *session) greet() {
	s.sendCommands()
	s.sendUsage(s.Session.Snapshot().Spending)
	if !s.replay {
		s.repeatWarnings()
	}
	s.Flush()
	s.Start()
}

func (s *session) repeatWarnings() {
	if s.Live {
		for _, warning := range s.Warned {
			s.notice(warning)
		}
	}
}

// resolve drops any path that repeats.
func resolve(paths []string) (folders []folder, err error) {
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			return nil, errRelative(path)
		}
		dir, err := core.Directory(path)
		if err != nil {
			return nil, rpc.Invalid("%v", err)
		}
		if !slices.ContainsFunc(folders, func(f folder) bool { return f.resolved == dir }) {
			folders = append(folders, folder{dir, path})
		}
	}
	return folders, nil
}

func errRelative(path string) error {
	return rpc.Invalid("%q is not an absolute path; give the directory's whole path", path)
}

func mcpServers(given []protocol.McpServer) (servers []core.Server, err error) {
	for _, one := range given {
		server := core.Server{Env: map[string]string{}, Headers: map[string]string{}}
		switch {
		case one.Stdio != nil:
			server.Name, server.Command, server.Args = one.Stdio.Name, one.Stdio.Command, one.Stdio.Args
			for _, variable := range one.Stdio.Env {
				server.Env[variable.Name] = variable.Value
			}
		case one.Http != nil:
			server.Name, server.URL = one.Http.Name, one.Http.Url
			for _, header := range one.Http.Headers {
				server.Headers[header.Name] = header.Value
			}
		case one.Sse != nil:
			server.Name, server.URL = one.Sse.Name, one.Sse.Url
			server.SSE = true
			for _, header := range one.Sse.Headers {
				server.Headers[header.Name] = header.Value
			}
		default:
			return nil, rpc.Invalid("an MCP server must use stdio, http or sse")
		}
		servers = append(servers, server)
	}
	return servers, nil
}

// close and delete succeed if there is nothing to do.
func (s *server) close(_ context.Context, _ *rpc.Request, p sessionParams) (any, error) {
	return nil, s.sessions.Close(p.ID)
}

func (s *server) delete(ctx context.Context, _ *rpc.Request, p sessionParams) (any, error) {
	s.issued.Delete(p.ID)
	_ = s.sessions.Close(p.ID) // What it could not save is about to go.
	return nil, s.engine.Delete(ctx, p.ID)
}
