// Package bridge is what the ACP and SDK bridges share above the wire: reading
// a prompt, and feeding a session to the client.
package bridge

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/session"
)

// ErrUninitialized answers a request that comes too early.
var ErrUninitialized error = &rpc.Error{Code: rpc.InvalidRequest, Message: "send initialize first"}

func notFound(id, message string) error {
	return &rpc.Error{Code: rpc.NotFound, Message: message, Data: map[string]string{"sessionId": id}}
}

// Sessions holds, by id, what a bridge keeps for each session that its client has open. The connection
// serves one session's messages in order, so no two open or close the same one at once.
type Sessions[S io.Closer] struct{ open sync.Map }

// Put adds a session.
func (t *Sessions[S]) Put(id string, s S) { t.open.Store(id, s) }

// Get returns an open session.
func (t *Sessions[S]) Get(id string) (S, error) {
	found, _ := t.open.Load(id)
	s, ok := found.(S)
	switch {
	case id == "":
		return s, rpc.Invalid("sessionId is required")
	case !ok:
		return s, notFound(id, fmt.Sprintf("no session %q is open; start or resume it first", text.Brief(id, 200)))
	}
	return s, nil
}

// Close closes a session, if it is open.
func (t *Sessions[S]) Close(id string) error {
	if s, found := t.open.LoadAndDelete(id); found {
		return s.(S).Close()
	}
	return nil
}

// CloseAll closes all the engine's sessions, and then what is kept for each.
func (t *Sessions[S]) CloseAll(engine *core.Engine) error {
	err := engine.Close()
	t.open.Range(func(id, _ any) bool {
		_ = t.Close(id.(string)) // The engine has reported the same.
		return true
	})
	return err
}

// CheckStored returns an error unless a session is stored, and belongs in dir
// or to a directory that is gone.
func CheckStored(engine *core.Engine, id, dir string) error {
	header, err := engine.Stored(id)
	if errors.Is(err, session.ErrNotFound) {
		return notFound(id, err.Error()+"; check the id, or start a new session")
	} else if err != nil {
		return rpc.Invalid("%v", err)
	}
	if own, err := core.Directory(header.Cwd); err == nil && own != dir {
		return rpc.Invalid("the session %q belongs to %s, not %s; give that as the cwd, or start a new session", id, own, dir)
	}
	return nil
}
