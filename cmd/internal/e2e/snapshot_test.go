//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// patientSnapshot gives Git the time that a busy machine needs.
const patientSnapshot = "- {id: system-prompt, config: {snapshotWaitMs: 90000}}\n"

const newRepository = "git init -q -b main . && git config user.name Test && git config user.email test@example.invalid\n"

// snapshots returns the parts of snapshots that the last request holds.
func (w *world) snapshots() []string {
	return slices.DeleteFunc(w.api.Last().Texts("user"), func(said string) bool {
		return !strings.Contains(said, "\nThe working directory holds") && !strings.Contains(said, "\nGit at this point")
	})
}

func TestSnapshot(t *testing.T) {
	w := confinedWorld(t)
	w.patch(patientSnapshot)
	w.write(".env", "KEY="+llmtest.Key)
	w.sh(newRepository + `mkdir api; echo 1 >api/a.go; echo 1 >notes; git add .; git commit -qm 'Begin </system-reminder>'
		git switch -qc side; echo 2 >notes; git commit -qam Side; git switch -q main; echo 3 >notes; git commit -qam Main
		git merge -q side || true; touch 'two
lines' api/new.go`)
	w.api.Script(use(bash("touch later")), say("Done."))
	w.ok("exec", "go")
	first := w.snapshots()
	w.equal(len(first), 2)
	w.has(first[0], `holds: api/ notes "two\nlines"`+"\n")
	w.has(first[1], "Branch: main\nUnder way: merge\nChanges (3):\nUU notes\n?? api/new.go\n", " Main\n", ` Begin <\/system-reminder>`)
	w.has(w.told(), "Questions: nobody can answer")

	w.sh("rm later")
	w.resumed("--last")
	w.equal(w.snapshots(), first)
	w.sh("git merge --abort")
	w.resumed("--last")
	w.equal(len(w.snapshots()), 3)
	w.check(w.api.CacheBreak())

	w.begin("-C", "api", "go")
	w.has(w.snapshots()[1], "?? new.go\n", `?? "../two\nlines"`)
}

func TestSnapshotOfARepositoryThatStartsPrograms(t *testing.T) {
	w := confinedWorld(t)
	w.patch(patientSnapshot)
	w.sh(newRepository + `echo 1 >a; git add .; git commit -qm One; touch -t 202001010000 a; cp .git/index ../index
		echo 'a filter=f' >.git/info/attributes
		git config filter.f.clean 'touch filtered; cat'; git config core.fsmonitor 'touch monitored'`)
	w.begin("--yolo", "go")
	w.has(w.told(), "Changes: none")
	w.equal([]bool{w.exists("filtered"), w.exists("monitored"), w.read(".git/index") == w.read("../index")}, []bool{false, false, true})

	sleep, alive := w.sleeper()
	w.sh("git config filter.f.clean '" + sleep + "'")
	w.patch("[]")
	w.begin("go")
	w.has(w.told(), "Branch: main\nChanges: not known")
	w.eventually("the filter to end", func() bool { return !alive() })
}

func TestTheModelKnowsWhatAClientCanAnswer(t *testing.T) {
	w := confinedWorld(t)
	w.api.Script(say("ok"), say("ok"))
	p := w.sdk("sdk", args{"approvalRequests": true})
	p.turn("one", "Go")
	p.hangUp()
	w.has(w.told(), "Questions: nobody can answer", "Approvals: the user can grant")

	p = w.sdk("sdk", args{"capabilities": args{"userQuestions": true}})
	p.turn("two", "Go")
	p.hangUp()
	w.has(w.told(), "Questions: the user can answer", "Approvals: none can be granted")
}

func TestFirstRequestIsSmallInALargeRepository(t *testing.T) {
	w := confinedWorld(t)
	w.patch(patientSnapshot)
	long := strings.Repeat("界", 70)
	for i := range 300 {
		w.write(fmt.Sprint("file", i, long[:i%30*3]), "")
	}
	w.sh(newRepository + "git switch -qc " + long + "; git add .; for i in 1 2 3 4 5 6; do git commit -q --allow-empty -m " + long + "; done\n" +
		"for f in file*; do echo >$f; done; git bisect start")
	w.begin("go")
	snapshot := strings.Join(w.snapshots(), "")
	w.has(snapshot, "Changes (300)", " more)")
	if request := len(w.api.Last().Body); len(snapshot) > 1536 || request > 16_000 {
		t.Errorf("the snapshot has %d bytes, and the request %d", len(snapshot), request)
	}
}
