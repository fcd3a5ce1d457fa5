package core

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
)

// A Command is something that the user invokes as /name, in any front-end.
// It has either Run or Expand.
type Command struct {
	Name        string
	Aliases     []string
	Usage       string // its arguments, for a menu
	Description string
	Complete    Completer // nil if its arguments cannot be listed

	// Run acts at once.
	Run func(context.Context, CommandInput) (CommandResult, error)
	// Expand makes the command a prompt: it is sent as typed, and this text follows it.
	// It is given what was typed after a command that starts the prompt.
	Expand func(ctx context.Context, args string) (string, error)
	// Anywhere expands it also in the middle of a prompt.
	Anywhere bool
	// Prefix makes it stand for the commands that start with its name and are not known yet.
	// It is in no menu, and Expand is given the whole prompt.
	Prefix bool

	// File is where it was written, unless it is built in. Such a command also
	// answers to Fallback, and is listed as that if an earlier one has its name.
	File, Fallback string
}

// ExpansionPrefix and a command's name are the source of the message that it expands to.
const ExpansionPrefix = "command:"

// A CommandInput is what a command is given.
type CommandInput struct {
	Args string
	// Attached came with the command, as images and piped text do. It is only for the model.
	Attached event.Blocks
}

// A CommandResult is what a command has to say.
type CommandResult struct {
	ID   string // of the events that record it
	Text string
	// Phrase, if set, is Text in a form that can be translated.
	Phrase *phrase.Phrase
	// Unlogged keeps Text out of the log, as it may hold secrets. Subscribers see it all the same.
	Unlogged bool
	// Prompt is the end of the arguments, if the model is to have it as the user's words, with what is attached.
	Prompt string
	// StartsWork is whether the command has set the model to work, as any with a Prompt has.
	StartsWork bool
	// Switch is the id of a session to continue in, instead of this one.
	Switch string
}

// Say returns the result of a command that has only something to say.
func Say(text string) (CommandResult, error) { return CommandResult{Text: text}, nil }

// Sayf is [Say] for words of the program's own, which front-ends translate.
func Sayf(format string, args ...any) (CommandResult, error) {
	return Phrased(phrase.New(format, args...)), nil
}

// Phrased returns a result that says a phrase.
func Phrased(said *phrase.Phrase) CommandResult {
	return CommandResult{Text: said.Error(), Phrase: said}
}

// Saying returns the Run of a command that only reports something.
func Saying(report func() string) func(context.Context, CommandInput) (CommandResult, error) {
	return func(context.Context, CommandInput) (CommandResult, error) { return Say(report()) }
}

// Listed returns a feature's Commands, where they never change.
func Listed(commands ...Command) func() []Command { return func() []Command { return commands } }

func (c Command) answersTo(name string) bool {
	if c.Prefix {
		return strings.HasPrefix(name, c.Name)
	}
	return c.Name == name || name != "" && c.Fallback == name || slices.Contains(c.Aliases, name)
}

// Commands lists the session's commands. Of two with one name, the first counts.
func (s *Session) Commands() []Command {
	return s.agent.commands(func(c Command) bool { return !c.Prefix })
}

// Command returns the command that an input invokes, if it invokes one.
func (s *Session) Command(in Input) (command Command, found bool) {
	name, _ := in.Invocation()
	if name == "" {
		return Command{}, false
	}
	for _, command := range s.agent.commands(func(Command) bool { return true }) {
		if command.answersTo(name) {
			return command, true
		}
	}
	return Command{}, false
}

// commands lists the wanted ones, and of those with one name the first.
func (a *Agent) commands(wanted func(Command) bool) []Command {
	var commands []Command
	taken := map[string]bool{"": true}
	for _, parts := range a.parts {
		if parts.Commands == nil {
			continue
		}
		for _, command := range parts.Commands() {
			if taken[command.Name] {
				command.Name = command.Fallback
			}
			if taken[command.Name] || !wanted(command) {
				continue
			}
			command.Aliases = slices.DeleteFunc(slices.Clone(command.Aliases), func(name string) bool { return taken[name] })
			for _, name := range append([]string{command.Name, command.Fallback}, command.Aliases...) {
				taken[name] = true
			}
			commands = append(commands, command)
		}
	}
	return commands
}

// SplitCommand splits input such as "/name some words". The name is empty for
// anything else, a path included.
func SplitCommand(input string) (name, args string) {
	input, slashed := strings.CutPrefix(strings.TrimSpace(input), "/")
	name, args = CutWord(input)
	if !slashed || strings.ContainsAny(name, "/.") {
		return "", ""
	}
	return name, args
}

// CutWord splits text at its first white space, and trims the rest.
func CutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	return text[:end], strings.TrimSpace(text[end:])
}

// Invocation returns the name of the command that the input's first text has, if the user typed
// that name, and what the command would be given.
func (in Input) Invocation() (name string, given CommandInput) {
	typed, _ := SplitCommand(in.Typed)
	for i, block := range in.Content {
		line, isText := block.(event.Text)
		if !isText {
			continue
		}
		name, given.Args = SplitCommand(line.Text)
		given.Attached = slices.Concat(in.Content[:i], in.Content[i+1:])
		break
	}
	if typed == "" {
		return "", CommandInput{}
	}
	return name, given
}

// runCommand carries out an input whose pictures are stored.
func (a *Agent) runCommand(ctx context.Context, command Command, in Input) (CommandResult, error) {
	_, given := in.Invocation()
	return a.logCommand(command.Name, given.Args, func() (CommandResult, error) {
		for _, parts := range a.parts {
			if parts.CheckCommand != nil && given.Args != "" {
				if err := parts.CheckCommand(ctx, in.Content.Text()); err != nil {
					return CommandResult{}, err
				}
			}
		}
		result, err := command.Run(ctx, given)
		switch {
		case err != nil:
		case result.Prompt != "":
			result.StartsWork = true
			_, typed := SplitCommand(in.Typed)
			content := append(event.Blocks{event.Text{Text: result.Prompt}}, given.Attached...)
			err = a.submit(event.NextStep, event.NewPrompt(typed, content...))
		case !result.StartsWork && len(given.Attached) > 0:
			a.Signal(event.Noticef("/%s gave the model no task, so what came with it was left out", command.Name))
		}
		return result, err
	})
}

// logCommand records the start and the end of a command, and runs it between the two.
func (a *Agent) logCommand(name, args string, run func() (CommandResult, error)) (CommandResult, error) {
	id := uuid.NewString()
	a.Record(event.CommandRun{ID: id, Name: name, Args: args, Source: event.Source{Kind: event.FromUser}})
	result, err := run()
	if errors.Is(err, context.Canceled) {
		err = phrase.New("/%s was stopped", name).Because(err)
	}
	done := event.CommandDone{ID: id, Kind: "success", Text: result.Text, Phrase: result.Phrase}
	if err != nil {
		done = event.CommandDone{ID: id, Kind: "error", Text: err.Error(), Phrase: phrase.Of(err)}
	}
	logged := done
	if result.Unlogged {
		logged.Text = ""
	}
	a.recordAs(logged, done)
	result.ID = id
	return result, err
}

func isCommandWord(word string) bool { return strings.LastIndexByte(word, '/') == 0 }

// expand returns the texts of the commands that a user's prompt invokes.
// One that has a Run does nothing in a prompt, so there it hides no other of its name.
// It fails if the one that starts the prompt does, as the rest would make no sense alone.
func (a *Agent) expand(ctx context.Context, message *event.Message) (expansions []*event.Message, _ error) {
	if !strings.Contains(message.Typed, "/") {
		return nil, nil
	}
	words := strings.Fields(message.Typed)
	known := false // A command has answered to the first word.
	for _, command := range a.commands(func(c Command) bool { return c.Expand != nil }) {
		at := slices.IndexFunc(words, func(word string) bool {
			return isCommandWord(word) && command.answersTo(strings.TrimRight(word[1:], ".,;:!?"))
		})
		if at < 0 || at > 0 && !command.Anywhere || command.Prefix && known {
			continue
		}
		var args string
		if at == 0 {
			_, args = CutWord(strings.TrimSpace(message.Typed))
			known = true
		}
		if command.Prefix {
			args = strings.TrimSpace(message.Typed)
		}
		switch text, err := command.Expand(ctx, args); {
		case err == nil:
			expansions = append(expansions, event.NewContext(ExpansionPrefix+command.Name, text))
		case at == 0 || ctx.Err() != nil:
			return nil, err
		default:
			a.Notify(err.Error())
		}
	}
	return expansions, nil
}
