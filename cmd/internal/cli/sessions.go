package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/session"
)

// sessions is the sessions command.
type sessions struct {
	engine    *core.Engine
	dir       string
	out       *bufio.Writer
	json, all bool
	dryRun    bool
	limit     int
}

func (l *launcher) sessionsCommand() *cobra.Command {
	s := &sessions{out: bufio.NewWriter(os.Stdout)}
	cmd := &cobra.Command{Use: "sessions", Short: "List, read and remove saved sessions", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.PersistentFlags().BoolVar(&s.json, "json", false, "print JSON Lines")
	add := func(use, short string, args cobra.PositionalArgs, run func(context.Context, []string) error) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
			if err := l.load(nil); err != nil {
				return err
			}
			var flags sessionFlags
			built, err := flags.open(l.profile, false)
			if err != nil {
				return err
			}
			if s.engine, s.dir = built.Engine, flags.options.Dir; s.engine.Store == nil {
				return errors.New("this profile keeps no sessions")
			}
			if err = run(cmd.Context(), args); errors.Is(err, session.ErrNotFound) {
				err = fmt.Errorf("%w; %s list --all shows the ids", err, l.usage)
			}
			return errors.Join(err, s.out.Flush())
		}}
		cmd.AddCommand(sub)
		return sub
	}
	list := add("list", "List the sessions started here or in a worktree, newest first", cobra.NoArgs, s.list)
	list.Flags().BoolVar(&s.all, "all", false, "in any directory")
	list.Flags().IntVarP(&s.limit, "limit", "n", 50, "at most this many; 0 for all")
	one := needs("the id of one session, as list shows it", cobra.ExactArgs(1))
	taking(oneSession, add("show <id>", "Sum up a session", one, s.show))
	taking(oneSession, add("export <id>", "Print a session as Markdown, or with --json its whole log", one, s.export))
	some := needs("the ids of the sessions, as list shows them", cobra.MinimumNArgs(1))
	const deletes = "Remove sessions, with their subagents' and all that only they used"
	taking(someSessions, add("delete <id>...", deletes, some, s.delete))
	prune := add("prune", "Free the checkpoints, images, spill and caches that no session uses", cobra.NoArgs, s.prune)
	prune.Flags().BoolVarP(&s.dryRun, "dry-run", "n", false, "only show what each store takes")
	return cmd
}

// A sessionInfo is a line of list or show.
type sessionInfo struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Dir     string    `json:"cwd"`
	Branch  string    `json:"branch,omitzero"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated,omitzero"`
	Format  int       `json:"format"`
	Parent  string    `json:"parent,omitzero"`

	Path  string      `json:"path,omitzero"`
	Model string      `json:"model,omitzero"`
	Mode  string      `json:"sandbox,omitzero"`
	Turns int         `json:"turns,omitzero"`
	Usage event.Usage `json:"usage,omitzero"`
	Cost  float64     `json:"cost_usd,omitzero"`
}

func infoOf(h session.Header) sessionInfo {
	return sessionInfo{ID: h.ID, Dir: h.Cwd, Created: time.UnixMilli(h.CreatedAt), Format: h.Version, Parent: h.Parent}
}

func (s *sessions) list(context.Context, []string) error {
	if s.all {
		s.dir = ""
	}
	headers, err := s.engine.List(s.dir)
	switch {
	case len(headers) == 0:
		fmt.Fprintln(os.Stderr, "note: there are no sessions here; --all looks in every directory")
	case s.limit > 0 && len(headers) > s.limit:
		fmt.Fprintf(os.Stderr, "note: these are the newest %d of %d; --limit 0 lists all\n", s.limit, len(headers))
		headers = headers[:s.limit]
	}
	scattered := slices.ContainsFunc(headers, func(h session.Header) bool { return h.Cwd != s.dir })
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	for _, header := range headers {
		info := infoOf(header)
		if header.Version > session.NewestFormat {
			info.Title = fmt.Sprintf("(format %d, which this program cannot open)", header.Version)
		} else if stored, err := s.engine.Store.ReadListed(header); err == nil {
			outline := stored.Outline()
			info.Title, info.Branch, info.Updated = outline.Title, outline.Branch, stored.Updated
		}
		switch {
		case s.json:
			err = errors.Join(err, event.NewEncoder(s.out).Encode(info))
		case scattered:
			row(table, info.ID, info.Created.Format(time.DateTime), info.Dir, info.Title)
		default:
			row(table, info.ID, info.Created.Format(time.DateTime), info.Title)
		}
	}
	return errors.Join(err, table.Flush())
}

func row(table io.Writer, cells ...string) {
	const longest = 1 << 10
	for i, cell := range cells {
		cells[i] = text.Printable(text.Brief(cell, longest))
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
}

func (s *sessions) show(_ context.Context, ids []string) error {
	stored, err := s.engine.Store.Read(ids[0])
	if err != nil {
		return fmt.Errorf("cannot read %q: %w", ids[0], err)
	}
	defer noteDamage(stored)
	var state session.State
	meter := llm.Meter{Prices: s.engine.Prices}
	header, err := stored.Events(func(ev event.Event) bool {
		state.Apply(ev)
		meter.Add(ev)
		return true
	})
	if err != nil {
		return err
	}
	info := infoOf(header)
	info.Title, info.Updated, info.Path, info.Mode = state.Title, stored.Updated, stored.Path, state.Mode
	info.Branch = stored.Outline().Branch
	if info.Model, info.Turns, info.Usage = state.Header.Config.Model, state.At.Turn, meter.Usage; !meter.Unpriced {
		info.Cost = meter.USD
	}
	if s.json {
		return event.NewEncoder(s.out).Encode(info)
	}
	used := append([]string{fmt.Sprintf("%d tokens in, %d out", meter.Usage.Prompt(), meter.Usage.Output)}, meter.Summary("cache")...)
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	for pair := range slices.Chunk([]string{
		"Session", info.ID, "Title", info.Title, "Directory", info.Dir, "Branch", info.Branch, "Started", info.Created.Format(time.DateTime),
		"Updated", info.Updated.Format(time.DateTime), "Model", info.Model, "Sandbox", info.Mode, "Turns", strconv.Itoa(info.Turns),
		"Used", strings.Join(used, " · "), "Log", info.Path,
	}, 2) {
		row(table, pair...)
	}
	return table.Flush()
}

func (s *sessions) export(_ context.Context, ids []string) error {
	stored, err := s.engine.Store.Read(ids[0])
	if err != nil {
		return fmt.Errorf("cannot read %q: %w", ids[0], err)
	}
	defer noteDamage(stored)
	if s.json {
		return stored.Export(s.out)
	}
	document, err := stored.Markdown()
	if term.IsTerminal(os.Stdout.Fd()) {
		document = text.Printable(document)
	}
	_, _ = s.out.WriteString(document) // Flushing reports it.
	return err
}

func noteDamage(stored *session.Stored) {
	if stored.Damage != "" {
		fmt.Fprintln(os.Stderr, "note:", text.Printable(stored.Damage))
	}
}
