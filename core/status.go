package core

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/base/git"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool/gitcmd"
)

// A Status is all that a user may want to know of a session.
type Status struct {
	Snapshot
	ID, Dir  string
	Branch   string // Git's, if there is one
	Endpoint string // the origin of the model's server
	Balance  string // of the account, if the provider tells it
	Files    PromptFiles
	Servers  []ServerState
	// Confinement is nil in full access.
	Confinement *Confinement
}

// Confinement is how a session's commands are confined on this machine.
type Confinement struct {
	Rung string   // empty if they cannot be, so that each one asks
	Gaps []string // what it cannot enforce
}

// Status describes the session. It may start the sandbox, and waits briefly for the provider.
func (s *Session) Status(ctx context.Context) (Status, error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return Status{}, err
	}
	defer end()

	a := s.agent
	endpoint := a.endpoint.Load()
	status := Status{
		Snapshot:    s.Snapshot(),
		ID:          a.ID(),
		Dir:         a.Dir(),
		Branch:      git.Branch(a.Dir()),
		Endpoint:    endpoint.Origin(),
		Confinement: a.confinement(),
		Files:       a.PromptFiles(),
		Servers:     a.serverStates(),
	}
	if strings.HasPrefix(status.Settings.Model.Provider, "deepseek") {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		status.Balance, _ = endpoint.Balance(ctx) // A proxy has none to tell.
	}
	return status, nil
}

// Loaded returns the part of the status that is quick to tell: the files and servers that the session has found.
func (s *Session) Loaded() (PromptFiles, []ServerState) {
	return s.agent.PromptFiles(), s.agent.serverStates()
}

func (a *Agent) confinement() *Confinement {
	_, policy := a.Permissions()
	if !policy.Confined() {
		return nil
	}
	enforced, err := a.Scope(policy).Enforcement()
	if err != nil {
		return &Confinement{}
	}
	confinement := &Confinement{Rung: string(enforced.Rung)}
	for _, gap := range enforced.Gaps {
		confinement.Gaps = append(confinement.Gaps, gap.What)
	}
	return confinement
}

// Rows lays the status out as pairs of a label and a value, which may have several lines.
// say translates a format and applies it, and path shortens a path.
func (s Status) Rows(say func(format string, args ...any) string, path func(string) string) [][2]string {
	place := path(s.Dir)
	if s.Branch != "" {
		place += " (" + s.Branch + ")"
	}
	var confinement []string
	if c := s.Confinement; c != nil {
		confinement = []string{cmp.Or(c.Rung, say("None here, so every command asks; see deepseek doctor"))}
		for _, gap := range c.Gaps {
			confinement = append(confinement, "! "+gap)
		}
	}
	spent := s.Spending.Session
	used := []string{say("%d tokens in, %d out", spent.Usage.Prompt(), spent.Usage.Output)}
	used = append(used, spent.Summary(say("cache"))...)

	rows := [][2]string{
		{say("Session"), s.ID},
		{say("Title"), s.Title},
		{say("Directory"), place},
		{say("Model"), s.Settings.Model.String() + " · " + s.Endpoint},
		{say("Mode"), s.Settings.ModeLabel()},
		{say("Sandbox"), strings.Join(confinement, "\n")},
		{say("Context"), say("%d of %d tokens", spent.Context, s.Settings.Window)},
		{say("Used"), strings.Join(used, " · ")},
	}
	rows = append(rows, [2]string{"MCP", DescribeServers(s.Servers, path)})
	rows = append(rows, s.Files.Rows(say, path)...)
	rows = append(rows, [2]string{say("Balance"), s.Balance})
	return slices.DeleteFunc(rows, func(row [2]string) bool { return row[1] == "" })
}

// Diff returns all that has changed since the last commit, new files included, as a patch.
func (s *Session) Diff(ctx context.Context) (string, error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return "", err
	}
	defer end()

	// A repository's configuration can name programs, so Git is confined wherever the agent's commands are.
	a := s.agent
	mode := sandbox.ReadOnly
	if _, own := a.Permissions(); !own.Confined() || a.Scope(own).Available() != nil {
		mode = sandbox.FullAccess
	}
	return gitcmd.Changes(ctx, a.Scope(sandbox.Policy{Mode: mode, Roots: []string{a.Dir()}}), a.Dir())
}
