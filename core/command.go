package core

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/event"
)

// A Command is something that the user invokes as /name, in any front-end.
// It has either Run or Expand.
type Command struct {
	Name        string
	Aliases     []string
	Usage       string // its arguments, for a menu
	Description string

	// Run acts at once.
	Run func(context.Context, CommandInput) (CommandResult, error)
	// Expand makes the command a prompt: it is sent as typed, and this text follows it.
	Expand func() (string, error)
	// Anywhere expands it also in the middle of a prompt.
	Anywhere bool
}

// An CommandInput is what a command is given.
type CommandInput struct {
	Args string
	// Attached came with the command, as images and piped text do. It is only for the model.
	Attached event.Blocks
}

// An CommandResult is what a command has to say.
type CommandResult struct {
	ID   string // of the events that record it
	Text string
	// Prompt is the end of the arguments, if the model is to have it as the user's words, with what is enclosed.
	Prompt string
	// StartsWork is whether the command has set the model to work, as any with a Prompt has.
	StartsWork bool
	// Switch is the id of a session to continue in, instead of this one.
	Switch string
}

// Say returns the outcome of a command that has only something to say.
func Say(text string) (CommandResult, error) { return CommandResult{Text: text}, nil }

// Listed returns a feature's Commands, where they never change.
func Listed(commands ...Command) func() []Command { return func() []Command { return commands } }

func (c Command) answersTo(name string) bool {
	return c.Name == name || slices.Contains(c.Aliases, name)
}

// Commands lists the agent's commands. Of two with one name, the first counts.
func (a *Agent) Commands() []Command {
	var commands []Command
	for _, parts := range a.parts {
		if parts.Commands == nil {
			continue
		}
		for _, command := range parts.Commands() {
			if !slices.ContainsFunc(commands, func(c Command) bool { return c.answersTo(command.Name) }) {
				commands = append(commands, command)
			}
		}
	}
	return commands
}

// Command returns the command that answers to a name.
func (a *Agent) Command(name string) (Command, bool) {
	if name != "" {
		for _, command := range a.Commands() {
			if command.answersTo(name) {
				return command, true
			}
		}
	}
	return Command{}, false
}

// ErrNotCommand is returned for input that is to be sent as a prompt.
var ErrNotCommand = errors.New("not a command")

// SplitCommand splits input such as "/name some words". The name is empty for
// anything else, a path included.
func SplitCommand(input string) (name, args string) {
	input, slashed := strings.CutPrefix(strings.TrimSpace(input), "/")
	if name, args = CutWord(input); !slashed || strings.ContainsAny(name, "/.") {
		return "", ""
	}
	return name, args
}

// CutWord splits text at its first white space, and trims the rest.
func CutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	return text[:end], strings.TrimSpace(text[end:])
}

// Invocation returns the command that a prompt's first text names, if any, and its input.
func Invocation(prompt *event.Message) (name string, in CommandInput) {
	for i, block := range prompt.Content {
		if line, ok := block.(event.Text); ok {
			name, in.Args = SplitCommand(line.Text)
			in.Attached = slices.Concat(prompt.Content[:i], prompt.Content[i+1:])
			break
		}
	}
	return name, in
}

// RunCommand carries out a prompt that invokes a command that acts at once, and
// otherwise returns [ErrNotCommand].
func (a *Agent) RunCommand(ctx context.Context, prompt *event.Message) (CommandResult, error) {
	name, in := Invocation(prompt)
	command, _ := a.Command(name)
	if command.Run == nil {
		return CommandResult{}, ErrNotCommand
	}
	id := uuid.NewString()
	a.Record(event.CommandRun{ID: id, Name: command.Name, Args: in.Args, Source: event.Source{Kind: event.FromUser}})
	outcome, err := a.carryOut(ctx, command, in, prompt)
	done := event.CommandDone{ID: id, Kind: "success", Text: outcome.Text}
	if err != nil {
		done.Kind, done.Text = "error", err.Error()
	}
	a.Record(done)
	outcome.ID = id
	return outcome, err
}

func (a *Agent) carryOut(ctx context.Context, command Command, in CommandInput, prompt *event.Message) (CommandResult, error) {
	for _, parts := range a.parts {
		if parts.CheckCommand != nil && in.Args != "" {
			if err := parts.CheckCommand(ctx, prompt.Content.Text()); err != nil {
				return CommandResult{}, err
			}
		}
	}
	outcome, err := command.Run(ctx, in)
	switch _, typed := SplitCommand(prompt.Typed); {
	case err != nil:
	case outcome.Prompt != "":
		outcome.StartsWork = true
		err = a.Submit(event.NextStep, event.NewPrompt(typed, append(event.Blocks{event.Text{Text: outcome.Prompt}}, in.Attached...)...))
	case !outcome.StartsWork && len(in.Attached) > 0:
		a.Notify("/" + command.Name + " gave the model no task, so what came with it was left out")
	}
	return outcome, err
}

func isCommandWord(word string) bool { return strings.LastIndexByte(word, '/') == 0 }

// expand returns the texts of the commands that a user's message invokes.
func (a *Agent) expand(message *event.Message) (expansions []*event.Message) {
	if !strings.Contains(message.Typed, "/") {
		return nil
	}
	words := strings.Fields(message.Typed)
	for _, command := range a.Commands() {
		at := slices.IndexFunc(words, func(word string) bool {
			return isCommandWord(word) && command.answersTo(strings.TrimRight(word[1:], ".,;:!?"))
		})
		if command.Expand == nil || at < 0 || at > 0 && !command.Anywhere {
			continue
		}
		if text, err := command.Expand(); err != nil {
			a.Notify(err.Error())
		} else {
			expansions = append(expansions, event.NewContext("command", text))
		}
	}
	return expansions
}
