package cli

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/storage"
)

// Flushing reports what these fail to print.

func (s *sessions) delete(ctx context.Context, ids []string) error {
	deleted, err := storage.Delete(ctx, s.engine, ids...)
	for _, id := range ids[:deleted] {
		if s.json {
			_ = event.NewEncoder(s.out).Encode(map[string]string{"deleted": id})
		} else {
			fmt.Fprintln(s.out, "Deleted", text.Printable(id))
		}
	}
	return err
}

func (s *sessions) prune(ctx context.Context, _ []string) error {
	usages, err := storage.Prune(ctx, s.engine, s.dryRun)
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	outcome := "freed"
	if s.dryRun {
		outcome = "unused"
	}
	for _, usage := range usages {
		if s.json {
			_ = event.NewEncoder(s.out).Encode(usage)
		} else {
			unused, kept := text.Size(int(usage.Unused)), text.Size(int(usage.Kept))
			row(table, usage.Store, unused+" "+outcome, kept+" kept", usage.Path)
		}
	}
	return errors.Join(err, table.Flush())
}
