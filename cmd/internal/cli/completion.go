package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/deepseek/deepseek/profiles"
	"github.com/deepseek/deepseek/profiles/rows"
)

func (l *launcher) completionCommand() *cobra.Command {
	program := &cobra.Command{Use: l.program}
	scripts := map[string]func(io.Writer) error{
		"bash":       func(w io.Writer) error { return program.GenBashCompletionV2(w, true) },
		"zsh":        program.GenZshCompletion,
		"fish":       func(w io.Writer) error { return program.GenFishCompletion(w, true) },
		"powershell": program.GenPowerShellCompletionWithDesc,
	}
	shells := slices.Sorted(maps.Keys(scripts))
	return &cobra.Command{
		Use: "completion <shell>", DisableFlagsInUseLine: true, ValidArgs: shells,
		Short: "Print a completion script for your shell",
		Long: fmt.Sprintf(`Print a completion script. To use it, add the line to your shell's start-up file:

  bash        eval "$(%[1]s completion bash)"     (needs bash-completion)
  zsh         source <(%[1]s completion zsh)      (after compinit)
  fish        %[1]s completion fish | source
  powershell  %[1]s completion powershell | Out-String | Invoke-Expression`, l.program),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || scripts[args[0]] == nil {
				return usageError(cmd.CommandPath(), errors.New("name one shell: "+strings.Join(shells, ", ")))
			}
			return scripts[args[0]](os.Stdout)
		},
	}
}

// A completer answers a shell. It writes no file, and reports no error: what
// cannot be read is not offered.
type completer struct {
	*launcher
	utilities map[string]func() *cobra.Command
}

// answer routes the finished arguments as a run would, and leaves the rest to cobra.
func (c *completer) answer(ctx context.Context, request completionRequest, line commandLine, own *pflag.FlagSet, apps map[rows.App]*cobra.Command) error {
	var awaiting []string // a flag of the launcher's whose value is being typed
	if _, lacksValue := errors.AsType[*pflag.ValueRequiredError](own.Parse(line.own)); lacksValue {
		awaiting = line.own[len(line.own)-1:]
	}
	c.takeProfile(&line, false)
	mayChoose := c.profileName == "" && len(line.rest) == 0 // a profile, by the next word
	name, args, cmd, _ := c.route(line)
	if c.profileName = name; cmd == nil {
		cmd = c.frontEnd(line.first(), apps)
	}
	cmd.PersistentFlags().AddFlagSet(own)
	c.attach(cmd)
	if len(line.words) == 0 {
		cmd.ValidArgsFunction = c.firstWord(mayChoose)
	}

	var out strings.Builder
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	err := c.run(ctx, cmd, slices.Concat([]string{request.command}, args, awaiting, []string{request.word}))
	fmt.Print(strings.ReplaceAll("\n"+out.String(), "\n\n", "\n")[1:]) // Cobra offers even exec's nameless help.
	return err
}

// frontEnd returns the command that the profile mounts, or the usual one if it does not load.
func (c *completer) frontEnd(first string, apps map[rows.App]*cobra.Command) *cobra.Command {
	app := rows.AppTerminal
	if first == "exec" {
		app = rows.AppExec
	} else if profile := c.compose(); profile != nil {
		if mounted, err := profile.App(); err == nil {
			app = mounted
		}
	}
	return apps[app]
}

func (c *completer) compose() *profiles.Profile {
	m, err := c.manifest()
	if err != nil {
		return nil
	}
	profile, _ := m.Compose(profiles.Options{Patches: c.patches, Warn: func(string) {}})
	return profile
}

// attach gives a command and those below it their completions.
func (c *completer) attach(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, c.flagValues(flag)) // Each is visited once.
	})
	if cmd.ValidArgs == nil {
		cmd.ValidArgsFunction = c.arguments
	}
	for _, sub := range cmd.Commands() {
		c.attach(sub)
	}
}

// flagValues goes by a flag's name, its choices, or the name of its value.
func (c *completer) flagValues(flag *pflag.Flag) cobra.CompletionFunc {
	placeholder, _ := pflag.UnquoteUsage(flag)
	named := map[string]lister{
		"profile": listProfiles, "resume": c.sessions, "session-id": c.sessions,
		"model": c.models, "provider": c.providers, "permission-mode": c.presets, "worktree": c.worktrees,
	}[flag.Name]
	fixed, hasChoices := flag.Value.(choiceFlag)
	switch {
	case named != nil:
		return named.complete
	case hasChoices:
		return lister(func(*cobra.Command, string) []string { return fixed.choices }).complete
	case placeholder == "file":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case placeholder == "directory":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	}
	return cobra.NoFileCompletions
}

// An operand is what a command's arguments are, as far as completion goes.
type operand string

const (
	someFiles    operand = "files" // or words, among which files are the likeliest
	oneSession   operand = "session"
	someSessions operand = "sessions"
	somePlugins  operand = "plugins"
	oneMCPServer operand = "server"
)

const operandKey = "operand"

// taking notes a command's operand, and returns the command. One without any takes no arguments.
func taking(what operand, cmd *cobra.Command) *cobra.Command {
	annotate(cmd, operandKey, string(what))
	return cmd
}

func annotate(cmd *cobra.Command, key, value string) {
	if cmd.Annotations == nil {
		cmd.Annotations = map[string]string{}
	}
	cmd.Annotations[key] = value
}

// arguments completes a command's operand. Whatever follows a single one is taken for files.
func (c *completer) arguments(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
	what := operand(cmd.Annotations[operandKey])
	first := len(args) == 0
	last, _ := cmd.Flags().GetBool("last")
	var list lister
	switch {
	case what == someSessions, first && (what == oneSession && !last || awaitsSession(cmd)):
		list = c.sessions
	case what == somePlugins:
		list = c.bundles
	case what == oneMCPServer && first:
		list = listServers
	case what == "":
		return nil, cobra.ShellCompDirectiveNoFileComp
	default:
		return nil, cobra.ShellCompDirectiveDefault
	}
	return list.complete(cmd, args, word)
}

// awaitsSession reports whether --resume was given, whose id may follow as an argument.
func awaitsSession(cmd *cobra.Command) bool {
	resume, _ := cmd.Flags().GetString("resume")
	return resume == unnamedSession
}

// firstWord offers the commands, and the profiles if one may still be chosen.
func (c *completer) firstWord(withProfiles bool) cobra.CompletionFunc {
	return lister(func(cmd *cobra.Command, word string) []string {
		if awaitsSession(cmd) {
			return c.sessions(cmd, word)
		}
		offers := []string{"exec\tCarry out one task, for scripts"}
		for name, command := range c.utilities {
			offers = append(offers, name+"\t"+command().Short)
		}
		slices.Sort(offers)
		if withProfiles {
			for _, name := range profiles.Names() {
				offers = append(offers, name+"\tRun this profile")
			}
		}
		return offers
	}).complete
}
