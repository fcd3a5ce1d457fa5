//go:build unix

package e2e

import (
	"os"
	"testing"
)

func TestAddedDirectoryMayGo(t *testing.T) {
	w := newWorld(t)
	extra := w.root + "/extra"
	w.check(os.Mkdir(extra, 0o755))
	w.begin("--add-dir", extra, "hi")
	w.check(os.Remove(extra))

	w.api.Script(say("Because."))
	w.has(w.slash("/side why"), "Because.")
	w.api.Script(use(delegate("subagent", "help", false)), say("Helped."), say("Done."))
	w.has(w.ok("exec", "resume", "--last", "--json", "delegate").results()[0], "Helped.")
	w.begin("resume", "--last", "--add-dir", extra, "as the chat does in a fork")
	w.has(w.fails("exec", "--add-dir", extra, "hi").stderr, "name a directory that exists")
}

func TestWorkspaceRootFollowsTheSession(t *testing.T) {
	w := confinedWorld(t)
	w.patch("- {id: sandbox-policy, config: {mode: workspace-write, workspaceRoot: sub}}")
	w.write("sub/kept", "")
	w.begin("hi")
	project := w.dir
	w.dir = w.home
	w.callsWith([]string{"resume", "--last", "--all"}, bash("touch sub/inside outside"))
	w.equal([]bool{w.exists(project + "/sub/inside"), w.exists(project + "/outside")}, []bool{true, false})

	w.patch("- {id: sandbox-policy, config: {mode: workspace-write, workspaceRoot: ~/sub}}")
	w.has(w.ok("exec", "resume", "--last", "--all", "/permissions").stderr, w.home+"/sub is outside "+project)
}
