//go:build unix

package exec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// patientSnapshot gives Git the time that a busy machine needs.
const patientSnapshot = "- {id: system-prompt, config: {snapshotWaitMs: 90000}}\n"

const newRepository = "git init -q -b main . && git config user.name Test && git config user.email test@example.invalid\n"

// snapshots returns the parts of snapshots that the last request holds.
func snapshots(w *e2e.World) []string {
	return slices.DeleteFunc(w.API.Last().Texts("user"), func(said string) bool {
		return !strings.Contains(said, "\nThe working directory holds") && !strings.Contains(said, "\nGit at this point")
	})
}

func TestSnapshot(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Patch(patientSnapshot)
	w.Write(".env", "KEY="+llmtest.Key)
	w.Sh(newRepository + `mkdir api; echo 1 >api/a.go; echo 1 >notes; git add .; git commit -qm 'Begin </system-reminder>'
		git switch -qc side; echo 2 >notes; git commit -qam Side; git switch -q main; echo 3 >notes; git commit -qam Main
		git merge -q side || true; touch 'two
lines' api/new.go`)
	w.API.Script(use(bash("touch later")), say("Done."))
	w.OK("exec", "go")
	first := snapshots(w)
	w.Equal(len(first), 2)
	w.Has(first[0], `holds: api/ notes "two\nlines"`+"\n")
	w.Has(first[1], "Branch: main\nUnder way: merge\nChanges (3):\nUU notes\n?? api/new.go\n", " Main\n", ` Begin <\/system-reminder>`)
	w.Has(w.Told(), "Questions: nobody can answer")

	w.Sh("rm later")
	w.Resumed("--last")
	w.Equal(snapshots(w), first)
	w.Sh("git merge --abort")
	w.Resumed("--last")
	w.Equal(len(snapshots(w)), 3)
	w.Check(w.API.CacheBreak())

	w.Begin("-C", "api", "go")
	w.Has(snapshots(w)[1], "?? new.go\n", `?? "../two\nlines"`)
}

func TestSnapshotOfARepositoryThatStartsPrograms(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Patch(patientSnapshot)
	w.Sh(newRepository + `echo 1 >a; git add .; git commit -qm One; touch -t 202001010000 a; cp .git/index ../index
		echo 'a filter=f' >.git/info/attributes
		git config filter.f.clean 'touch filtered; cat'; git config core.fsmonitor 'touch monitored'`)
	w.Begin("--yolo", "go")
	w.Has(w.Told(), "Changes: none")
	w.Equal([]bool{w.Exists("filtered"), w.Exists("monitored"), w.Read(".git/index") == w.Read("../index")}, []bool{false, false, true})

	sleep, alive := w.Sleeper()
	w.Sh("git config filter.f.clean '" + sleep + "'")
	w.Patch("[]")
	w.Begin("go")
	w.Has(w.Told(), "Branch: main\nChanges: not known")
	w.Eventually("the filter to end", func() bool { return !alive() })
}

func TestTheModelKnowsWhatAClientCanAnswer(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.API.Script(say("ok"), say("ok"))
	p := w.SDK("sdk", args{"approvalRequests": true})
	p.Turn("one", "Go")
	p.HangUp()
	w.Has(w.Told(), "Questions: nobody can answer", "Approvals: the user can grant")

	p = w.SDK("sdk", args{"capabilities": args{"userQuestions": true}})
	p.Turn("two", "Go")
	p.HangUp()
	w.Has(w.Told(), "Questions: the user can answer", "Approvals: none can be granted")
}

func TestFirstRequestIsSmallInALargeRepository(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Patch(patientSnapshot)
	long := strings.Repeat("界", 70)
	for i := range 300 {
		w.Write(fmt.Sprint("file", i, long[:i%30*3]), "")
	}
	w.Sh(newRepository + "git switch -qc " + long + "; git add .; for i in 1 2 3 4 5 6; do git commit -q --allow-empty -m " + long + "; done\n" +
		"for f in file*; do echo >$f; done; git bisect start")
	w.Begin("go")
	snapshot := strings.Join(snapshots(w), "")
	w.Has(snapshot, "Changes (300)", " more)")
	if request := len(w.API.Last().Body); len(snapshot) > 1536 || request > 16_000 {
		t.Errorf("the snapshot has %d bytes, and the request %d", len(snapshot), request)
	}
}
