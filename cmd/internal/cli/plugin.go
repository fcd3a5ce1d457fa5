package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/profiles"
	"github.com/deepseek/deepseek/profiles/plugin"
	"github.com/deepseek/deepseek/profiles/rows"
)

func (l *launcher) pluginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugin",
		Short: "Manage a profile's plugins",
		Long: `Manage a profile's plugins: bundles of rows, skills, hooks and MCP servers.

Each profile has its own. The default is tui, the chat; exec uses headless.
Adding to a profile that does not exist creates it. A change takes effect when
the program next starts.`,
		Example: fmt.Sprintf(`  %[1]s plugin add ./my-plugin
  %[1]s plugin --profile headless add --dry-run https://example.com/team/plugin.git#v1.2.0
  %[1]s plugin --profile review add ./reviewer-1.0.0.tgz`, l.program),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().String("profile", "", "the profile to manage, by `name`") // for help alone: the launcher takes it
	byName := func(change func(*plugin.Edit, string) error) pluginChange {
		return func(e *plugin.Edit, _ context.Context, name string) error { return change(e, name) }
	}
	const adds = "Install from a folder, tarball, Git URL or npm name, or list a built-in bundle"
	cmd.AddCommand(taking(someFiles, l.pluginChange("add <source>...", adds, (*plugin.Edit).Add)), l.pluginListCommand())
	for _, sub := range []*cobra.Command{
		l.pluginChange("update [name...]", "Fetch plugins again from where they came", (*plugin.Edit).Update),
		l.pluginChange("remove <name>...", "Take plugins out of the profile", byName((*plugin.Edit).Remove)),
		l.pluginChange("enable <name>...", "Turn plugins on", byName((*plugin.Edit).Enable)),
		l.pluginChange("disable <name>...", "Turn plugins off, and keep them installed", byName((*plugin.Edit).Disable)),
		{Use: "verify [name...]", Short: "Check that plugins' files are as they were installed", RunE: l.verifyPlugins},
	} {
		cmd.AddCommand(taking(somePlugins, sub))
	}
	return cmd
}

type pluginChange func(e *plugin.Edit, ctx context.Context, argument string) error

// pluginChange returns a command that makes a change for each argument. Where
// its usage lets them be left out, they are all the installed plugins.
func (l *launcher) pluginChange(use, short string, change pluginChange) *cobra.Command {
	opts := plugin.Options{Warn: l.warn}
	cmd := &cobra.Command{Use: use, Short: short, RunE: func(cmd *cobra.Command, args []string) (err error) {
		if _, needed, found := strings.Cut(use, "<"); found && len(args) == 0 {
			return usageError(cmd.CommandPath(), fmt.Errorf("give a %s", strings.TrimRight(needed, ">.")))
		}
		opts.Profile = l.profileName
		if opts.Dir, err = os.Getwd(); err != nil {
			return err
		}
		outcome, err := plugin.Change(cmd.Context(), opts, func(e *plugin.Edit) error {
			if len(args) == 0 {
				args = e.Installed()
			}
			for _, arg := range args {
				if err := change(e, cmd.Context(), arg); err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil {
			fmt.Print(text.Printable(l.describeOutcome(outcome, opts.DryRun)))
		}
		return err
	}}
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "print what would happen, and change nothing")
	return cmd
}

func (l *launcher) describeOutcome(outcome plugin.Outcome, dryRun bool) string {
	var out strings.Builder
	if dryRun {
		out.WriteString("This is a dry run; nothing was changed.\n")
	}
	if len(outcome.Steps) == 0 {
		fmt.Fprintf(&out, noPlugins, l.profileName)
	}
	if outcome.Created {
		fmt.Fprintf(&out, "Created the profile %[1]q; choose it with --profile %[1]s.\n", l.profileName)
	}
	for _, step := range outcome.Steps {
		fmt.Fprintf(&out, "%s %s (profile %s).\n", step.Verb, text.Brief(step.Name+" "+step.Version, 300), l.profileName)
		if step.Active {
			describeEffects(&out, step.Effects)
		}
	}
	return out.String()
}

const noPlugins = "The profile %q has no installed plugins.\n"

// describeEffects cuts nothing short that runs, allows or sends.
func describeEffects(out *strings.Builder, effects []profiles.Effect) {
	headings := map[rows.Concern]string{
		rows.Commands: "It runs commands, outside the sandbox:", rows.Permissions: "It changes permissions or guards:",
		rows.Endpoints: "It changes models or endpoints:", rows.Other: "It sets these rows:",
	}
	if len(effects) == 0 || effects[0].Concern != rows.Commands {
		out.WriteString("  It starts no hooks or local MCP servers.\n")
	}
	// A line break in a command must not pass for one of ours.
	line := func(indent, s string) { fmt.Fprintln(out, indent+strings.ReplaceAll(s, "\n", "␊")) }
	for i, effect := range effects {
		if i == 0 || effect.Concern != effects[i-1].Concern {
			line("  ", headings[effect.Concern])
		}
		if effect.Concern == rows.Other {
			effect.Row = text.Brief(effect.Row, 200)
		}
		line("    ", effect.Row)
		for _, command := range effect.Hooks {
			line("      ", command)
		}
	}
}

func (l *launcher) manifest() (*profiles.Manifest, error) {
	m, err := profiles.OpenManifest(l.profileName)
	if err != nil {
		return nil, err
	}
	return m, m.Missing()
}

func (l *launcher) pluginListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: "list", Short: "List the profile's bundles, in the order of their layers", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		m, err := l.manifest()
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		for _, info := range plugin.List(m) {
			state := "disabled"
			switch {
			case asJSON:
				err = errors.Join(err, event.NewEncoder(os.Stdout).Encode(info))
				continue
			case info.Problem != "":
				state = "broken"
			case info.Enabled:
				state = "enabled"
			}
			row(table, info.Name, info.Version, state, info.Source)
		}
		return errors.Join(err, table.Flush())
	}}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON Lines")
	return cmd
}

func (l *launcher) verifyPlugins(_ *cobra.Command, names []string) error {
	m, err := l.manifest()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = plugin.Installed(m)
	}
	if len(names) == 0 {
		fmt.Printf(noPlugins, l.profileName)
	}
	var failures []error
	for _, name := range names {
		differences, err := plugin.Verify(m, name)
		for _, difference := range differences {
			row(os.Stdout, name+": "+difference)
			err = fmt.Errorf("%s is not as it was installed; plugin update fetches it again", name)
		}
		if failures = append(failures, err); err == nil {
			row(os.Stdout, name+": as installed")
		}
	}
	return errors.Join(failures...)
}
