package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/profiles"
)

// A launcher holds the flags that come before any front-end is known.
type launcher struct {
	program           string
	profileName       string
	patches           []string
	dump, dumpDefault bool
	version           bool

	profile *profiles.Profile
	usage   string // how the mounted front-end was invoked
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

func launch(ctx context.Context, program string, args []string) error {
	l := &launcher{program: program, usage: program}
	flags := l.flags()
	own, args := takeFlags(flags, args)
	if err := flags.Parse(own); err != nil {
		return usageError(program, err)
	}
	if l.version {
		_, err := fmt.Println(program, version())
		return err
	}

	name := cmp.Or(l.profileName, profiles.Terminal)
	switch first := cmp.Or(args...); {
	case name == "web" || first == "web" && l.profileName == "" && len(args) == 1:
		return fmt.Errorf("there is no browser app; run %s for the terminal chat", program)
	case first == "exec":
		name, args, l.usage = cmp.Or(l.profileName, profiles.Headless), args[1:], program+" exec"
	case l.profileName != "":
		l.usage += " --profile " + name
	}
	if err := l.load(name, args); err != nil {
		return err
	}
	if l.dump || l.dumpDefault {
		return l.profile.Dump(os.Stdout)
	}
	return l.mount(ctx, flags, args)
}

func (l *launcher) load(name string, args []string) error {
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
	l.profile, err = profiles.Load(profiles.Options{Profile: name, Patches: l.patches, BundlesOnly: l.dumpDefault, Dir: dir, Warn: func(message string) {
		fmt.Fprintf(os.Stderr, "%s: warning: %s\n", l.program, text.Printable(message))
	}})
	return err
}

// mount hands the remaining arguments to the profile's front-end.
func (l *launcher) mount(ctx context.Context, flags *pflag.FlagSet, args []string) error {
	app, err := l.profile.App()
	if err != nil {
		return err
	}
	var cmd *cobra.Command
	switch app {
	case profiles.AppExec:
		cmd = l.execCommand()
	case profiles.AppTerminal:
		cmd = l.chatCommand()
	}
	cmd.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: l.usage}
	cmd.PersistentFlags().AddFlagSet(flags) // so that help lists them
	cmd.SilenceErrors, cmd.SilenceUsage, cmd.CompletionOptions.DisableDefaultCmd = true, true, true
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd.CommandPath(), err) })
	cmd.SetArgs(append([]string{}, args...)) // Given nil, cobra reads os.Args.
	return cmd.ExecuteContext(ctx)
}

func usageError(command string, err error) error {
	return fmt.Errorf("%w; see %s --help", err, command)
}

// takeFlags separates the launcher's flags, wherever they stand, from the rest.
func takeFlags(flags *pflag.FlagSet, args []string) (own, rest []string) {
	args, literal := splitAtDashes(args)
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		flag := flags.Lookup(strings.TrimPrefix(name, "--"))
		switch {
		case name == "-V" || flag != nil && name != flag.Name && (hasValue || flag.NoOptDefVal != "" || i+1 == len(args)):
			own = append(own, args[i])
		case flag != nil && name != flag.Name:
			own = append(own, args[i], args[i+1])
			i++
		default:
			rest = append(rest, args[i])
		}
	}
	return own, append(rest, literal...)
}

// splitAtDashes splits before "--", after which nothing is a flag.
func splitAtDashes(args []string) (flags, literal []string) {
	if at := slices.Index(args, "--"); at >= 0 {
		return args[:at], args[at:]
	}
	return args, nil
}
