package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/exec"
)

// execFlags are the command line of exec and of exec resume.
type execFlags struct {
	session   sessionFlags
	options   exec.Options
	harness   harnessFlags
	last, all bool
}

func (l *launcher) execCommand() *cobra.Command {
	f := &execFlags{options: exec.Options{Program: l.program, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}}
	cmd := &cobra.Command{
		Use:                   "exec [flags] [task...]",
		DisableFlagsInUseLine: true,
		Long: `Carry out one task without asking anything, and print the result.

With no task, or the word -, the task is read from standard input. Beside a
task, piped input is added to it. The exit status is 0 only if the task's turn
completed with no goal blocked, 130 after Ctrl+C, and otherwise 1.`,
		Example: fmt.Sprintf(`  %[1]s exec "fix the failing test"
  git diff | %[1]s exec --sandbox read-only "review this change"
  %[1]s exec --json --output-schema result.schema.json "list the endpoints"
  %[1]s exec resume --last "now add a test"`, l.program),
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, l, args, false) },
	}
	resume := &cobra.Command{
		Use:                   "resume [flags] (<id> | --last) [task...]",
		DisableFlagsInUseLine: true,
		Short:                 "Continue a saved session",
		RunE:                  func(cmd *cobra.Command, args []string) error { return f.run(cmd, l, args, true) },
	}
	taking(someFiles, cmd).AddCommand(taking(oneSession, resume))
	// Otherwise a task that begins with "help" would be taken for a command.
	cmd.SetHelpCommand(&cobra.Command{Hidden: true})

	flags := cmd.PersistentFlags()
	flags.BoolVar(&f.options.JSON, "json", false, "print events as JSON Lines")
	flags.StringArrayVarP(&f.options.Images, "image", "i", nil, "attach a PNG, JPEG, WebP or GIF `file` (repeatable)")
	flags.StringVar(&f.options.Schema, "output-schema", "", "require a result that fits the JSON Schema in this `file`")
	flags.StringVarP(&f.options.LastMessage, "output-last-message", "o", "", "also write the result to this `file`")
	flags.IntVar(&f.options.Budget.Steps, "max-steps", 0, "fail after this `number` of requests, subagents' included")
	flags.Float64Var(&f.options.Budget.Cost, "max-cost", 0, "fail once the estimated cost reaches this many `dollars`")
	flags.DurationVar(&f.options.Budget.Time, "timeout", 0, "fail after this `duration`, such as 90s or 10m")
	flags.BoolVar(&f.last, "last", false, "with resume: the newest session started here, or in a --worktree")
	flags.BoolVar(&f.all, "all", false, "with --last: in any directory")
	f.session.register(flags)
	f.harness.register(flags, &f.session)
	return cmd
}

func (f *execFlags) run(cmd *cobra.Command, l *launcher, args []string, resuming bool) error {
	budget := f.options.Budget
	for name, positive := range map[string]bool{"max-steps": budget.Steps > 0, "max-cost": budget.Cost > 0, "timeout": budget.Time > 0} {
		if cmd.Flags().Changed(name) && !positive {
			return fmt.Errorf("--%s must be more than 0; leave it out for no limit", name)
		}
	}
	switch err := refuseEmpty(cmd.Flag("output-schema")); {
	case err != nil:
		return err
	case !resuming && (f.last || f.all):
		return usageError(l.usage, errors.New("--last and --all belong to resume"))
	case f.all && !f.last:
		return usageError(cmd.CommandPath(), errors.New("--all needs --last"))
	case resuming && !f.last && (len(args) == 0 || args[0] == ""):
		return usageError(cmd.CommandPath(), errors.New("resume needs a session's id, or --last"))
	}
	if err := f.harness.check(cmd, resuming); err != nil {
		return usageError(cmd.CommandPath(), err)
	}
	built, err := f.session.open(l.profile, resuming || f.harness.sessionID != "")
	if err != nil {
		return err
	}
	if err := f.harness.apply(built, &f.session.options); err != nil {
		return err
	}
	f.options.Session, f.options.Task = f.session.options, args
	f.options.Worktree = f.session.worktree
	if f.last {
		f.options.Session.Resume, err = f.latest(built.Engine)
	} else if resuming {
		f.options.Session.Resume, f.options.Task = args[0], args[1:]
	}
	if err != nil {
		return err
	}
	return exec.Run(cmd.Context(), built.Engine, f.options)
}

func (f *execFlags) latest(engine *core.Engine) (string, error) {
	dir, advice := f.session.options.Dir, "add --all to look in other directories, or leave out resume"
	if f.all {
		dir, advice = "", "leave out resume to start one"
	}
	id, err := engine.Latest(dir)
	if err != nil {
		return "", fmt.Errorf("%w; %s", err, advice)
	}
	return id, nil
}
