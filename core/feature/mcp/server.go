package mcp

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/mcp/oauth"
	"github.com/deepseek/deepseek/core/llm"
)

// The limits of a [Server] that sets none.
const (
	DefaultStartupTimeout = 3 * time.Second
	DefaultCallTimeout    = time.Minute
)

// WorkspaceMark stands for the session's directory in what a server is started with or sent.
const WorkspaceMark = "${workspaceFolder}"

// A Server is a program to start or, if it has a URL, an endpoint.
type Server struct {
	Name    string
	Source  string   // the file that names it
	Remarks []string // on what has no effect in its entry

	Command string
	Args    []string
	Env     map[string]string
	Dir     string // from the session's directory

	URL     string
	Headers map[string]string
	SSE     bool // it speaks the transport that came before streamable HTTP
	OAuth   oauth.Client

	// Secrets are values, besides those of Env and Headers, that no report of it may show.
	// SecretVariables are the variables that they come from.
	Secrets, SecretVariables []string
	// EnabledTools, unless nil, are the only ones to offer. DisabledTools are not offered. Both may use *.
	EnabledTools, DisabledTools []string

	// StartupTimeout is for how long after its start a first request waits for it.
	StartupTimeout time.Duration
	// CallTimeout is for how long a call may go without an answer or progress.
	CallTimeout time.Duration
	// Required fails a turn that would otherwise go on without it.
	Required bool
	// NoReconnect leaves it down once it has ended.
	NoReconnect bool
	// Broken is a mistake in its configuration. It is reported as down, and never started.
	Broken error
	// LeftOut is why it is not in use. It is only listed.
	LeftOut string
	// Check, if set, is called before each start, and may refuse it.
	Check func() error
}

// serverOf returns a server that a front-end has named.
func serverOf(given core.Server) Server {
	server := Server{
		Name: given.Name, Command: given.Command, Args: given.Args, Env: given.Env,
		URL: given.URL, Headers: given.Headers, SSE: given.SSE,
	}
	if given.Command == "" {
		_, server.Broken = ParseURL(given.URL)
	}
	return server
}

// in returns a copy of the server for a directory, which takes the place of each [WorkspaceMark].
func (s *Server) in(dir string) Server {
	place := strings.NewReplacer(WorkspaceMark, dir).Replace
	placed := *s
	placed.Command = place(s.Command)
	placed.Dir = place(s.Dir)
	placed.URL = place(s.URL)
	placed.Args = nil
	for _, arg := range s.Args {
		placed.Args = append(placed.Args, place(arg))
	}
	placed.Env, placed.Headers = maps.Clone(s.Env), maps.Clone(s.Headers)
	for _, mapping := range []map[string]string{placed.Env, placed.Headers} {
		for name, value := range mapping {
			mapping[name] = place(value)
		}
	}
	return placed
}

const (
	namePrefix = "mcp__"
	maxName    = 64
	stemLength = maxName - len("_01234567") // of a name, before its hash
)

func (s *Server) prefix() string { return namePrefix + s.Name + "__" }

// cutPrefix returns the rest of a name that could be that of one of the server's tools or prompts.
func (s *Server) cutPrefix(name string) (rest string, its bool) {
	return strings.CutPrefix(name, text.Head(llm.SafeName(s.prefix()), stemLength))
}

// names returns what the model calls a tool, and what it does if another has a claim to that.
func (s *Server) names(remote string) (plain, hashed string) {
	plain = llm.SafeName(s.prefix() + remote)
	sum := sha256.Sum256([]byte(s.Name + "\x00" + remote))
	hashed = fmt.Sprintf("%s_%x", text.Head(plain, stemLength), sum[:4])
	if len(s.prefix()+remote) > maxName {
		return hashed, hashed
	}
	return plain, hashed
}

// withholds reports whether the server's entry keeps a tool from the model.
func (s *Server) withholds(remote *sdk.Tool) bool {
	names := func(pattern string) bool {
		matched, _ := path.Match(pattern, remote.Name) // A bad pattern is only a name.
		return matched || pattern == remote.Name || pattern == "*"
	}
	enabled := s.EnabledTools == nil || slices.ContainsFunc(s.EnabledTools, names)
	return !enabled || slices.ContainsFunc(s.DisabledTools, names)
}

// redact keeps what the server was given in confidence out of a report about it.
func (s *Server) redact(report string) string {
	if s.URL != "" {
		report = strings.ReplaceAll(report, s.URL, PublicURL(s.URL))
		if _, query, _ := strings.Cut(s.URL, "?"); query != "" {
			report = strings.ReplaceAll(report, "?"+query, "?"+Hidden)
		}
	}
	for _, value := range slices.AppendSeq(slices.Collect(maps.Values(s.Env)), maps.Values(s.Headers)) {
		report = text.Hide(report, Hidden, strings.TrimPrefix(value, "Bearer "))
	}
	return text.Hide(report, Hidden, s.Secrets...)
}
