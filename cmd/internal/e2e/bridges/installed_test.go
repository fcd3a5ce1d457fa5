//go:build unix

package bridges_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// packagesWorld is a world whose $DIST holds a release for this system, with the stand-in, and the wheels
// of Harness's Python client. .ci/run makes one. Installing from it asks no registry.
func packagesWorld(t *testing.T) *e2e.World {
	dist := os.Getenv("DEEPSEEK_TEST_PACKAGES")
	if dist == "" {
		t.Skip("it needs built packages in DEEPSEEK_TEST_PACKAGES; see .ci/run")
	}
	w := e2e.NewWorld(t)
	w.Env["DIST"] = dist
	return w
}

// useInstalled has the world run the program at a path.
func useInstalled(w *e2e.World, path string) {
	var err error
	w.Program, err = filepath.Rel(e2e.Stage(), path)
	w.Check(err)
}

// checkCommands runs both of the commands that a package has put in a folder.
func checkCommands(w *e2e.World, bin string) {
	for _, name := range []string{"deepseek", "dsh"} {
		useInstalled(w, filepath.Join(bin, name))
		w.Has(w.OK("--version").Stdout, name+" v")
		w.Has(w.Fails("exec", "--frobnicate").Stderr, name+": unknown flag")
		w.Equal(w.Calls(llmtest.Bash("echo ran as "+name)), []string{"ran as " + name + "\n"})
	}

	asked := len(w.API.Requests())
	w.API.Script(llmtest.Reply{Hold: llmtest.Forever()})
	r := w.Start("exec", "wait")
	w.API.Await(asked + 1)
	w.Check(r.Cmd.Process.Signal(os.Interrupt))
	r.Exits(130)
}

func TestInstalledWheel(t *testing.T) {
	w := packagesWorld(t)
	w.Sh(`python3 -m venv ~/venv && ~/venv/bin/pip install --no-index --no-compile --find-links "$DIST" deepseek-dsh deepseek-harness-sdk`)
	for _, how := range []string{"named", "unaided"} {
		t.Run(how, func(t *testing.T) { runMinimalScenario(e2e.NewWorld(t), w.Home+"/venv/bin/python", how) })
	}
	checkCommands(w, w.Home+"/venv/bin")
}

func runMinimalScenario(w *e2e.World, python, how string) {
	w.Env["DSH_SYSTEM_PROMPT"] = "Be exact."
	note := w.Dir + "/sub/note.txt"
	shell := func(command string) llmtest.Reply { return use(call("bash", args{"command": command})) }
	edit := func(arguments args) llmtest.Reply { return use(call("str_replace_editor", arguments)) }
	w.API.Script(
		shell("mkdir sub && cd sub && kept=teal && echo set"),
		edit(args{"command": "create", "path": note, "file_text": "one\n"}),
		say("Begun."),
		edit(args{"command": "str_replace", "path": note, "old_str": "one", "new_str": "two"}),
		shell("echo $kept ${PWD##*/} $(cat note.txt)"),
		say("Done."))
	said := w.Sh(strings.Join([]string{python, e2e.Source("cmd/internal/e2e/bridges/testdata/two_turns.py"), how}, " "))
	w.Equal(said, "completed Begun.\ncompleted Done.\n")
	w.Equal(w.Read(note), "two\n")

	seen := w.API.Last()
	w.Equal(seen.Texts("system"), []string{"Be exact."})
	w.Equal(seen.ToolNames(), []string{"bash", "str_replace_editor"})
	w.Equal(seen.Texts("user"), []string{"Begin", "Go on"})
	results := seen.Texts("tool")
	w.Equal(len(results), 4)
	w.Equal(strings.TrimSpace(results[3]), "teal sub two") // The shell has kept its state between turns.

	w.Equal(len(w.Logs()), 1)
	w.Has(w.Logs()[0], "/kept/session.jsonl")
	var logged []string
	for line := range strings.Lines(w.Read(w.Logs()[0])) {
		var event e2e.Frame
		w.Check(json.Unmarshal([]byte(line), &event))
		if kind := event.Text("type"); slices.Contains([]string{"session", "user/message", "tool/result", "turn/end"}, kind) {
			logged = append(logged, kind)
		}
	}
	const turn = " user/message tool/result tool/result turn/end"
	w.Equal(strings.Join(logged, " "), "session"+turn+turn)
	w.Has(w.Read(w.Logs()[0]), "teal sub two")
}

func TestInstalledNPMPackages(t *testing.T) {
	w := packagesWorld(t)
	w.Sh(`npm install --global --prefix ~/npm --offline --no-audit --no-fund --no-update-notifier "$DIST"/*.tgz`)
	checkCommands(w, w.Home+"/npm/bin")

	// Harness's TypeScript client has Node run its dshBin.
	w.Env["NODE_PATH"] = w.Home + "/npm/lib/node_modules"
	w.Env["DSH_BIN"] = strings.TrimSpace(w.Sh(`node -p 'require("@deepseek/deepseek").dshBin'`))
	w.Under(`shift; exec node "$DSH_BIN" "$@"`)
	w.API.Script(say("Served."))
	p := w.SDK("sdk", nil)
	w.Equal(p.Turn("s", "Go"), "completed")
	p.HangUp()

	w.Prepare = nil
	w.Sh(`rm -r "$NODE_PATH"/@deepseek/deepseek-*`)
	w.Has(w.Fails("--version").Stderr, "dsh: the program is in the package @deepseek/deepseek-")
}
