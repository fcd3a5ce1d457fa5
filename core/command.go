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
	Run func(ctx context.Context, args string) (Outcome, error)
	// Expand makes the command a prompt: it is sent as typed, and this text follows it.
	Expand func() (string, error)
	// Anywhere expands it also in the middle of a prompt.
	Anywhere bool
}

// An Outcome is what a command has to say.
type Outcome struct {
	ID   string // of the events that record it
	Text string
	// Prompt is the end of the arguments, if the model is to have it as the user's words.
	Prompt string
	// Works is whether the command has set the model to work, as any with a Prompt has.
	Works bool
	// Switch is the id of a session to continue in, instead of this one.
	Switch string
}

// Say returns the outcome of a command that has only something to say.
func Say(text string) (Outcome, error) { return Outcome{Text: text}, nil }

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

// RunCommand carries out a prompt that invokes a command that acts at once, and
// otherwise returns [ErrNotCommand]. Its images go with whatever work follows.
func (a *Agent) RunCommand(ctx context.Context, prompt *event.Message) (Outcome, error) {
	name, args := SplitCommand(prompt.Content.Text())
	command, _ := a.Command(name)
	if command.Run == nil {
		return Outcome{}, ErrNotCommand
	}
	id := uuid.NewString()
	a.Record(event.CommandRun{ID: id, Name: command.Name, Args: args, Source: event.Source{Kind: event.FromUser}})
	outcome, err := a.carryOut(ctx, command, args, prompt)
	done := event.CommandDone{ID: id, Kind: "success", Text: outcome.Text}
	if err != nil {
		done.Kind, done.Text = "error", err.Error()
	}
	a.Record(done)
	outcome.ID = id
	return outcome, err
}

func (a *Agent) carryOut(ctx context.Context, command Command, args string, prompt *event.Message) (Outcome, error) {
	for _, parts := range a.parts {
		if parts.Screen != nil && args != "" {
			if err := parts.Screen(ctx, prompt.Content.Text()); err != nil {
				return Outcome{}, err
			}
		}
	}
	images := event.NewPrompt("")
	for _, image := range event.All[event.Image](prompt.Content) {
		images.Content = append(images.Content, image)
	}
	if len(images.Content) > 0 {
		if err := a.Deliver(event.NextStep, images, false); err != nil {
			return Outcome{}, err
		}
	}
	outcome, err := command.Run(ctx, args)
	if err != nil {
		a.Withdraw(images.ID)
	} else if _, typed := SplitCommand(prompt.Typed); outcome.Prompt != "" {
		err = a.Submit(event.NextStep, event.NewPrompt(typed, event.Text{Text: outcome.Prompt}))
		outcome.Works = true
	}
	return outcome, err
}

// expand returns the texts of the commands that a user's message invokes.
func (a *Agent) expand(message *event.Message) (expansions []*event.Message) {
	if !strings.Contains(message.Typed, "/") {
		return nil
	}
	words := strings.Fields(message.Typed)
	for _, command := range a.Commands() {
		at := slices.IndexFunc(words, func(word string) bool {
			return word[0] == '/' && command.answersTo(strings.TrimRight(word[1:], ".,;:!?"))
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
