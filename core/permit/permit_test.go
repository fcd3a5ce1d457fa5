package permit

import (
	"errors"
	"fmt"
	"testing"

	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox"
)

func outline(v Verdict) string {
	switch {
	case v.Refusal != nil:
		return "refuse: " + v.Refusal.Error()
	case v.Ask:
		return fmt.Sprintf("ask %s", v.Question.Why())
	}
	return "allow"
}

func standing(mode sandbox.Mode) Standing {
	return Standing{
		Policy: sandbox.Policy{Mode: mode}, Rules: rule.NewSet(rule.Place{Dir: "/shop"}), Remembered: &Memory{},
		Saves: true, Attended: true,
	}
}

func TestDecide(t *testing.T) {
	usual, open := standing(sandbox.WorkspaceWrite), standing(sandbox.FullAccess)
	planning, unattended := standing(sandbox.ReadOnly), standing(sandbox.WorkspaceWrite)
	planning.NoWriting, unattended.NoAsking = errors.New("planning"), errors.New("nobody")
	wants := func(grant Grant, objections ...string) Request {
		return Request{Command: "make", Grant: grant, Reason: "to build", Objections: objections}
	}
	for i, tt := range []struct {
		request  Request
		standing Standing
		want     string
	}{
		{wants(""), unattended, "allow"},
		{wants(WorkspaceWrite), unattended, "allow"},
		{wants(Network), open, "allow"},
		{wants(FullAccess), usual, "ask danger-full-access: to build"},
		{wants(Network, "a hook asks"), usual, "ask network: to build; a hook asks"},
		{wants(FullAccess, "a hook asks"), open, "ask consent: a hook asks"},
		{wants(FullAccess), unattended, "refuse: nobody"},
		{wants("", "a hook asks"), unattended, "refuse: nobody"},
		{wants(WorkspaceWrite), planning, "refuse: planning"},
		{wants(Network), planning, "ask network: to build"},
		{Request{Grant: FullAccess, Reason: " "}, usual, "refuse: " + ErrNoReason.Error()},
	} {
		if got := outline(Decide(tt.request, tt.standing)); got != tt.want {
			t.Errorf("case %d: got %q, want %q", i+1, got, tt.want)
		}
	}
	if planning.Grantable(FullAccess) || !planning.Grantable(Network) || unattended.Grantable(Network) {
		t.Error("Grantable disagrees with Decide")
	}
}

func TestALastingAnswerCoversOnlyWhatWasShown(t *testing.T) {
	command := func(dir string, objections ...string) Request {
		return Request{Tool: "bash", Command: "rm -f *.txt", Dir: dir, Grant: FullAccess, Reason: "r", Objections: objections}
	}
	change := func(tool string, paths ...string) Request {
		return Request{Tool: tool, Paths: paths, Grant: FullAccess, Reason: "r"}
	}
	remote := func(tool, arguments string) Request {
		return Request{Tool: tool, Arguments: arguments, Objections: []string{"o"}}
	}
	s := standing(sandbox.WorkspaceWrite)
	for _, allowed := range []Request{command("/build"), change("edit", "/a"), remote("drop", `{"id":1}`)} {
		s.Remembered.Remember(allowed, Decide(allowed, s))
	}
	for want, requests := range map[bool][]Request{
		false: {command("/build"), change("write", "/a"), change("apply_patch", "/a"), remote("drop", `{"id":1}`)},
		true: {
			command("/src"), command("/build", "a hook asks"), change("apply_patch", "/a", "/b"),
			remote("drop", `{"id":2}`), remote("wipe", `{"id":1}`),
		},
	} {
		for _, r := range requests {
			if got := Decide(r, s); got.Ask != want || got.Refusal != nil {
				t.Errorf("%+v: got %s", r, outline(got))
			}
		}
	}

	if s.NoAsking = errors.New("never"); Decide(command("/build"), s).Refusal == nil {
		t.Error("an earlier answer outlasted the policy")
	}
	s.NoAsking = nil
	if s.Remembered.Forget(); !Decide(command("/build"), s).Ask {
		t.Error("an answer was not forgotten")
	}
}
