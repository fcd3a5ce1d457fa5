//go:build unix

package sandbox_test

import (
	"runtime"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func permit(w *e2e.World, section string) {
	w.Write(w.DSHHome+"/settings.yaml", "permission:\n"+section+"\n")
}

func TestDeniedPathsAreEnforcedByTheKernel(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("git --version")
		w.Sh(`mkdir -p data/private api/deep; echo needle 1 >data/private/a; echo needle 2 >api/deep/b.secret
			echo needle 3 >api/open; echo v1 >api/go.lock; ln -s ../data/private api/link
			git init -q; git add -A; git -c user.name=a -c user.email=a@a.test commit -qm one`)
		permit(w.World, "  deny:\n  - Read(./data/private/**)\n  - Read(*.secret)\n  - Edit(*.lock)")
		results := w.Calls(
			bash(`for f in data/private/a api/link/a api/deep/b.secret api/open; do cat "$f"; done; grep -r needle data api`),
			bash(`f=api/go.lock; echo v2 >>"$f"; cat "$f"`),
			bash(`git add -A data; git diff --cached --name-status; d=data; mv "$d" moved; cat moved/private/*`))
		w.Has(results[0], "needle 3")
		w.Has(results[0], "is covered by the deny rule Read(")
		w.Lacks(results[0], "escalation", "wider --sandbox")
		w.Lacks(results[0]+results[2], "needle 1", "needle 2")
		w.Lacks(results[2], "D\tdata") // A commit must not delete what Git cannot see.
		if w.Mounts() {
			w.Equal(w.Read("api/go.lock"), "v1\n")
		} else {
			w.Has(results[1], "changed while a command was running; it is covered by the deny rule Edit(*.lock)")
		}
	})
}

// To root a denied folder looks empty, and so to Git its files look deleted.
func TestADeniedFolderDoesNotPassForDeleted(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("git --version")
		w.Sh(`mkdir -p data/private; echo 1 >data/private/a; echo 1 >data/open; git init -q
			git config user.name a; git config user.email a@a.test; git add -A; git commit -qm one; echo 2 >data/open`)
		permit(w.World, "  deny:\n  - Read(./data/private/**)")
		results := w.Calls(
			bash(`d=data; cat "$d/private/a"`),
			bash("git add data"), bash("cd data; git add private/ open"), bash("git add ./"), bash("git commit -m two data"),
			bash("git stash"), bash("git add data/open; git commit -m data"))
		w.Has(results[0], "is covered by the deny rule Read(")
		w.Lacks(w.Sh("git log --all -m --format= --name-status"), "D\t")
		w.Equal(w.Sh("git status --short; git ls-tree -r --name-only HEAD"), "data/open\ndata/private/a\n")
	})
}

func TestAServerOfAnotherModeIsExplained(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Needs("curl")
	w.Needs("perl")
	if runtime.GOOS != "linux" {
		t.Skip("every mode has the machine's loopback")
	}
	serve := bash(`perl -MIO::Socket -e '$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:0", Listen => 1);
		open F, ">port"; print F $s->sockport; close F; sleep 600' >/dev/null 2>&1 &
		until [ -s port ]; do sleep 0.05; done`)
	w.API.Script(use(serve), say("Serving."), use(bash("curl -sS -m 20 127.0.0.1:$(cat port)")), say("Done."))
	e := w.ACP("acp", nil)
	session := e.Open()
	for _, prompt := range []string{"Serve", "/permissions ask-edits", "Fetch"} {
		e.Stops(e.Ask(session, e2e.Words(prompt)), "end_turn")
	}
	e.HangUp()
	w.Has(w.API.Last().Texts("tool")[1], "started in workspace-write mode", "escalation available")
}

func TestDenyRulesHoldInEveryModeAndForSubagents(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Sh("mkdir private; echo needle 1 >private/a; echo needle 2 >open; echo needle 3 >diary; ln -s private link")
	w.Write(".env", "API_TOKEN=tok_8f3kd92mfh27dkq0zz\n")
	permit(w, "  deny: [Read(./private/**), Read(.env), Bash(git push *)]\n  ask: [Read(diary)]\n  allow: [Bash, Read, Edit]")
	for _, mode := range []string{"read-only", "workspace-write", "danger-full-access"} {
		results := w.CallsWith([]string{"-s", mode},
			read("private/a"), read("link/a"), write("private/new", "x"), bash("cat private/a"),
			bash("touch ran; timeout 5 git -C . push"),
			read("diary"), bash("$GIT push"),
			llmtest.Grep("needle", ".", ""), call("glob", args{"pattern": "**/*"}), bash(`f=.env; cat "$f"`))
		for _, denied := range results[:5] {
			w.Has(denied, "the user has forbidden this, by the deny rule")
		}
		w.Has(results[5], "the ask rule Read(diary) matches it", "not given")
		w.Has(results[6], "Bash(git push *) may match it", "not given")
		w.Has(results[7], "needle 2")
		w.Lacks(results[7]+results[8]+results[9], "needle 1", "needle 3", "private/", "tok_8f3k")
		w.Equal(w.Exists("ran") || w.Exists("private/new"), false)
	}

	w.API.Script(use(llmtest.Delegate("subagent", "Look", false)), use(read("private/a"), bash("git push")), say("No."), say("Done."))
	w.OK("exec", "Go")
	requests := w.API.Requests()
	w.Has(string(requests[len(requests)-2].Body), "deny rule Read(./private/**)", "deny rule Bash(git push *)")
}

func TestOnlyARuleThatSaysSoLeavesTheSandbox(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	leave := args{"sandbox_permissions": "danger-full-access", "justification": "please"}
	permit(w, "  allow: [Bash(touch ../home/a *), Unsandboxed(touch ../home/b*)]")
	w.Calls(bash("touch ../home/a"), bash("touch ../home/a", leave), bash("touch ../home/b1 2>&1 | tail -1"),
		bash("touch ../home/b2; touch ../home/c"), bash("touch ../home/b3 $(touch ../home/d)", leave))
	w.CallsWith([]string{"-s", "read-only"}, bash("touch ../home/b4"))
	w.CallsWith([]string{"-a", "never"}, bash("touch ../home/b5", leave))
	w.Equal(w.Sh("ls ../home"), "b1\n")
}

func TestRulesSavedForAProject(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Needs("curl")
	fakeInternet(w)
	permit(w, "  hosts: [a.test, c.test]\n  deny:\n  - WebFetch(domain:c.test)")
	w.Begin("Hello")
	w.Slash("/permissions deny Bash(make clean)")
	w.Has(w.Slash("/permissions host b.test"),
		"deny WebFetch(domain:c.test) · "+w.DSHHome+"/settings.yaml:4", "deny Bash(make clean) · saved for this project",
		"host a.test · "+w.DSHHome+"/settings.yaml:2", "host b.test · saved for this project")

	store := w.Sh("printf %s " + w.DSHHome + "/permissions/*.json")
	results := w.Calls(bash("make clean"), bash("curl -s b.test"), bash("curl -s c.test"),
		read(store), write(store, "{}"), bash("cat "+store+"; echo {} >"+store))
	w.Has(results[0], "forbidden")
	w.Equal(results[1], "hello from b.test\n")
	w.Has(results[2], "the deny rule WebFetch(domain:c.test)")
	w.Lacks(results[3]+results[5], "make clean")
	w.Has(w.Read(store), "make clean")

	w.Has(w.Fails("exec", "resume", "--last", "/permissions remove WebFetch(domain:c.test)").Stderr, "settings.yaml:4; remove it there")
	w.Has(w.Fails("exec", "resume", "--last", "/permissions deny Bash(oops").Stderr, "is not a rule")
	w.Lacks(w.Slash("/permissions remove Bash(make clean)"), "make clean")
}

func TestARuleThatDoesNotParseStopsStartUp(t *testing.T) {
	w := e2e.NewWorld(t)
	for section, want := range map[string]string{
		"  deny:\n  - Edit\n  - Bsah(rm *)":    `settings.yaml:4: permission.deny: "Bsah(rm *)" is not a rule`,
		"  ask:\n  - WebFetch(domain: a.test)": "settings.yaml:3: permission.ask: an item that holds a colon and a space needs quotes",
		"  deny: Bash(rm *)":                   "settings.yaml:2: permission.deny: expected a list",
		"  deny:\n  -\n  - Edit":               "settings.yaml:3",
		"  hosts:\n  - *.a.test":               "settings.yaml:3: not valid YAML: did not find expected alphabetic or numeric character (a value that starts with * needs quotes",
		"  hosts: [a.test, *.b.test]":          "needs quotes",
		"  denny: [Edit]":                      `unknown key "denny"`,
	} {
		permit(w, section)
		w.FailsBeforeATurn([]string{"Go"}, want)
	}
	permit(w, "  deny: [Edit]")
	w.Patch("- {id: permission, disabled: true}")
	w.FailsBeforeATurn([]string{"Go"}, "settings.yaml:2", "would have no effect")
}

func TestAHeldConnectionIsAskedAboutOnce(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Needs("curl")
	fakeInternet(w)
	fetch := bash("curl -s a.test b.test c.test d.test")
	w.API.Script(use(fetch), use(bash("curl -s b.test c.test")), say("Done."))
	e := w.ACP("acp", nil)
	prompt := e.Ask(e.Open(), e2e.Words("Go"))
	for i, answer := range []string{"allow-once", "allow-always", "allow-project", "reject-once"} {
		request := e.Next("method", "session/request_permission")
		w.Has(request.Text("params.toolCall.title"), "[host "+"abcd"[i:i+1]+".test] $ curl")
		e.Choose(request, answer)
	}
	e.Stops(prompt, "end_turn")
	e.HangUp()
	told := w.API.Last().Texts("tool")
	w.Has(told[0], "hello from a.test\nhello from b.test\nhello from c.test\n", "d.test")
	w.Equal(told[1], "hello from b.test\nhello from c.test\n")

	tomorrow := w.Calls(fetch)[0]
	w.Has(tomorrow, "hello from c.test")
	w.Lacks(tomorrow, "hello from a.test", "hello from b.test")
}

func TestAHostCanBeRefusedForGood(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Needs("curl")
	fakeInternet(w)
	fetch := bash("curl -s a.test a.test:8080")
	w.API.Script(use(fetch), use(bash("curl -s a.test")), say("Done."))
	e := w.ACP("acp", nil)
	prompt := e.Ask(e.Open(), e2e.Words("Go"))
	e.Choose(e.Next("method", "session/request_permission"), "reject-project")
	e.Stops(prompt, "end_turn")
	e.HangUp()
	told := w.API.Last().Texts("tool")
	w.Lacks(told[0], "hello")
	w.Has(told[1], "the deny rule WebFetch(domain:a.test)")
	w.Has(w.Slash("/permissions"), "deny WebFetch(domain:a.test) · saved for this project")
}
