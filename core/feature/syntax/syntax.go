// Package syntax tells the model of the syntax errors that its edits have brought in, before
// it spends a step on a build to find them. It says nothing otherwise, and runs none of the
// project's code.
package syntax

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

const (
	maxFileSize = 2 << 20 // a larger file is not checked
	maxReported = 10      // files
	// patience bounds the checks of one step. What has not answered by then is left unsaid.
	patience = 3 * time.Second
)

// A watcher keeps the files that one agent's step has edited.
type watcher struct {
	agent *core.Agent

	mu     sync.Mutex
	edited []editedFile
}

type editedFile struct {
	path    string
	before  string // as it was when the step began
	deleted bool
}

// Feature checks the files that a step edited, once all of its calls are done.
// So a file that one call breaks and the next mends is not reported.
func Feature(a *core.Agent) core.Parts {
	w := &watcher{agent: a}
	return core.Parts{Call: w.watch, Request: w.report}
}

func (w *watcher) watch(next tool.Runner) tool.Runner {
	return func(ctx context.Context, call *tool.Call) (tool.Result, error) {
		if call.View.Kind != tool.KindEdit || call.Refusal != nil {
			return next(ctx, call)
		}
		before := map[string]string{}
		for _, path := range call.View.Paths {
			before[path] = read(call.Scope, path)
		}
		result, err := next(ctx, call)

		w.mu.Lock()
		defer w.mu.Unlock()
		for _, change := range result.Meta.Changes {
			if !slices.ContainsFunc(w.edited, func(f editedFile) bool { return f.path == change.Path }) {
				deleted := change.Kind == event.FileDeleted
				w.edited = append(w.edited, editedFile{change.Path, before[change.Path], deleted})
			}
		}
		return result, err
	}
}

// read returns "" for a file that cannot be checked.
func read(scope *sandbox.Scope, path string) string {
	resolved, err := fspath.Resolve(path)
	if err != nil {
		return ""
	}
	file, info, err := scope.Open(resolved)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info.Size() > maxFileSize {
		return ""
	}
	content, err := text.Read(file, maxFileSize)
	if err != nil {
		return ""
	}
	return content
}

func (w *watcher) report(next core.Requester) core.Requester {
	return func(ctx context.Context) (llm.Reply, error) {
		w.mu.Lock()
		edited := w.edited
		w.edited = nil
		w.mu.Unlock()
		if reports := w.check(ctx, edited); len(reports) > 0 {
			said := core.Reminder("Your edits left new syntax errors:\n" + strings.Join(reports, "\n"))
			w.agent.Record(event.UserMessage{Message: event.NewContext("syntax", said)})
		}
		return next(ctx)
	}
}

// check returns a report for each file that has a new error.
func (w *watcher) check(ctx context.Context, edited []editedFile) []string {
	if len(edited) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, policy := w.agent.Permissions()
	scope := w.agent.Scope(policy)

	reports := make([]string, len(edited))
	var checks errgroup.Group
	checks.SetLimit(4)
	for i, file := range edited {
		earlier := []string{file.before}
		if file.before == "" { // It may have been moved from one of these.
			earlier = deletedContent(edited)
		}
		checks.Go(func() error {
			if found, ok := newProblem(ctx, scope, file.path, read(scope, file.path), earlier); ok {
				reports[i] = found.report(fspath.Relative(w.agent.Dir(), file.path))
			}
			return nil
		})
	}
	_ = checks.Wait() // No check fails.
	reports = slices.DeleteFunc(reports, func(report string) bool { return report == "" })
	return reports[:min(len(reports), maxReported)]
}

func deletedContent(edited []editedFile) (contents []string) {
	for _, file := range edited {
		if file.deleted {
			contents = append(contents, file.before)
		}
	}
	return contents
}

// A problem is the first syntax error in a file. Later ones are mostly its echoes.
type problem struct {
	line    int // from 1, or 0 if the parser does not say
	message string
	source  string // of that line
	vague   bool   // the line may be only where the broken block begins
}

// newProblem returns the problem in content, unless an earlier version of it had the same.
func newProblem(ctx context.Context, scope *sandbox.Scope, path, content string, earlier []string) (problem, bool) {
	parse := parserFor(path, content)
	if parse == nil {
		return problem{}, false
	}
	problemIn := func(content string) (p problem) {
		if strings.TrimSpace(content) == "" || ctx.Err() != nil {
			return problem{}
		}
		p = parse(ctx, scope, content)
		if lines := strings.Split(content, "\n"); 0 < p.line && p.line <= len(lines) {
			p.source = lines[p.line-1]
		}
		return p
	}
	found := problemIn(content)
	isNew := found.message != "" &&
		!slices.ContainsFunc(earlier, func(version string) bool { return found.sameAs(problemIn(version)) })
	return found, isNew && ctx.Err() == nil // Out of time, an earlier version would seem sound.
}

// sameAs ignores numbers, since an edit moves the lines below it.
func (p problem) sameAs(other problem) bool {
	wording := func(message string) string { return strings.Join(strings.FieldsFunc(message, unicode.IsDigit), "") }
	return wording(p.message) == wording(other.message) && strings.TrimSpace(p.source) == strings.TrimSpace(other.source)
}

func (p problem) report(name string) string {
	const longest = 200
	message := text.Brief(p.message, longest)
	if p.line == 0 {
		return name + ": " + message
	}
	report := fmt.Sprintf("%s:%d: %s", name, p.line, message)
	if p.vague {
		return report + " (at that line or below it)"
	}
	if strings.TrimSpace(p.source) != "" && len(p.source) <= longest {
		report += fmt.Sprintf("\n%d: %s", p.line, p.source)
	}
	return report
}
