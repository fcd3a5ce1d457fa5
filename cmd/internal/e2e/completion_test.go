//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"
)

// completes checks the values offered for each command line, and cobra's directive.
func (w *world) completes(offers map[string]string) {
	w.Helper()
	for line, want := range offers {
		r := w.ok(append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...)
		if got := strings.ReplaceAll(strings.TrimSuffix(r.stdout, "\n"), "\n", " "); got != want {
			w.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}

func TestCompletionOfAnEmptyHome(t *testing.T) {
	w := newWorld(t)
	w.completes(map[string]string{
		"ex":                            "exec :36",
		"-m x plu":                      "plugin :36",
		"exec ":                         "resume :0",
		"exec --output-s":               "--output-schema :4",
		"--profile headless --output-s": "--output-schema :4",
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
	w.equal(w.sh("ls -A . ~"), ".:\n\n"+w.home+":\n")
}

func TestCompletionOfWhatIsStored(t *testing.T) {
	w := newWorld(t)
	w.api.Script(say("ok"), say("ok"))
	here := w.ok("exec", "--json", "first\tline\n\x1b[2Jsecond").lines()[0].ThreadID
	there := w.ok("exec", "--json", "-C", w.home, "elsewhere").lines()[0].ThreadID
	w.ok("plugin", "--profile", "mine", "add", w.bundle("p", "[]"))
	w.ok("mcp", "add", "tracker", "--", "true")
	w.write(w.dshHome+"/profiles/m$(id)/package.json", "{}")
	const listing = "find ~ | sort"
	before := w.sh(listing)
	w.completes(map[string]string{
		"--resume ":                        here + " :36",
		"--resume=":                        here + " :36",
		"-C " + w.home + " -r ":            there + " :36",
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
	described := w.ok("__complete", "--resume", "").stdout
	w.has(described, here+"\t20", " first line")
	w.lacks(described, "\x1b")
	w.equal(w.sh(listing), before)

	w.patch("broken: [")
	w.completes(map[string]string{"--resume ": ":36"})
}

func TestCompletionScripts(t *testing.T) {
	w := newWorld(t)
	for _, w.program = range []string{"deepseek", "dsh"} {
		for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
			w.has(w.ok("completion", shell).stdout, "# "+shell+" completion ", " for "+w.program+" ")
		}
	}
	w.has(w.fails("completion", "csh").stderr, "name one shell: bash, fish")

	w.needs("fish")
	w.env["PATH"] = stage + ":" + os.Getenv("PATH")
	w.has(w.sh(`fish --no-config -c 'dsh completion fish | source; complete -C "dsh exec --profile head"'`), "headless")
}
