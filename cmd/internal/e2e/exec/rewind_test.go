//go:build unix

package exec_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestRewindFiles(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("maxFileBytes: 100")
	w.Sh("mkdir ../extra; echo one >a; echo one >../extra/b; echo gone >c; echo '*.log' >.gitignore; seq 100 >big")
	w.CallsWith([]string{"--add-dir", "../extra"}, bash("echo two >a; echo two >../extra/b; rm c; mkdir d; echo new >d/e; echo log >x.log"))
	w.NextTurn("Only look", read("a"))
	w.Write("a", "mine\n")
	w.NextTurn("Write more", write("f", "three"))

	w.Has(w.Rewind(""), "Do it  [files saved]\n", "Only look\n", "Write more  [files saved]\n")
	w.Equal(w.Rewind("2 preview"), "Going back to before turn 2 would change 1 file.\n  delete  f\n")
	w.Has(w.Rewind("1 files"), "changing 5 files", "write   a (edited outside the agent's turns)\n", "write   c\n", "delete  d/e\n")
	w.Equal(w.Sh("ls; cat a ../extra/b c"), "a\nbig\nc\nx.log\none\none\ngone\n")

	w.Write("c", "mine too\n")
	w.Has(w.Rewind("undo"), "delete  c (edited outside")
	w.Equal(w.Sh("ls; cat a ../extra/b d/e"), "a\nbig\nd\nf\nx.log\nmine\ntwo\nnew\n")
	w.Rewind("undo")
	w.Equal(w.Read("c"), "mine too\n")
	w.Rewind("undo 3")
	w.Equal(w.Read("a"), "mine\n")

	w.NextTurn("Go on", read("a"))
	w.Has(lastBodySent(w), "The user put these files back")
	w.Equal(w.Sh("find "+w.DSHHome+"/checkpoints -perm -004"), "")
	for args, problem := range map[string]string{"9": "no turn 9", "0 conversation": "no turn 0", "1 all": "use /rewind", "undo 9": "no such rewind", "undo 0": "use /rewind"} {
		w.Has(w.Fails("exec", "resume", "--last", "/restore "+args).Stderr, problem)
	}
}

func lastBodySent(w *e2e.World) string {
	requests := w.API.Requests()
	return string(requests[len(requests)-1].Body)
}

func TestRewindPastARewind(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("")
	w.Calls(write("a", "one"))
	w.NextTurn("Only look", read("a"))
	w.Rewind("1 files")
	w.Rewind("2 files")
	w.Equal(w.Read("a"), "one")
}

func TestRewindConversation(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("")
	w.Calls(write("a", "one"))
	w.NextTurn("Second thoughts", write("b", "two"))
	session := regexp.MustCompile(`session-[-0-9a-f]+`).FindString
	fork := session(w.Rewind("2"))
	w.Equal(w.Sh("ls"), "a\n")

	original := session(w.OK("exec", "resume", fork, "/rewind undo").Stdout)
	w.Equal(w.Sh("ls"), "a\nb\n")
	w.Has(w.OK("exec", "resume", original, "/rewind").Stdout, "Second thoughts")

	fork = session(w.OK("exec", "resume", original, "/rewind 2 conversation").Stdout)
	w.Equal(w.Sh("ls"), "a\nb\n")
	w.API.Script(say("Yes."))
	w.OK("exec", "resume", fork, "Again")
	w.Has(lastBodySent(w), "Do it")
	w.Lacks(lastBodySent(w), "Second thoughts")
	w.OK("exec", "resume", fork, "/rewind 1 files")
	w.Equal(w.Sh("ls"), "")
}

func TestRewindInTooLargeAWorkspace(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("maxFiles: 3")
	w.Calls(bash("touch a b c d"))
	stderr := w.NextTurn("More", bash("touch e"), bash("touch f")).Stderr
	w.Equal(strings.Count(stderr, "raise maxFiles"), 1)
	w.Has(w.Fails("exec", "resume", "--last", "/rewind 1").Stderr, "could not be saved first")
	w.Has(w.Fails("exec", "resume", "--last", "/rewind 2").Stderr, "turn 2 has no checkpoint")
	w.Equal(w.Sh("ls"), "a\nb\nc\nd\ne\nf\n")
	w.Equal(len(w.Logs()), 1)

	w.KeepCheckpoints("maxTotalBytes: 3")
	w.Write("a", "four")
	w.Has(w.NextTurn("More", bash("true")).Stderr, "raise maxTotalBytes")
	w.Check(os.RemoveAll(w.DSHHome + "/checkpoints"))
	w.Write(w.DSHHome+"/checkpoints", "in the way")
	w.Has(w.NextTurn("More", write("g", "")).Stderr, "no checkpoint was taken")
	w.Equal(w.Exists("g"), true)
}

func TestCheckpointsHoldNoCredentials(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Dir = w.Home
	w.KeepCheckpoints("")
	w.Write(".ssh/id", "marked secret")
	w.Write(w.DSHHome+"/notes", "marked home")
	w.Write(".plain", "marked plain")
	w.CallsWith([]string{"--sandbox", "danger-full-access"}, bash("true"))
	w.Equal(w.Sh("grep -rh marked .dsh/checkpoints"), "marked plain\n")
}

func TestCheckpointsCostNothingUnlessNeeded(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.KeepCheckpoints("")
	w.Write("a", "marked")
	w.CallsWith([]string{"--ephemeral"}, bash("touch b"))
	w.Equal(w.Exists(w.DSHHome+"/checkpoints"), false)
	w.Calls(read("a"))
	w.CallsWith([]string{"--sandbox", "read-only"}, bash("cat a"))
	w.Equal(w.Sh("find "+w.DSHHome+"/checkpoints -name objects"), "")
	w.Lacks(w.Calls(bash("grep -rh marked " + w.DSHHome + "/checkpoints"))[0], "marked")
}

func TestRewindWaitsForBackgroundWork(t *testing.T) {
	w := e2e.NewWorld(t)
	sleep, alive := w.Sleeper()
	w.API.Script(use(write("made", "x"), call("bash", args{"command": sleep, "description": "d", "run_in_background": true})), say("Started."))
	chat := w.Chat("go")
	chat.Shows("Done in")
	w.Eventually("the job", alive)
	chat.Run("/rewind 1 files", "/stop")
	w.Equal(w.Exists("made"), true)
	chat.Run("/stop", "bash-1")
	w.Eventually("the job's end", func() bool { return !alive() })
	chat.Quit()
}

func TestRewindInAProjectThatIsIgnoredFromAbove(t *testing.T) {
	for name, outer := range map[string]string{"everything": "*", "every file": "*\n!*/", "its contents": "/project/*", "its name": "project"} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.KeepCheckpoints("")
			w.Write("../.git/HEAD", "")
			w.Write("../.gitignore", outer)
			w.Sh("mkdir sub; echo '*.log' >.gitignore; echo needle | tee sub/f sub/x.log")
			const found = "Found 1 match\n\nsub/f\nLine 1: needle"
			w.Equal(w.Calls(llmtest.Grep("needle", "", ""), llmtest.Grep("needle", "sub", ""), bash("rm sub/f; touch new new.log"))[:2], []string{found, found})
			w.Has(w.Rewind("1 files"), "changing 2 files")
			w.Equal(w.Sh("ls; cat sub/f"), "new.log\nsub\nneedle\n")
		})
	}
}

func TestRewindHeedsTheOtherRulesFromAbove(t *testing.T) {
	for name, outer := range map[string]string{"an ignored project": "project\n*.pem", "an allow-list": "*\n!*/\n!*.go"} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.KeepCheckpoints("")
			w.Write("../.git/HEAD", "")
			w.Write("../.gitignore", outer)
			w.Calls(bash("touch made.go"))
			w.Write("mine.pem", "")
			w.Rewind("1 files")
			w.Equal(w.Sh("ls"), "mine.pem\n")
		})
	}
}

func TestRewindLeavesAnIgnoredFileWhoseEditFailed(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("")
	w.Sh("echo '*.cfg' >.gitignore; echo one >unread.cfg")
	w.Calls(write("unread.cfg", "two"), edit("missing.cfg", "one", "two"))
	w.Sh("echo mine | tee unread.cfg missing.cfg")
	w.Rewind("1 files")
	w.Equal(w.Sh("cat unread.cfg missing.cfg"), "mine\nmine\n")
}

func TestRewindHeedsExcludesKeptElsewhere(t *testing.T) {
	for name, script := range map[string]string{
		"worktree": "git init -q ../main; cd ../main; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first; git worktree add -q ../project",
		"separate": "mkdir ../main; git init -q --separate-git-dir ../main/.git",
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.KeepCheckpoints("")
			w.Sh(script)
			w.Write("../main/.git/info/exclude", "/notes\n")
			w.Calls(bash("touch made notes"))
			w.Rewind("1 files")
			w.Equal(w.Sh("ls"), "notes\n")
		})
	}
}

func TestPreviewPutsRealChangesFirst(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("maxFileBytes: 100")
	w.Sh("for i in $(seq 41); do seq 100 >big$i; done")
	w.Calls(bash("touch new; echo >>big7"))
	const opening = "Going back to before turn 1 would change 1 file.\n  delete  new\n"
	w.Equal(w.Rewind("1 preview"), opening+"  leave   big7 (too big to keep)\n")
	w.Sh("echo | tee -a big*")
	w.Has(w.Rewind("1 preview"), opening, "and 1 more")
}

func TestRewindRestoresIgnoredFilesThatEditsNamed(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("")
	w.Sh("printf '*.cfg\nbuild\n' >.gitignore; mkdir build; echo one | tee local.cfg build/a other.cfg lost.cfg; ln -s local.cfg link")
	w.Calls(bash("echo two >other.cfg; rm lost.cfg; mkdir late; echo one >late/a.cfg"))
	w.NextTurn("Edit", read("link"), write("link", "two\n"), write("link", "three\n"), read("build/a"), write("build/a", "two\n"),
		write("new/b.cfg", "two\n"), read("late/a.cfg"), write("late/a.cfg", "two\n"))
	w.NextTurn("Again", read("local.cfg"), write("local.cfg", "four\n"))
	const files = "cat local.cfg build/a late/a.cfg other.cfg; ls -d new/* 2>/dev/null || true"

	w.Has(w.Rewind("1 files"), "changing 4 files", "write   local.cfg (ignored, but the agent edited it)\n", "leave   lost.cfg")
	w.Equal(w.Sh(files), "one\none\none\ntwo\n")
	w.Equal(w.Exists("new"), false)
	w.Write("local.cfg", "mine\n")
	w.Rewind("undo")
	w.Equal(w.Sh(files), "four\ntwo\ntwo\ntwo\nnew/b.cfg\n")
	w.Rewind("undo")
	w.Equal(w.Read("local.cfg"), "mine\n")
	w.Rewind("3 files")
	w.Equal(w.Read("local.cfg"), "three\n")
	w.Sh("rm -r build")
	w.Has(w.Rewind("1 files"), "leave   build (gone")
}

func TestRewindOnlyNamesEditedFilesThatItMayNotKeep(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Dir = w.Home
	w.KeepCheckpoints("")
	var calls []llmtest.Call
	for _, path := range []string{"~/.ssh/id", ".git/description", ".dsh/notes", "../outside"} {
		w.Write(strings.TrimPrefix(path, "~/"), "marked")
		calls = append(calls, read(path), write(path, "marked again"))
	}
	w.CallsWith([]string{"--sandbox", "danger-full-access"}, calls...)
	w.Has(w.Rewind("1 files"), "changing 0 files", "leave   .ssh/id", "leave   .git/description", "leave   .dsh/notes", "/outside (")
	w.Equal(w.Sh("grep -rh marked .dsh/checkpoints || true"), "")
}

func TestRewindKeepsChangesFromBeforeTheFirstSnapshot(t *testing.T) {
	w := e2e.NewWorld(t)
	w.KeepCheckpoints("")
	w.Write("f", "one")
	w.Calls(read("f"))
	w.Write("f", "mine")
	w.NextTurn("Write", write("g", ""))
	w.Rewind("1 files")
	w.Equal(w.Sh("ls; cat f"), "f\nmine")
}
