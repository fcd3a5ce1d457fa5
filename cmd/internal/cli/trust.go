package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/trust"
)

const trustHelp = `Show the hooks, MCP servers, allow rules and hosts that this project's own files
ask for, and ask whether to trust them. Trust is for exactly that content and the
scripts that it names, so a change asks again. Deny and ask rules need no trust.`

func (l *launcher) trustCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "trust", Short: "Review a project's configuration", Long: trustHelp, Args: cobra.NoArgs}
	var session sessionFlags
	cmd.Flags().StringVarP(&session.options.Dir, "cd", "C", "", "the project in this `directory`")
	yes := cmd.Flags().BoolP("yes", "y", false, "trust it without asking")
	revoke := cmd.Flags().Bool("revoke", false, "forget every answer for this project")
	cmd.MarkFlagsMutuallyExclusive("yes", "revoke")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := l.load(nil); err != nil {
			return err
		}
		built, err := session.open(l.profile, false)
		if err != nil {
			return err
		}
		if built.Trust == nil {
			return errors.New("this profile reads no project's configuration, as it lacks the row project-files")
		}
		project := built.Trust.Read(session.options.Dir)
		if *revoke {
			return revokeTrust(cmd.Context(), built.Trust.Store, project)
		}
		return reviewTrust(cmd.Context(), built.Trust.Store, project, *yes)
	}
	return cmd
}

func revokeTrust(ctx context.Context, store trust.Store, project trust.Project) error {
	if err := store.Forget(ctx, project.Root); err != nil {
		return err
	}
	return printLines("Nothing is trusted in " + project.Root + " now.")
}

func reviewTrust(ctx context.Context, store trust.Store, project trust.Project, yes bool) error {
	answers, err := store.Read(project.Root)
	if err != nil {
		return err
	}
	var leftOut []string
	var trusted, waiting []*trust.File
	for _, f := range project.Files {
		for _, omission := range f.LeftOut {
			leftOut = append(leftOut, fmt.Sprintf("%s: %v", f.Name(), omission))
		}
		switch {
		case !f.NeedsTrust():
		case answers.Of(f) == trust.Trusted:
			trusted = append(trusted, f)
		default:
			waiting = append(waiting, f)
		}
	}
	report := slices.Concat(section("Left out", leftOut), section("Trusted", trust.Describe(trusted)),
		section("Not trusted", trust.Describe(waiting)))
	if waiting == nil {
		return printLines(append(report, "Nothing in "+project.Root+" waits for trust.")...)
	}
	if err := printLines(report...); err != nil {
		return err
	}
	if !yes {
		if yes, err = confirm(ctx, "Trust this?"); err != nil {
			return err
		}
	}
	if err := store.Record(ctx, project.Root, waiting, yes); err != nil {
		return err
	}
	if !yes {
		return printLines("Sessions will go on without it.")
	}
	return printLines("Trusted, until it changes.")
}

// section returns lines under a heading, or nothing if there are none.
func section(heading string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return []string{heading + ":\n  " + strings.Join(lines, "\n  ") + "\n"}
}

func printLines(lines ...string) error {
	_, err := fmt.Println(text.Printable(strings.Join(lines, "\n")))
	return err
}

// confirm asks a person at the terminal. Only a yes is one.
func confirm(ctx context.Context, question string) (bool, error) {
	if !term.IsTerminal(os.Stdin.Fd()) {
		return false, errors.New("nothing was changed, as there is no terminal to ask on; pass --yes to agree")
	}
	fmt.Fprint(os.Stderr, question+" [y/N] ")
	answer := make(chan string, 1)
	go func() { // A read cannot be interrupted, so this ends with the program.
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case said := <-answer:
		return said == "y" || said == "yes", nil
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}
