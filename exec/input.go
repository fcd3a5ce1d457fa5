package exec

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/attachment"
	"github.com/deepseek/deepseek/core/schema"
	"github.com/deepseek/deepseek/core/text"
)

const (
	maxStdin  = 8 << 20 // twice what the largest window holds
	maxSchema = 1 << 20
	// stdinPatience is how long a pipe that nobody asked for may stay silent.
	stdinPatience = 3 * time.Second
)

// input is everything that a run reads or checks before it starts.
type input struct {
	task       string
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
	if in.task, err = readTask(ctx, opts); err != nil {
		return nil, err
	}
	if err := text.Intact(in.task); err != nil {
		fmt.Fprintf(opts.Stderr, "note: the model cannot read all of the task, as %v\n", err)
	}
	if in.task == "" && len(in.images) == 0 {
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

func readTask(ctx context.Context, opts Options) (string, error) {
	words := slices.Clone(opts.Task)
	if len(words) == 0 {
		words = []string{"-"}
	}
	if dash := slices.Index(words, "-"); dash >= 0 {
		if term.IsTerminal(opts.Stdin.Fd()) {
			fmt.Fprintln(opts.Stderr, "Type the task, and end it with Ctrl+D.")
		}
		var err error
		if words[dash], err = readStdin(ctx, opts.Stdin, nil, nil); err != nil {
			return "", err
		}
		return join(words), nil
	}

	task := join(words)
	if info, err := opts.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return task, nil //nolint:nilerr // Then there is no input to add.
	}
	piped, err := readStdin(ctx, opts.Stdin, time.After(stdinPatience), func() {
		fmt.Fprintln(opts.Stderr, "note: waiting for standard input to end; use </dev/null to leave it out")
	})
	switch {
	case errors.Is(err, errSilent):
		fmt.Fprintf(opts.Stderr, "note: standard input was silent for %s, so the task goes on without it; pass - to wait, or </dev/null not to\n", stdinPatience)
	case err != nil:
		return "", err
	case strings.TrimSpace(piped) != "":
		fmt.Fprintf(opts.Stderr, "note: added %s from standard input to the task\n", text.Size(len(piped)))
		return task + "\n\n<stdin>\n" + strings.TrimRight(piped, "\n") + "\n</stdin>", nil
	}
	return task, nil
}

// join keeps the indentation of the first line.
func join(words []string) string {
	return strings.TrimLeft(strings.TrimRightFunc(text.Valid(strings.Join(words, " ")), unicode.IsSpace), "\r\n")
}

var errSilent = errors.New("standard input is silent")

// readStdin reads to the end, unless nothing has come when patience runs out;
// if something has, it calls slow. A read cannot be cancelled, so one that is
// given up on ends with the process.
func readStdin(ctx context.Context, stdin *os.File, patience <-chan time.Time, slow func()) (string, error) {
	var content string
	begun, done := make(chan struct{}), make(chan error, 1)
	go func() {
		r := bufio.NewReader(stdin)
		_, err := r.Peek(1)
		close(begun)
		if err == nil {
			content, err = text.ReadKeepingMixed(r, maxStdin)
		}
		done <- err
	}()
	for {
		select {
		case <-begun:
			begun = nil
		case <-patience:
			if begun != nil {
				return "", errSilent
			}
			slow()
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case err := <-done:
			if err != nil && !errors.Is(err, io.EOF) {
				return "", fmt.Errorf("cannot use standard input: %w; name a file in the task instead", text.Cause(err))
			}
			return content, nil
		}
	}
}
