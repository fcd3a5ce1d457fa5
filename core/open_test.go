package core_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestForkKeepsARootThatHasGone(t *testing.T) {
	r := newRig(t)
	extra, err := core.Directory(t.TempDir())
	r.check(err)
	r.api.Script(llmtest.Say("ok"))
	s := r.open(core.Options{Permissions: core.Permissions{Roots: []string{extra}}})
	r.send(s, event.NextTurn, "go")
	r.check(s.Wait(t.Context()), os.Remove(extra))
	id, err := s.Fork()
	r.check(err, s.Close())
	fork := r.open(core.Options{Resume: id, Permissions: s.Snapshot().Settings.Permissions})
	r.equal(fork.Snapshot().Settings.Permissions.Roots, []string{extra})
	r.check(fork.Close())
}

// A counter is what a feature shares in a workspace.
type counter struct{ sessions, closed int }

func (c *counter) Close() { c.closed++ }

func TestAWorkspaceLastsAsLongAsItsSessions(t *testing.T) {
	r := newRig(t)
	var made []*counter
	r.engine.Features = append(r.engine.Features, func(a *core.Agent) core.Parts {
		core.Share(a.Workspace(), func() *counter {
			made = append(made, &counter{})
			return made[len(made)-1]
		}).sessions++
		return core.Parts{}
	})
	first, second := r.open(core.Options{}), r.open(core.Options{})
	elsewhere, _, err := r.engine.Open(t.Context(), core.Options{Dir: t.TempDir()})
	r.check(err, first.Close())
	r.equal([]int{len(made), made[0].sessions, made[0].closed}, []int{2, 2, 0})
	r.equal([]bool{r.engine.Session(first.ID()) == nil, r.engine.Session(second.ID()) == second}, []bool{true, true})

	r.check(second.Close())
	r.equal([]int{made[0].closed, made[1].closed}, []int{1, 0})
	r.check(r.engine.Close(), elsewhere.Close())
	r.equal([]int{made[1].closed, len(r.engine.Sessions())}, []int{1, 0})
}

func TestASubagentsDirectoryWidensNothing(t *testing.T) {
	r := newRig(t)
	var top *core.Agent
	keep := func(a *core.Agent) core.Parts {
		top = a
		return core.Parts{}
	}
	s := r.open(core.Options{Features: []core.Feature{keep}, Permissions: core.Permissions{Mode: sandbox.WorkspaceWrite}})
	defer r.finish(s)
	inner := filepath.Join(s.Dir(), "inner")
	r.check(os.Mkdir(inner, 0o700))

	child, err := top.Spawn(core.Child{Dir: "inner"})
	r.check(err)
	_, policy := child.Permissions()
	r.equal([]string{child.Dir(), policy.Roots[0]}, []string{inner, inner})
	r.check(child.Close())
	if _, err := top.Spawn(core.Child{Dir: t.TempDir()}); err == nil {
		t.Error("a subagent was given a directory that its parent cannot write")
	}
}
