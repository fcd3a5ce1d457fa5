//go:build unix

package exec_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

// stalledRewind starts to rewind a turn that changed the file a and made another, and returns once
// it has deleted the one but not restored the other. The stored copy of a is a pipe, which stalls it.
func stalledRewind(w *e2e.World, args string) (r *e2e.Run, object string) {
	w.Helper()
	w.KeepCheckpoints("")
	w.Write("a", "one")
	w.Calls(bash("printf two >a; touch made"))
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte("one")))
	objects, err := filepath.Glob(w.DSHHome + "/checkpoints/v1/*/objects/" + sum[:2] + "/" + sum[2:])
	w.Check(err, os.Remove(objects[0]), syscall.Mkfifo(objects[0], 0o600))
	r = w.Start("exec", "resume", "--last", "/rewind "+args)
	w.Write(objects[0], "one") // It is checked first.
	w.Eventually("the rewind's start", func() bool { return !w.Exists("made") })
	return r, objects[0]
}

func TestKilledRewindIsReportedAndCanBeFinished(t *testing.T) {
	w := e2e.NewWorld(t)
	r, object := stalledRewind(w, "1 both")
	w.Check(r.Cmd.Process.Kill(), os.Remove(object))
	r.Exits(-1)
	w.Write(object, "one")

	w.API.Script(say("Hello."))
	w.Has(w.OK("exec", "resume", "--last", "Hello").Stderr, "a rewind was cut short")
	w.Has(lastBodySent(w), "A rewind of this directory was cut short")
	w.Has(w.Rewind("finish"), "write   a")
	w.Equal(w.Read("a"), "one")
	w.Lacks(w.OK("exec", "resume", "--last", "/rewind undo 2").Stderr, "cut short")
	w.Equal(w.Sh("ls; cat a"), "a\nmade\ntwo")
	w.Has(w.Fails("exec", "resume", "--last", "/rewind finish").Stderr, "none to finish")
}

func TestRewindSparesAFileSavedMeanwhile(t *testing.T) {
	w := e2e.NewWorld(t)
	r, object := stalledRewind(w, "1 files")
	w.Write("a", "own")
	w.Write(object, "one")
	w.Has(r.Exits(0).Stdout, "changing 1 file", "leave   a (it changed during the rewind)")
	w.Equal(w.Read("a"), "own")
}

func TestRewindMarksTheWorkOfAnotherSession(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("")
	w.API.Script(use(write("mine", ""), bash("touch started; until [ -e ../go ]; do sleep 0.01; done")))
	first := w.Start("exec", "--json", "Wait")
	w.Eventually("the first session's command", func() bool { return w.Exists("started") })
	w.Calls(write("theirs", ""), bash("touch built"))
	w.API.Script(say("Done."))
	w.Write("../go", "")
	id := first.Exits(0).Lines()[0].ThreadID
	w.Has(w.OK("exec", "resume", id, "/rewind 1 preview").Stdout, "delete  theirs (edited by another session)\n",
		"delete  built (changed while another session was at work)\n", "delete  mine\n", "delete  started\n")
}

func TestRewindNamesAChangedBranch(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("")
	w.Sh("git init -q -b old")
	w.Calls(write("a", "one"))
	w.Lacks(w.Rewind("1 preview"), "branch")
	w.Sh("git switch -q -c new")
	for _, what := range []string{"preview", "files"} {
		w.Has(w.Rewind("1 "+what), "was on old then, and is on new now")
	}
}
