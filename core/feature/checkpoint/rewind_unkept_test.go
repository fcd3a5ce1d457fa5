//go:build unix

package checkpoint_test

import (
	"testing"

	"github.com/deepseek/deepseek/core/feature/checkpoint"
)

// contents prints every file of the project, with what it holds.
const contents = "find . -name .git -prune -o -type f -print | LC_ALL=C sort | xargs grep -H ''"

func TestRewindMovesBackWhatItDidNotKeep(t *testing.T) {
	r := newRig(t, func(c *checkpoint.Config) { c.FileBytes = 100 })
	r.Sh(`printf 'data/\nbuild/\n*.cfg\n*.db\n.env\n' >.gitignore; mkdir -p data/raw app build; seq 100 >big
		echo API_TOKEN=a1b2c3d4e5f6g7h8i9 >app/.env
		for f in data/raw/a app/main.go app/local.cfg app/state.db app/sed.cfg x.cfg y.cfg plain build/out; do echo $f >$f; done`)
	before := r.Sh(contents)
	r.Calls(bash(`mv data dataset; mv app service; mv big large; mv plain old; mv x.cfg plain; mv y.cfg build
		cp service/sed.cfg new.cfg; mv new.cfg service/sed.cfg`),
		read("service/local.cfg"), write("service/local.cfg", "edited\n"))
	after := r.Sh(contents)

	said := r.OK("/rewind 1 files")
	r.Has(said, "move    data (back from dataset)", "move    app/state.db (back from service/state.db)")
	r.Lacks(said, "not by its calls")
	r.Equal(r.Sh(contents), before)
	r.Equal(r.Exists("service"), false)
	r.OK("/rewind undo")
	r.Equal(r.Sh(contents), after)
}

func TestRewindListsAllThatItLeaves(t *testing.T) {
	r := newRig(t, nil)
	r.Sh(`printf 'data/\ndeep/\nstill/\n*.cfg\n' >.gitignore; mkdir -p data deep/er still
		for f in data/a deep/er/b still/c changed.cfg gone.cfg taken.cfg kept; do echo $f >$f; done; cp data/a twin`)
	r.Calls(bash(`mv data/a a; echo >>deep/er/b; echo >>changed.cfg; rm gone.cfg; touch new.cfg
		mv kept renamed; echo >>renamed; mv taken.cfg was; touch taken.cfg`))
	r.Equal(r.OK("/rewind 1 files"), `Went back to before turn 1, changing 2 files.
  write   kept
  delete  renamed
  leave   a (moved here from a place that is not kept)
  leave   gone.cfg (gone, and it was not kept)
  leave   new.cfg (ignored or out of reach)
  leave   was (it was taken.cfg, whose place is taken)
  leave   changed.cfg (ignored, so changes to it stay)
  leave   data (ignored, so changes to it stay)
  leave   deep (ignored, so changes to it stay)
  leave   taken.cfg (ignored, so changes to it stay)
/rewind undo takes this back.`)
	r.Equal(r.Read("a"), "data/a\n")
}

func TestRewindRestoresTrackedFilesThatAreIgnored(t *testing.T) {
	r := newRig(t, nil)
	r.Sh(`git init -q; echo vendor >.ignore; echo '*.lock' >.gitignore; mkdir -p vendor/lib
		for f in vendor/lib/a vendor/lib/b x.lock y.lock; do echo $f >$f; done; git add -f .; echo mine >vendor/lib/untracked`)
	before := r.Sh(contents)
	r.Calls(bash(`echo two | tee vendor/lib/a x.lock vendor/new; git add vendor/new
		git rm -qf vendor/lib/b; git rm -q --cached x.lock; rm y.lock`))
	after := r.Sh(contents)
	r.Has(r.OK("/rewind 1 files"), "changing 5 files")
	r.Equal(r.Sh(contents), before)
	r.OK("/rewind undo")
	r.Equal(r.Sh(contents), after)
}

func TestRewindLeavesWhatTheUserRenamed(t *testing.T) {
	r := newRig(t, nil)
	r.Sh("echo '*.db' >.gitignore; mkdir app dir.db; touch app/main app/inner.db agent.db user.db both.db")
	r.Calls(bash("mv agent.db agent2.db"))
	r.Sh("mv user.db user2.db; mv both.db both2.db; mv dir.db plain; touch plain/new; mv app lib")
	r.Calls(bash("mv both2.db both3.db"))
	r.OK("/rewind 1 files")
	r.Equal(r.Sh("echo * */*"), "agent.db app both.db plain user2.db app/inner.db app/main plain/new\n")
}
