package permit

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox"
)

// Decide returns the verdict on a request. A deny rule beats an ask rule, which beats
// an allow rule and any earlier answer, in every mode.
func Decide(r Request, s Standing) Verdict {
	ruled := s.Rules.Judge(r.ForRules(s.Policy))
	if ruled.Narrowed != nil && ruled.Narrowed.Effect == rule.Deny {
		return Verdict{Refusal: &DeniedError{ruled.Narrowed}}
	}
	m := &matter{Request: r, Standing: s}
	m.weighAccess(ruled)
	m.weighConsent(ruled)
	switch {
	case m.Grant == "" && len(m.Objections) == 0:
		return Verdict{}
	case m.Grant != "" && strings.TrimSpace(m.Reason) == "":
		return Verdict{Refusal: ErrNoReason}
	case m.Grant.writes() && s.NoWriting != nil:
		return Verdict{Refusal: s.NoWriting}
	}

	// One question covers both the access and the objections, less what is allowed already.
	needsAccess := m.Grant != "" && !m.granted
	needsConsent := len(m.Objections) > 0
	v := Verdict{Grant: m.Grant}
	if mayAsk := s.NoAsking == nil || s.RulesAsk && m.insisted; !mayAsk && (needsAccess || needsConsent) {
		v.Question, v.Refusal = m.question(needsAccess), s.NoAsking
		return v
	}
	needsAccess = needsAccess && !s.Remembered.covers(r, m.Grant)
	needsConsent = needsConsent && (m.insisted || !s.Remembered.covers(r, Consent))
	v.Ask = needsAccess || needsConsent
	// A user who is asked is told of all the access that the call would get.
	v.Question = m.question(m.Grant != "")
	if v.Ask {
		m.offer(v.Question)
		v.answered = m.settles()
		v.Routine = m.isEdit() && len(m.Objections) == 0
	}
	return v
}

// A matter is a request while it is being weighed. Its Grant, Reason and Objections are what is left to ask about.
type matter struct {
	Request
	Standing
	granted  bool // an allow rule gives the Grant
	insisted bool // a rule wants the user asked, each time
	// waivable is set if an allow rule for the tool would remove every objection.
	waivable bool
}

// weighAccess settles which access the call needs beyond the session's, and whether a rule gives it.
func (m *matter) weighAccess(ruled rule.Judgement) {
	if !m.Grant.widens(m.Policy) {
		m.Grant = ""
	}
	allowed := (ruled.Allowed || ruled.Unsandboxed) && !m.Stateful
	switch {
	case ruled.Unsandboxed && m.liftable():
		m.give(FullAccess)
	case m.asksEdits() && (m.Grant == "" || m.Grant == WorkspaceWrite):
		if allowed && (m.Command != "" || len(m.Paths) > 0) {
			m.give(WorkspaceWrite)
		} else if m.Grant == "" && len(m.Paths) > 0 {
			m.Grant, m.Reason = WorkspaceWrite, "each edit waits for approval"
		}
	case allowed && m.Grant != "" && m.Host.Name != "":
		m.give(m.Grant)
	}
}

func (m *matter) give(grant Grant) {
	m.Grant, m.Reason = grant, "an allow rule covers it"
	m.granted = true
}

func (m *matter) asksEdits() bool { return m.AskEdits && m.NoWriting == nil }

// isEdit reports whether the call is an edit of the kind that the mode asks about.
func (m *matter) isEdit() bool { return m.asksEdits() && m.Grant == WorkspaceWrite && len(m.Paths) > 0 }

// liftable reports whether a rule may take the command out of the sandbox. One never does in a read-only session.
func (m *matter) liftable() bool {
	if m.Sealed || m.Stateful || m.Policy.Mode != sandbox.WorkspaceWrite && !m.asksEdits() {
		return false
	}
	outside := m.ForRules(m.Policy)
	outside.Unsandboxed = true
	ruled := m.Rules.Judge(outside)
	return ruled.Narrowed == nil && ruled.Suspected == nil
}

// weighConsent adds the objections of the mode and of the rules to those of hooks.
func (m *matter) weighConsent(ruled rule.Judgement) {
	m.Objections = slices.Clone(m.Objections)
	object := func(why string) { m.Objections = append(m.Objections, why) }
	switch {
	case m.Effect == ChangesNothing || !m.Policy.Confined():
	case m.Policy.Mode == sandbox.ReadOnly && !m.asksEdits():
		object("The session is read-only, and this MCP tool may change things outside the sandbox.")
	case ruled.Allowed:
	case m.asksEdits():
		m.waivable = len(m.Objections) == 0
		object("This MCP tool may change things outside the sandbox.")
	case m.Effect == MayDestroy && m.Attended: // A program that runs unattended has chosen its servers for what they do.
		m.waivable = len(m.Objections) == 0
		object("Its server marks this MCP tool as destructive.")
	}
	if ruled.Narrowed != nil {
		object(ruled.Narrowed.String() + " matches it")
	}
	if ruled.Suspected != nil {
		object(ruled.Suspected.String() + " may match it, as not all that it runs is written out")
	}
	m.insisted = ruled.Narrowed != nil || ruled.Suspected != nil
}

func (m *matter) question(forAccess bool) *Question {
	q := &Question{Grant: Consent, Reason: strings.Join(m.Objections, "; "), Host: m.Host, Extent: m.extent()}
	if forAccess {
		q.Grant = m.Grant
		q.Reason = strings.Join(append([]string{m.Reason}, m.Objections...), "; ")
	}
	switch q.Grant {
	case Network:
		q.Extent = EveryCall
	case Reach:
		q.Extent = ThisHost
	}
	return q
}

// offer gives a question the choices that would each do what they say.
func (m *matter) offer(q *Question) {
	if m.insisted {
		q.Choices = []Choice{Once, No}
		return
	}
	q.Choices = []Choice{Once, Session}
	q.Rules = m.suggest()
	if m.Saves && (q.Grant == Reach || len(q.Rules) > 0) {
		q.Choices = append(q.Choices, Project)
	}
	if m.isEdit() {
		q.Choices = append(q.Choices, AcceptEdits)
	}
	q.Choices = append(q.Choices, No)
	if m.Saves && q.Grant == Reach {
		q.Choices = append(q.Choices, Never)
	}
}

// suggest returns the allow rules that would spare this question, if there are any that are safe to offer.
func (m *matter) suggest() []string {
	switch {
	case m.waivable:
		return []string{m.Tool}
	case m.Command == "" || m.Stateful || len(m.Objections) > 0:
		return nil
	case m.Grant == FullAccess && m.liftable(), m.Grant == WorkspaceWrite && m.asksEdits():
		return m.Rules.Suggest(m.ForRules(m.Policy))
	}
	return nil
}

func (m *matter) settles() (grants []Grant) {
	if m.Grant.writes() && !m.granted {
		grants = append(grants, m.Grant)
	}
	if len(m.Objections) > 0 {
		grants = append(grants, Consent)
	}
	return grants
}
