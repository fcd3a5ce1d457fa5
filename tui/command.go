package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A command is one that needs the terminal, or that the chat shows in its own way. The rest are the session's.
type command struct {
	names              string // its own, then its aliases
	usage, description string
	run                func(args string) tea.Cmd
}

func (c *chat) commands() []command {
	return []command{
		{"new clear", "", locale.Say("Start a new session"), c.newSession},
		{"resume", "[id]", locale.Say("Continue another session"), c.resume},
		{"worktree", "[name]", locale.Say("Start a session in a Git worktree of its own"), c.worktree},
		{"model", "[model] [effort] [save]", locale.Say("Choose the model, and how hard it thinks"), c.changeModel},
		{"undo", "", locale.Say("Take back the last turn"), c.undo},
		{"diff", "", locale.Say("Review what has changed"), c.diff},
		{"agents agent subagents", "[number] [message]", locale.Say("Watch, stop or message a subagent"), c.agents},
		{"copy", "", locale.Say("Copy the last reply, or its code"), c.copyReply},
		{"status pwd cwd", "", locale.Say("Show the session, its cost and your balance"), c.status},
		{"context", "", locale.Say("Show what fills the model's window"), c.showWindow},
		{"usage cost", "[days | all]", locale.Say("Show tokens and cost by day, project and model"), c.showUsage},
		{"export", "[file]", locale.Say("Save the conversation as Markdown"), c.export},
		{"fork", "", locale.Say("Continue in a copy of this session"), c.fork},
		{"web", "", locale.Say("Follow this session in a browser too"), c.web},
		{"delete", "", locale.Say("Delete this session"), c.deleteSession},
		{credentialsNames, "", locale.Say("Replace the saved API key"), c.credentials},
		{"settings theme notifications details keymap statusline debug-config", "", locale.Say("Change how the chat behaves"), c.settings},
		{"vim", "", locale.Say("Turn Vim's keys on or off"), c.toggleVim},
		{"language", "[en | zh | auto]", locale.Say("Choose the chat's language"), c.chooseLanguage},
		{"help", "", locale.Say("List the commands and keys"), c.help},
		{"exit quit", "", locale.Say("Leave"), c.exit},
	}
}

func ownCommandNames() (names []string) {
	for _, own := range new(chat).commands() {
		names = append(names, strings.Fields(own.names)...)
	}
	return names
}

func (c *chat) ownCommand(name string) (command, bool) {
	for _, own := range c.commands() {
		if slices.Contains(strings.Fields(own.names), name) {
			return own, true
		}
	}
	return command{}, false
}

// menu lists every command, the most useful first.
func (c *chat) menu() (items []composer.Item) {
	for _, one := range c.commands() {
		names := strings.Fields(one.names)
		items = append(items, composer.Item{
			Name: names[0], Aliases: names[1:], Usage: one.usage, Description: one.description,
			Complete: translated(c.completer(names[0])),
		})
	}
	for _, one := range c.session.Commands() {
		if _, taken := c.ownCommand(one.Name); taken {
			one.Name = one.Fallback
		}
		if one.Name != "" {
			items = append(items, composer.Item{
				Name: one.Name, Aliases: one.Aliases, Usage: one.Usage, Description: locale.Text(one.Description),
				Complete: translated(one.Complete),
			})
		}
	}
	first := strings.Fields("new resume model plan rewind diff review compact permissions copy status init")
	rank := func(item composer.Item) uint { return uint(slices.Index(first, item.Name)) } //nolint:gosec // -1 wraps, and so sorts last.
	slices.SortStableFunc(items, func(a, b composer.Item) int { return cmp.Compare(rank(a), rank(b)) })
	return items
}

// completer returns what completes the arguments of one of the chat's own commands.
// By default that is whatever completes the session's command of the same name.
func (c *chat) completer(name string) core.Completer {
	return func(given []string) (words []core.Completion) {
		if theirs, _ := c.session.Command(core.Typed("/" + name)); theirs.Complete != nil {
			words = theirs.Complete(given)
		}
		switch {
		case name == "model" && slices.Contains(given, "save"):
			return nil
		case name == "model":
			return append(words, core.Completion{Word: "save", Description: "Keep it for later runs"})
		case name == "worktree":
			return core.FirstWord(c.worktreeNames()...)(given)
		case name == "agents":
			return core.FirstWord(c.completeSubagents()...)(given)
		case name == "language":
			return core.FirstWord(languages()...)(given)
		}
		return words
	}
}

// translated returns a completer, which may be nil, as the composer takes it.
func translated(complete core.Completer) func([]string) []composer.Argument {
	if complete == nil {
		return nil
	}
	return func(given []string) (words []composer.Argument) {
		for _, one := range complete(given) {
			words = append(words, composer.Argument{Word: one.Word, Description: locale.Text(one.Description)})
		}
		return words
	}
}

func (c *chat) exit(string) tea.Cmd {
	c.ended = true
	return nil
}

func (c *chat) help(string) tea.Cmd {
	var pairs [][2]string
	for _, item := range c.menu() {
		pairs = append(pairs, [2]string{"/" + item.Name, item.Description})
	}
	c.transcript.Note(slices.Concat(theme.Table(pairs, c.width), []string{""}, theme.Columns(c.bindings.help(), c.width))...)
	return nil
}

// runCommand runs one of the session's commands, and after it any more that there
// is to do. What it has to say, errors included, arrives as updates, unless it is refused before it begins.
func (c *chat) runCommand(
	run func(context.Context) (core.CommandResult, error), after func(), refused func(error) tea.Cmd,
) tea.Cmd {
	return c.activity.operate(c.ctx, func(ctx context.Context) then {
		result, err := run(ctx)
		return func() tea.Cmd {
			c.catchUp()
			if err == nil && after != nil {
				after()
			}
			if result.Switch != "" {
				c.next = new(c.toContinuation(result.Switch))
			}
			if result.ID == "" {
				return refused(err)
			}
			return nil
		}
	})
}
