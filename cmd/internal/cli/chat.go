package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/tui"
)

// unnamedSession is the value of a --resume that names no session.
const unnamedSession = "choose"

func (l *launcher) chatCommand() *cobra.Command {
	var session sessionFlags
	var resume string
	var latest bool
	cmd := &cobra.Command{
		Use:                   l.program + " [flags] [task...]",
		DisableFlagsInUseLine: true,
		Long: fmt.Sprintf(`A coding agent for DeepSeek's models.

It opens a chat in the current directory, starting with the task if one is
given.

Commands, each with its own --help:
  %[1]s exec       carry out one task, for scripts
  %[1]s sessions   list, read and remove saved sessions
  %[1]s demo       take a tour, with no key
  %[1]s doctor     check the set-up
  %[1]s mcp        manage MCP servers
  %[1]s plugin     manage a profile's plugins
  %[1]s completion print a completion script for your shell`, l.program),
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			engine, err := session.open(l.profile, resume != "" || latest)
			if err != nil {
				return err
			}
			pick := resume == unnamedSession && len(args) == 0
			switch {
			case latest:
				if resume, err = engine.Latest(session.options.Dir); err != nil {
					return fmt.Errorf("%w; run %s to start one", err, l.program)
				}
			case pick:
				resume = ""
			case resume == unnamedSession:
				resume, args = args[0], args[1:]
			}
			session.options.Resume = resume
			return tui.Run(cmd.Context(), engine, tui.Options{
				Agent: session.options, Task: strings.Join(args, " "), Pick: pick && !latest, Preferences: l.profile.Preferences,
				Program: l.program, Version: version(), Stdin: os.Stdin, Stdout: os.Stdout,
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&resume, "resume", "r", "", "continue the session with this `id`, or choose one")
	flags.Lookup("resume").NoOptDefVal = unnamedSession
	flags.BoolVarP(&latest, "continue", "c", false, "continue the newest session started in this directory")
	session.register(flags)
	return cmd
}
