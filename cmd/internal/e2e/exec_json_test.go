//go:build unix

package e2e

import (
	"strings"
	"testing"
)

func TestJSONGivesExitCodesAndChangedFiles(t *testing.T) {
	w := newWorld(t)
	w.write("old", "one\n")
	w.api.Script(
		use(bash("true"), write("new", "x"), edit("new", "x", "y"), delegate("subagent", "help", false)),
		use(edit("old", "one", "two")), say("Helped."), say("Done."))
	got := strings.ReplaceAll(w.ok("exec", "--json", "go").stdout, w.dir, "DIR")
	w.has(got, `"exit_code":0}`, `"changes":[{"path":"DIR/new","kind":"add"}]}`, `"changes":[{"path":"DIR/new","kind":"update"}]}`,
		`"changes":[{"path":"DIR/new","kind":"add"},{"path":"DIR/old","kind":"update"}]}`+"\n")
}
