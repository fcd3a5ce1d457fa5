package sdk

import (
	"context"
	"errors"

	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
)

type directoryParams struct {
	sessionParams
	Path string `json:"path"`
}

func (p directoryParams) Validate() error {
	if p.Path == "" {
		return errors.New("path is required")
	}
	return nil
}

// directory gives a session's. If that is gone, the session goes back to the one that it began in.
func (s *server) directory(_ context.Context, _ *rpc.Request, p sessionParams) (any, error) {
	open, err := s.obtain(p.ID)
	if err != nil {
		return nil, err
	}
	if _, gone := core.Directory(open.Session.Dir()); gone != nil {
		return s.move(open, open.Session.Header().Cwd)
	}
	return map[string]string{"cwd": open.Session.Dir()}, nil
}

func (s *server) setDirectory(_ context.Context, _ *rpc.Request, p directoryParams) (any, error) {
	open, err := s.obtain(p.ID)
	if err != nil {
		return nil, err
	}
	return s.move(open, p.Path)
}

func (s *server) move(open *session, path string) (any, error) {
	dir, err := core.Directory(fspath.Abs(open.Session.Dir(), path))
	if err != nil {
		return nil, rpc.Invalid("path: %v", err)
	}
	if dir != open.Session.Dir() {
		opts, err := open.Session.Move(dir)
		if err != nil {
			return nil, rpc.Errorf(rpc.InvalidRequest, "%v", err)
		}
		if err := s.sessions.Close(open.Session.ID()); err != nil {
			return nil, err
		}
		if _, err := s.open(s.client.Load(), opts); err != nil {
			return nil, err
		}
	}
	return map[string]string{"cwd": dir}, nil
}
