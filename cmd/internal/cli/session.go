package cli

import (
	"encoding"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
	"github.com/deepseek/deepseek/profiles"
	"github.com/deepseek/deepseek/profiles/rows"
)

// sessionFlags are those that exec and the chat share.
type sessionFlags struct {
	options        core.Options
	hosts          []proxy.Host
	worktree       *string // nil unless one is wanted
	fullAuto, yolo bool
}

func (s *sessionFlags) register(flags *pflag.FlagSet) {
	o := &s.options
	flags.StringVarP(&o.Model.Model, "model", "m", "", "the model's `id`")
	flags.StringVar(&o.Model.Provider, "provider", "", "the `name` of a configured route to the model")
	choose(flags, &o.Model.Effort, "effort", "", "how hard to think, as a `level`", names(llm.Efforts()...))
	flags.StringVarP(&o.Dir, "cd", "C", "", "work in this `directory`")
	flags.StringArrayVar(&o.Permissions.Roots, "add-dir", nil, "another writable `directory`, from the session's (repeatable)")
	flags.Var(worktreeFlag{s}, "worktree", "work in a Git worktree of its own, and leave the checkout alone")
	flags.Lookup("worktree").NoOptDefVal = unnamedWorktree
	choose(flags, &o.Permissions.Mode, "sandbox", "s", "the sandbox `mode`",
		names(sandbox.ReadOnly, sandbox.WorkspaceWrite, sandbox.FullAccess))
	choose(flags, &o.Permissions.Approval, "ask-for-approval", "a", "the `policy` when a call wants more access",
		names(core.Ask, core.Never))
	flags.BoolVar(&o.Permissions.Network, "network", false, "let sandboxed commands, and web_fetch, use the network")
	flags.Func("allow-host", "let them reach this `host`, as in *.example.com or localhost:5432 (repeatable)", s.allowHost)
	flags.BoolVar(&s.fullAuto, "full-auto", false, "workspace-write, and never ask")
	flags.BoolVar(&s.yolo, "yolo", false, "no sandbox, and never ask")
	flags.BoolVar(&s.yolo, "dangerously-bypass-approvals-and-sandbox", false, "")
	flags.Lookup("dangerously-bypass-approvals-and-sandbox").Hidden = true
	flags.BoolVar(&o.Ephemeral, "ephemeral", false, "do not save the session")
}

func (s *sessionFlags) allowHost(pattern string) error {
	host, err := proxy.Parse(pattern)
	s.hosts = append(s.hosts, host)
	return err
}

// open checks the flags, and builds the engine for the directory that they choose.
func (s *sessionFlags) open(profile *profiles.Profile, resuming bool) (built rows.Assembly, err error) {
	permissions := &s.options.Permissions
	switch {
	case s.fullAuto && s.yolo:
		return built, errors.New("--full-auto and --yolo exclude each other; choose one")
	case (s.fullAuto || s.yolo) && (permissions.Mode != "" || permissions.Approval != ""):
		return built, errors.New("--full-auto and --yolo set both --sandbox and --ask-for-approval; give the shortcut or those flags, not both")
	case s.options.Ephemeral && resuming:
		return built, errors.New("--ephemeral is for a new session, and cannot be combined with resuming; leave it out")
	case s.worktree != nil && resuming:
		return built, errors.New("--worktree is for a new session, and a resumed one has its own; leave it out")
	case s.fullAuto:
		permissions.Mode, permissions.Approval = sandbox.WorkspaceWrite, core.Never
	case s.yolo:
		permissions.Mode, permissions.Approval = sandbox.FullAccess, core.Never
	}
	dir, err := filepath.Abs(s.options.Dir)
	if err != nil {
		return built, fmt.Errorf("cannot find the current directory: %w; change to one that exists", err)
	}
	if s.options.Dir, err = core.Directory(dir); err != nil {
		return built, err
	}
	if built, err = profile.Assemble(s.options.Dir); err == nil {
		built.Engine.Sandbox.Hosts = append(built.Engine.Sandbox.Hosts, s.hosts...)
	}
	return built, err
}

// unnamedWorktree is the value of a --worktree that gives no name. Help shows it as the one to give.
const unnamedWorktree = "NAME"

type worktreeFlag struct{ *sessionFlags }

func (f worktreeFlag) Set(name string) error {
	switch name {
	case "":
		return errors.New("give a name, or leave out the =")
	case unnamedWorktree:
		name = ""
	}
	f.worktree = &name
	return nil
}

func (worktreeFlag) String() string { return "" }
func (worktreeFlag) Type() string   { return "" }

// A choiceFlag is a flag whose value checks itself, and has no default to show.
type choiceFlag struct {
	encoding.TextUnmarshaler
	choices []string
}

func (f choiceFlag) Set(value string) error { return f.UnmarshalText([]byte(value)) }
func (choiceFlag) String() string           { return "" }
func (choiceFlag) Type() string             { return "string" }

// choose adds a flag whose help and completion both list its choices.
func choose(flags *pflag.FlagSet, into encoding.TextUnmarshaler, name, short, usage string, choices []string) {
	last := len(choices) - 1
	usage += ": " + strings.Join(choices[:last], ", ") + " or " + choices[last]
	flags.VarP(choiceFlag{into, choices}, name, short, usage)
}

func names[T ~string](values ...T) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}
