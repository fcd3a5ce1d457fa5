package core_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestForkKeepsARootThatHasGone(t *testing.T) {
	r := newRig(t)
	extra, err := core.Directory(t.TempDir())
	r.Check(err)
	r.API.Script(llmtest.Say("ok"))
	s := r.Open(core.Options{Permissions: core.Permissions{Roots: []string{extra}}})
	r.Start("go")
	r.Check(s.Wait(t.Context()), os.Remove(extra))
	id, err := s.Fork()
	r.Check(err, s.Close())
	fork := r.Open(core.Options{Resume: id, Permissions: s.Snapshot().Settings.Permissions})
	r.Equal(fork.Snapshot().Settings.Permissions.Roots, []string{extra})
	r.Check(fork.Close())
}

// A counter is what a feature shares in a workspace.
type counter struct{ sessions, closed int }

func (c *counter) Close() { c.closed++ }

func TestAWorkspaceLastsAsLongAsItsSessions(t *testing.T) {
	r := newRig(t)
	var made []*counter
	r.Engine.Features = append(r.Engine.Features, func(a *core.Agent) core.Parts {
		core.Share(a.Workspace(), func() *counter {
			made = append(made, &counter{})
			return made[len(made)-1]
		}).sessions++
		return core.Parts{}
	})
	first := r.Session()
	second, _, err := r.Engine.Open(t.Context(), core.Options{Dir: r.Dir})
	r.Check(err)
	elsewhere, _, err := r.Engine.Open(t.Context(), core.Options{Dir: t.TempDir()})
	r.Check(err, first.Close())
	r.Equal([]int{len(made), made[0].sessions, made[0].closed}, []int{2, 2, 0})
	r.Equal([]bool{r.Engine.Session(first.ID()) == nil, r.Engine.Session(second.ID()) == second}, []bool{true, true})

	r.Check(second.Close())
	r.Equal([]int{made[0].closed, made[1].closed}, []int{1, 0})
	r.Check(r.Engine.Close(), elsewhere.Close())
	r.Equal([]int{made[1].closed, len(r.Engine.Sessions())}, []int{1, 0})
}

func TestASubagentsDirectoryWidensNothing(t *testing.T) {
	r := newRig(t)
	var top *core.Agent
	keep := func(a *core.Agent) core.Parts {
		top = a
		return core.Parts{}
	}
	s := r.Open(core.Options{Features: []core.Feature{keep}, Permissions: core.Permissions{Mode: sandbox.WorkspaceWrite}})
	inner := filepath.Join(s.Dir(), "inner")
	r.Check(os.Mkdir(inner, 0o700))

	child, err := top.Spawn(t.Context(), core.Child{Dir: "inner"})
	r.Check(err)
	_, policy := child.Permissions()
	r.Equal([]string{child.Dir(), policy.Roots[0]}, []string{inner, s.Dir()})
	r.Check(child.Close())
	if _, err := top.Spawn(t.Context(), core.Child{Dir: t.TempDir()}); err == nil {
		t.Error("a subagent was given a directory that its parent cannot write")
	}
}
