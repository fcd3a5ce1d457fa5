package cli

import (
	"fmt"
	"strings"

	"github.com/deepseek/deepseek/acp/web"

	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/core/base/version"
	"github.com/deepseek/deepseek/tui"
)

// unnamedSession is the value of a --resume that names no session.
const unnamedSession = "choose"

const chatHelp = `A coding agent for DeepSeek's models.

It opens a chat in the current directory, starting with the task if one is
given. It takes the API key from DEEPSEEK_API_KEY, or asks for one. Settings and
sessions are kept in ~/.dsh, or in $DSH_HOME.

Commands, each with its own --help:
  exec         carry out one task, for scripts
  web          the same sessions, in a browser
  sessions     list, read and remove saved sessions
  usage        add up tokens and cost by day, project and model
  demo         take a tour, with no key
  doctor       check the set-up
  trust        review what this project's configuration runs and allows
  import       bring your set-up from Claude Code and Codex
  mcp          manage MCP servers
  plugin       manage a profile's plugins
  completion   print a completion script for your shell

Profiles that serve other programs, on standard input and output:
  --profile acp-editor    editors, by the Agent Client Protocol
  --profile acp           programs, by the same protocol
  --profile sdk           DeepSeek Harness's Python and TypeScript clients
  --profile sdk-minimal   those clients, with two tools and no sandbox

A profile's name, as the first argument, is short for --profile: dsh sdk, or
dsh headless "task". Put -- before a task that begins with such a name.`

func (l *launcher) chatCommand() *cobra.Command {
	var session sessionFlags
	var resume string
	var latest bool
	cmd := &cobra.Command{
		Use:                   l.program + " [flags] [task...]",
		DisableFlagsInUseLine: true,
		Long:                  chatHelp,
		Args:                  cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			built, err := session.open(l.profile, resume != "" || latest)
			if err != nil {
				return err
			}
			pick := resume == unnamedSession && len(args) == 0
			switch {
			case latest:
				if resume, err = built.Engine.Latest(session.options.Dir); err != nil {
					return fmt.Errorf("%w; run %s to start one", err, l.program)
				}
			case pick:
				resume = ""
			case resume == unnamedSession:
				resume, args = args[0], args[1:]
			}
			session.options.Resume = resume
			page := chatPage{web.New(cmd.Context(), built.Engine, web.Options{Guest: true})}
			defer page.Close() //nolint:errcheck // A guest has nothing to save.
			return tui.Run(cmd.Context(), built.Engine, tui.Options{
				Page:    page,
				Session: session.options, Task: strings.Join(args, " "), Pick: pick && !latest, Preferences: built.Preferences,
				Worktree: session.worktree, Program: l.program, Version: version.String(), OffersImport: offersImport,
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&resume, "resume", "r", "", "continue the session with this `id`; without one, choose from a list")
	flags.Lookup("resume").NoOptDefVal = unnamedSession
	help := cmd.HelpFunc()
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		flags.Lookup("resume").NoOptDefVal = "" // It would be shown as something to type.
		help(cmd, args)
	})
	flags.BoolVarP(&latest, "continue", "c", false, "continue the newest session started here, or in a --worktree")
	session.register(flags)
	cmd.MarkFlagsMutuallyExclusive("continue", "resume")
	return taking(someFiles, cmd)
}
