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
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/feature/storage"
	stored "github.com/deepseek/deepseek/core/session"
)

// A session is an agent, and its line to the client.
type session struct {
	*feed
	running atomic.Pointer[exchange]
}

// Close answers a running prompt as cancelled first.
func (s *session) Close() error {
	s.interrupt()
	return s.agent.Close()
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

func (s *server) create(_ context.Context, req *rpc.Request, p protocol.NewSessionRequest) (any, error) {
	opened, err := s.open(req, setup{p.Cwd, p.AdditionalDirectories, p.McpServers}, core.Options{})
	if err != nil {
		return nil, err
	}
	id := opened.agent.ID()
	if err := opened.agent.Ready(); err != nil {
		req.AfterReply = nil
		return nil, errors.Join(failure(err), s.sessions.Close(id))
	}
	s.issued.Store(id, true)
	return protocol.NewSessionResponse{SessionId: protocol.SessionId(id), Modes: opened.modes(), ConfigOptions: opened.options()}, nil
}

func (s *server) load(_ context.Context, req *rpc.Request, p protocol.LoadSessionRequest) (any, error) {
	return s.reopen(req, setup{p.Cwd, p.AdditionalDirectories, p.McpServers}, core.Options{Resume: string(p.SessionId), Replay: true})
}

func (s *server) resume(_ context.Context, req *rpc.Request, p protocol.ResumeSessionRequest) (any, error) {
	return s.reopen(req, setup{p.Cwd, p.AdditionalDirectories, p.McpServers}, core.Options{Resume: string(p.SessionId)})
}

func (s *server) reopen(req *rpc.Request, where setup, opts core.Options) (any, error) {
	if opts.Resume == "" {
		return nil, rpc.Invalid("sessionId is required")
	}
	opened, err := s.open(req, where, opts)
	if err != nil {
		return nil, err
	}
	return protocol.LoadSessionResponse{Modes: opened.modes(), ConfigOptions: opened.options()}, nil
}

// open checks all that it can before it replaces a session that is already open.
func (s *server) open(req *rpc.Request, where setup, opts core.Options) (*session, error) {
	client := s.client.Load()
	folders, err := resolve(slices.Concat([]string{where.cwd}, where.roots))
	if err != nil {
		return nil, err
	}
	servers, err := mcpServers(where.servers)
	if err != nil {
		return nil, err
	}
	if id := opts.Resume; id != "" {
		_, unused := s.issued.Load(id)
		if _, err := s.engine.Stored(id); unused && errors.Is(err, stored.ErrNotFound) {
			opts.ID, opts.Resume = id, ""
		} else if err := bridge.CheckStored(s.engine, id, folders[0].resolved); err != nil {
			return nil, err
		}
		if err := s.sessions.Close(id); err != nil {
			return nil, err
		}
	}

	f := newFeed(s, client, folders, opts.Replay)
	opts.Dir, opts.Observe, opts.Human = folders[0].resolved, f.observe, human{f}
	if s.Buffers && client.Fs.ReadTextFile { // Writing alone could overwrite unsaved work.
		opts.Buffers = buffers{f}
	}
	opts.Features = []core.Feature{f.attach, mcp.Feature(mcp.Config{Servers: servers})}
	agent, err := s.engine.Open(s.lifetime, opts)
	if err != nil {
		return nil, err
	}
	// The client's list replaces any that the session had.
	agent.ChangePermissions(func(p *core.Permissions) {
		p.Roots = nil
		for _, folder := range folders[1:] {
			p.Roots = append(p.Roots, folder.resolved)
		}
	})
	f.adopt(settingsOf(agent))
	f.endReplay()
	req.AfterReply = f.greet // A client drops updates for a session that it has not heard of.
	opened := &session{feed: f}
	s.sessions.Put(agent.ID(), opened)
	return opened, nil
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

func mcpServers(given []protocol.McpServer) (servers []mcp.Server, err error) {
	for _, one := range given {
		server := mcp.Server{Env: map[string]string{}, Headers: map[string]string{}}
		switch {
		case one.Stdio != nil:
			server.Name, server.Command, server.Args = one.Stdio.Name, one.Stdio.Command, one.Stdio.Args
			for _, variable := range one.Stdio.Env {
				server.Env[variable.Name] = variable.Value
			}
		case one.Http != nil:
			server.Name, server.URL = one.Http.Name, one.Http.Url
			_, server.Broken = mcp.ParseURL(server.URL)
			for _, header := range one.Http.Headers {
				server.Headers[header.Name] = header.Value
			}
		default:
			return nil, rpc.Invalid("an MCP server must use stdio or http")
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
	if _, err := s.engine.Stored(p.ID); errors.Is(err, stored.ErrNotFound) {
		return nil, nil
	}
	_, err := storage.Delete(ctx, s.engine, p.ID)
	return nil, err
}
