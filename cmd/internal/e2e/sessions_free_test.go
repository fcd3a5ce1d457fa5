//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// hoard runs a session that stores an image, spill and a checkpoint of its own, and returns its id.
func (w *world) hoard(width int, flags ...string) string {
	w.Helper()
	w.write("a.png", picture(width, 8))
	w.api.Script(use(call("read_image", args{"file_path": "a.png"}), bash("seq 50000; rm a.png")), say("Done."))
	return w.ok(append(append([]string{"exec", "--json"}, flags...), "Hoard")...).lines()[0].ThreadID
}

// hoarded counts the images, the files of spill, and the images in checkpoints.
func (w *world) hoarded() []string {
	return strings.Fields(w.sh("cd " + w.dshHome + `
		for d in attachments spill; do find $d -type f | wc -l; done; grep -rl IHDR checkpoints | wc -l`))
}

func TestDeleteFreesWhatNoOtherSessionUses(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("")
	first := w.hoard(8)
	w.nextTurn("More", write("b", ""))
	fork := regexp.MustCompile(`session-[-0-9a-f]+`).FindString(w.rewind("2 conversation"))
	same, other := w.hoard(8), w.hoard(9)
	w.equal(w.hoarded(), []string{"2", "3", "2"})

	w.ok("sessions", "delete", other, same)
	w.equal(w.hoarded(), []string{"1", "1", "1"})
	w.ok("sessions", "delete", first)
	w.equal(w.hoarded(), []string{"1", "1", "1"})
	w.has(w.ok("exec", "resume", fork, "/rewind undo").stdout, "the earlier one has been deleted")
	w.ok("exec", "resume", fork, "/rewind 1 files")
	w.equal(w.read("a.png"), picture(8, 8))
	w.ok("sessions", "delete", fork)
	w.equal(w.sh("cd "+w.dshHome+"; find sessions attachments spill checkpoints -type f -size +0"), "")
}

func TestPruneFreesWhatNoSessionUses(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("")
	lost := w.hoard(8)
	w.hoard(9, "--patch", w.write("../elsewhere.yml", "- {id: session-persistence-jsonl, config: {root: "+w.root+"/elsewhere}}"))
	folders, err := filepath.Glob(w.dshHome + "/sessions/*/" + lost)
	w.check(err, os.RemoveAll(folders[0]))
	w.sh("find " + w.dshHome + "/attachments -type f -exec touch -t 200101010000 {} +")

	w.has(w.ok("sessions", "prune", "--dry-run").stdout, "checkpoints", "unused")
	w.equal(w.hoarded(), []string{"2", "2", "2"})
	w.has(w.ok("sessions", "prune", "--json").stdout, `{"store":"images"`)
	w.equal(w.hoarded(), []string{"1", "2", "1"})

	w.sh("find " + w.dshHome + "/spill -type f -exec touch -t 200101010000 {} +")
	w.api.Script(say("Hello."))
	w.ok("exec", "Hello")
	w.equal(w.hoarded(), []string{"1", "0", "1"})
}

func TestPruneFreesNothingWhileLogsAreOutOfReach(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("")
	w.hoard(8)
	w.sh("find " + w.dshHome + "/attachments -type f -exec touch -t 200101010000 {} +")
	session := filepath.Dir(w.logs()[0])
	for _, folder := range []string{session, filepath.Dir(session), w.dshHome + "/sessions"} {
		w.check(os.RemoveAll(folder), os.Symlink(w.root+"/unplugged", folder))
		w.has(w.fails("sessions", "prune").stderr, folder+" is a link to")
		w.equal(w.hoarded(), []string{"1", "1", "1"})
	}
}

func TestPruneFreesNothingWhileAnotherRootIsMissing(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("")
	root := w.root + "/elsewhere"
	w.write(w.root+"/root.yml", "- {id: session-persistence-jsonl, config: {root: '"+root+"'}}")
	w.hoard(8, "--patch", w.root+"/root.yml")
	w.sh("find " + w.dshHome + "/attachments -type f -exec touch -t 200101010000 {} +")
	w.check(os.RemoveAll(root))
	_, note, _ := strings.Cut(w.fails("sessions", "prune").stderr, "gone for good, remove ")
	w.equal(w.hoarded()[0], "1")

	w.check(os.Remove(strings.TrimSpace(note)))
	w.ok("sessions", "prune")
	w.equal(w.hoarded()[0], "0")
}
