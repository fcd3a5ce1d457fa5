//go:build unix

package sandbox_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestBuildToolsKeepTheirMirrorsButNotTheirPasswords(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Env["HF_HOME"] = w.Home + "/models"
		var calls []llmtest.Call
		for path, content := range map[string]string{
			".m2/settings.xml":                       "<url>https://maven.test</url><password>MADEUP</password>",
			".gradle/gradle.properties":              "repoPassword=MADEUP",
			".yarnrc.yml":                            "npmAuthToken: MADEUP",
			".config/pip/pip.conf":                   "index-url = https://me:MADEUP@pip.test",
			".cache/huggingface/token":               "MADEUP",
			".zsh_history":                           "mysql -pMADEUP",
			"models/token":                           "MADEUP",
			".config/google-chrome/Default/Web.Data": "MADEUP",
		} {
			path = w.Write(w.Home+"/"+path, content)
			calls = append(calls, bash("cat "+path), read(path))
		}
		w.Write(w.Home+"/.npmrc", "registry=https://npm.test")
		settings := bash(`cat ~/.npmrc ${PIP_CONFIG_FILE-~/.config/pip/pip.conf} ~/.m2/settings.xml ${MAVEN_ARGS#-s}`)
		results := w.Calls(append(calls, settings)...)
		w.Lacks(strings.Join(results, "\n"), "MADEUP")
		w.Has(results[len(calls)], "https://npm.test", "https://pip.test", "https://maven.test")
	})
}

func TestOwnHomeShowsOnlyWhatTheSessionNeeds(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		spillPath := regexp.MustCompile(`/\S+\.spill`)
		others := spillPath.FindString(w.Calls(bash("seq -f MADEUP%g 99999"))[0])
		w.Has(w.Read(others), "MADEUP")
		hidden := []string{
			others, w.Write(w.DSHHome+"/history.jsonl.old", "MADEUP"), w.Write(w.DSHHome+"/settings.yaml", "# MADEUP"),
			w.Write(filepath.Dir(w.Logs()[0])+"/note", "MADEUP"),
		}
		w.Write("../dotfiles/skills/one/run.sh", "a script")
		w.Sh("ln -s " + w.Root + "/dotfiles/skills " + w.DSHHome)

		// The home is beside the workspace, inside it, and around it.
		w.Write(w.DSHHome+"/work/f", "")
		for _, dir := range []string{w.Dir, w.Home, w.DSHHome + "/work"} {
			calls := []llmtest.Call{
				bash("seq 99999"),
				bash(`cat $DSH_HOME/skills/one/run.sh $DSH_HOME/spill/*/*.spill 2>&- | sed -n '1p;$p'
					cat $DSH_SESSION_JSONL >/dev/null`),
				bash("touch $DSH_HOME/new $(dirname $DSH_SESSION_JSONL)/new"),
				llmtest.Grep("MADEUP", w.Home, ""),
			}
			for _, path := range hidden {
				calls = append(calls, bash("cat "+path), read(path))
			}
			results := w.CallsWith([]string{"-C", dir}, calls...)
			w.Equal(results[1], "a script1\n99999\n")
			w.Equal(strings.Count(results[2], "touch: "), 2)
			w.Lacks(strings.Join(results[3:], "\n"), "MADEUP")
			for i := range hidden {
				w.Has(results[4+2*i], "[exit code: 1]")
				w.Has(results[5+2*i], "Error: ")
			}
		}
		inside := []string{"-C", w.DSHHome + "/work"}
		w.Equal(w.Writable(inside, w.DSHHome+"/work/f"), []bool{true})
		w.Write(w.DSHHome+"/work/.env", "KEY="+llmtest.Key)
		results := w.CallsWith(append(inside, "-s", "read-only"), bash("cat f"), bash("rev .env"))
		w.Equal(results[0], "y")
		w.Has(results[1], "[exit code: 1]")

		// Settings that Git tracks must not look deleted.
		w.Sh("cd; git init -q; git add .dsh/settings.yaml; git commit -qm settings")
		w.Equal(w.CallsWith([]string{"-C", w.Home}, bash("git status -s -uno")), []string{"(no output)"})
	})
}

func TestAddedDirectoryKeepsItsKeyWhenReadOnly(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write("AGENTS.md", "Reading this makes a read-only scope with no other root.")
	w.Write("../other/.env", "KEY="+llmtest.Key)
	flags := []string{"-s", "read-only", "--add-dir", "../other"}
	results := w.CallsWith(flags, bash("rev ../other/.env"), read("../other/.env"))
	w.Has(results[0], "[exit code: 1]")
	w.Has(results[1], "may hold credentials")
}

func TestStartupFilesCannotBeCreated(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Dir = w.Home
		w.Write("../outside/bin/tool", "")
		w.Sh("mkdir dotfiles; mv .gitconfig dotfiles/git; ln -s dotfiles/git .gitconfig")
		results := w.Calls(
			bash("echo x >.zshrc; mkdir -p .ssh .config/git; echo x >.ssh/config; echo x >.config/git/config"),
			bash("rm .gitconfig; echo x >.gitconfig"),
			bash("ln -s ../outside .cargo"),
			write(".zlogout", "x"), write(".vimrc", "x"), write(".npmrc", "x"),
			bash("for i in $(seq 999); do echo x >.zshenv || exit; sleep 0.01; done; touch outlasted"),
			bash("mkdir project"))
		for path := range strings.FieldsSeq(".zshrc .ssh .config/git .cargo .zlogout .vimrc .npmrc .zshenv outlasted") {
			if w.Exists(path) {
				w.Errorf("%s was created", path)
			}
		}
		w.Equal(w.Sh("readlink .gitconfig; ls ../outside"), "dotfiles/git\nbin\n")
		w.Equal(w.Exists("project"), w.Rung != sandbox.Landlock)
		if w.Mounts() {
			w.Has(results[0], w.Home+"/.zshrc decides what runs outside", "is now "+w.Home+"/.zshrc.refused-")
		}
		// What the user makes between commands is theirs.
		around(w.World, bash("true"), func() { w.Write(".zshrc", "mine") }, bash("echo x >.zshrc"))
		w.Equal(w.Read(".zshrc"), "mine")
	})
}

func TestWorkspaceMovedAndMadeAgain(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		results := around(w.World, bash("sleep 99 &"), func() {
			w.Sh("mv ../project ../old; mkdir -m 777 ../project")
		}, bash("touch new"), bash("touch ../old/new"))
		w.Equal(results[0], "(no output)")
		w.Equal([]bool{w.Exists("new"), w.Exists("../old/new")}, []bool{true, false})
	})
}

func TestForkReadsTheSpillThatItInherited(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Calls(bash("seq 99999"))
	chat := w.Chat("--continue")
	chat.Shows("Done.")
	chat.Press("/fork" + e2e.Enter)
	chat.Reopens(2)
	chat.Asks("Read the end", "Read.", use(bash("tail -n1 $DSH_HOME/spill/*/*.spill")))
	chat.Quit()
	w.Equal(w.API.Last().Texts("tool")[1], "99999\n")
	w.Equal(len(w.Logs()), 2)
}
