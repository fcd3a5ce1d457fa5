// Package usercommand offers the commands that people write as Markdown files,
// and fills in their arguments, files and shell commands.
package usercommand

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/promptfile"
)

type command struct {
	hint      string
	invocable bool
}

// Feature offers the project's commands, and then those in the user's own folders.
func Feature(own ...string) core.Feature {
	return func(a *core.Agent) core.Parts {
		catalog := &promptfile.Catalog[command]{
			Agent: a, Kind: core.CommandFile, Own: own, Load: load,
			Project: []string{".dsh/commands", ".agents/commands", ".claude/commands", ".codex/prompts"},
		}
		return core.Parts{Handle: catalog, Fold: catalog.Fold, Commands: func() []core.Command {
			return commands(a, catalog.Entries())
		}}
	}
}

func load(entry *promptfile.Entry[command], document *promptfile.Document) (err error) {
	entry.Name = promptfile.Hyphenated(strings.ReplaceAll(entry.Stem(), "/", ":"))
	entry.Description = document.Description()
	entry.Value = command{document.Text("argument-hint"), document.Bool("user-invocable", true)}
	if document.Body == "" && entry.Description == "" {
		return errors.New("it is empty")
	}
	entry.Remarks, err = Check(document)
	return err
}

// Check returns remarks on what in a command or a skill has no effect,
// or an error if it sets a limit that would not hold.
func Check(document *promptfile.Document) (remarks []string, err error) {
	document.Restricts("disable-model-invocation", "user-invocable")
	if len(document.List("disallowed-tools")) > 0 {
		return nil, errors.New("its disallowed-tools would not hold here; make it a named agent, or use a deny rule")
	}
	return document.Ignored("allowed-tools", "model", "effort", "context", "hooks", "paths", "shell"), document.Err()
}

func commands(a *core.Agent, entries []promptfile.Entry[command]) (listed []core.Command) {
	short := func(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }
	sharing := map[string]int{}
	for _, entry := range entries {
		sharing[short(entry.Name)]++
	}
	for _, entry := range entries {
		if !entry.Value.invocable {
			continue
		}
		c := core.Command{
			Name: entry.Name, File: entry.Path, Fallback: scopeOf(entry.Folder) + ":" + entry.Name,
			Usage:       text.Printable(text.Brief(entry.Value.hint, 80)),
			Description: text.Printable(text.Brief(entry.Description, 100)),
			Expand:      func(ctx context.Context, args string) (string, error) { return expand(ctx, a, entry, args) },
		}
		if name := short(entry.Name); name != entry.Name && sharing[name] == 1 {
			c.Aliases = []string{name}
		}
		listed = append(listed, c)
	}
	return listed
}

// scopeOf returns the prefix that a folder's commands also answer to.
func scopeOf(folder promptfile.Folder) string {
	switch {
	case folder.Own:
		return "user"
	case filepath.Base(folder.Path) == "prompts":
		return "prompts" // as in Codex
	}
	return "project"
}

func expand(ctx context.Context, a *core.Agent, entry promptfile.Entry[command], args string) (string, error) {
	prompt, err := Render(ctx, a, entry.File, args)
	if err != nil {
		return "", fmt.Errorf("cannot load the command %s: %w", entry.Path, err)
	}
	return fmt.Sprintf("The user's command /%s stands for this:\n\n%s", entry.Name, prompt), nil
}
