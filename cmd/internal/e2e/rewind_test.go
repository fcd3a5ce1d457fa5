//go:build unix

package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func (w *world) keepCheckpoints(config string) {
	w.write(w.dshHome+"/profiles/headless/cordis.patch.yml",
		"- insert: [{id: checkpoints, name: '@deepseek-ai/dsh-checkpoints', config: {"+config+"}}]\n")
}

// nextTurn has the model make calls in a further turn of the last session.
func (w *world) nextTurn(prompt string, calls ...llmtest.Call) *run {
	w.Helper()
	w.api.Script(use(calls...), say("Done."))
	return w.ok("exec", "resume", "--last", prompt)
}

func (w *world) rewind(args string) string {
	w.Helper()
	return w.ok("exec", "resume", "--last", "/rewind "+args).stdout
}

func TestRewindFiles(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("maxFileBytes: 100")
	w.sh("mkdir ../extra; echo one >a; echo one >../extra/b; echo gone >c; echo '*.log' >.gitignore; seq 100 >big")
	w.callsWith([]string{"--add-dir", "../extra"}, bash("echo two >a; echo two >../extra/b; rm c; mkdir d; echo new >d/e; echo log >x.log"))
	w.nextTurn("Only look", read("a"))
	w.write("a", "mine\n")
	w.nextTurn("Write more", write("f", "three"))

	w.has(w.rewind(""), "Do it  [files saved]\n", "Only look\n", "Write more  [files saved]\n")
	w.equal(w.rewind("2 preview"), "Going back to before turn 2 would change 1 file.\n  delete  f\n")
	w.has(w.rewind("1 files"), "changing 5 files", "write   a (edited outside the agent's turns)\n", "write   c\n", "delete  d/e\n")
	w.equal(w.sh("ls; cat a ../extra/b c"), "a\nbig\nc\nx.log\none\none\ngone\n")

	w.write("c", "mine too\n")
	w.has(w.rewind("undo"), "delete  c (edited outside")
	w.equal(w.sh("ls; cat a ../extra/b d/e"), "a\nbig\nd\nf\nx.log\nmine\ntwo\nnew\n")
	w.rewind("undo")
	w.equal(w.read("c"), "mine too\n")
	w.rewind("undo 3")
	w.equal(w.read("a"), "mine\n")

	w.nextTurn("Go on", read("a"))
	w.has(w.lastBodySent(), "The user put these files back")
	w.equal(w.sh("find "+w.dshHome+"/checkpoints -perm -004"), "")
	for args, problem := range map[string]string{"9": "no turn 9", "0 conversation": "no turn 0", "1 all": "use /rewind", "undo 9": "no such rewind", "undo 0": "use /rewind"} {
		w.has(w.fails("exec", "resume", "--last", "/restore "+args).stderr, problem)
	}
}

func (w *world) lastBodySent() string {
	requests := w.api.Requests()
	return string(requests[len(requests)-1].Body)
}

func TestRewindPastARewind(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("")
	w.calls(write("a", "one"))
	w.nextTurn("Only look", read("a"))
	w.rewind("1 files")
	w.rewind("2 files")
	w.equal(w.read("a"), "one")
}

func TestRewindConversation(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("")
	w.calls(write("a", "one"))
	w.nextTurn("Second thoughts", write("b", "two"))
	session := regexp.MustCompile(`session-[-0-9a-f]+`).FindString
	fork := session(w.rewind("2"))
	w.equal(w.sh("ls"), "a\n")

	original := session(w.ok("exec", "resume", fork, "/rewind undo").stdout)
	w.equal(w.sh("ls"), "a\nb\n")
	w.has(w.ok("exec", "resume", original, "/rewind").stdout, "Second thoughts")

	fork = session(w.ok("exec", "resume", original, "/rewind 2 conversation").stdout)
	w.equal(w.sh("ls"), "a\nb\n")
	w.api.Script(say("Yes."))
	w.ok("exec", "resume", fork, "Again")
	w.has(w.lastBodySent(), "Do it")
	w.lacks(w.lastBodySent(), "Second thoughts")
	w.ok("exec", "resume", fork, "/rewind 1 files")
	w.equal(w.sh("ls"), "")
}

func TestRewindInTooLargeAWorkspace(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("maxFiles: 3")
	w.calls(bash("touch a b c d"))
	stderr := w.nextTurn("More", bash("touch e"), bash("touch f")).stderr
	w.equal(strings.Count(stderr, "raise maxFiles"), 1)
	w.has(w.fails("exec", "resume", "--last", "/rewind 1").stderr, "could not be saved first")
	w.has(w.fails("exec", "resume", "--last", "/rewind 2").stderr, "turn 2 has no checkpoint")
	w.equal(w.sh("ls"), "a\nb\nc\nd\ne\nf\n")
	w.equal(len(w.logs()), 1)

	w.keepCheckpoints("maxTotalBytes: 3")
	w.write("a", "four")
	w.has(w.nextTurn("More", bash("true")).stderr, "raise maxTotalBytes")
	w.check(os.RemoveAll(w.dshHome + "/checkpoints"))
	w.write(w.dshHome+"/checkpoints", "in the way")
	w.has(w.nextTurn("More", write("g", "")).stderr, "no checkpoint was taken")
	w.equal(w.exists("g"), true)
}

func TestCheckpointsHoldNoCredentials(t *testing.T) {
	w := newWorld(t)
	w.dir = w.home
	w.keepCheckpoints("")
	w.write(".ssh/id", "marked secret")
	w.write(w.dshHome+"/notes", "marked home")
	w.write(".plain", "marked plain")
	w.callsWith([]string{"--sandbox", "danger-full-access"}, bash("true"))
	w.equal(w.sh("grep -rh marked .dsh/checkpoints"), "marked plain\n")
}

func TestCheckpointsCostNothingUnlessNeeded(t *testing.T) {
	w := confinedWorld(t)
	w.keepCheckpoints("")
	w.write("a", "marked")
	w.callsWith([]string{"--ephemeral"}, bash("touch b"))
	w.equal(w.exists(w.dshHome+"/checkpoints"), false)
	w.calls(read("a"))
	w.callsWith([]string{"--sandbox", "read-only"}, bash("cat a"))
	w.equal(w.sh("find "+w.dshHome+"/checkpoints -name objects"), "")
	w.lacks(w.calls(bash("grep -rh marked " + w.dshHome + "/checkpoints"))[0], "marked")
}

func TestRewindWaitsForBackgroundWork(t *testing.T) {
	w := newWorld(t)
	sleep, alive := w.sleeper()
	w.api.Script(use(write("made", "x"), call("bash", args{"command": sleep, "description": "d", "run_in_background": true})), say("Started."))
	chat := w.chat("go")
	chat.shows("Done in")
	w.eventually("the job", alive)
	chat.run("/rewind 1 files", "/stop")
	w.equal(w.exists("made"), true)
	chat.run("/stop", "bash-1")
	w.eventually("the job's end", func() bool { return !alive() })
	chat.quit()
}

func TestRewindInAProjectThatIsIgnoredFromAbove(t *testing.T) {
	for name, outer := range map[string]string{"everything": "*", "every file": "*\n!*/", "its contents": "/project/*", "its name": "project"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.keepCheckpoints("")
			w.write("../.git/HEAD", "")
			w.write("../.gitignore", outer)
			w.sh("mkdir sub; echo '*.log' >.gitignore; echo needle | tee sub/f sub/x.log")
			const found = "Found 1 match\n\nsub/f\nLine 1: needle"
			w.equal(w.calls(grep("needle", "", ""), grep("needle", "sub", ""), bash("rm sub/f; touch new new.log"))[:2], []string{found, found})
			w.has(w.rewind("1 files"), "changing 2 files")
			w.equal(w.sh("ls; cat sub/f"), "new.log\nsub\nneedle\n")
		})
	}
}

func TestRewindHeedsTheOtherRulesFromAbove(t *testing.T) {
	for name, outer := range map[string]string{"an ignored project": "project\n*.pem", "an allow-list": "*\n!*/\n!*.go"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.keepCheckpoints("")
			w.write("../.git/HEAD", "")
			w.write("../.gitignore", outer)
			w.calls(bash("touch made.go"))
			w.write("mine.pem", "")
			w.rewind("1 files")
			w.equal(w.sh("ls"), "mine.pem\n")
		})
	}
}

func TestRewindLeavesAnIgnoredFileWhoseEditFailed(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("")
	w.sh("echo '*.cfg' >.gitignore; echo one >unread.cfg")
	w.calls(write("unread.cfg", "two"), edit("missing.cfg", "one", "two"))
	w.sh("echo mine | tee unread.cfg missing.cfg")
	w.rewind("1 files")
	w.equal(w.sh("cat unread.cfg missing.cfg"), "mine\nmine\n")
}

func TestRewindHeedsExcludesKeptElsewhere(t *testing.T) {
	for name, script := range map[string]string{
		"worktree": "git init -q ../main; cd ../main; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first; git worktree add -q ../project",
		"separate": "mkdir ../main; git init -q --separate-git-dir ../main/.git",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.keepCheckpoints("")
			w.sh(script)
			w.write("../main/.git/info/exclude", "/notes\n")
			w.calls(bash("touch made notes"))
			w.rewind("1 files")
			w.equal(w.sh("ls"), "notes\n")
		})
	}
}

func TestPreviewPutsRealChangesFirst(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("maxFileBytes: 100")
	w.sh("for i in $(seq 41); do seq 100 >big$i; done")
	w.calls(bash("touch new; echo >>big7"))
	const opening = "Going back to before turn 1 would change 1 file.\n  delete  new\n"
	w.equal(w.rewind("1 preview"), opening+"  leave   big7 (too big to keep)\n")
	w.sh("echo | tee -a big*")
	w.has(w.rewind("1 preview"), opening, "and 1 more")
}

func TestRewindRestoresIgnoredFilesThatEditsNamed(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("")
	w.sh("printf '*.cfg\nbuild\n' >.gitignore; mkdir build; echo one | tee local.cfg build/a other.cfg lost.cfg; ln -s local.cfg link")
	w.calls(bash("echo two >other.cfg; rm lost.cfg; mkdir late; echo one >late/a.cfg"))
	w.nextTurn("Edit", read("link"), write("link", "two\n"), write("link", "three\n"), read("build/a"), write("build/a", "two\n"),
		write("new/b.cfg", "two\n"), read("late/a.cfg"), write("late/a.cfg", "two\n"))
	w.nextTurn("Again", read("local.cfg"), write("local.cfg", "four\n"))
	const files = "cat local.cfg build/a late/a.cfg other.cfg; ls -d new/* 2>/dev/null || true"

	w.has(w.rewind("1 files"), "changing 4 files", "write   local.cfg (ignored, but the agent edited it)\n", "leave   lost.cfg")
	w.equal(w.sh(files), "one\none\none\ntwo\n")
	w.equal(w.exists("new"), false)
	w.write("local.cfg", "mine\n")
	w.rewind("undo")
	w.equal(w.sh(files), "four\ntwo\ntwo\ntwo\nnew/b.cfg\n")
	w.rewind("undo")
	w.equal(w.read("local.cfg"), "mine\n")
	w.rewind("3 files")
	w.equal(w.read("local.cfg"), "three\n")
	w.sh("rm -r build")
	w.has(w.rewind("1 files"), "leave   build (gone")
}

func TestRewindOnlyNamesEditedFilesThatItMayNotKeep(t *testing.T) {
	w := newWorld(t)
	w.dir = w.home
	w.keepCheckpoints("")
	var calls []llmtest.Call
	for _, path := range []string{"~/.ssh/id", ".git/description", ".dsh/notes", "../outside"} {
		w.write(strings.TrimPrefix(path, "~/"), "marked")
		calls = append(calls, read(path), write(path, "marked again"))
	}
	w.callsWith([]string{"--sandbox", "danger-full-access"}, calls...)
	w.has(w.rewind("1 files"), "changing 0 files", "leave   .ssh/id", "leave   .git/description", "leave   .dsh/notes", "/outside (")
	w.equal(w.sh("grep -rh marked .dsh/checkpoints || true"), "")
}

func TestRewindKeepsChangesFromBeforeTheFirstSnapshot(t *testing.T) {
	w := newWorld(t)
	w.keepCheckpoints("")
	w.write("f", "one")
	w.calls(read("f"))
	w.write("f", "mine")
	w.nextTurn("Write", write("g", ""))
	w.rewind("1 files")
	w.equal(w.sh("ls; cat f"), "f\nmine")
}
