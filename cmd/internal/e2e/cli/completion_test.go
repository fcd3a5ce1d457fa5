//go:build unix

package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

// completes checks the values offered for each command line, and cobra's directive.
func completes(w *e2e.World, offers map[string]string) {
	w.Helper()
	for line, want := range offers {
		r := w.OK(append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...)
		if got := strings.ReplaceAll(strings.TrimSuffix(r.Stdout, "\n"), "\n", " "); got != want {
			w.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}

func TestCompletionOfAnEmptyHome(t *testing.T) {
	w := e2e.NewWorld(t)
	completes(w, map[string]string{
		"ex":                            "exec :36",
		"-m x plu":                      "plugin :36",
		"exec ":                         "resume :0",
		"exec --output-s":               "--output-schema :4",
		"--profile headless --output-s": "--output-schema :4",
		"headless --output-s":           "--output-schema :4",
		"sd":                            "sdk sdk-minimal :36",
		"headless sd":                   ":36",
		"headless --permission-mode ":   "ask-edits danger-full-access read-only workspace-write :36",
		"--output-s":                    ":4",
		"--dump-c":                      "--dump-config :4",
		"--profile sd":                  "sdk sdk-minimal :36",
		"--profile sdk --output-s":      ":4",
		"--profile h":                   "headless :36",
		"exec --json --profile=h":       "headless :36",
		"plugin --profile h":            "headless :36",
		"sessions list --profile h":     "headless :36",
		"-s ":                           "read-only workspace-write danger-full-access :36",
		"exec resume --effort ":         "off low high max :36",
		"exec -a ":                      "ask never :36",
		"-m ":                           "deepseek-flash deepseek-v4-pro :36",
		"--provider ":                   "deepseek-official :36",
		"-C ":                           ":16",
		"--patch ":                      ":0",
		"exec --max-steps ":             ":4",
		"plugin add ":                   ":0",
		"fix the ":                      ":0",
		"completion ":                   "bash fish powershell zsh :4",
		"sessions show ":                ":36",
		"--profile nope -m ":            ":36",
		"--profile web --dump-c":        "--dump-config :4",
	})
	w.Equal(w.Sh("ls -A . ~"), ".:\n\n"+w.Home+":\n")
}

func TestCompletionOfWhatIsStored(t *testing.T) {
	w := e2e.NewWorld(t)
	w.API.Script(say("ok"), say("ok"))
	here := w.OK("exec", "--json", "first\tline\n\x1b[2Jsecond").Lines()[0].ThreadID
	there := w.OK("exec", "--json", "-C", w.Home, "elsewhere").Lines()[0].ThreadID
	w.OK("plugin", "--profile", "mine", "add", bundle(w, "p", "[]"))
	w.OK("mcp", "add", "tracker", "--", "true")
	w.Write(w.DSHHome+"/profiles/m$(id)/package.json", "{}")
	const listing = "find ~ | sort"
	before := w.Sh(listing)
	completes(w, map[string]string{
		"--resume ":                        here + " :36",
		"--resume=":                        here + " :36",
		"-C " + w.Home + " -r ":            there + " :36",
		"exec resume ":                     here + " :36",
		"exec resume --last ":              ":0",
		"exec resume " + here + " ":        ":0",
		"sessions export " + there[:20]:    there + " :36",
		"sessions delete " + here + " ":    ":36",
		"--profile m":                      "mine :36",
		"plugin --profile mine disable p":  "p :36",
		"plugin --profile mine verify p p": ":36",
		"mcp remove ":                      "tracker :36",
	})
	described := w.OK("__complete", "--resume", "").Stdout
	w.Has(described, here+"\t20", " first line")
	w.Lacks(described, "\x1b")
	w.Equal(w.Sh(listing), before)

	w.Patch("broken: [")
	completes(w, map[string]string{"--resume ": ":36"})
}

func TestCompletionScripts(t *testing.T) {
	w := e2e.NewWorld(t)
	for _, w.Program = range []string{"deepseek", "dsh"} {
		for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
			w.Has(w.OK("completion", shell).Stdout, "# "+shell+" completion ", " for "+w.Program+" ")
		}
	}
	w.Has(w.Fails("completion", "csh").Stderr, "name one shell: bash, fish")

	w.Needs("fish")
	w.Env["PATH"] = e2e.Stage() + ":" + os.Getenv("PATH")
	w.Has(w.Sh(`fish --no-config -c 'dsh completion fish | source; complete -C "dsh exec --profile head"'`), "headless")
}
