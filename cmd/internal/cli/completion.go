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
	name, args, cmd, _ := c.route(line)
	if c.profileName = name; cmd == nil {
		cmd = c.frontEnd(line.first(), apps)
	}
	cmd.PersistentFlags().AddFlagSet(own)
	c.attach(cmd, cmd.Name())
	if len(line.words) == 0 {
		cmd.ValidArgsFunction = c.firstWord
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
func (c *completer) attach(cmd *cobra.Command, family string) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, c.flagValues(flag)) // Each is visited once.
	})
	if cmd.ValidArgs == nil {
		cmd.ValidArgsFunction = c.arguments(family, cmd)
	}
	for _, sub := range cmd.Commands() {
		c.attach(sub, family)
	}
}

// flagValues goes by a flag's name, or else by what its help says that it takes.
func (c *completer) flagValues(flag *pflag.Flag) cobra.CompletionFunc {
	placeholder, usage := pflag.UnquoteUsage(flag)
	named := map[string]lister{"profile": listProfiles, "resume": c.sessions, "model": c.models, "provider": c.providers}[flag.Name]
	_, checksItself := flag.Value.(textFlag)
	switch {
	case named != nil:
		return named.complete
	case checksItself:
		words := strings.FieldsFunc(usage, func(r rune) bool { return r == ' ' || r == ',' })
		return lister(func(*cobra.Command, string) []string {
			return slices.DeleteFunc(words, func(word string) bool { return flag.Value.Set(word) != nil })
		}).complete
	case placeholder == "file":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case placeholder == "directory":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	}
	return cobra.NoFileCompletions
}

// arguments goes by what a command's usage line says that it takes. Files are the default.
func (c *completer) arguments(family string, cmd *cobra.Command) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
		var list lister
		last, _ := cmd.Flags().GetBool("last")
		switch _, takes, _ := strings.Cut(cmd.Use, " "); {
		case len(args) > 0 && !strings.HasSuffix(takes, "id>...") && !strings.Contains(takes, "name"):
		case strings.Contains(takes, "<id>") && !last, awaitsSession(cmd):
			list = c.sessions
		case family == "plugin" && strings.Contains(takes, "name"):
			list = c.bundles
		case family == "mcp" && takes == "<name>" && len(args) == 0:
			list = listServers
		case takes == "":
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		if list == nil {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return list.complete(cmd, args, word)
	}
}

// awaitsSession reports whether --resume was given, whose id may follow as an argument.
func awaitsSession(cmd *cobra.Command) bool {
	resume, _ := cmd.Flags().GetString("resume")
	return resume == unnamedSession
}

func (c *completer) firstWord(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
	if awaitsSession(cmd) {
		return lister(c.sessions).complete(cmd, args, word)
	}
	return lister(func(*cobra.Command, string) []string {
		commands := []string{"exec\tCarry out one task, for scripts"}
		for name, command := range c.utilities {
			commands = append(commands, name+"\t"+command().Short)
		}
		return slices.Sorted(slices.Values(commands))
	}).complete(cmd, args, word)
}
