package acp

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	stored "github.com/deepseek/deepseek/core/session"
)

const pageSize = 50

// list gives sessions newest first. A cursor is the last one's place in that
// order, so it still holds when sessions come and go.
func (s *server) list(_ context.Context, req *rpc.Request, p protocol.ListSessionsRequest) (any, error) {
	req.Release()
	cwd := *cmp.Or(p.Cwd, new(""))
	if cwd != "" && !filepath.IsAbs(cwd) {
		return nil, errRelative(cwd)
	}
	dir, _ := core.Directory(cwd) // One that is gone may still have sessions.
	headers, err := s.headers(cmp.Or(dir, cwd))
	if err != nil {
		return nil, err
	}
	if p.Cursor != nil {
		var last stored.Header
		if _, err := fmt.Sscanf(*p.Cursor, "%d:%q", &last.CreatedAt, &last.ID); err != nil {
			return nil, rpc.Invalid("%q is not a cursor; pass on nextCursor as it came", *p.Cursor)
		}
		headers = slices.DeleteFunc(headers, func(h stored.Header) bool { return stored.NewestFirst(h, last) <= 0 })
	}

	response := protocol.ListSessionsResponse{Sessions: []protocol.SessionInfo{}}
	if len(headers) > pageSize {
		headers = headers[:pageSize]
		response.NextCursor = new(fmt.Sprintf("%d:%q", headers[pageSize-1].CreatedAt, headers[pageSize-1].ID))
	}
	for _, header := range headers {
		info := protocol.SessionInfo{SessionId: protocol.SessionId(header.ID), Cwd: cmp.Or(cwd, header.Cwd)}
		if log, err := s.engine.Store.ReadListed(header); err == nil { // Loading it says what is wrong.
			info.Title, info.UpdatedAt = new(log.Outline().Title), new(timestamp(log.Updated))
		}
		response.Sessions = append(response.Sessions, info)
	}
	return response, nil
}

// headers returns the sessions that can be loaded. One that is open but not yet
// stored is not for an editor, which would load it in another process.
func (s *server) headers(dir string) ([]stored.Header, error) {
	headers, err := s.engine.Store.List(dir)
	for _, open := range s.engine.Sessions() {
		if header := open.Header(); !s.Live && (dir == "" || header.Cwd == dir) {
			headers = append(headers, header)
		}
	}
	slices.SortFunc(headers, stored.NewestFirst)
	return slices.DeleteFunc(slices.Compact(headers), func(h stored.Header) bool {
		return !h.TopLevel() || h.Version > stored.NewestFormat || h.Cwd == ""
	}), err
}
