// Package permit is the one decision on whether a call may run.
//
// A tool turns its arguments into a [Request]. [Decide] weighs that against the session's [Standing],
// and either allows it, refuses it, or says what to ask the user. It touches nothing outside
// its arguments, so what is judged is exactly what the request says.
//
// Permission is for leaving the sandbox, and for calls that the sandbox does not govern. A call
// that asks for nothing is allowed here, and confined there.
package permit

import (
	"errors"
	"strings"

	"github.com/deepseek/deepseek/core/sandbox"
)

// A Request is what one call would do.
type Request struct {
	Tool string
	// One of these says what the call acts on.
	Command, Dir string   // a shell's script, and where it starts
	Paths        []string // the files that it changes, with links resolved
	Arguments    string   // of any other call, on one line

	// Grant is the access that it wants, if the session lacks it. Reason is why, for the user.
	Grant  Grant
	Reason string
	// Objections are reasons why the user must agree to the call, whatever its access.
	Objections []string
}

// A Standing is what a session may do.
type Standing struct {
	Policy sandbox.Policy
	// NoWriting, if set, is why no access to write can be granted, and so is not asked for.
	NoWriting error
	// NoAsking, if set, is why the user is not asked.
	NoAsking   error
	Remembered *Memory
}

// A Verdict is the decision on a request. With neither a Refusal nor a Question, the call may run.
type Verdict struct {
	Refusal error
	// Question is what stood in the way. It is for the user only if Ask is set; otherwise
	// it has been settled, by an earlier answer or with the Refusal.
	Question *Question
	Ask      bool
}

// A Question asks the user to allow a call.
type Question struct {
	Grant  Grant
	Reason string
	// Always is what a lasting answer would cover.
	Always Extent
}

// Why says what is asked for, and why.
func (q Question) Why() string { return string(q.Grant) + ": " + q.Reason }

// ErrNoReason is the refusal of a request for access that gives the user nothing to judge it by.
var ErrNoReason = errors.New("give both sandbox_permissions and a justification, or neither")

// Decide returns the verdict on a request.
func Decide(r Request, s Standing) Verdict {
	_, widens := r.Grant.Widen(s.Policy)
	if !widens && len(r.Objections) == 0 {
		return Verdict{}
	}
	if widens && strings.TrimSpace(r.Reason) == "" {
		return Verdict{Refusal: ErrNoReason}
	}
	if widens && r.Grant.writes() && s.NoWriting != nil {
		return Verdict{Refusal: s.NoWriting}
	}

	// One question covers both the access and the objections, less what the user has allowed for good.
	needsAccess := widens && !s.Remembered.covers(r, r.Grant)
	needsConsent := len(r.Objections) > 0 && !s.Remembered.covers(r, Consent)
	switch {
	case s.NoAsking != nil:
		return Verdict{Question: r.question(widens), Refusal: s.NoAsking}
	case needsAccess || needsConsent:
		return Verdict{Question: r.question(needsAccess), Ask: true}
	}
	return Verdict{Question: r.question(widens)}
}

func (r Request) question(forAccess bool) *Question {
	q := &Question{Grant: Consent, Reason: strings.Join(r.Objections, "; "), Always: r.extent()}
	if forAccess {
		q.Grant = r.Grant
		q.Reason = strings.Join(append([]string{r.Reason}, r.Objections...), "; ")
	}
	if q.Grant == Network {
		q.Always = EveryCall
	}
	return q
}

// Grantable reports whether a request for some access could succeed.
func (s Standing) Grantable(grant Grant) bool {
	return Decide(Request{Grant: grant, Reason: "any"}, s).Refusal == nil
}
