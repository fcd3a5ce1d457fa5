// Package attach gives the model the files that a prompt or a command names with an @,
// as if it had read them.
package attach

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/promptfile"
)

// Once one text has brought in this much, it brings no more. Each file is bounded as a read is.
const (
	maxBytes = 256 << 10
	maxFiles = 100
)

// Feature attaches what the user's prompts mention, in a session that was opened with [core.Options.Mentions].
func Feature(a *core.Agent) core.Parts {
	if !a.Options().Mentions {
		return core.Parts{}
	}
	return core.Parts{Admit: func(ctx context.Context, prompt *event.Message) (added []*event.Message, _ error) {
		user := promptfile.File{Folder: promptfile.Folder{Own: true}}
		for _, file := range Files(ctx, a, user, promptfile.Mentions(prompt.Typed), a.Dir()) {
			if file.Err != nil {
				a.Signal(event.Noticef("%s is not attached: %v", file.Name, file.Err))
				continue
			}
			heading := event.Text{Text: "The user attached " + file.Name + ", so you need not read it:\n"}
			source := event.Source{Kind: event.FromPlugin, Plugin: event.AttachedFile + file.Name}
			added = append(added, event.NewMessage(source, append(event.Blocks{heading}, file.Content...)...))
		}
		return added, ctx.Err()
	}}
}

// A File is one that was mentioned.
type File struct {
	Name    string // with its lines, if it has any
	Content event.Blocks
	Err     error // why it has no content
}

// Files reads what some mentions in a file name, as seen from the first of dirs that has each.
// A mention that names no file is only a word.
func Files(ctx context.Context, a *core.Agent, in promptfile.File, mentions []string, dirs ...string) (files []File) {
	seen := map[string]bool{}
	size := 0
	for _, written := range mentions {
		var wanted lines
		named, found := in.Mentioned(a, written, dirs...)
		if !found {
			written, wanted = cutLines(written)
			named, found = in.Mentioned(a, written, dirs...)
		}
		file := File{Name: fspath.Relative(a.Dir(), named.Path) + wanted.String()}
		if !found || seen[file.Name] {
			continue
		}
		seen[file.Name] = true
		if size >= maxBytes || len(files) >= maxFiles {
			file.Err = phrase.Errorf("the limit for one prompt is %s, or %d files", text.Size(maxBytes), maxFiles)
		} else {
			file.Content, file.Err = read(ctx, a, named, wanted)
		}
		size += len(file.Content.Text())
		files = append(files, file)
	}
	return files
}

func read(ctx context.Context, a *core.Agent, file promptfile.File, wanted lines) (event.Blocks, error) {
	if file.Err != nil {
		return nil, file.Err
	}
	if wanted.last < wanted.first {
		return nil, phrase.Errorf("its lines are the wrong way round")
	}
	if a.Tool("read").Run != nil && !file.BesideKeys() {
		return a.ReadAsModel(ctx, file.Path, !file.Folder.Own, wanted.first, wanted.count())
	}
	content, err := file.Read(a, maxBytes) // No tool can show it.
	return event.Blocks{event.Text{Text: text.Fenced(wanted.of(content))}}, err
}

// lines are a part of a file, numbered from 1. The zero value is all of it.
type lines struct{ first, last int }

// count is 0 for all.
func (l lines) count() int { return l.last - max(l.first-1, 0) }

func (l lines) of(content string) string {
	if l.first == 0 {
		return content
	}
	all := strings.SplitAfter(content, "\n")
	return strings.Join(all[min(l.first-1, len(all)):min(l.last, len(all))], "")
}

func (l lines) String() string {
	switch l.first {
	case 0:
		return ""
	case l.last:
		return fmt.Sprint(":", l.first)
	}
	return fmt.Sprintf(":%d-%d", l.first, l.last)
}

// numbered matches a path and its lines, with any punctuation after them.
var numbered = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(?:-(\d{1,9}))?\D*$`)
})

// cutLines splits a mention such as a.go:10-40.
func cutLines(written string) (path string, wanted lines) {
	match := numbered().FindStringSubmatch(written)
	if match == nil {
		return written, lines{}
	}
	wanted.first, _ = strconv.Atoi(match[2]) // They are digits, and few.
	wanted.last = wanted.first
	if match[3] != "" {
		wanted.last, _ = strconv.Atoi(match[3])
	}
	return match[1], wanted
}
