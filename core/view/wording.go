package view

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/permit/rule"
)

// This file has the words that the terminal and the browser have in common.

// Seconds writes a number of milliseconds as whole seconds, and at least one.
func Seconds(ms int64) string {
	return max((time.Duration(ms) * time.Millisecond).Round(time.Second), time.Second).String()
}

// Why says why a turn began. It is nil if the user's message says so.
func (t *Turn) Why() *phrase.Phrase {
	switch t.Cause.Kind {
	case "", event.FromUser:
		return nil
	case event.FromGoal:
		return phrase.New("Round %d of the goal", t.Cause.Round)
	}
	return phrase.New("News from the background")
}

// Outcome says how a turn ended, given when it did.
func (t *Turn) Outcome(at int64) *phrase.Phrase {
	took := Seconds(at - t.Began)
	switch t.Reason.Kind {
	case event.Completed:
		return phrase.New("Done in %s", took)
	case event.Aborted:
		return phrase.New("Stopped after %s", took)
	case event.Interrupted: // It is dated by the recovery, so its length is unknown.
		return phrase.New("Stopped")
	case event.Blocked:
		return phrase.New("The prompt was not sent")
	}
	return phrase.New("Failed after %s", took)
}

// Failure says why a turn failed, or is nil if it completed, was stopped, or had its prompt refused,
// which a notice explains. Where the next step for a person is not that of a script, it gives its own.
func (t *Turn) Failure() *phrase.Phrase {
	if slices.Contains([]string{event.Completed, event.Aborted, event.Interrupted, event.Blocked}, t.Reason.Kind) {
		return nil
	}
	failure, _ := errors.AsType[*event.Failure](t.Reason.Err())
	var next *phrase.Phrase
	switch failure.Code {
	case llm.CodeAuth, llm.CodeInvalidKey:
		next = phrase.New("Check that the key is for this endpoint; /credentials replaces it.")
	case llm.CodeQuota:
		next = phrase.New("Top up the account, then send a message to go on.")
	case llm.CodeRateLimit:
		next = phrase.New("Wait a little, or run fewer agents at once; then send a message to go on.")
	case llm.CodeTransport:
		next = phrase.New("Check the network, then send a message to go on.")
	case llm.CodeUnreachable:
		next = phrase.New("Check the base URL, the network and any proxy.")
	case llm.CodeServer, llm.CodeTimeout:
		next = phrase.New("The server may be overloaded; send a message to try again.")
	case llm.CodeOverflow:
		next = phrase.New("Send less, or use /compact or /new.")
	case llm.CodeEmpty:
		next = phrase.New("Try again, or reword the task.")
	case "MAX_TOKENS":
		next = phrase.New("Send a message to go on, or raise maxTokens.")
	default:
		return phrase.Lines(cmp.Or(failure.Message, failure.Code)) // The code is for programs.
	}
	return phrase.Lines[any](failure.Cause(), next)
}

// Asks puts an approval as a question.
func Asks(q permit.Question) *phrase.Phrase {
	switch {
	case slices.Contains(q.Choices, permit.AcceptEdits):
		return phrase.New("Make this edit?")
	case q.Grant == permit.Consent:
		return phrase.New("Allow this call?")
	case q.Grant == permit.Network:
		return phrase.New("Let this use the network?")
	case q.Grant == permit.Reach:
		return phrase.New("Let this reach %s?", q.Host)
	case q.Grant == permit.WorkspaceWrite:
		return phrase.New("Let this write in the workspace?")
	}
	return phrase.New("Allow this outside the sandbox?")
}

// Label puts one of an approval's choices as an answer to [Asks].
func Label(q permit.Question, choice permit.Choice) *phrase.Phrase {
	switch choice {
	case permit.Once:
		return phrase.New("Yes, once")
	case permit.Session:
		return untilQuit(q.Extent)
	case permit.Project:
		return always(q)
	case permit.AcceptEdits:
		return phrase.New("Yes, and accept the rest: switch to workspace-write")
	case permit.Never:
		return phrase.New("No, and never this host in this project")
	default:
		return phrase.New("No, and say why")
	}
}

func untilQuit(extent permit.Extent) *phrase.Phrase {
	switch extent {
	case permit.ThisCommand:
		return phrase.New("Yes, and this exact command until I quit")
	case permit.ThisFile:
		return phrase.New("Yes, and any change to this file until I quit")
	case permit.TheseFiles:
		return phrase.New("Yes, and any change to these files until I quit")
	case permit.ThisHost:
		return phrase.New("Yes, and this host until I quit")
	case permit.EveryCall:
		return phrase.New("Yes, and every call until I quit")
	default:
		return phrase.New("Yes, and this exact call until I quit")
	}
}

func always(q permit.Question) *phrase.Phrase {
	if q.Grant == permit.Reach {
		return phrase.New("Yes, and this host always in this project")
	}
	prefixes := make([]string, len(q.Rules))
	for i, written := range q.Rules {
		prefixes[i] = rule.Prefix(written)
	}
	if slices.Contains(prefixes, "") {
		return phrase.New("Yes, and always in this project: %s", strings.Join(q.Rules, ", "))
	}
	return phrase.New("Yes, and always in this project for commands that start with %s", strings.Join(prefixes, ", "))
}

// Age says how long ago something was.
func Age(of time.Time) *phrase.Phrase {
	const day = 24 * time.Hour
	switch since := time.Since(of); {
	case since < time.Minute:
		return phrase.New("just now")
	case since < time.Hour:
		return phrase.New("%d min ago", int(since/time.Minute))
	case since < 2*day:
		return phrase.New("%d h ago", int(since/time.Hour))
	default:
		return phrase.New("%d days ago", int(since/day))
	}
}
