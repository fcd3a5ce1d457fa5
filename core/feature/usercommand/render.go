package usercommand

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/attach"
	"github.com/deepseek/deepseek/core/feature/promptfile"
)

// maxScripts bounds what one file runs.
const maxScripts = 32

// embedded matches a script: a block fenced by ```!, or !`…` at the start of a word.
var embedded = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?m)^[ \t]*```![ \t]*\n((?s:.*?))\n[ \t]*```[ \t]*$|(^|[ \t])!`([^`]+)`")
})

// Render reads a command or a skill afresh, and returns what it says with these arguments.
// Only the file's own text is searched for scripts and mentions: never an argument, or any output.
func Render(ctx context.Context, a *core.Agent, file promptfile.File, typed string) (string, error) {
	document, err := file.Open(a)
	if err != nil {
		return "", err
	}
	body := cmp.Or(document.Body, document.Description())
	args := newArguments(typed, body, document.List("arguments"))
	args.named["CLAUDE_SKILL_DIR"] = filepath.Dir(file.Path)
	args.named["CLAUDE_PROJECT_DIR"] = fspath.ProjectRoot(a.Dir())
	args.named["CLAUDE_SESSION_ID"] = a.ID()

	scripts := embedded().FindAllStringSubmatchIndex(body, maxScripts+1)
	if len(scripts) > maxScripts {
		return "", fmt.Errorf("it holds more than %d shell commands; join some", maxScripts)
	}
	var prompt strings.Builder
	end := 0
	for _, at := range scripts {
		start, script := at[0], at[2:4]
		if script[0] < 0 {
			start, script = at[5], at[6:8]
		}
		prompt.WriteString(args.fill(body[end:start]))
		prompt.WriteString(run(ctx, a, file, body[script[0]:script[1]], args))
		end = at[1]
	}
	prompt.WriteString(args.fill(body[end:]))
	prompt.WriteString(attachments(ctx, a, file, body, args))
	return prompt.String(), ctx.Err()
}

// run returns a script's output, or words that tell the model why there is none.
func run(ctx context.Context, a *core.Agent, file promptfile.File, script string, args arguments) string {
	output, err := a.RunProjectScript(ctx, func(shell string) (string, error) { return args.bind(shell, script) })
	switch {
	case ctx.Err() != nil:
		return ""
	case err != nil:
		a.Notify(fmt.Sprintf("`%s` in %s was not run: %v", text.Brief(script, 80), file.Path, err))
		return fmt.Sprintf("[`%s` was not run: %v]", script, err)
	case output.Meta.Problem != "":
		return fmt.Sprintf("[`%s` did not succeed. It ran read-only and offline.]\n%s", script, output.Content.Text())
	}
	return strings.TrimRight(output.Content.Text(), "\n")
}

// attachments returns the files that the body mentions.
func attachments(ctx context.Context, a *core.Agent, file promptfile.File, body string, args arguments) string {
	var mentions []string
	for _, written := range promptfile.Mentions(body) {
		path, typedAsMention := strings.CutPrefix(args.fill(written), "@")
		if !typedAsMention || !a.Options().Mentions { // Otherwise the prompt has attached it.
			mentions = append(mentions, path)
		}
	}
	var attached strings.Builder
	dirs := []string{a.Dir(), fspath.ProjectRoot(a.Dir()), filepath.Dir(file.Path)}
	for _, mentioned := range attach.Files(ctx, a, file, mentions, dirs...) {
		err := mentioned.Err
		if len(event.All[event.Image](mentioned.Content)) > 0 {
			err = phrase.Errorf("a command can attach only text")
		}
		if err != nil {
			a.Signal(event.Noticef("%s, which %s mentions, is left out: %v", mentioned.Name, file.Path, err))
			fmt.Fprintf(&attached, "\n\n[%s is left out: %v]", mentioned.Name, err)
			continue
		}
		fmt.Fprintf(&attached, "\n\nThe file %s:\n%s", mentioned.Name, mentioned.Content.Text())
	}
	return attached.String()
}
