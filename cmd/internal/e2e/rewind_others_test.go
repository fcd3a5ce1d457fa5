//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// stalledRewind starts to rewind a turn that changed the file a and made another, and returns once
// it has deleted the one but not restored the other. The stored copy of a is a pipe, which stalls it.
func (w *world) stalledRewind(args string) (r *run, object string) {
	w.Helper()
	w.keepCheckpoints("")
	w.write("a", "one")
	w.calls(bash("printf two >a; touch made"))
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte("one")))
	objects, err := filepath.Glob(w.dshHome + "/checkpoints/v1/*/objects/" + sum[:2] + "/" + sum[2:])
	w.check(err, os.Remove(objects[0]), syscall.Mkfifo(objects[0], 0o600))
	r = w.start("exec", "resume", "--last", "/rewind "+args)
	w.write(objects[0], "one") // It is checked first.
	w.eventually("the rewind's start", func() bool { return !w.exists("made") })
	return r, objects[0]
}

func TestKilledRewindIsReportedAndCanBeFinished(t *testing.T) {
	w := newWorld(t)
	r, object := w.stalledRewind("1 both")
	w.check(r.cmd.Process.Kill(), os.Remove(object))
	r.exits(-1)
	w.write(object, "one")

	w.api.Script(say("Hello."))
	w.has(w.ok("exec", "resume", "--last", "Hello").stderr, "a rewind was cut short")
	w.has(w.lastBodySent(), "A rewind of this directory was cut short")
	w.has(w.rewind("finish"), "write   a")
	w.equal(w.read("a"), "one")
	w.lacks(w.ok("exec", "resume", "--last", "/rewind undo 2").stderr, "cut short")
	w.equal(w.sh("ls; cat a"), "a\nmade\ntwo")
	w.has(w.fails("exec", "resume", "--last", "/rewind finish").stderr, "none to finish")
}

func TestRewindSparesAFileSavedMeanwhile(t *testing.T) {
	w := newWorld(t)
	r, object := w.stalledRewind("1 files")
	w.write("a", "own")
	w.write(object, "one")
	w.has(r.exits(0).stdout, "changing 1 file", "leave   a (it changed during the rewind)")
	w.equal(w.read("a"), "own")
}

func TestRewindMarksTheWorkOfAnotherSession(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("")
	w.api.Script(use(write("mine", ""), bash("touch started; until [ -e ../go ]; do sleep 0.01; done")))
	first := w.start("exec", "--json", "Wait")
	w.eventually("the first session's command", func() bool { return w.exists("started") })
	w.calls(write("theirs", ""), bash("touch built"))
	w.api.Script(say("Done."))
	w.write("../go", "")
	id := first.exits(0).lines()[0].ThreadID
	w.has(w.ok("exec", "resume", id, "/rewind 1 preview").stdout, "delete  theirs (edited by another session)\n",
		"delete  built (changed while another session was at work)\n", "delete  mine\n", "delete  started\n")
}

func TestRewindNamesAChangedBranch(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("")
	w.sh("git init -q -b old")
	w.calls(write("a", "one"))
	w.lacks(w.rewind("1 preview"), "branch")
	w.sh("git switch -q -c new")
	for _, what := range []string{"preview", "files"} {
		w.has(w.rewind("1 "+what), "was on old then, and is on new now")
	}
}
