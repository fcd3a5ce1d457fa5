package exec

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/schema"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/session/attachment"
)

const maxSchema = 1 << 20

// input is everything that a run reads or checks before it starts.
type input struct {
	task       string
	addition   string // from standard input
	late       *pipe  // standard input, if the task starts without it
	images     []attachment.Candidate
	schema     *schema.Document
	resultFile *resultFile
}

func readInput(ctx context.Context, engine *core.Engine, opts Options) (in *input, err error) {
	in = &input{}
	if opts.Schema != "" {
		if in.schema, err = readSchema(opts.Schema); err != nil {
			return nil, fmt.Errorf("cannot use the schema %s: %w", opts.Schema, err)
		}
	}
	if in.images, err = engine.Attachments.AdmitFiles(opts.Images); err != nil {
		return nil, err
	}
	if err = in.readTask(ctx, opts); err != nil {
		return nil, err
	}
	if err := text.Intact(in.task + in.addition); err != nil {
		fmt.Fprintf(opts.Stderr, "note: the model cannot read all of the task, as %v\n", err)
	}
	if in.task+in.addition == "" && len(in.images) == 0 {
		return nil, fmt.Errorf(`there is no task; give it as words, as in %s exec "run the tests", or on standard input`, opts.Program)
	}
	if opts.LastMessage != "" {
		if in.resultFile, err = openResultFile(opts.LastMessage); err != nil {
			return nil, fmt.Errorf("cannot write the result to %s: %w; choose a file in a directory that you can write", opts.LastMessage, text.Cause(err))
		}
	}
	return in, nil
}

func readSchema(path string) (*schema.Document, error) {
	source, err := text.ReadFile(path, maxSchema)
	if err != nil {
		return nil, fmt.Errorf("%w; check the file", err)
	}
	return schema.Parse(source)
}

func (in *input) readTask(ctx context.Context, opts Options) (err error) {
	words := slices.Clone(opts.Task)
	if len(words) == 0 {
		words = []string{"-"}
	}
	if dash := slices.Index(words, "-"); dash >= 0 {
		if term.IsTerminal(opts.Stdin.Fd()) {
			fmt.Fprintln(opts.Stderr, "Type the task, and end it with Ctrl+D.")
		}
		words[dash], err = readPipe(opts.Stdin).all(ctx)
		in.task = join(words)
		return err
	}

	in.task = join(words)
	if info, err := opts.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return nil //nolint:nilerr // Then there is no input to add.
	}
	piped := readPipe(opts.Stdin)
	if piped.leftOpen(ctx, opts) {
		in.late = piped
		return nil
	}
	if in.addition, err = piped.addition(ctx, opts.Stderr); in.addition != "" {
		in.addition = "\n\n" + in.addition
	}
	return err
}

// as returns the input for the session: the texts that are not empty, and then the images.
// Only the words of the command line count as typed, since piped text may be anyone's.
func (in *input) as(words []string, texts ...string) (sent core.Input) {
	if typed := join(words); typed != "-" {
		sent.Typed = typed
	}
	for _, part := range texts {
		if part != "" {
			sent.Content = append(sent.Content, event.Text{Text: part})
		}
	}
	for _, image := range in.images {
		sent.Content = append(sent.Content, core.Picture{Candidate: image})
	}
	return sent
}

// join keeps the indentation of the first line.
func join(words []string) string {
	return strings.TrimLeft(strings.TrimRightFunc(text.Valid(strings.Join(words, " ")), unicode.IsSpace), "\r\n")
}
