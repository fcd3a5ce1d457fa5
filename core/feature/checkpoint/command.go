package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
)

const usage = "[<turn> [files|conversation|both|preview] | undo [<n>] [preview] | finish [preview]]"

func (c *Checkpoints) commands() []core.Command {
	return []core.Command{{
		Name: "rewind", Aliases: []string{"restore"}, Usage: "[turn | undo]", Run: c.rewind, Complete: c.complete,
		Description: "Take the files, the conversation or both back to before a turn",
	}}
}

func (c *Checkpoints) complete(given []string) (words []core.Completion) {
	switch {
	case len(given) > 1:
		return nil
	case len(given) == 1 && (given[0] == "undo" || given[0] == "finish"):
		return []core.Completion{{Word: "preview"}}
	case len(given) == 1:
		return []core.Completion{{Word: "preview"}, {Word: "both"}, {Word: "files"}, {Word: "conversation"}}
	}
	for _, point := range slices.Backward(c.Points()) {
		words = append(words, core.Completion{Word: strconv.Itoa(point.Turn), Description: text.Brief(point.Prompt, 80)})
	}
	return append(words, core.Completion{Word: "undo", Description: "Undo the last rewind"})
}

func (c *Checkpoints) rewind(ctx context.Context, in core.CommandInput) (core.CommandResult, error) {
	args := in.Args
	if args == "" {
		return core.CommandResult{Text: c.list()}, nil
	}
	target, what, ok := parse(strings.Fields(args))
	if !ok {
		return core.CommandResult{}, phrase.Errorf("cannot make sense of %q; use /rewind %s", args, usage)
	}
	return c.goBack(ctx, target, what)
}

// Rewind makes the feature a [core.Rewinder].
func (c *Checkpoints) Rewind(ctx context.Context, to core.Rewind) (core.CommandResult, error) {
	target := Target{Turn: to.Turn}
	if to.Turn == 0 {
		target.Undo = 1
	}
	var what What
	if to.Files {
		what |= Files
	}
	if to.Conversation {
		what |= Conversation
	}
	return c.goBack(ctx, target, what)
}

// goBack restores, or with nothing to restore previews, and puts the result into words.
func (c *Checkpoints) goBack(ctx context.Context, target Target, what What) (core.CommandResult, error) {
	moment := phrase.New("before turn %d", target.Turn)
	if target.Undo > 0 {
		moment = phrase.New("before the rewind")
	} else if target.Finish {
		moment = phrase.New("where the rewind was heading")
	}
	if what == 0 {
		result, err := c.Preview(ctx, target)
		return core.Phrased(phrase.New("Going back to %v would change %v", moment, c.summarise(result))), err
	}
	result, err := c.Restore(ctx, target, what)
	if err != nil {
		return core.CommandResult{}, err
	}
	var said []*phrase.Phrase
	if what&Files != 0 {
		said = append(said, phrase.New("Went back to %v, changing %v", moment, c.summarise(result)))
	}
	if result.Switch != "" {
		said = append(said, phrase.New("The conversation continues from %v, in %s.", moment, result.Switch))
	}
	if result.Switch != "" || slices.ContainsFunc(result.Changes, Change.made) {
		said = append(said, phrase.New("/rewind undo takes this back."))
	}
	outcome := core.Phrased(phrase.Lines(said...))
	outcome.Switch = result.Switch
	return outcome, nil
}

// parse reads one or more words. A preview restores nothing.
func parse(words []string) (target Target, what What, ok bool) {
	first, rest := words[0], strings.Join(words[1:], " ")
	if first == "finish" {
		what, ok = map[string]What{"": Files, "preview": 0}[rest]
		return Target{Finish: true}, what, ok
	}
	if first == "undo" {
		rest, preview := strings.CutSuffix(rest, "preview")
		if !preview {
			what = Both
		}
		n, err := strconv.Atoi(cmp.Or(strings.TrimSpace(rest), "1"))
		return Target{Undo: n}, what, err == nil && n > 0
	}
	n, err := strconv.Atoi(first)
	what, ok = map[string]What{"": Both, "both": Both, "files": Files, "conversation": Conversation, "preview": 0}[rest]
	return Target{Turn: n}, what, ok && err == nil
}

func (c *Checkpoints) list() string {
	const longest = 60
	var out strings.Builder
	for _, p := range c.Points() {
		fmt.Fprintf(&out, "%3d  %s  %s", p.Turn, p.Time.Format("Jan _2 15:04"), text.Printable(text.Brief(cmp.Or(p.Prompt, "(no prompt)"), longest)))
		if p.Files {
			out.WriteString("  [files saved]")
		}
		out.WriteString("\n")
	}
	if out.Len() == 0 {
		out.WriteString("There is no turn to go back to.\n")
	}
	if _, cut := c.store().cutShort(); cut {
		out.WriteString("A rewind was cut short; /rewind finish completes it.\n")
	}
	if n := c.Undoable(); n > 0 {
		fmt.Fprintf(&out, "%s can be undone.\n", text.Count(n, "rewind", "rewinds"))
	}
	return out.String() + "/rewind " + usage
}

func (change Change) made() bool { return change.Action != Leave }

// summarise ends a sentence with how many files change, and goes on to list them.
func (c *Checkpoints) summarise(result Result) *phrase.Phrase {
	n := 0
	for _, change := range result.Changes {
		if change.made() {
			n++
		}
	}
	details := strings.Join(append([]string{""}, result.Warnings...), "\n") + c.describe(result.Changes)
	if n == 1 {
		return phrase.New("1 file.%s", details)
	}
	return phrase.New("%d files.%s", n, details)
}

// describe gives changes a line each, starting with those that might surprise, and ending with what is left.
func (c *Checkpoints) describe(changes []Change) string {
	var surprising, plain, left []string
	for _, change := range changes {
		line := fmt.Sprintf("\n  %-6s  %s", change.Action, c.display(change.Path))
		if change.Action == Move {
			change.Why = "back from " + c.display(change.From)
		}
		if change.Why != "" {
			line += " (" + text.Printable(change.Why) + ")"
		}
		switch {
		case !change.made():
			left = append(left, line)
		case change.Why != "":
			surprising = append(surprising, line)
		default:
			plain = append(plain, line)
		}
	}
	// Neither list can crowd out the other.
	return firstLines(slices.Concat(surprising, plain)) + firstLines(left)
}

func firstLines(lines []string) string {
	const most = 40
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("\n  and %d more", len(lines)-most))
	}
	return strings.Join(lines, "")
}

// display returns a path as one line that is fit to print.
func (c *Checkpoints) display(path string) string {
	return text.Printable(text.Valid(strings.ReplaceAll(fspath.Relative(c.agent.Dir(), path), "\n", `\n`)))
}
