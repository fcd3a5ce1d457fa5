package core_test

import (
	"os"
	"testing"

	"github.com/deepseek/deepseek/core"
)

func TestForkKeepsARootThatHasGone(t *testing.T) {
	r := newRig(t)
	extra, err := core.Directory(t.TempDir())
	r.check(err)
	a, err := r.engine.Open(t.Context(), core.Options{Dir: r.dir, Permissions: core.Permissions{Roots: []string{extra}}})
	r.check(err, os.Remove(extra))
	id, err := a.Fork(1)
	r.check(err, a.Close())
	fork, err := r.engine.Open(t.Context(), core.Options{Dir: r.dir, Resume: id, Permissions: a.Chosen()})
	r.check(err)
	r.equal(fork.Chosen().Roots, []string{extra})
	r.check(fork.Close())
}
