package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
)

// refuseSlip keeps a word that was meant as a command from being paid for as a task.
func (l *launcher) refuseSlip(word string) error {
	if !slices.Contains([]string{"resume", "continue", "version"}, word) {
		return nil
	}
	return fmt.Errorf("%[2]q is not a command; run %[1]s --%[2]s, or if it is the task, %[1]s -- %[2]s", l.program, word)
}

// explainArgs makes a usage error of any refusal of a command's arguments.
func explainArgs(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return usageError(cmd.CommandPath(), err)
			}
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		explainArgs(sub)
	}
}

// needs returns a check of arguments that says what to give.
func needs(what string, check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return errors.New("give " + what)
		}
		return nil
	}
}

func usageError(command string, err error) error {
	return fmt.Errorf("%w; see %s --help", err, command)
}
