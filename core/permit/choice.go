package permit

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

// A Question asks the user to allow a call.
type Question struct {
	Grant  Grant
	Reason string
	Host   proxy.Host // for [Reach]
	// Choices are the answers to offer, in order. The first is [Once], and only [Never] comes after [No].
	Choices []Choice
	// Extent is what [Session] covers.
	Extent Extent
	// Rules are the allow rules that [Project] saves, unless it saves the host.
	Rules []string
}

// A Choice is an answer to a [Question]. Its text is its id for clients. The empty one is [No].
type Choice string

// The choices.
const (
	Once    Choice = "allow-once"
	Session Choice = "allow-always"  // for the rest of the run
	Project Choice = "allow-project" // from now on, in this project
	// AcceptEdits also ends the mode that asks before each edit.
	AcceptEdits Choice = "accept-edits"
	No          Choice = "reject-once"
	// Never refuses a host, and saves [Question.Denial] for the project. Otherwise a
	// tool that calls home would have the user asked again at each of its runs.
	Never Choice = "reject-project"
)

// Allows reports whether a choice is one that was offered, and lets the call run.
func (q Question) Allows(c Choice) bool { return c != No && c != Never && q.Offers(c) }

// Offers reports whether a choice is among the question's.
func (q Question) Offers(c Choice) bool { return slices.Contains(q.Choices, c) }

// Denial returns the deny rule that keeps commands and fetches from the question's host.
func (q Question) Denial() string { return "WebFetch(domain:" + q.Host.Name + ")" }

// Wanted says what is asked for.
func (q Question) Wanted() string {
	if q.Grant == Reach {
		return string(q.Grant) + " " + q.Host.String()
	}
	return string(q.Grant)
}

// Why says what is asked for, and why.
func (q Question) Why() string { return q.Wanted() + ": " + q.Reason }

// Label words a choice for a client that shows it as it is.
func (q Question) Label(c Choice) string {
	switch {
	case c == Once:
		return "Allow once"
	case c == Session:
		return "Allow " + q.covered() + " until the session closes"
	case c == Project && q.Grant == Reach:
		return "Always allow " + q.Host.String() + " in this project"
	case c == Project:
		return "Always allow " + strings.Join(q.Rules, ", ") + " in this project"
	case c == AcceptEdits:
		return "Allow, and accept further edits"
	case c == Never:
		return "Never allow " + q.Host.Name + " in this project"
	}
	return "Reject"
}

func (q Question) covered() string {
	switch q.Extent {
	case ThisFile:
		return "changes to this file"
	case TheseFiles:
		return "changes to these files"
	case ThisHost:
		return q.Host.String()
	case EveryCall:
		return "the network"
	case ThisCall, ThisCommand:
	}
	return "this exact call"
}
