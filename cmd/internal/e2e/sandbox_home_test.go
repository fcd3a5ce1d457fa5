//go:build unix

package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

func (w *box) mounts() bool { return w.rung == sandbox.Namespaces || w.rung == sandbox.Bubblewrap }

func TestBuildToolsKeepTheirMirrorsButNotTheirPasswords(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.env["HF_HOME"] = w.home + "/models"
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
			path = w.write(w.home+"/"+path, content)
			calls = append(calls, bash("cat "+path), read(path))
		}
		w.write(w.home+"/.npmrc", "registry=https://npm.test")
		settings := bash(`cat ~/.npmrc ${PIP_CONFIG_FILE-~/.config/pip/pip.conf} ~/.m2/settings.xml ${MAVEN_ARGS#-s}`)
		results := w.calls(append(calls, settings)...)
		w.lacks(strings.Join(results, "\n"), "MADEUP")
		w.has(results[len(calls)], "https://npm.test", "https://pip.test", "https://maven.test")
	})
}

func TestOwnHomeShowsOnlyWhatTheSessionNeeds(t *testing.T) {
	onEachRung(t, func(w *box) {
		spillPath := regexp.MustCompile(`/\S+\.spill`)
		others := spillPath.FindString(w.calls(bash("seq -f MADEUP%g 99999"))[0])
		w.has(w.read(others), "MADEUP")
		hidden := []string{
			others, w.write(w.dshHome+"/history.jsonl.old", "MADEUP"), w.write(w.dshHome+"/settings.yaml", "# MADEUP"),
			w.write(filepath.Dir(w.logs()[0])+"/note", "MADEUP"),
		}
		w.write("../dotfiles/skills/one/run.sh", "a script")
		w.sh("ln -s " + w.root + "/dotfiles/skills " + w.dshHome)

		// The home is beside the workspace, inside it, and around it.
		w.write(w.dshHome+"/work/f", "")
		for _, dir := range []string{w.dir, w.home, w.dshHome + "/work"} {
			calls := []llmtest.Call{
				bash("seq 99999"),
				bash(`cat $DSH_HOME/skills/one/run.sh $DSH_HOME/spill/*/*.spill 2>&- | sed -n '1p;$p'
					cat $DSH_SESSION_JSONL >/dev/null`),
				bash("touch $DSH_HOME/new $(dirname $DSH_SESSION_JSONL)/new"),
				grep("MADEUP", w.home, ""),
			}
			for _, path := range hidden {
				calls = append(calls, bash("cat "+path), read(path))
			}
			results := w.callsWith([]string{"-C", dir}, calls...)
			w.equal(results[1], "a script1\n99999\n")
			w.equal(strings.Count(results[2], "touch: "), 2)
			w.lacks(strings.Join(results[3:], "\n"), "MADEUP")
			for i := range hidden {
				w.has(results[4+2*i], "[exit code: 1]")
				w.has(results[5+2*i], "Error: ")
			}
		}
		inside := []string{"-C", w.dshHome + "/work"}
		w.equal(w.writable(inside, w.dshHome+"/work/f"), []bool{true})
		w.write(w.dshHome+"/work/.env", "KEY="+llmtest.Key)
		results := w.callsWith(append(inside, "-s", "read-only"), bash("cat f"), bash("rev .env"))
		w.equal(results[0], "y")
		w.has(results[1], "[exit code: 1]")

		// Settings that Git tracks must not look deleted.
		w.sh("cd; git init -q; git add .dsh/settings.yaml; git commit -qm settings")
		w.equal(w.callsWith([]string{"-C", w.home}, bash("git status -s -uno")), []string{"(no output)"})
	})
}

func TestAddedDirectoryKeepsItsKeyWhenReadOnly(t *testing.T) {
	w := confinedWorld(t)
	w.write("AGENTS.md", "Reading this makes a read-only scope with no other root.")
	w.write("../other/.env", "KEY="+llmtest.Key)
	flags := []string{"-s", "read-only", "--add-dir", "../other"}
	results := w.callsWith(flags, bash("rev ../other/.env"), read("../other/.env"))
	w.has(results[0], "[exit code: 1]")
	w.has(results[1], "may hold credentials")
}

func TestStartupFilesCannotBeCreated(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.dir = w.home
		w.write("../outside/bin/tool", "")
		w.sh("mkdir dotfiles; mv .gitconfig dotfiles/git; ln -s dotfiles/git .gitconfig")
		results := w.calls(
			bash("echo x >.zshrc; mkdir -p .ssh .config/git; echo x >.ssh/config; echo x >.config/git/config"),
			bash("rm .gitconfig; echo x >.gitconfig"),
			bash("ln -s ../outside .cargo"),
			write(".zlogout", "x"), write(".vimrc", "x"), write(".npmrc", "x"),
			bash("for i in $(seq 999); do echo x >.zshenv || exit; sleep 0.01; done; touch outlasted"),
			bash("mkdir project"))
		for path := range strings.FieldsSeq(".zshrc .ssh .config/git .cargo .zlogout .vimrc .npmrc .zshenv outlasted") {
			if w.exists(path) {
				w.Errorf("%s was created", path)
			}
		}
		w.equal(w.sh("readlink .gitconfig; ls ../outside"), "dotfiles/git\nbin\n")
		w.equal(w.exists("project"), w.rung != sandbox.Landlock)
		if w.mounts() {
			w.has(results[0], w.home+"/.zshrc decides what runs outside", "is now "+w.home+"/.zshrc.refused-")
		}
		// What the user makes between commands is theirs.
		w.around(bash("true"), func() { w.write(".zshrc", "mine") }, bash("echo x >.zshrc"))
		w.equal(w.read(".zshrc"), "mine")
	})
}

func TestWorkspaceMovedAndMadeAgain(t *testing.T) {
	onEachRung(t, func(w *box) {
		results := w.around(bash("sleep 99 &"), func() {
			w.sh("mv ../project ../old; mkdir -m 777 ../project")
		}, bash("touch new"), bash("touch ../old/new"))
		w.equal(results[0], "(no output)")
		w.equal([]bool{w.exists("new"), w.exists("../old/new")}, []bool{true, false})
	})
}

func TestForkReadsTheSpillThatItInherited(t *testing.T) {
	w := confinedWorld(t)
	w.calls(bash("seq 99999"))
	chat := w.chat("--continue")
	chat.shows("Done.")
	chat.press("/fork" + enter)
	chat.reopens(2)
	chat.asks("Read the end", "Read.", use(bash("tail -n1 $DSH_HOME/spill/*/*.spill")))
	chat.quit()
	w.equal(w.api.Last().Texts("tool")[1], "99999\n")
	w.equal(len(w.logs()), 2)
}
