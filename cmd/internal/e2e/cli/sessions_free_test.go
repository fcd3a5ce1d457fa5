//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

// hoard runs a session that stores an image, spill and a checkpoint of its own, and returns its id.
func hoard(w *e2e.World, width int, flags ...string) string {
	w.Helper()
	w.Write("a.png", e2e.Picture(width, 8))
	w.API.Script(use(call("read_image", args{"file_path": "a.png"}), bash("seq 50000; rm a.png")), say("Done."))
	return w.OK(append(append([]string{"exec", "--json"}, flags...), "Hoard")...).Lines()[0].ThreadID
}

// hoarded counts the images, the files of spill, and the images in checkpoints.
func hoarded(w *e2e.World) []string {
	return strings.Fields(w.Sh("cd " + w.DSHHome + `
		for d in attachments spill; do find $d -type f | wc -l; done; grep -rl IHDR checkpoints | wc -l`))
}

func TestDeleteFreesWhatNoOtherSessionUses(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("")
	first := hoard(w, 8)
	w.NextTurn("More", write("b", ""))
	fork := regexp.MustCompile(`session-[-0-9a-f]+`).FindString(w.Rewind("2 conversation"))
	same, other := hoard(w, 8), hoard(w, 9)
	w.Equal(hoarded(w), []string{"2", "3", "2"})

	w.OK("sessions", "delete", other, same)
	w.Equal(hoarded(w), []string{"1", "1", "1"})
	w.OK("sessions", "delete", first)
	w.Equal(hoarded(w), []string{"1", "1", "1"})
	w.Has(w.OK("exec", "resume", fork, "/rewind undo").Stdout, "the earlier one has been deleted")
	w.OK("exec", "resume", fork, "/rewind 1 files")
	w.Equal(w.Read("a.png"), e2e.Picture(8, 8))
	w.OK("sessions", "delete", fork)
	w.Equal(w.Sh("cd "+w.DSHHome+"; find sessions attachments spill checkpoints -type f -size +0"), "")
}

func TestPruneFreesWhatNoSessionUses(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("")
	lost := hoard(w, 8)
	hoard(w, 9, "--patch", w.Write("../elsewhere.yml", "- {id: session-persistence-jsonl, config: {root: "+w.Root+"/elsewhere}}"))
	folders, err := filepath.Glob(w.DSHHome + "/sessions/*/" + lost)
	w.Check(err, os.RemoveAll(folders[0]))
	w.Sh("find " + w.DSHHome + "/attachments -type f -exec touch -t 200101010000 {} +")

	w.Has(w.OK("sessions", "prune", "--dry-run").Stdout, "checkpoints", "unused")
	w.Equal(hoarded(w), []string{"2", "2", "2"})
	w.Has(w.OK("sessions", "prune", "--json").Stdout, `{"store":"images"`)
	w.Equal(hoarded(w), []string{"1", "2", "1"})

	w.Sh("find " + w.DSHHome + "/spill -type f -exec touch -t 200101010000 {} +")
	w.API.Script(say("Hello."))
	w.OK("exec", "Hello")
	w.Equal(hoarded(w), []string{"1", "0", "1"})
}

func TestPruneFreesNothingWhileLogsAreOutOfReach(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("")
	hoard(w, 8)
	w.Sh("find " + w.DSHHome + "/attachments -type f -exec touch -t 200101010000 {} +")
	session := filepath.Dir(w.Logs()[0])
	for _, folder := range []string{session, filepath.Dir(session), w.DSHHome + "/sessions"} {
		w.Check(os.RemoveAll(folder), os.Symlink(w.Root+"/unplugged", folder))
		w.Has(w.Fails("sessions", "prune").Stderr, folder+" is a link to")
		w.Equal(hoarded(w), []string{"1", "1", "1"})
	}
}

func TestPruneFreesNothingWhileAnotherRootIsMissing(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("")
	root := w.Root + "/elsewhere"
	w.Write(w.Root+"/root.yml", "- {id: session-persistence-jsonl, config: {root: '"+root+"'}}")
	hoard(w, 8, "--patch", w.Root+"/root.yml")
	w.Sh("find " + w.DSHHome + "/attachments -type f -exec touch -t 200101010000 {} +")
	w.Check(os.RemoveAll(root))
	_, note, _ := strings.Cut(w.Fails("sessions", "prune").Stderr, "gone for good, remove ")
	w.Equal(hoarded(w)[0], "1")

	w.Check(os.Remove(strings.TrimSpace(note)))
	w.OK("sessions", "prune")
	w.Equal(hoarded(w)[0], "0")
}
