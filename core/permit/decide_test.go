//go:build unix

package permit

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // Pass -rapid.seed to explore further.
	m.Run()
}

// ruled returns the standing that some words describe, with rules that are each written as "deny Bash(rm *)".
func ruled(t interface{ Fatal(...any) }, words string, lines ...string) Standing {
	s := standing(sandbox.WorkspaceWrite)
	for word := range strings.FieldsSeq(words) {
		switch word {
		case "read-only":
			s.Policy.Mode = sandbox.ReadOnly
		case "ask-edits":
			s.Policy.Mode, s.AskEdits = sandbox.ReadOnly, true
		case "plan":
			s.Policy.Mode, s.NoWriting = sandbox.ReadOnly, errors.New("planning")
		case "full":
			s.Policy.Mode, s.NoAsking = sandbox.FullAccess, errors.New("never")
			s.RulesAsk, s.Sealed, s.Attended = true, true, false
		case "exec":
			s.NoAsking, s.RulesAsk, s.Attended = errors.New("nobody"), false, false
		case "never":
			s.NoAsking, s.Sealed, s.Attended = errors.New("never"), true, false
		case "subagent":
			s.NoAsking, s.RulesAsk = errors.New("never"), false
		}
	}
	var rules []*rule.Rule
	for _, line := range lines {
		effect, written, _ := strings.Cut(line, " ")
		r, err := rule.Parse(rule.Effect(effect), written, rule.Origin{})
		if err != nil {
			t.Fatal(err)
		}
		rules = append(rules, r)
	}
	s.Rules = rule.NewSet(rule.Place{Dir: "/shop"}, rules...)
	return s
}

func run(command string, grant Grant) Request {
	return Request{Tool: "bash", Command: command, Dir: "/shop", Grant: grant, Reason: "r"}
}

func edit(path string) Request { return Request{Tool: "edit", Paths: []string{path}} }

func remote(effect Effect) Request { return Request{Tool: "mcp__db__drop", Effect: effect} }

func reach(tool string) Request {
	return Request{Tool: tool, Host: proxy.Host{Name: "go.dev"}, Grant: Reach, Reason: "r"}
}

func summary(v Verdict) string {
	switch {
	case v.Refusal != nil:
		return "refuse"
	case v.Ask:
		choices := strings.NewReplacer("allow-", "", "reject-once", "no").Replace(fmt.Sprint(v.Question.Choices))
		return strings.TrimSpace(fmt.Sprint("ask ", v.Question.Grant, " ", choices, " ", strings.Join(v.Question.Rules, " ")))
	}
	return strings.TrimSpace("run " + string(v.Grant))
}

func TestRulesInEachMode(t *testing.T) {
	push, leave := run("git push", ""), run("git push", FullAccess)
	stateful, hooked := push, push
	stateful.Stateful = true
	hooked.Objections = []string{"a hook asks"}
	const lift = "allow Unsandboxed(git push *)"
	for i, tt := range []struct {
		words, rules string
		request      Request
		want         string
	}{
		{"", "", leave, "ask danger-full-access [once always project no] Unsandboxed(git push *)"},
		{"", "", run("python x.py", FullAccess), "ask danger-full-access [once always no]"},
		{"read-only", "", leave, "ask danger-full-access [once always no]"},
		{"", "allow Bash(git push *)", push, "run"},
		{"exec", "allow Bash", leave, "refuse"},
		{"exec", "allow Bash", run("git push", Network), "refuse"},
		{"", lift, push, "run danger-full-access"},
		{"exec", lift, leave, "run danger-full-access"},
		{"subagent", lift, push, "run danger-full-access"},
		{"", lift, hooked, "ask danger-full-access [once always no]"},
		{"", lift, stateful, "run"},
		{"never", lift, push, "run"},
		{"read-only", lift, push, "run"},
		{"ask-edits plan", lift, push, "run"},
		{"", lift + ";deny Unsandboxed", push, "run"},
		{"", lift + ";ask Bash(git *)", push, "ask consent [once no]"},
		{"full", "ask Bash(git push *)", push, "ask consent [once no]"},
		{"full exec", "ask Bash(git push *)", push, "refuse"},
		{"full", "deny Bash(git push *)", run("git $X", ""), "ask consent [once no]"},

		{"ask-edits", "", edit("/shop/a"), "ask workspace-write [once always accept-edits no]"},
		{"ask-edits", "allow Edit(*.md)", edit("/shop/a.md"), "run workspace-write"},
		{"ask-edits", "", push, "run"},
		{"ask-edits", "allow Bash(git push *)", push, "run workspace-write"},
		{"ask-edits", "", run("go test .", WorkspaceWrite), "ask workspace-write [once always project no] Bash(go test *)"},
		{"ask-edits plan", "allow Edit", edit("/shop/a"), "run"}, // The sandbox then refuses it.
		{"read-only", "allow Edit", edit("/shop/a"), "run"},
		{"", "ask Edit(*.md)", edit("/shop/a.md"), "ask consent [once no]"},

		{"", "", remote(MayChange), "run"},
		{"", "", remote(MayDestroy), "ask consent [once always project no] mcp__db__drop"},
		{"", "allow mcp__db", remote(MayDestroy), "run"},
		{"subagent", "", remote(MayDestroy), "refuse"},
		{"exec", "", remote(MayDestroy), "run"},
		{"full", "", remote(MayDestroy), "run"},
		{"read-only", "allow mcp__db", remote(MayChange), "ask consent [once always no]"},
		{"ask-edits", "allow mcp__db", remote(MayChange), "run"},

		{"", "", reach(""), "ask host [once always project no reject-project]"},
		{"exec", "allow WebFetch(domain:go.dev)", reach("web_fetch"), "run host"},
		{"exec", "allow WebFetch(domain:go.dev)", reach(""), "refuse"},
		{"full", "deny WebFetch(domain:go.dev)", reach("web_fetch"), "refuse"},
	} {
		s := ruled(t, tt.words, strings.FieldsFunc(tt.rules, func(c rune) bool { return c == ';' })...)
		if got := summary(Decide(tt.request, s)); got != tt.want {
			t.Errorf("case %d (%s; %s): got %q, want %q", i+1, tt.words, tt.rules, got, tt.want)
		}
	}
}

func TestDenyBeatsAskBeatsAllowWhateverElseHolds(t *testing.T) {
	requests := map[string]Request{
		"Bash(git push *)": run("git push", ""), "Unsandboxed(git push *)": run("git push", FullAccess),
		"Edit(a)": edit("/shop/a"), "mcp__db": remote(MayDestroy), "WebFetch(domain:go.dev)": reach("web_fetch"),
	}
	written := rapid.SampledFrom([]string{
		"Bash(git push *)", "Unsandboxed(git push *)", "Edit(a)", "mcp__db", "WebFetch(domain:go.dev)",
	})
	word := rapid.SampledFrom(strings.Fields("read-only ask-edits plan full exec never subagent"))
	rapid.Check(t, func(t *rapid.T) {
		words := strings.Join(rapid.SliceOfN(word, 0, 3).Draw(t, "standing"), " ")
		subject := written.Draw(t, "rule")
		r := requests[subject]
		allow := []string{"allow " + subject, "allow " + written.Draw(t, "other")}
		remembered := &Memory{}
		remembered.Remember(r, Verdict{answered: []Grant{Consent, FullAccess, WorkspaceWrite}})

		asking := ruled(t, words, append(allow, "ask "+subject)...)
		asking.Remembered = remembered
		if v := Decide(r, asking); !v.Ask && v.Refusal == nil {
			t.Error("it ran without a question")
		}
		denying := ruled(t, words, append(allow, "ask "+subject, "deny "+subject)...)
		if _, denied := errors.AsType[*DeniedError](Decide(r, denying).Refusal); !denied {
			t.Error("it was not denied")
		}
	})
}
