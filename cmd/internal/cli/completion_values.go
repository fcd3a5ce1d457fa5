package cli

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/profiles"
	"github.com/deepseek/deepseek/profiles/plugin"
	"github.com/deepseek/deepseek/profiles/rows"
)

// A lister returns the values that a word may take, each with any description after a tab.
type lister func(cmd *cobra.Command, prefix string) []string

// complete offers only plain words, since the shells' scripts may expand what they are given.
func (list lister) complete(cmd *cobra.Command, given []string, prefix string) (offers []string, _ cobra.ShellCompDirective) {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@._/:+-", r)
	}
	for _, line := range list(cmd, prefix) {
		value, description, _ := strings.Cut(line, "\t")
		if strings.HasPrefix(value, prefix) && !strings.ContainsFunc(value, special) && !slices.Contains(given, value) {
			offers = append(offers, cobra.CompletionWithDesc(value, text.Printable(text.Brief(description, 80))))
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func listProfiles(*cobra.Command, string) []string { return profiles.Names() }

func listServers(*cobra.Command, string) (names []string) {
	if f, err := openMCPFile(); err == nil {
		for _, listed := range f.Servers {
			names = append(names, listed.Name)
		}
	}
	return names
}

func (c *completer) bundles(*cobra.Command, string) (names []string) {
	if m, err := c.manifest(); err == nil {
		for _, info := range plugin.List(m) {
			names = append(names, info.Name)
		}
	}
	return names
}

// assemble returns what the command line would build. Its engine is empty if that fails.
func (c *completer) assemble(cmd *cobra.Command) (built rows.Assembly, dir string) {
	dir, _ = cmd.Flags().GetString("cd")
	dir, _ = filepath.Abs(dir)
	dir, _ = core.Directory(dir)
	if profile := c.compose(); profile != nil {
		built, _ = profile.Assemble(dir)
	}
	built.Engine = cmp.Or(built.Engine, &core.Engine{})
	return built, dir
}

func (c *completer) engine(cmd *cobra.Command) (engine *core.Engine, dir string) {
	built, dir := c.assemble(cmd)
	return built.Engine, dir
}

func (c *completer) presets(cmd *cobra.Command, _ string) []string {
	built, _ := c.assemble(cmd)
	return slices.Sorted(maps.Keys(built.Presets))
}

func (c *completer) worktrees(cmd *cobra.Command, _ string) []string {
	engine, dir := c.engine(cmd)
	return engine.Sandbox.Worktrees.Names(dir)
}

func (c *completer) providers(cmd *cobra.Command, _ string) []string {
	engine, _ := c.engine(cmd)
	return slices.Sorted(maps.Keys(engine.Routes))
}

func (c *completer) models(cmd *cobra.Command, _ string) (ids []string) {
	engine, _ := c.engine(cmd)
	provider, _ := cmd.Flags().GetString("provider")
	route := engine.Routes[cmp.Or(provider, engine.Model.Provider)]
	if route == nil {
		return nil
	}
	if route.Name == engine.Model.Provider {
		ids = append(ids, engine.Model.Model)
	}
	for _, model := range route.Models {
		ids = append(ids, model.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// sessions lists the newest of this directory, or of any if the prefix fits none here.
func (c *completer) sessions(cmd *cobra.Command, prefix string) (lines []string) {
	const most, describingTime = 50, 50 * time.Millisecond
	engine, dir := c.engine(cmd)
	if engine.Store == nil {
		return nil
	}
	matching := func(dir string) []session.Header {
		headers, _ := engine.List(dir)
		return slices.DeleteFunc(headers, func(h session.Header) bool { return !strings.HasPrefix(h.ID, prefix) })
	}
	headers := matching(dir)
	if len(headers) == 0 && prefix != "" {
		headers = matching("")
	}
	began := time.Now()
	for _, h := range headers[:min(most, len(headers))] {
		line := h.ID + "\t" + time.UnixMilli(h.CreatedAt).Format(time.DateTime)
		if time.Since(began) < describingTime {
			line += " " + firstPrompt(engine.Store, h.ID)
		}
		lines = append(lines, line)
	}
	return lines
}

// firstPrompt decodes only the start of a log, where a title could be anywhere in it.
func firstPrompt(store *session.Store, id string) (prompt string) {
	if stored, err := store.Read(id); err == nil {
		_, _ = stored.Events(func(ev event.Event) bool {
			if message, ok := ev.Data.(event.UserMessage); ok && message.Source.Kind == event.FromUser {
				prompt = message.Content.Text()
			}
			return prompt == ""
		})
	}
	return prompt
}
