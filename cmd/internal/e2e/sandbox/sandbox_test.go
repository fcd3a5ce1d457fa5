//go:build unix

package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

// around makes one call, does something outside the agent, and returns the results of later calls.
func around(w *e2e.World, first llmtest.Call, outside func(), later ...llmtest.Call) []string {
	w.Helper()
	done := make(chan struct{})
	reply := use(later...)
	reply.Hold = done
	w.API.Script(use(first), reply, say("Done."))
	before := len(w.API.Requests())
	r := w.Start("exec", "--json", "go")
	w.API.Await(before + 2)
	outside()
	close(done)
	return r.Exits(0).Results()[1:]
}

func TestSandboxModes(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		temp, err := os.MkdirTemp("/tmp", "")
		w.Check(err, os.Chmod(temp, 0o777), os.Mkdir(w.Dir+"2", 0o755), os.Symlink(w.Dir+"2", w.Dir+"/link"))
		w.Cleanup(func() { _ = os.RemoveAll(temp) })
		for flags, want := range map[string][]bool{
			"":                           {true, true, false, false, false},
			"--full-auto":                {true, true, false, false, false},
			"--sandbox read-only -a ask": {false, false, false, false, false},
			"--add-dir ../project2":      {true, true, true, true, false},
			"-s read-only --add-dir ..":  {false, false, false, false, false},
			"-s danger-full-access":      {true, true, true, true, true},
			"--yolo":                     {true, true, true, true, true},
		} {
			w.Equal(w.Writable(strings.Fields(flags), "inside", temp+"/f", "../project2/beside", "link/through", w.Home+"/f"), want)
		}
	})
}

func TestReadOnlyChangesNoMetadata(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Write("f", "kept")
		for _, result := range w.CallsWith([]string{"-s", "read-only"}, bash("chmod 777 f"), bash("touch -d 2001-01-01 f"), bash("truncate -s0 f"), bash("rm f")) {
			w.Has(result, "[exit code: 1]")
		}
		w.Equal(w.Sh("stat -c %a f; find f -newermt 2002-01-01; cat f"), "600\nf\nkept")
	})
}

func TestCredentialsCannotBeRead(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		// Reversed, as what is shown to the model is also searched for the key.
		reversed := strings.TrimSpace(w.Sh("echo " + llmtest.Key + " | rev"))
		w.Env["XDG_CONFIG_HOME"] = w.Root + "/moved"
		calls := []llmtest.Call{
			bash("{ env; cat /proc/*/environ /proc/*/task/*/environ; } | tr '\\0' '\\n' | grep -a API_KEY | rev"), read("/proc/self/environ"), read("link"),
			llmtest.Grep("sk-", w.Home+"/.ssh", ""), call("glob", args{"pattern": "id_*", "path": w.Home}),
			bash("ln .env a; ln ~/.ssh/id_secret b; mv .env c; cp -r ~/.ssh /tmp/$$ && rev /tmp/$$/*; rm -rf /tmp/$$"), bash("rev a b c link /proc/*/cwd/.env"),
		}
		for _, path := range []string{".env", w.Home + "/.ssh/id_secret", w.Home + "/.netrc", w.Home + "/.cargo/credentials", w.Home + "/.zshrc", w.Root + "/moved/gh/hosts.yml", w.DSHHome + "/.env", w.DSHHome + "/.credentials.yaml"} {
			w.Write(path, "DEEPSEEK_API_KEY="+llmtest.Key+"\n")
			calls = append(calls, bash("rev "+path), read(path), llmtest.Grep("sk-", path, ""))
		}
		w.Write(w.DSHHome+"/.credentials.yaml", "refs: {DEEPSEEK_API_KEY: "+llmtest.Key+"}")
		w.Write(".ignore", "!.env\n")
		w.Write(w.Home+"/.bashrc", "no key here")
		w.Check(os.Symlink(w.Home+"/.ssh/id_secret", w.Dir+"/link"))
		for _, mode := range []string{"read-only", "workspace-write"} {
			results := w.CallsWith([]string{"-s", mode}, append(calls, llmtest.Grep("sk-", "", ""), bash("cat ~/.bashrc"))...)
			w.Lacks(strings.Join(results, "\n"), llmtest.Key, reversed, "API key hidden")
			w.Equal(results[4], "No files found")
			w.Equal(results[len(results)-1], "no key here")
		}
	})
}

// Editors and Git save a file by replacing it, which takes away its mount, or its grant.
func TestRulesOutlastASaveOutside(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Write(".env", "DEEPSEEK_API_KEY="+llmtest.Key)
		w.Sh("git init -q; mkdir -p .husky/_; git config core.hooksPath .husky/_")
		sleeper, alive := w.Sleeper()
		results := around(w.World, bash(sleeper+" &"), func() {
			w.Sh("cp -p .env copy; mv copy .env; git config x.y z; git config --global x.z saved; echo secret >~/.netrc; echo new >fresh; chmod a+r ~/.gitconfig")
		}, bash("git config --global x.z; cat fresh"), bash("rev .env"), bash("rev ~/.netrc"), bash("git config a.b c"), bash("touch .husky/pre-push"))
		w.Has(results[0], "saved\nnew\n")
		w.Has(results[1], "Permission denied")
		w.Lacks(results[2], "terces")
		if w.Rung != sandbox.Landlock {
			w.Has(results[3], "[exit code: ")
			w.Has(results[4], "[exit code: ")
		}
		w.Equal(alive(), false)
	})
}

func TestOtherSpellingsAreProtected(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write(".env", "DEEPSEEK_API_KEY="+llmtest.Key)
	results := w.Calls(read(".ENV"), read("~/.SSH/id"), read("~/.ßh/id"), write(".GIT/config", ""), write(".g\u200cit/config", ""), write("ÉTÉ.env", ""))
	for _, result := range results[:5] {
		w.Has(result, "[sandbox: file access denied")
	}
	w.Equal(w.Exists("ÉTÉ.env"), true)
}

func TestRootSwappedForALinkGrantsNothing(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Sh("mkdir ../extra ../private")
	w.Equal(w.Writable([]string{"--add-dir", "../extra"}, "../extra/f"), []bool{true})
	w.Sh("rm -r ../extra; ln -s private ../extra")
	w.Equal(w.Writable([]string{"resume", "--last"}, "../private/f"), []bool{false})
}

func TestPolicyAndRootsPersist(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Sh("mkdir ../one ../two")
	paths := []string{"f", "../one/f", "../two/f"}
	w.Equal(w.Writable([]string{"--add-dir", "../one"}, paths...), []bool{true, true, false})
	w.Equal(w.Writable([]string{"resume", "--last", "--add-dir", "../two"}, paths...), []bool{true, true, true})
	w.Equal(w.Writable([]string{"resume", "--last", "-s", "read-only"}, paths...), []bool{false, false, false})
	w.Equal(w.Writable([]string{"resume", "--last"}, paths...), []bool{false, false, false})
	w.Check(w.API.CacheBreak())
}

func TestEscalationWithNobodyToAsk(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	asking := func(grant string) llmtest.Call {
		return bash("touch ../outside", args{"sandbox_permissions": grant, "justification": "I need it"})
	}
	results := w.Calls(asking("danger-full-access"), asking("workspace-write"), bash("true", args{"sandbox_permissions": "network"}))
	w.Has(results[0], "Error: ", "no approval channel is available")
	w.Has(results[1], "Read-only file system") // It asked for nothing new, so it simply ran.
	w.Has(results[2], "Error: invalid arguments", "both")
	w.Has(w.CallsWith([]string{"-a", "never"}, asking("danger-full-access"))[0], `the approval policy is "never"`)
	w.Equal(w.Exists("../outside"), false)
}

func TestCommandsNeverRunUnconfinedByAccident(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: sandbox, disabled: true}")
	w.Write("f", "needle")
	results := w.CallsWith([]string{"-s", "workspace-write"}, bash("touch ran"), llmtest.Grep("needle", "", ""))
	w.Has(results[0], "Error: commands cannot be confined here", "no approval channel", "--sandbox danger-full-access")
	w.Has(results[1], "Found 1 match")
	w.Equal(w.Exists("ran"), false)
	w.Equal(w.CallsWith([]string{"--yolo"}, bash("touch ran")), []string{"(no output)"})
}

func TestKeyStaysHiddenWhereverItIsKept(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Env["MY_COPY"] = "Bearer " + llmtest.Key
		w.Sh("git init -q")
		for _, path := range []string{".env.local", "sub/odd.py"} {
			w.Write(path, "KEY = "+llmtest.Key)
		}
		w.Write("sub/.env", "DEEPSEEK_API_KEY=a_placeholder_that_is_long")
		results := w.CallsWith([]string{"-C", "sub"}, bash("env | rev"), bash("rev ../.env.local"), read("odd.py"),
			write("odd.py", "KEY = [API key hidden by deepseek]"), bash("cat .env"), read("~/.ssh/id"),
			bash("echo 'KEY = [API key hidden by deepseek]' > odd.py"), read(llmtest.Key))
		w.Lacks(results[0], "YPOC_YM")
		w.Has(results[1], "Permission denied")
		w.Has(results[2], "KEY = [API key hidden by deepseek]")
		w.Has(w.Read("sub/odd.py"), llmtest.Key)
		w.Has(results[4], "a_placeholder")
		w.Has(results[5], w.Home+"/.ssh/id", "may hold credentials")
		w.Has(results[6], "this call was not run")
		w.Has(results[7], "Error: ", "[API key hidden by deepseek]")
	})
}

func TestNarrowerModeWins(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Begin("--yolo", "go")
	w.API.Script(say("ok"))
	w.Has(w.OK("exec", "resume", "--last", "go").Stderr, "this session has no sandbox")
	w.Env["DSH_PERMISSION_MODE"] = "read-only"
	w.Equal(w.Writable([]string{"resume", "--last"}, "f"), []bool{false})

	delete(w.Env, "DSH_PERMISSION_MODE")
	w.Write(w.DSHHome+"/settings.yaml", "permission: {defaultPreset: danger-full-access}")
	w.Equal(w.Writable(nil, "../f"), []bool{true})
	w.Write("p.yml", "- {id: sandbox-policy, config: {mode: workspace-write}}")
	w.Equal(w.Writable([]string{"--patch", "p.yml"}, "f", "../f", "p.yml"), []bool{true, false, false})
}

func TestMisspeltSettingsSectionRunsNothing(t *testing.T) {
	w := e2e.NewWorld(t)
	for _, slip := range []string{"permision", "permissions", "Permission", "pemrission"} {
		w.Write(w.DSHHome+"/settings.yaml", "locale: {}\n"+slip+": {defaultPreset: read-only}")
		w.Has(w.Fails("exec", "go").Stderr, `settings.yaml:2: "`+slip+`" is not a section; write "permission"`)
	}
	w.Write(w.DSHHome+"/settings.yaml", "locale: {}\ntool_web: {}")
	w.API.Script(say("ok"))
	stderr := w.OK("exec", "go").Stderr
	w.Has(stderr, `settings.yaml:2: "tool_web" is not a section, and has no effect`)
	w.Lacks(stderr, "locale")
}

func TestDirectoryThatIsNotUTF8(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Dir = filepath.Dir(w.Write("caf\xe9/x", ""))
	w.Equal(w.Calls(bash("touch y; ls")), []string{"x\ny\n"})
	w.Equal(w.Resumed("--last"), "Do it")
}
