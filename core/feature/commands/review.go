package commands

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool/gitcmd"
)

// The sources of the messages that put an agent under review: the command's own, and a subagent's note.
const (
	reviewSource = core.ExpansionPrefix + "review"
	helperSource = "review-helper"
)

var errReviewing = errors.New("nothing can be changed during a review; report it as a finding")

// A review keeps an agent read-only from the message of /review until the work that follows from it is
// over, or the next prompt begins a turn. It goes by the log, so a restart changes nothing.
type review struct {
	agent *core.Agent

	mu      sync.Mutex
	on      bool
	helper  bool // it is a subagent that a review began, and so is read-only for good
	live    bool // the events are no longer an earlier run's
	opening bool // the turn has yet to take a prompt
	cutOff  bool // a crash ended the review, so the next prompt may well be to go on with it
}

func newReview(a *core.Agent) *review {
	r := &review{agent: a}
	if above, ok := core.Find[*review](a.Parent()); ok && a.Options().Resume == "" {
		r.helper = above.active()
	}
	return r
}

func (r *review) active() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.on || r.helper
}

func (r *review) limit(p *core.Permissions) {
	if r.active() {
		p.ForbidWriting(errReviewing)
	}
}

func (r *review) notes() []core.Note {
	if r.agent.Parent() == nil || !r.active() {
		return nil
	}
	return []core.Note{{Name: helperSource, Text: core.Reminder("You are helping with a review, and can change nothing.")}}
}

func (r *review) fold(ev event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch d := ev.Data.(type) {
	case event.TurnStart:
		r.opening = true
	case event.UserMessage:
		if ev.Replaces == nil {
			r.read(d.Source)
		}
	case event.TurnEnd:
		r.cutOff = r.on && d.Reason.Kind == event.Interrupted
		r.on = r.cutOff || r.on && r.live
	}
}

// read follows a message into the history. It needs r.mu.
func (r *review) read(from event.Source) {
	switch {
	case from.Plugin == helperSource:
		r.helper = true
	case from.Plugin == reviewSource:
		r.on = r.agent.Parent() == nil // A fork only inherits the message.
		r.opening = false
	case r.opening && (from.Kind == event.FromUser || from.Kind == event.FromGoal):
		r.on = r.cutOff
		r.opening = false
	}
}

func (r *review) admit(_ context.Context, message *event.Message) ([]*event.Message, error) {
	r.mu.Lock()
	r.live = true
	resumed := r.cutOff && r.opening && message.Source.Kind == event.FromUser
	r.mu.Unlock()
	if resumed {
		r.agent.Signal(event.Noticef("the review was cut off, so this turn is still read-only"))
	}
	return nil, nil
}

// afterTurn ends the review, unless it waits for its subagents.
func (r *review) afterTurn(event.Reason) {
	if !r.agent.Expecting() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.on = false
	}
}

func (r *review) command() core.Command {
	return core.Command{
		Name: "review", Usage: "[uncommitted | branch BASE | commit ID | words]",
		Description: "Review your changes", Expand: r.expand,
		Complete: core.FirstWord(
			core.Completion{Word: "uncommitted", Description: "What is not committed yet"},
			core.Completion{Word: "branch", Description: "This branch, against another"},
			core.Completion{Word: "commit", Description: "One commit"}),
	}
}

func (r *review) expand(ctx context.Context, args string) (string, error) {
	subject, err := r.subject(ctx, strings.Fields(args))
	return core.Reminder(strings.ReplaceAll(assets.Prompt("review"), "{{subject}}", subject)), err
}

// subject tells the model what to review, and how to see it.
func (r *review) subject(ctx context.Context, words []string) (string, error) {
	const named = "the change that they name or, if they name none, " +
		"the uncommitted work, or else this branch against its base"
	if len(words) > 0 && words[0] == "uncommitted" {
		return "the uncommitted work: `git diff HEAD`, and the new files that `git status` lists", nil
	}
	if len(words) < 2 || words[0] != "branch" && words[0] != "commit" {
		return named, nil
	}
	var id string
	var err error
	r.agent.Inspect(func(scope *sandbox.Scope) {
		git := gitcmd.Runner(func(sandbox.Mode, ...string) *sandbox.Scope { return scope })
		id, err = git.Commit(ctx, r.agent.Dir(), words[1])
	})
	switch {
	case err != nil || id == "" && len(words) > 2: // Git cannot be asked, or these are plain words.
		return named, ctx.Err()
	case id == "":
		return "", phrase.Errorf("there is no branch or commit %s to review; check its spelling", words[1])
	case words[0] == "branch":
		return fmt.Sprintf("what this branch adds to the one that they name: `git diff %s...HEAD`", id), nil
	}
	return fmt.Sprintf("the commit that they name: `git show %s`. The files may have changed since", id), nil
}
