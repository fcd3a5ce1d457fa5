package trust

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/hook"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/view"
)

// Config says how to read projects, and where the answers are kept.
type Config struct {
	// Read returns the sealed files of the project that holds a directory. It runs nothing.
	Read  func(dir string) Project
	Store Store
}

// A keeper holds what is in force for one session and its subagents.
type keeper struct {
	Config
	agent *core.Agent
	now   atomic.Pointer[state]
	// forNow holds the answers that last only for this session, by digest.
	forNow sync.Map
}

// A state is a project as it was last read. It never changes.
type state struct {
	Project
	answers Answers
	trouble error   // with the store
	granted []*File // those whose grants are in force, which may be earlier versions
}

// Feature reads the project as a session opens, and again before each of the user's prompts.
// It must be mounted before the features that run its hooks and servers.
func Feature(config Config) core.Feature {
	return func(a *core.Agent) core.Parts {
		if a.Parent() != nil {
			return core.Parts{}
		}
		k := &keeper{Config: config, agent: a}
		k.now.Store(&state{})
		k.apply(k.read())
		var mode string
		for _, f := range k.now.Load().Files {
			if !f.ModeNeedsPerson || a.Options().Attendance.Trust {
				mode = cmp.Or(mode, f.Mode)
			}
		}
		return core.Parts{Handle: k, Admit: k.admit, Mode: mode}
	}
}

func (k *keeper) read() *state {
	s := &state{Project: k.project()}
	if slices.ContainsFunc(slices.Concat(s.Files, k.now.Load().granted), (*File).NeedsTrust) {
		s.answers, s.trouble = k.Store.Read(s.Root)
	}
	return s
}

func (k *keeper) standing(s *state, f *File) Standing {
	stored := s.answers.Of(f)
	if said, found := k.forNow.Load(f.digest); found && stored != Trusted {
		return said.(Standing)
	}
	return stored
}

// waits reports whether a file has had no answer, and needs one.
func (k *keeper) waits(s *state, f *File) bool {
	standing := k.standing(s, f)
	return f.NeedsTrust() && standing != Trusted && standing != Declined
}

// undecided returns the files that wait, but for those that would change nothing in the session's mode.
func (k *keeper) undecided(s *state) []*File {
	asksEdits := k.agent.Session().Snapshot().Settings.Mode() == core.ModeAskEdits
	return slices.DeleteFunc(slices.Clone(s.Files), func(f *File) bool {
		inForce := withPath(k.now.Load().granted, f.Path) != nil
		return !k.waits(s, f) || !asksEdits && !inForce && f.Grant.onlyForAskEdits()
	})
}

// admit settles trust before a prompt reaches any hook, and so before the session's tools are fixed.
func (k *keeper) admit(ctx context.Context, message *event.Message) ([]*event.Message, error) {
	if message.Source.Kind != event.FromUser && k.agent.State().At.Turn > 1 {
		return nil, nil
	}
	s := k.read()
	if waiting := k.undecided(s); len(waiting) > 0 && k.agent.Options().Attendance.Trust {
		k.ask(ctx, s, waiting)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	k.apply(s)
	k.tell(s)
	return nil, nil
}

func (k *keeper) ask(ctx context.Context, s *state, files []*File) {
	title := "Trust this project's configuration?"
	if slices.ContainsFunc(files, func(f *File) bool { return s.answers.Of(f) == Changed }) {
		title = "This project's configuration has changed. Trust it?"
	}
	choice := k.agent.AskTrust(ctx, view.Trust{Title: title, Dir: s.Root, Lines: Describe(files)})
	if ctx.Err() != nil {
		return
	}
	said := Declined
	if choice == permit.Project {
		said = Trusted
	}
	if choice == permit.Project || choice == permit.Never {
		err := k.Store.Record(ctx, s.Root, files, said == Trusted)
		if err == nil {
			s.answers, s.trouble = k.Store.Read(s.Root)
			return
		}
		k.agent.Notify(fmt.Sprintf("the answer lasts only for this session: %v", err))
	}
	for _, f := range files {
		k.forNow.Store(f.digest, said)
	}
}

// apply puts a state in force. Where a file has been broken, or has changed and nobody has
// said whether to trust it, the version that was in force stays so, since it may be a guard.
func (k *keeper) apply(s *state) {
	last := k.now.Load()
	rules := permit.Repository{Guarded: slices.Clone(s.Places)}
	for i, f := range s.Files {
		if earlier := withPath(last.Files, f.Path); f.Broken && f.Rules == nil && earlier != nil {
			mended := *f
			mended.Rules = earlier.Rules
			s.Files[i] = &mended
		}
		rules.Rules = append(rules.Rules, s.Files[i].Rules...)

		earlier := withPath(last.granted, f.Path)
		unsettled := f.Broken || k.waits(s, f)
		switch {
		case unsettled && earlier != nil && k.standing(s, earlier) == Trusted:
			s.granted = append(s.granted, earlier)
		case f.NeedsTrust() && k.standing(s, f) == Trusted:
			s.granted = append(s.granted, f)
		}
	}
	for _, f := range s.granted {
		rules.Rules = append(rules.Rules, f.Grant.Rules...)
		rules.Hosts = append(rules.Hosts, f.Grant.Hosts...)
		rules.Guarded = append(rules.Guarded, f.scripts.guarded...)
	}
	for _, f := range last.granted {
		if now := withPath(s.granted, f.Path); f.Grant.Hooks != nil && (now == nil || now.Grant.Hooks == nil) {
			k.agent.Notify("the hooks of " + f.Name() + " no longer run")
		}
	}
	k.agent.Book().SetRepository(rules)
	k.now.Store(s)
}

func withPath(files []*File, path string) *File {
	if at := slices.IndexFunc(files, func(f *File) bool { return f.Path == path }); at >= 0 {
		return files[at]
	}
	return nil
}

// tell says, once each, what the session goes on without.
func (k *keeper) tell(s *state) {
	if s.trouble != nil {
		k.agent.Warn(s.trouble.Error())
	}
	var waiting []string
	for _, f := range k.undecided(s) {
		waiting = append(waiting, fmt.Sprintf("%s (%s)", f.Name(), s.answers.Of(f)))
	}
	if waiting != nil {
		const without = "going on without the hooks, servers and grants of %s; to review them, run deepseek trust in %s"
		k.agent.Warn(fmt.Sprintf(without, strings.Join(waiting, ", "), k.agent.Dir()))
	}
	mode := k.agent.Session().Snapshot().Settings.Mode()
	for _, f := range s.Files {
		if f.Mode == mode && k.agent.State().At.Turn == 1 && k.agent.Options().Permissions.Mode == "" {
			k.agent.Warn(fmt.Sprintf("%s starts sessions in %s; /permissions, or --sandbox, changes that", f.Name(), mode))
		}
		for _, omission := range f.LeftOut {
			if omission.Grave {
				k.agent.Warn(fmt.Sprintf("left out of %s: %v", f.Name(), omission))
			}
		}
	}
}

// Hooks makes the keeper a [hook.Source].
func (k *keeper) Hooks() (files []*hook.Config) {
	for _, f := range k.now.Load().granted {
		if f.Grant.Hooks != nil {
			files = append(files, f.Grant.Hooks)
		}
	}
	return files
}

// MCPServers makes the keeper an [mcp.Source].
func (k *keeper) MCPServers() (servers []mcp.Server) {
	s := k.now.Load()
	for _, f := range s.granted {
		servers = append(servers, f.Grant.Servers...)
	}
	for _, f := range s.Files {
		if withPath(s.granted, f.Path) != nil {
			continue
		}
		for _, server := range f.Grant.Servers {
			server.LeftOut = fmt.Sprintf("%s; see deepseek trust", k.standing(s, f))
			servers = append(servers, server)
		}
	}
	return servers
}

// SecretVariables names those that hold the credentials of the servers of an agent's project, trusted or not.
func SecretVariables(a *core.Agent) (names []string) {
	if k, found := core.Find[*keeper](a.Top()); found {
		for _, server := range k.MCPServers() {
			names = append(names, server.SecretVariables...)
		}
	}
	return names
}
