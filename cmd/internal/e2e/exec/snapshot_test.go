//go:build unix

package exec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

// patientSnapshot gives Git the time that a busy machine needs.
const patientSnapshot = "- {id: system-prompt, config: {snapshotWaitMs: 90000}}\n"

const newRepository = "git init -q -b main . && git config user.name Test && git config user.email test@example.invalid\n"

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
	snapshot := strings.Join(w.API.Last().Snapshots(), "")
	w.Has(snapshot, "Changes (300)", " more)")
	w.Has(w.Told(), "Questions: nobody can answer")
	if request := len(w.API.Last().Body); len(snapshot) > 1536 || request > 16_000 {
		t.Errorf("the snapshot has %d bytes, and the request %d", len(snapshot), request)
	}
}
