package commands

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/view/usage"
)

func (s sessionCommands) context(context.Context) (core.CommandResult, error) {
	window := s.Window()
	return table(window.Heading(fmt.Sprintf) + "\n" + text.Columns(window.Rows(fmt.Sprintf))), nil
}

func (s sessionCommands) usage(ctx context.Context, in core.CommandInput) (core.CommandResult, error) {
	days, err := usage.ParseDays(in.Args)
	if err != nil {
		return core.CommandResult{}, err
	}
	report, err := s.Usage(ctx, days)
	if err != nil {
		return core.CommandResult{}, err
	}
	return table(text.Columns(report.Rows(usage.Glance, fmt.Sprintf, filepath.Clean))), nil
}

// table is a result whose columns stay in line where it is shown as Markdown.
func table(lines string) core.CommandResult {
	return core.CommandResult{Text: text.Fenced(text.Printable(strings.TrimSpace(lines))), Unlogged: true}
}
