package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/core/feature/secret"
	"github.com/deepseek/deepseek/core/feature/trust"
	"github.com/deepseek/deepseek/profiles/home"
	"github.com/deepseek/deepseek/profiles/imports"
)

const importHelp = `Show the instructions, commands, skills, agents, MCP servers, hooks and rules that
you have set up for Claude Code and Codex, and ask whether to copy them here, where
DeepSeek's models will be sent them. It changes none of those files, replaces none
of yours, and can be run again.`

func (*launcher) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import", Short: "Bring your set-up from Claude Code and Codex", Long: importHelp, Args: cobra.NoArgs,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "copy without asking")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		own, err := home.Find()
		if err != nil {
			return err
		}
		plan, err := imports.Survey(own)
		if err != nil {
			return err
		}
		return runImport(cmd.Context(), plan, *yes)
	}
	return cmd
}

func runImport(ctx context.Context, plan *imports.Plan, yes bool) (err error) {
	var steps []string
	for _, step := range plan.Steps {
		steps = append(steps, step.What)
		for _, detail := range step.Details {
			steps = append(steps, "  "+trust.Exactly(secret.Mask(detail)))
		}
	}
	report := slices.Concat(section("Left out", plan.LeftOut), section("To copy", steps))
	if plan.Present > 0 {
		report = append(report, fmt.Sprintf("Here already: %d", plan.Present))
	}
	if steps == nil {
		report = append(report, "There is nothing to bring from Claude Code or Codex.")
	}
	if err := printLines(secretHider(nil)(strings.Join(report, "\n"))); err != nil || steps == nil {
		return err
	}
	if !yes {
		if yes, err = confirm(ctx, "Copy this?"); err != nil {
			return err
		}
	}
	if !yes {
		return printLines("Nothing was copied.")
	}
	if err := plan.Apply(); err != nil {
		return err
	}
	return printLines("Copied. deepseek doctor checks it, and the next session has it.")
}

// offersImport reports, once for a home, whether the chat should mention the import.
func offersImport() bool {
	own, err := home.Find()
	return err == nil && imports.Offer(own)
}
