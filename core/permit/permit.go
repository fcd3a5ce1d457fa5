// Package permit is the one decision on whether a call may run.
//
// A tool turns its arguments into a [Request]. [Decide] weighs that against the session's [Standing],
// and either allows it, refuses it, or says what to ask the user. It touches nothing outside
// its arguments, so what is judged is exactly what the request says.
//
// Permission is for leaving the sandbox, for calls that the sandbox does not govern, and for those that
// the user's rules name. Any other call is allowed here, and confined there.
package permit

import (
	"errors"
	"slices"

	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

// A Request is what one call would do.
type Request struct {
	// Tool is the tool's name. Alias is another that rules may know it by.
	Tool, Alias string
	Arguments   string

	// At most one of these says what the call acts on.
	Command, Dir string     // a shell's script, and where it starts
	Paths        []string   // the files that it changes, with links resolved
	Reads        []string   // the file or folder that it reads, as written and with links resolved
	Host         proxy.Host // that it would reach
	Effect       Effect     // of a tool that runs outside the sandbox

	// Written are Paths as the call spells them, made absolute.
	Written []string
	// Stateful marks a command whose shell keeps what earlier ones did, so that its text is no reason to allow it.
	Stateful bool

	// Grant is the access that it wants, if the session lacks it. Reason is why, for the user.
	Grant  Grant
	Reason string
	// Objections are reasons why the user must agree to the call, whatever its access.
	Objections []string
}

// An Effect is what a tool outside the sandbox may do there, by its server's word.
type Effect int

// The effects.
const (
	ChangesNothing Effect = iota
	MayChange
	MayDestroy
)

// A Standing is what a session may do.
type Standing struct {
	Policy sandbox.Policy
	// AskEdits has a read-only session ask for leave to make each edit.
	AskEdits   bool
	Rules      *rule.Set
	Remembered *Memory
	// Saves is set if an answer can be kept for the project.
	Saves bool

	// NoWriting, if set, is why no access to write can be granted, and so is not asked for.
	NoWriting error
	// NoAsking, if set, is why the user is not asked. If RulesAsk is set, an ask rule's question is put even so.
	NoAsking error
	RulesAsk bool
	// These two are about the top-level session, so that a subagent is treated as its parent is.
	// Sealed is set if its policy is never to ask, which also keeps rules from lifting the sandbox.
	// Attended is set if it asks, and has someone to answer.
	Sealed, Attended bool
}

// A Verdict is the decision on a request. With neither a Refusal nor a Question, the call may run.
type Verdict struct {
	Refusal error
	// Question is what stood in the way. It is for the user only if Ask is set; otherwise
	// it has been settled: by a rule, by an earlier answer, or with the Refusal.
	Question *Question
	Ask      bool
	// Routine is set if it asks only because the mode asks before each edit. Only then may the call be
	// tried in memory first: an error can quote a file, which any other question may be there to guard.
	Routine bool
	// Grant is the access that the call gets if it runs, which a mode or a rule may have added.
	Grant Grant

	answered []Grant // what a lasting answer settles
}

// ErrNoReason is the refusal of a request for access that gives the user nothing to judge it by.
var ErrNoReason = errors.New("give both sandbox_permissions and a justification, or neither")

// A DeniedError is the refusal of a call that a deny rule matches.
type DeniedError struct{ Rule *rule.Rule }

func (e *DeniedError) Error() string { return "the user has forbidden this, by " + e.Rule.String() }

// Grantable reports whether a request for some access could succeed.
func (s Standing) Grantable(grant Grant) bool {
	return Decide(Request{Grant: grant, Reason: "any"}, s).Refusal == nil
}

// ForRules returns a request as rules see it.
func (r Request) ForRules(policy sandbox.Policy) rule.Call {
	return rule.Call{
		Tool: r.Tool, Alias: r.Alias, Arguments: r.Arguments, Host: r.Host.Name,
		Command: r.Command, Dir: r.Dir, Unsandboxed: r.Grant == FullAccess || !policy.Confined(),
		Reads: r.Reads, Changes: slices.Concat(r.Paths, r.Written),
	}
}
