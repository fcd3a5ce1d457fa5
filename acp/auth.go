package acp

import (
	"context"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/deepseek/deepseek/acp/rpc"
)

// LoginFlag must ask for a key at the terminal, when added to the bridge's command line.
const LoginFlag = "login"

// storedKey is the method for a client that cannot open a terminal. It only looks for the key again.
const storedKey = "stored-key"

// authMethods offers a way in only while the key is missing, or could be replaced at a terminal.
func (s *server) authMethods(terminal bool) []protocol.AuthMethod {
	route := s.engine.Routes[s.engine.Model.Provider]
	switch {
	case route == nil || route.Endpoint.SaveKey == nil:
		return nil
	case terminal:
		return []protocol.AuthMethod{{Terminal: &protocol.AuthMethodTerminalInline{
			Id: "api-key", Name: "Enter an API key", Description: new("It is checked, and stored where only you can read it"), Args: []string{"--" + LoginFlag},
		}}}
	case route.Endpoint.Check() == nil:
		return nil
	}
	return []protocol.AuthMethod{{Agent: &protocol.AuthMethodAgent{
		Id: storedKey, Name: "Use the stored API key", Description: new("To store one, first run this agent's command in a terminal with --" + LoginFlag + " added"),
	}}}
}

func (s *server) authenticate(_ context.Context, _ *rpc.Request, p protocol.AuthenticateRequest) (any, error) {
	route := s.engine.Routes[s.engine.Model.Provider]
	if p.MethodId != storedKey || route == nil {
		return nil, rpc.Invalid("%q does not sign in over this connection; run this command in a terminal with --%s added, or set the key in its environment", p.MethodId, LoginFlag)
	}
	return nil, failure(route.Endpoint.Check())
}
