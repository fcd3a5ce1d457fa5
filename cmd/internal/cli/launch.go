package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/version"
	"github.com/deepseek/deepseek/profiles"
	"github.com/deepseek/deepseek/profiles/rows"
)

// A launcher holds the flags that come before any front-end is known.
type launcher struct {
	program           string
	profileName       string
	patches           []string
	dump, dumpDefault bool
	version           bool
	frontEndOf        string // the shipped profile that the command stands for

	stop    func() // begins the shutdown, as a signal does
	profile *profiles.Profile
	usage   string // how the mounted front-end was invoked

	configWarnings []string
}

func (l *launcher) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet(l.program, pflag.ContinueOnError)
	flags.StringVar(&l.profileName, "profile", "", "the profile to run, by `name`")
	flags.StringArrayVar(&l.patches, "patch", nil, "a patch `file` to lay over the profile (repeatable)")
	flags.BoolVar(&l.dump, "dump-config", false, "print the profile's rows, and where each came from")
	flags.BoolVar(&l.dumpDefault, "dump-default-config", false, "print the rows of the profile's bundles alone")
	flags.BoolVarP(&l.version, "version", "V", false, "print the version")
	flags.Usage = func() {}
	return flags
}

func launch(ctx context.Context, stop func(), program string, args []string) error {
	l := &launcher{program: program, usage: program, stop: stop}
	flags := l.flags()
	apps := map[rows.App]*cobra.Command{
		rows.AppExec: l.execCommand(), rows.AppTerminal: l.chatCommand(), rows.AppSDK: l.sdkCommand(),
		rows.AppACP: l.acpCommand(), rows.AppBrowser: l.webCommand(),
	}
	args, request := cutCompletionRequest(args)
	line := sortArgs(args, flags, apps[rows.AppExec].PersistentFlags(), apps[rows.AppTerminal].Flags())
	if request != nil {
		return (&completer{launcher: l, utilities: l.utilities()}).answer(ctx, *request, line, flags, apps)
	}
	if len(line.own) > 0 && line.begins("mcp", "add") {
		return usageError(program+" mcp add", fmt.Errorf("it takes no %s; if that is the server's own, put -- before its command", line.own[0]))
	}
	if err := cmp.Or(flags.Parse(line.own), refuseEmpty(flags.Lookup("profile"))); err != nil {
		return usageError(program, err)
	}
	if l.version {
		_, err := fmt.Println(program, version.String())
		return err
	}

	if warning := l.takeProfile(&line, atTerminal()); warning != "" {
		l.warn(warning)
	}
	if l.utilities()[line.first()] == nil { // Their flags are not known here.
		line.shieldTask()
	}
	name, args, cmd, err := l.route(line)
	if err != nil {
		return err
	}
	if l.profileName = name; cmd != nil {
		return l.run(ctx, cmd, args)
	}
	if err := l.load(args); err != nil {
		return err
	}
	if l.dump || l.dumpDefault {
		return l.profile.Dump(os.Stdout)
	}
	app, err := l.profile.App()
	if err != nil {
		return err
	}
	apps[app].PersistentFlags().AddFlagSet(flags) // so that help lists them
	return l.run(ctx, apps[app], args)
}

// utilities are the commands that mount no front-end.
func (l *launcher) utilities() map[string]func() *cobra.Command {
	return map[string]func() *cobra.Command{
		"sessions": l.sessionsCommand, "mcp": l.mcpCommand, "demo": l.demoCommand, "plugin": l.pluginCommand,
		"doctor": l.doctorCommand, "completion": l.completionCommand, "trust": l.trustCommand,
		"usage": l.usageCommand, "import": l.importCommand,
	}
}

// route returns the profile to load and the arguments that are left; and the
// command to run, if it is not the profile's front-end.
func (l *launcher) route(line commandLine) (profile string, args []string, cmd *cobra.Command, err error) {
	utilities := l.utilities()
	if len(line.rest) == 2 && line.rest[0] == "help" && (line.rest[1] == "exec" || utilities[line.rest[1]] != nil) {
		line = commandLine{rest: []string{line.rest[1], "--help"}, words: []int{0}}
	}
	first, alone := line.first(), len(line.rest) == 1
	switch {
	case first == "exec":
		l.usage, l.frontEndOf = l.usage+" exec", profiles.Headless
		return cmp.Or(l.profileName, profiles.Headless), line.withoutFirst(), nil, nil
	case l.profileName != "" && utilities[first] == nil:
		l.usage += " --profile " + l.profileName
	case len(line.rest) == 0 && os.Getenv("DSH_CWD") != "" && !term.IsTerminal(os.Stdin.Fd()):
		l.profileName = profiles.SDK // The first Python client sets that, and passes no arguments.
	case first == "help" && alone:
		line.rest = []string{"--help"}
	case utilities[first] != nil:
		l.usage, line.rest = l.usage+" "+first, line.withoutFirst()
		cmd = utilities[first]()
	case alone && first != "":
		err = l.refuseSlip(first)
	}
	return cmp.Or(l.profileName, profiles.Terminal), line.rest, cmd, err
}

func (l *launcher) load(args []string) error {
	switch {
	case l.dump && l.dumpDefault:
		return errors.New("--dump-config and --dump-default-config exclude each other; choose one")
	case l.dumpDefault && len(l.patches) > 0:
		return errors.New("--dump-default-config prints no patches; use --dump-config with --patch")
	case (l.dump || l.dumpDefault) && len(args) > 0:
		return fmt.Errorf("printing the configuration runs nothing, so leave out %q", args[0])
	}
	dir, _ := os.Getwd() // Choosing the session's directory reports a failure.
	var err error
	warn := func(message string) {
		l.configWarnings = append(l.configWarnings, message)
		l.warn(message)
	}
	l.profile, err = profiles.Load(profiles.Options{Profile: l.profileName, FrontEndOf: l.frontEndOf, Patches: l.patches, BundlesOnly: l.dumpDefault, Dir: dir, Warn: warn})
	return err
}

func (l *launcher) warn(message string) {
	fmt.Fprintf(os.Stderr, "%s: warning: %s\n", l.program, text.Printable(message))
}

func (l *launcher) run(ctx context.Context, cmd *cobra.Command, args []string) error {
	annotate(cmd, cobra.CommandDisplayNameAnnotation, l.usage)
	cmd.SilenceErrors, cmd.SilenceUsage, cmd.CompletionOptions.DisableDefaultCmd = true, true, true
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd.CommandPath(), err) })
	explainArgs(cmd)
	cmd.SetArgs(append([]string{}, args...)) // Given nil, cobra reads os.Args.
	return cmd.ExecuteContext(ctx)
}
