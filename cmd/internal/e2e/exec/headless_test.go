//go:build unix

package exec_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

func TestHeadlessAsHarnessSpellsIt(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Program = "dsh"
	w.Patch(e2e.PlainLogs + "\n- {id: permission, config: {presets: {audit: {sandbox: read-only, approval: ask}}}}")
	w.API.Script(say("One."), say("Two."))
	id := w.OK("headless", "--json", "--permission-mode", "danger-full-access", "first").Lines()[0].ThreadID
	before := w.Read(w.Logs()[0])
	w.Has(before, `"mode":"danger-full-access"`, `"policy":"never"`)

	for args, want := range map[string]string{
		"--session-id nope":                        `cannot use the session "nope"`,
		"--session-id=":                            "--session-id is empty",
		"--session-id " + id + " -C " + w.Home:     "began in " + w.Dir,
		"--session-id " + id + " --ephemeral":      "--ephemeral is for a new session",
		"resume --last --session-id " + id:         "both name a session",
		"--permission-mode open":                   "this profile has ask-edits, audit, danger-full-access,",
		"--permission-mode audit --yolo":           "--permission-mode and --yolo exclude each other",
		"--approval-policy ask -a never":           "exclude each other",
		"--approval-policy sometimes --session-id": "is not an approval policy",
	} {
		w.Has(w.Fails(strings.Fields("headless "+args+" go")...).Stderr, want)
	}

	r := w.OK("headless", "--session-id", id, "--approval-policy", "never", "--permission-mode", "audit", "second")
	w.Equal(r.Stdout, "Two.\n")
	w.Equal(w.API.Last().Texts("user")[0], "first")
	added := strings.TrimPrefix(w.Read(w.Logs()[0]), before)
	w.Has(added, `"mode":"read-only"`)
	w.Lacks(added, `"policy":"ask"`)
}
