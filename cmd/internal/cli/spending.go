package cli

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view/usage"
)

func (l *launcher) usageCommand() *cobra.Command {
	var asJSON bool
	var period string
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Add up tokens, cache rate and cost by day, project and model",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			days, err := usage.ParseDays(period)
			if err = cmp.Or(refuseEmpty(cmd.Flag("days")), err); err != nil {
				return usageError(l.usage, err)
			}
			if err := l.load(nil); err != nil {
				return err
			}
			built, err := new(sessionFlags).open(l.profile, false)
			if err != nil {
				return err
			}
			report, err := built.Engine.Usage(cmd.Context(), days)
			switch {
			case err != nil:
				return err
			case asJSON:
				return event.NewEncoder(os.Stdout).Encode(report)
			}
			_, err = fmt.Print(text.Columns(report.Rows(math.MaxInt, fmt.Sprintf, filepath.Clean)))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.Flags().StringVar(&period, "days", "30", "the `number` of days to count, today included, or all")
	return cmd
}
